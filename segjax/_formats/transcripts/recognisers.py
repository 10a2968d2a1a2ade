"""Reads the JSON of speech-to-text programs and services, each known by its keys."""

from __future__ import annotations

from typing import Any

from segjax._errors import SegjaxError
from segjax._formats.repairs import Repairs
from segjax._formats.times import parse_seconds
from segjax._formats.transcripts.assembly import assemble
from segjax._formats.transcripts.json_fields import Json, find
from segjax._formats.transcripts.pace import settle_unit
from segjax._formats.transcripts.vendors import VENDORS, whisper_like
from segjax._text.document import Document

_DURATIONS = {
    "audio_duration|metadata.duration|info.duration|job.duration": 1.0,
    "durationInTicks|durationTicks": 1e-7,
    "durationMilliseconds": 0.001,
}


def parse_recogniser_json(
    value: Any, repairs: Repairs, time_unit: str | None = None
) -> Document | None:
    """The transcript that a JSON value holds, or None if it has no known transcript's shape."""
    if isinstance(value, list) and value:  # Segments or words, dumped as they come.
        value = {"segments": value}
    if not isinstance(value, dict):
        return None
    _refuse_unfinished_job(value)
    if "text" in value and all(isinstance(field, str) for field in value.values()):
        return None  # A corpus of plain records need not be shown to every vendor.
    speech = next((s for read in VENDORS if (s := read(value, repairs)) is not None), None)
    if speech is None and (speech := whisper_like(value)) is not None:
        settle_unit(speech, time_unit, "s", repairs)
    return None if speech is None else assemble(speech, repairs, _duration(value))


def _refuse_unfinished_job(value: Json) -> None:
    if value.get("text") or value.get("sentences") or value.get("segments"):
        return
    status = str(find(value, "TranscriptionJob.TranscriptionJobStatus|status|job.status")).lower()
    error = find(
        value,
        "error.message|error|err_msg|failure_detail|properties.error.message|job.errors.0.message"
        "|TranscriptionJob.FailureReason|FailureReason",
    )
    if status in ("error", "failed", "rejected") or (error and "text" not in value):
        reason = " ".join(str(error or "no reason given").split())
        raise SegjaxError(f"the transcription job failed: {reason[:300]!r}; run the job again")
    if status in ("queued", "processing", "in_progress", "running", "notstarted"):
        raise SegjaxError(
            f"the transcription job has not finished ({status}); fetch it again when it has"
        )


def _duration(value: Json) -> float | None:
    # Azure's first fast results have a plain "duration" in milliseconds.
    paths = {"duration": 0.001 if "combinedPhrases" in value else 1.0, **_DURATIONS}
    given = (parse_seconds(find(value, path), unit) for path, unit in paths.items())
    return next(filter(None, given), None)
