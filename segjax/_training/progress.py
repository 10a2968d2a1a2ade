"""Progress and time left, on standard error."""

import sys
import time
from datetime import timedelta


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Progress:
    """Estimates the time left from the pace since `done` units were already finished."""

    def __init__(self, what: str, total: int, done: int = 0) -> None:
        self._what, self._total, self._first = what, total, done
        self._began = self._spoke = time.monotonic()

    def report(self, done: int, note: str = "", *, every_seconds: float = 0) -> None:
        now = time.monotonic()
        if now - self._spoke < every_seconds:
            return
        self._spoke = now
        left = (now - self._began) * (self._total - done) / max(done - self._first, 1)
        line = f"{self._what} {done:,}/{self._total:,}, {timedelta(seconds=round(left))} left"
        say(f"{line}: {note}" if note else line)
