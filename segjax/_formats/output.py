"""Sends finished text to standard output or to a file, which is never left half-written."""

from __future__ import annotations

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from segjax._errors import SegjaxError
from segjax._formats.decoding import PathLike, display_name

_OPEN_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/[^/]+)/fd/\d+")


def check_output(path: PathLike | None, inputs: Iterable[PathLike]) -> None:
    """Refuses, before any work is done, an output that is an input or cannot be written."""
    is_stdout = path is None or path == "-"
    name = "standard output" if path is None or is_stdout else display_name(path)
    existing = _status("-" if path is None else path, sys.stdout)
    if existing and stat.S_ISREG(existing.st_mode):
        for source in inputs:
            status = _status(source, sys.stdin)
            if status and os.path.samestat(status, existing):
                raise SegjaxError(
                    f"writing to {name} would overwrite the input ({display_name(source)}); "
                    "choose another --output"
                )
    if path is None or is_stdout:
        return
    target = Path(os.path.realpath(path))
    if (existing and stat.S_ISDIR(existing.st_mode)) or os.fspath(path).endswith(("/", os.sep)):
        raise SegjaxError(f"{name} is a folder; give --output a file's name")
    if _is_stream(path):
        return
    with _reporting_failures(name):
        if not target.parent.is_dir():
            raise SegjaxError(f"the folder for {name} does not exist; create it first")
    if not os.access(target.parent, os.W_OK) or (existing and not os.access(target, os.W_OK)):
        raise SegjaxError(f"no permission to write {name}; choose another --output")


def write_output(pieces: Iterable[str], path: PathLike | None) -> None:
    """Writes UTF-8 to a file, or to standard output for None or "-".

    `BrokenPipeError` passes through, as a reader that stops early is not a fault.
    """
    if path is None or path == "-":
        _write_stdout(pieces)
    elif _is_stream(path):
        with _opened(Path(path), "ab", display_name(path)) as stream:
            _copy(pieces, stream, display_name(path))
    else:
        _replace_file(pieces, Path(os.path.realpath(path)), display_name(path))


def _write_stdout(pieces: Iterable[str]) -> None:
    if sys.stdout is None:
        raise SegjaxError("standard output is closed; name a file with --output")
    if hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        _copy(pieces, sys.stdout.buffer, "standard output")
    else:  # A notebook's stream takes text only.
        for piece in pieces:
            sys.stdout.write(piece)


def _replace_file(pieces: Iterable[str], target: Path, name: str) -> None:
    # Beside the target, since a rename is atomic only within one file system.
    draft = target.parent / f".segjax-{os.urandom(6).hex()}.tmp"
    try:
        with _opened(draft, "xb", name) as stream:
            with suppress(OSError):  # The target may be new, or its file system may lack modes.
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            _copy(pieces, stream, name)
            with _reporting_failures(name):
                os.fsync(stream.fileno())
        with _reporting_failures(name):
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _opened(path: Path, mode: str, name: str) -> Iterator[IO[bytes]]:
    with _reporting_failures(name):
        stream = path.open(mode, buffering=0)
    with stream:
        yield stream


def _copy(pieces: Iterable[str], stream: IO[bytes], name: str) -> None:
    for piece in pieces:  # Outside the handler: a failure to make a piece is not one to write it.
        data = memoryview(piece.encode("utf-8", "replace"))
        with _reporting_failures(name):
            while data:  # An unbuffered stream may take only a part.
                data = data[stream.write(data) or 0 :]
            stream.flush()


def _is_stream(path: PathLike) -> bool:
    """Whether a path is a device, a pipe or an open descriptor, which must not be replaced."""
    status = _status(path, None)
    is_special = status is not None and not stat.S_ISREG(status.st_mode)
    return is_special or _OPEN_DESCRIPTOR.fullmatch(os.fspath(path)) is not None


def _status(path: PathLike, standard_stream: Any) -> os.stat_result | None:
    try:
        return os.fstat(standard_stream.fileno()) if path == "-" else Path(path).stat()
    except (OSError, ValueError, AttributeError):
        return None


@contextmanager
def _reporting_failures(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        cause = (error.strerror or str(error)).lower()
        raise SegjaxError(f"cannot write {name}: {cause}; choose another --output") from None
