"""Reads JSON and JSON Lines: documents of text or sentences, and speech-to-text results."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from segjax._errors import SegjaxError, option
from segjax._formats.decoding import TextSource, too_long
from segjax._formats.json_lines import NumberedLine, filled_lines, parse_json
from segjax._formats.repairs import Repairs
from segjax._formats.times import parse_seconds
from segjax._formats.transcripts.json_fields import find, has, objects
from segjax._formats.transcripts.pace import check_pace
from segjax._formats.transcripts.recognisers import parse_recogniser_json
from segjax._text.document import MAX_CHARACTERS, Cue, Document

# The fields that make up a document of sentences. Any others are its metadata.
_SENTENCE_FIELDS = ("id", "text", "sentences", "starts", "speakers", "duration")


def read_json(source: TextSource) -> Iterator[Document | SegjaxError]:
    """Reads one value that is laid out over lines, or else JSON Lines."""
    lines = filled_lines(source)
    first_lines = list(islice(lines, 3))
    lines = chain(first_lines, lines)
    if _spans_lines([line for _, line in first_lines], source.suffix):
        value = _parse(_joined(lines, source.name), source.name, 1)
        yield from _documents(value, source, Repairs(source.name), "", is_alone=True)
    else:
        yield from _read_lines(source, lines)


def read_json_lines(source: TextSource) -> Iterator[Document | SegjaxError]:
    """Streams one document a line, with an error in place of each bad line."""
    return _read_lines(source, filled_lines(source))


def _read_lines(
    source: TextSource, lines: Iterator[NumberedLine]
) -> Iterator[Document | SegjaxError]:
    repairs = Repairs(source.name)
    first_lines = list(islice(lines, 2))
    is_alone = len(first_lines) == 1
    for number, line in chain(first_lines, lines):
        try:
            value = _parse(line, source.name, number)
        except SegjaxError as error:
            yield error
            continue
        place = "" if is_alone and isinstance(value, list) else f":{number}"
        yield from _documents(value, source, repairs, place, is_alone=is_alone)


def _is_object(line: str | None) -> bool:
    try:
        return isinstance(parse_json(line, "", 1), dict)
    except SegjaxError:
        return False


def _spans_lines(first_lines: list[str | None], suffix: str) -> bool:
    """Tells one value laid out over lines from JSON Lines, whose first lines may be damaged."""
    are_objects = [_is_object(line) for line in first_lines]
    if len(first_lines) < 2 or are_objects[0] or all(are_objects[1:]):
        return False
    is_open = (first_lines[0] or "").rstrip().endswith(("[", "{", ","))
    return is_open or not (any(are_objects) or suffix == ".jsonl")


def _joined(lines: Iterator[NumberedLine], name: str) -> str:
    parts, size, previous = [], 0, 0
    for number, line in lines:
        size += len(line or "")
        if line is None or size > 4 * MAX_CHARACTERS:  # Most of a transcript's JSON is not speech.
            raise too_long(name)
        parts.append("\n" * (number - previous - 1) + line)  # Errors keep their line numbers.
        previous = number
    return "".join(parts)


def _parse(text: str | None, name: str, first_line: int) -> Any:
    advice = f"correct it, or use {option('input_format', 'text')} if it is prose"
    return parse_json(text, name, first_line, advice)


def _documents(
    value: Any, source: TextSource, repairs: Repairs, place: str, *, is_alone: bool
) -> Iterator[Document | SegjaxError]:
    """Reads a value, or each item of an array that is not itself a transcript.

    `place` follows the file's name in messages and default ids. A file that is one transcript
    goes by its name alone, not by its vendor's job id.
    """
    try:
        if transcript := parse_recogniser_json(value, repairs, source.time_unit):
            if is_alone:
                yield replace(transcript, id=source.path)
            else:
                name = _id(value, source.path + place)
                yield replace(transcript, id=name, metadata=_plain_fields(value))
        elif _holds_documents(value) and not place.endswith("]"):
            for index, item in enumerate(value):
                item = {"text": item} if isinstance(item, str) else item
                is_only = is_alone and len(value) == 1
                yield from _documents(item, source, repairs, f"{place}[{index}]", is_alone=is_only)
        else:
            yield _record(value, repairs, source.path + place)
    except SegjaxError as error:
        yield SegjaxError(f"{source.name}{place}: {error}")


def _holds_documents(value: Any) -> bool:
    return isinstance(value, list) and any(
        isinstance(item, str) or has([item], "text|sentences|segments|results|0.text")
        for item in value
    )


def _plain_fields(value: Any) -> dict[str, Any]:
    """A transcript's fields, without the lists and objects that hold its speech."""
    items = value.items() if isinstance(value, dict) else ()
    return {k: v for k, v in items if k not in ("id", "text") and not isinstance(v, list | dict)}


def _id(record: Any, default: str) -> str | int:
    given = record.get("id") if isinstance(record, dict) else None
    if given is None:
        return default
    if isinstance(given, float) and given.is_integer():  # As data frames export whole numbers.
        return int(given)
    if isinstance(given, bool) or not isinstance(given, str | int):
        raise SegjaxError('"id" must be a string or a whole number')
    return given


def _record(record: Any, repairs: Repairs, default_id: str) -> Document:
    if not isinstance(record, dict) or not record.keys() & {"text", "sentences"}:
        if find(record, "chapters|0.startTime") is not None:
            raise SegjaxError(
                f"a list of chapters, not a transcript; give it as {option('marks')} beside the "
                "transcript"
            )
        raise SegjaxError(
            "JSON of unknown shape; give a speech-to-text result, or "
            '{"text": ...} or {"sentences": [...]} for each document'
        )
    text, sentences = record.get("text"), record.get("sentences")
    is_listed = isinstance(sentences, list) and all(isinstance(s, str) for s in sentences)
    if is_listed and (any(map(str.strip, sentences or ())) or not isinstance(text, str)):
        document = Document.from_sentences(record["sentences"], id=_id(record, default_id))
        document = replace(
            document,
            cues=_sentence_cues(record, document, repairs),
            duration=parse_seconds(record.get("duration")),
            metadata={key: value for key, value in record.items() if key not in _SENTENCE_FIELDS},
        )
        check_pace(document, repairs)
        return document
    if isinstance(text, str):
        used = {"id", "text", "sentences"}
        if "segments" in record and has(objects(record, "segments"), "probability"):
            used.add("segments")  # Our own output.
        metadata = {key: value for key, value in record.items() if key not in used}
        return Document(text, _id(record, default_id), metadata=metadata)
    if sentences is None and "text" in record:
        raise SegjaxError('"text" must be a string')
    raise SegjaxError('"sentences" must be a list of strings')


def _sentence_cues(record: dict[str, Any], document: Document, repairs: Repairs) -> tuple[Cue, ...]:
    """Each sentence lasts until the next one starts, so no pause is made up."""
    if not record.get("starts") and not record.get("speakers"):
        return ()
    rows = zip(
        record["sentences"], _column(record, "starts"), _column(record, "speakers"), strict=True
    )
    spoken = [row for row in rows if row[0].strip()]
    cues: list[Cue] = []
    time = None
    for offset, (sentence, start, speaker) in zip(
        document.sentence_starts or (), spoken, strict=True
    ):
        seconds = parse_seconds(start)
        is_missing = start is None or (isinstance(start, float) and math.isnan(start))
        if seconds is None and not is_missing:
            raise SegjaxError(f'"starts" must hold times in seconds, not {start!r:.40}')
        if seconds is not None and seconds >= (time or 0):
            time = seconds
        elif record.get("starts"):
            repairs.report("sentences with no start, or one out of order, took the one before")
            time = time or 0.0
        if cues:
            cues[-1] = replace(cues[-1], end_time=time)
        name = None if speaker in (None, "") else str(speaker)
        cues.append(Cue(offset, offset + len(sentence.strip()), time, None, name))
    return tuple(cues)


def _column(record: dict[str, Any], key: str) -> list[Any]:
    count = len(record["sentences"])
    values = record.get(key) or [None] * count
    if not isinstance(values, list) or len(values) != count:
        raise SegjaxError(f'"{key}" must be a list with one entry for each of {count} sentences')
    return values
