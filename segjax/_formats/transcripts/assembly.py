"""Builds a document from pieces of speech: running text, with a cue for each word or caption."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence

import regex

from segjax._errors import SegjaxError, option
from segjax._formats.repairs import Repairs
from segjax._formats.transcripts.pace import check_pace
from segjax._formats.transcripts.speech import CJK, Speech, join_speech, separator
from segjax._formats.transcripts.timeline import make_monotonic, repair_captions, repair_words
from segjax._text.document import Cue, Document

# Where words are not spaced, each character is timed, along with the marks that follow it.
_WORD = regex.compile(rf"(?<![^\w\s])[^\w\s]*+[{CJK}][^\w\s]*|[{CJK}][^\w\s]*|[^\s{CJK}]+")
# How far to look for a timed word, past text that the list of words leaves out.
_SEARCH_CHARACTERS = 60
# Fewer may just be spelt otherwise, as a number is.
_MISSED_WORDS = 6


def assemble_timed(speech: Sequence[Speech], repairs: Repairs, kind: str) -> list[Document]:
    """Like `assemble`, for a format that is nothing without its times."""
    if speech and all(piece.start is None and piece.end is None for piece in speech):
        raise SegjaxError(
            f"{repairs.name} has no times in the {kind} format; "
            f"check the file, or use {option('input_format', 'text')} if it is prose"
        )
    return [assemble(speech, repairs)]


def assemble(speech: Iterable[Speech], repairs: Repairs, duration: float | None = None) -> Document:
    """Joins the speech in order of time, with every time repaired."""
    captions = [
        Speech(join_speech(c.text.splitlines()), c.start, c.end, c.speaker, c.words, c.channel)
        for c in speech
        if c.text.strip()
    ]
    repair_captions(captions, repairs)
    parts, length = [""], 0
    offsets: list[int] = []
    pieces: list[Speech] = []
    for caption in captions:
        space = separator(parts[-1], caption.text)
        for offset, piece in _timed_words(caption, repairs) or [(0, caption)]:
            offsets.append(length + len(space) + offset)
            pieces.append(piece)
        parts.append(space + caption.text)
        length += len(parts[-1])
    make_monotonic(pieces)
    cues = tuple(
        Cue(offset, offset + len(p.text), _rounded(p.start), _rounded(p.end), p.speaker)
        for offset, p in zip(offsets, pieces, strict=True)
    )
    if duration and cues:  # Some vendors round it down.
        duration = max(duration, cues[-1].end_time or cues[-1].start_time or 0.0)
    document = Document("".join(parts), cues=cues, duration=_rounded(duration or None))
    check_pace(document, repairs)
    return document


def _timed_words(caption: Speech, repairs: Repairs) -> list[tuple[int, Speech]]:
    """The words of the caption's text with their offsets, if the file times any of them.

    What the file times may be parts of words, or several words at once.
    """
    if not caption.words:
        return []
    matches = list(_WORD.finditer(caption.text))
    offsets = [match.start() for match in matches]
    words = [Speech(match[0]) for match in matches]
    cursor = missed = 0
    for given in caption.words:
        text = " ".join(given.text.split())
        found = caption.text.find(text, cursor, cursor + len(text) + _SEARCH_CHARACTERS)
        if not text or found < 0:
            missed += any(map(str.isalnum, text))
            continue
        cursor = found + len(text)
        covered = words[bisect_right(offsets, found) - 1 : bisect_right(offsets, cursor - 1)]
        if given.start is None and any(map(str.isalnum, text)):
            repairs.report("words without times were timed from their neighbours", repr(text[:30]))
        if covered[0].start is None:
            covered[0].start = given.start
        if given.end is not None:
            covered[-1].end = given.end
        for word in covered:
            word.speaker = word.speaker or given.speaker
    if missed >= _MISSED_WORDS and missed > len(words) / 4:
        fault = "the timed words differ from the text, which was kept and may be mistimed"
        repairs.report(fault, repr(caption.text[:30]))
    if all(word.start is None and word.speaker is None for word in words):
        return []
    speaker = caption.speaker or next((word.speaker for word in words if word.speaker), None)
    for word in words:
        speaker = word.speaker = word.speaker or speaker
    repair_words(words, caption, repairs)
    return list(zip(offsets, words, strict=True))


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)
