"""Writes results as JSON Lines, one document a line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from json.encoder import encode_basestring as quote

from segjax._text.document import Segment
from segjax._text.result import Result

# JSON allows these raw, but some end a line or steer a terminal, and surrogates have no UTF-8.
_UNSAFE = re.compile("[\x80-\x9f\u2028\u2029\ud800-\udfff]")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def write_jsonl(results: Iterable[Result]) -> Iterator[str]:
    """Writes one line a document: its id, its text and its segments, less unknown fields."""
    for result in results:
        document = result.document
        segments = ", ".join([_segment_json(segment) for segment in result.segments])
        line = (
            f'{{"id": {_to_json(document.id)}, '
            f'"text": {quote(document.text)}, "segments": [{segments}]}}\n'
        )
        yield escaped(line)


def escaped(line: str) -> str:
    """Escapes the characters that are unsafe in a line of JSON."""
    return line if line.isascii() else _UNSAFE.sub(lambda m: f"\\u{ord(m[0]):04x}", line)


def _segment_json(segment: Segment) -> str:
    """Written by hand, to spare a dictionary for each of a book's segments."""
    fields = (
        f'{{"start": {segment.start}, "end": {segment.end}, "text": {quote(segment.text)}, '
        f'"probability": {round(float(segment.probability), 4)}'
    )
    if segment.start_time is not None:
        fields += f', "start_time": {round(float(segment.start_time), 3)}'
    if segment.end_time is not None:
        fields += f', "end_time": {round(float(segment.end_time), 3)}'
    if segment.speaker is not None:
        fields += f', "speaker": {quote(segment.speaker)}'
    if segment.title is not None:
        fields += f', "title": {quote(segment.title)}'
    return fields + "}"
