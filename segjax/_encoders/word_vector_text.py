"""Parses GloVe and fastText text files, plain, gzipped or zipped, a block of words at a time."""

import codecs
import contextlib
import gzip
import itertools
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from segjax._errors import SegjaxError

_LINES_PER_BLOCK = 4096
_FIX = "give a GloVe .txt or fastText .vec file, with a word and its numbers on each line"


def read_blocks(path: Path) -> Iterator[tuple[list[bytes], np.ndarray]]:
    """Yields words, undecoded, and their float32 vectors, in the file's order."""
    try:
        with _open(path) as file:
            lines = _numbered_lines(file)
            first = next(lines, None)
            if first and _is_header(first[1]):
                dimension = int(first[1].split()[1])
                first = next(lines, None)
            elif first:
                dimension = len(list(itertools.takewhile(_is_number, first[1].split(b" ")[:0:-1])))
            if first is None or dimension == 0:
                raise SegjaxError(f"{path} does not start with a word vector: {_FIX}")
            lines = itertools.chain([first], lines)
            while block := list(itertools.islice(lines, _LINES_PER_BLOCK)):
                yield _parse(block, dimension, path)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise SegjaxError(
            f"cannot read the word vectors in {path} ({error}): download or copy the file again"
        ) from error


@contextlib.contextmanager
def _open(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    with path.open("rb") as file:
        magic = file.peek(4)
        if magic.startswith(b"\x1f\x8b"):
            with gzip.open(file) as unpacked:
                yield unpacked
        elif magic.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(file) as archive, archive.open(_member(archive, path)) as member:
                yield member
        else:
            yield file


def _member(archive: zipfile.ZipFile, path: Path) -> str:
    names = [
        name
        for name in archive.namelist()
        if name.endswith((".txt", ".vec")) and not name.startswith("__MACOSX/")
    ]
    if len(names) != 1:
        raise SegjaxError(
            f"{path} holds {', '.join(names) or 'no .txt or .vec file'}: unzip it and give the "
            "one file of vectors to use"
        )
    return names[0]


def _numbered_lines(file: IO[bytes] | gzip.GzipFile) -> Iterator[tuple[int, bytes]]:
    # Bytes, not text: these files hold words that are Unicode spaces, and some that are not UTF-8.
    for number, line in enumerate(file, start=1):
        if line := line.rstrip():
            yield number, line.removeprefix(codecs.BOM_UTF8) if number == 1 else line


def _is_header(line: bytes) -> bool:
    """fastText starts with the number of words and the dimension."""
    fields = line.split()
    return len(fields) == 2 and all(field.isdigit() for field in fields)


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _parse(
    block: list[tuple[int, bytes]], dimension: int, path: Path
) -> tuple[list[bytes], np.ndarray]:
    words, numbers = zip(*(_split(line, dimension) for _, line in block), strict=True)
    vectors = _vectors(numbers, dimension)
    if vectors is None:
        bad = next(i for i, line in enumerate(numbers) if _vectors((line,), dimension) is None)
        raise SegjaxError(
            f"line {block[bad][0]} of {path} is not a word and {dimension} finite numbers: {_FIX}"
        )
    return list(words), vectors


def _split(line: bytes, dimension: int) -> tuple[bytes, bytes]:
    # GloVe 840B has words with spaces in them, such as ". . .", so the numbers are counted off.
    *word, numbers = line.split(b" ", max(line.count(b" ") - dimension, 0) + 1)
    return b" ".join(word), numbers


def _vectors(lines: tuple[bytes, ...], dimension: int) -> np.ndarray | None:
    try:
        text = [line.decode("ascii") for line in lines]
        vectors = np.loadtxt(text, dtype="<f4", delimiter=" ", comments=None, ndmin=2)
    except ValueError:
        return None
    valid = vectors.shape == (len(lines), dimension) and np.isfinite(vectors).all()
    return vectors if valid else None
