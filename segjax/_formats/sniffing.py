"""Tells from a file's first bytes whether it is text, and in which Unicode encoding."""

from __future__ import annotations

import codecs
import re

_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # Before UTF-16's, which is a prefix of it.
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_EXPORT = "export its text as a plain text file"
_TRANSCRIBE = "transcribe it first, and give the transcript"
_SIGNATURES = (
    (rb"%PDF-\d", "a PDF file", _EXPORT),
    (rb"\{\\rtf\d", "an RTF file", _EXPORT),
    (rb"PK\x03\x04", "a zip, Word or EPUB file", "unpack it, or " + _EXPORT),
    (rb"\xd0\xcf\x11\xe0", "an Office file", _EXPORT),
    (rb"BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf", "compressed", "unpack it first"),
    (rb".{257}ustar[\0 ][0 ][0\0]", "a tar archive", "unpack it first"),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a.{0,8}\0|RIFF....WEBP", "an image", "extract its text first"),
    (
        rb"ID3[\x02-\x04]|\xff[\xfb\xf3\xf2]|RIFF....(?:WAVE|AVI )|OggS\0|fLaC[\0\x80]"
        rb"|\0...ftyp|\x1aE\xdf\xa3",
        "audio or video",
        _TRANSCRIBE,
    ),
)
# Tabs, line and page breaks, and the escapes of a terminal log all occur in text.
_CONTROLS = bytes([*range(0x07), *range(0x0E, 0x1A), *range(0x1C, 0x20)])


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 codec of a file, with or without a byte-order mark, if it has one."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if head.startswith(mark):
            return encoding
    zeros = head.count(0)
    only_stray_zeros = (
        zeros == _count_controls(head) and zeros < len(head) / 4 and _decoded(head, "utf-8")
    )
    if not zeros or only_stray_zeros:
        return None
    # Spaces, digits and line breaks have a zero high byte, whatever the script.
    even, odd = head[::2].count(0), head[1::2].count(0)
    candidates = ["utf-32-le", "utf-32-be"]
    if max(even, odd) >= 0.7 * zeros:
        candidates.append("utf-16-le" if odd > even else "utf-16-be")
    for encoding in candidates:
        text = _decoded(head, encoding)
        if text and not _count_controls(text.encode()):
            return encoding
    return None


def known_binary(head: bytes) -> str | None:
    """What a file is and what to do about it, if its signature shows that it is not text."""
    for signature, kind, advice in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            return f"is {kind}, not plain text; {advice}"
    return None


def looks_binary(head: bytes) -> bool:
    """Whether bytes that are not UTF-16 or UTF-32 hold more control codes than text would."""
    controls = _count_controls(head)
    if _decoded(head, "utf-8") is None:
        return controls > 0.02 * len(head)
    return controls > max(0.1 * len(head), 2)


def _count_controls(data: bytes) -> int:
    return len(data) - len(data.translate(None, _CONTROLS))


def _decoded(head: bytes, encoding: str) -> str | None:
    try:
        # Incremental, as the head may end inside a character.
        return codecs.getincrementaldecoder(encoding)().decode(head)
    except UnicodeDecodeError:
        return None
