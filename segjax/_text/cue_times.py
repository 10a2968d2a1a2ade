"""When a stretch of a transcript was spoken, and by whom."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from segjax._text.document import Cue

Spoken = tuple[float | None, float | None, str | None]


def times_and_speakers(
    cues: Sequence[Cue], starts: Sequence[int], ends: Sequence[int]
) -> Iterator[Spoken]:
    """Gives each stretch its start and end in seconds, and whoever says most of it."""
    firsts = np.searchsorted([cue.end for cue in cues], starts, side="right").tolist()
    stops = np.searchsorted([cue.start for cue in cues], ends).tolist()
    for start, end, first, stop in zip(starts, ends, firsts, stops, strict=True):
        yield _spoken(cues[first:stop], start, end)


def _spoken(cues: Sequence[Cue], start: int, end: int) -> Spoken:
    if not cues:
        return None, None, None
    start_time, end_time = _time_at(cues[0], start), _time_at(cues[-1], end)
    if start_time is not None and end_time is not None:
        end_time = max(start_time, end_time)
    return start_time, end_time, _main_speaker(cues, start, end)


def _main_speaker(cues: Sequence[Cue], start: int, end: int) -> str | None:
    if len(cues) == 1:
        return cues[0].speaker
    characters: Counter[str] = Counter()
    for cue in cues:
        if cue.speaker is not None:
            characters[cue.speaker] += min(cue.end, end) - max(cue.start, start)
    return max(characters, key=characters.__getitem__, default=None)


def _time_at(cue: Cue, offset: int) -> float | None:
    """Interpolates: inside a caption, time is taken to pass evenly over its characters."""
    if cue.start_time is None or offset <= cue.start:
        return cue.start_time
    if cue.end_time is None or offset >= cue.end:
        return cue.start_time if cue.end_time is None else cue.end_time
    share = (offset - cue.start) / (cue.end - cue.start)
    return round(cue.start_time + share * (cue.end_time - cue.start_time), 3)
