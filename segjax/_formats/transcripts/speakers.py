"""Moves speakers' names from the start of a line ("Ada: hello") out of the text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from segjax._formats.transcripts.markup import Caption

_LABEL = re.compile(
    r"\s*(?:(?:>>|-)\s*)?(?:"
    r"\[(?P<bracketed>[^\[\]]{1,40})\]:"
    r"|[\[(](?P<numbered>(?i:speaker)[ _]?[\w?]{1,3})[\])]:?"
    r"|(?P<name>[^\W\d][\w.'’-]{0,30}(?: [\w.'’-]{1,30}){0,3}(?: \([^()]{1,30}\))?)(?::(?!\S)|：)"
    r")\s*"
)
_NAME_PARTICLES = {"al", "bin", "da", "de", "del", "der", "di", "la", "le", "van", "von"}
# Words that lead into a colon when someone is speaking.
_LEAD_IN = re.compile(
    r"(?i:note|warning|tip|step|rule|part|chapter|lesson|number|example|remember|first|second|"
    r"third|next|then|finally|lastly|also|and|but|so|now|look|listen|okay|ok|well|plus|reminder|"
    r"important|update|spoiler|disclaimer|caution|result|problem|solution|summary|today|"
    r"one|two|three|title|source|ingredients|hint|fact|bonus|again)\b(?![-'’])"
)


def extract_speakers(captions: Sequence[Caption]) -> None:
    """Sets the voice of each labelled line, where the file as a whole labels its speakers."""
    lines = [line for caption in captions for line in caption.lines]
    if any(line.voice for line in lines):
        return
    labels = [_LABEL.match(line.text) for line in lines]
    counts = Counter(_name(label) for label in labels if label)
    is_dense = counts.total() >= max(len(captions) / 2, 2)
    likely = [label if label and _is_name(label, counts, is_dense) else None for label in labels]
    names = Counter(_name(label) for label in likely if label)
    # A name seen once may be speech, unless it opens the file or others are labelled too.
    is_labelled = names.total() > 1 or any(likely[:1])
    previous = "."
    for line, label in zip(lines, likely, strict=True):
        text = line.text.strip()
        if label:
            is_sure = not label["name"] or names[_name(label)] > 1 or label["name"].isupper()
            if is_sure or (is_labelled and (is_dense or not _runs_on(previous))):
                line.voice, line.text = _name(label), line.text[label.end() :]
        previous = text


def _name(label: re.Match[str]) -> str:
    return (label["bracketed"] or label["numbered"] or label["name"]).strip()


def _is_name(label: re.Match[str], counts: Counter[str], is_dense: bool) -> bool:
    name = label["name"]
    if name is None or re.fullmatch(r"(?i:speaker|spk)[ _]?\w{1,3}", name):
        return True
    if _LEAD_IN.match(name):
        return False
    if is_dense and counts[name] > 1:
        return True
    words = [word for word in name.partition(" (")[0].split() if word not in _NAME_PARTICLES]
    return name[0].isupper() and not any(word[0].islower() for word in words)


def _runs_on(previous: str) -> bool:
    """Whether the line before stops where a name could be the sentence's next word."""
    return (
        re.search(r"(?i)(,|\b(a|an|the|of|to|in|with|for|is|called|named))$", previous) is not None
    )
