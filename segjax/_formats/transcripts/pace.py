"""Uses the pace of speech to tell a file's unit of time, and to notice a misread file."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from segjax._errors import option
from segjax._formats.repairs import Repairs
from segjax._formats.transcripts.speech import Speech
from segjax._text.document import Document

TIME_UNITS = {"s": 1.0, "ms": 0.001}

# In words a second. People speak two or three; pauses make any slower pace possible.
FASTEST = 6.0
_SLOWEST = 0.05
# A word's own times leave out the gaps, so a list of words seems faster than anyone speaks.
_FASTEST_WORDS = 12.0
_FEWEST_WORDS = 15  # With fewer, any pace can happen.
_LONGEST_WORD = 12


def count_words(text: str) -> float:
    """Counts words, and by their length the phrases of scripts that have no spaces."""
    words = text.split()
    return len(words) + sum(len(word) / 8 - 1 for word in words if len(word) > _LONGEST_WORD)


def words_and_seconds(speech: Sequence[Speech]) -> tuple[float, float]:
    """The words whose time is known, and how long they take. Pauses do not count."""
    words = seconds = 0.0
    for piece, following in zip_longest(speech, speech[1:]):
        end = following.start if piece.end is None and following else piece.end
        if piece.start is not None and end is not None and piece.text.strip():
            words += count_words(piece.text)
            seconds += abs(end - piece.start)
    return words, seconds


def settle_unit(speech: Sequence[Speech], given: str | None, usual: str, repairs: Repairs) -> None:
    """Turns bare numbers into seconds. `usual` is the unit that their form suggests."""
    unit = given or _likely_unit(speech, usual, repairs)
    for piece in speech:
        piece.retime(scale=TIME_UNITS[unit])


def check_pace(document: Document, repairs: Repairs) -> None:
    """Warns if a transcript's words a second are far from what people speak."""
    timed = [c for c in document.cues if c.start_time is not None and c.end_time is not None]
    words = count_words(document.text[timed[0].start : timed[-1].end]) if timed else 0
    if words < _FEWEST_WORDS:
        return
    times = [(cue.start_time or 0.0, cue.end_time or 0.0) for cue in timed]
    span, spoken = times[-1][1] - times[0][0], sum(end - start for start, end in times)
    if words > FASTEST * span:
        cause = "its captions probably repeat each other, so export them in another format"
        if words > 5 * FASTEST * span:
            cause = f"its times are probably in a larger unit, so try {option('time_unit', 's')}"
        detail = f"{words:,.0f} words in {span:,.1f} seconds"
        repairs.report(f"the speech is far faster than people talk; {cause}", detail=detail)
    elif words < _SLOWEST * spoken:
        repairs.report(
            "the speech is far slower than people talk; its times are probably in a smaller unit, "
            f"so try {option('time_unit', 'ms')}, or it is a list of chapters and no transcript",
            detail=f"{words:,.0f} words in {spoken:,.0f} seconds",
        )


def _likely_unit(speech: Sequence[Speech], usual: str, repairs: Repairs) -> str:
    """Milliseconds, unless no one could speak that fast."""
    times = [time for piece in speech for time in (piece.start, piece.end) if time]
    is_whole = all(time.is_integer() for time in times)
    words, length = words_and_seconds(speech)
    if not length:
        unit, is_doubtful = usual, usual == "ms" and bool(times)
    elif (pace := 1000 * words / length) > _FASTEST_WORDS:
        unit, is_doubtful = "s", usual == "ms" and words / length < _SLOWEST
    else:
        unit = "ms" if is_whole or words >= _FEWEST_WORDS else "s"
        is_doubtful = not is_whole or (usual == "s" and pace > FASTEST)
    if is_doubtful:
        read, other = ("seconds", "ms") if unit == "s" else ("milliseconds", "s")
        repairs.report(
            f"the times could be seconds or milliseconds, and were read as {read}; "
            f"if that is wrong, use {option('time_unit', other)}"
        )
    return unit
