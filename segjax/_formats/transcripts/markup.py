"""Reads the tags and character references in a cue's text."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from html import unescape

from segjax._formats.times import parse_seconds
from segjax._formats.transcripts.cue_blocks import CueBlock
from segjax._formats.transcripts.speech import Speech

# Only known tags are markup: "<laughs>" and "x < y" are part of the transcript.
_TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>[bciusv]|lang|ruby|rt|font|span|em|strong)"
    r"(?:\.[^\s<>]*)?(?:[ \t]+(?P<annotation>[^<>]*))?>"
    r"|<(?P<time>\d[\d:]*[.,]\d+)>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<(?i:br) ?/?>")
_READING = re.compile(r"<rt\b[^<>]*>[^<]*")  # Ruby says the text before it a second time.
_REFERENCE = re.compile(r"&#?\w{1,32};")


@dataclass
class Line:
    """One voice's plain text on one line of a cue.

    Attributes:
        words: The stretches of the text that timestamp tags set apart.
        highlight: The offset and text of the underlined or coloured part.
    """

    text: str = ""
    voice: str | None = None
    words: list[Speech] = field(default_factory=list)
    highlight: tuple[int, str] | None = None


@dataclass
class Caption:
    """A cue without its markup. `opens_blank` is whether an empty line comes before the text."""

    start: float | None
    end: float | None
    lines: list[Line]
    opens_blank: bool = False


def parse_markup(block: CueBlock) -> Caption:
    """A cue's lines as plain text, with the voices and times that its tags give."""
    lines: list[Line] = []
    voice, time = None, block.start
    is_timed = False
    for raw in (part for line in block.lines for part in _BREAK.split(_READING.sub("", line))):
        lines.append(Line(voice=voice))
        first = len(lines) - 1
        cursor, is_highlighted = 0, False
        for tag in [*_TAG.finditer(raw), None]:
            text = _plain(raw[cursor : tag.start() if tag else None])
            _append(lines[-1], text, time, is_highlighted)
            if tag is None:
                break
            cursor, name = tag.end(), (tag["name"] or "").lower()
            if tag["time"]:
                time, is_timed = parse_seconds(tag["time"]), True
            elif name in ("u", "font"):
                is_highlighted = not tag["closes"]
            elif name == "v" and tag["annotation"]:
                voice = " ".join(_plain(tag["annotation"]).split()) or None
                lines.append(Line(voice=voice))
        if not is_timed:
            for line in lines[first:]:
                line.words = []
    opens_blank = bool(block.lines) and not block.lines[0].strip()
    return Caption(block.start, block.end, [x for x in lines if x.text.strip()], opens_blank)


def _append(line: Line, text: str, time: float | None, is_highlighted: bool) -> None:
    if is_highlighted and text.strip() and line.highlight is None:
        line.highlight = (len(line.text), text)
    if line.words and line.words[-1].start == time:
        line.words[-1].text += text
    elif text:
        line.words.append(Speech(text, time))
    line.text += text


def _plain(text: str) -> str:
    return _REFERENCE.sub(lambda match: unescape(match[0]), text) if "&" in text else text
