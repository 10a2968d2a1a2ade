"""Word vectors from the user's GloVe or fastText file, served from a memory-mapped binary copy.

The copy is one file: the vectors, the words' hashes in sorted order, each hash's row, and a
footer. Hashes stand in for a dictionary of words, which for GloVe 840B's 2.2 million would have
to be built again on every load.
"""

import hashlib
import os
import struct
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Self

import numpy as np

from segjax._encoders.word_vector_text import read_blocks
from segjax._errors import SegjaxError, warn
from segjax._files import atomic_path, cache_folder

# Words, dimension, and the size and modification time of the text file that was converted.
_FOOTER = struct.Struct("<4q")
_CACHE_SUBFOLDER = "word-vectors-1"


class WordVectors:
    """Frozen vectors by word. Only the rows that are looked up are read into memory."""

    def __init__(self, vectors: np.ndarray, sorted_hashes: np.ndarray, rows: np.ndarray) -> None:
        self._vectors, self._sorted_hashes, self._rows = vectors, sorted_hashes, rows
        self.dimension: int = vectors.shape[1]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a text file of vectors, with or without a header line; it may be a .gz or .zip."""
        source = Path(path).expanduser()
        if not source.is_file():
            raise SegjaxError(
                f"there is no file of word vectors at {source}: give the path of a GloVe .txt or "
                "fastText .vec file"
            )
        status = source.stat()
        stamp = (status.st_size, status.st_mtime_ns)
        name = hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:32]
        cached = cache_folder() / _CACHE_SUBFOLDER / f"{name}.bin"
        try:
            if not _is_current(cached, stamp):
                cached.parent.mkdir(parents=True, exist_ok=True)
                with atomic_path(cached) as partial, partial.open("wb") as file:
                    _convert(source, stamp, file)
            with cached.open("rb") as file:
                return cls(*_map(file))
        except OSError as error:
            warn(
                f"cannot cache word vectors in {cached.parent} ({error.strerror}), so each load "
                "will be slow: set SEGJAX_CACHE to a writable folder"
            )
        with tempfile.TemporaryFile() as file:
            _convert(source, stamp, file)
            return cls(*_map(file))

    def __len__(self) -> int:
        return len(self._vectors)

    def lookup(self, words: Sequence[str]) -> np.ndarray:
        """float32 [N, dimension]: each word's vector, else its lower-case form's, else zeros."""
        return self.take(self.ranks(words))

    def take(self, rows: np.ndarray) -> np.ndarray:
        """The vectors in these rows of the file; zeros for a negative row."""
        vectors = self._vectors[np.maximum(rows, 0)]
        vectors[rows < 0] = 0
        return vectors

    def ranks(self, words: Sequence[str]) -> np.ndarray:
        """[N] rows of the file that `lookup` uses, from 0; -1 where it gives zeros."""
        rows = self._find(words)
        missing = np.flatnonzero(rows < 0)
        rows[missing] = self._find(words[i].lower() for i in missing.tolist())
        return rows

    def _find(self, words: Iterable[str]) -> np.ndarray:
        hashes = _hashes(word.encode("utf-8", "surrogatepass") for word in words)
        places = np.searchsorted(self._sorted_hashes, hashes).clip(max=len(self) - 1)
        return np.where(self._sorted_hashes[places] == hashes, self._rows[places], -1)


def _hashes(words: Iterable[bytes]) -> np.ndarray:
    # With 64 bits, the odds that any two of GloVe 840B's words collide are one in seven million.
    digests = (hashlib.blake2b(word, digest_size=8).digest() for word in words)
    return np.frombuffer(b"".join(digests), "<u8")


def _convert(source: Path, stamp: tuple[int, int], file: IO[bytes]) -> None:
    blocks = []
    for words, vectors in read_blocks(source):
        blocks.append(_hashes(words))
        file.write(vectors.tobytes())
    hashes = np.concatenate(blocks)
    # Stable, so that a search finds the first row of a repeated word.
    rows = np.argsort(hashes, kind="stable").astype("<i8")
    file.write(bytes(-file.tell() % 8))
    file.write(hashes[rows].tobytes())
    file.write(rows.tobytes())
    file.write(_FOOTER.pack(len(rows), vectors.shape[1], *stamp))
    file.flush()


def _hashes_offset(words: int, dimension: int) -> int:
    # NumPy copies an unaligned array before searching it.
    size = 4 * words * dimension
    return size + -size % 8


def _footer(file: IO[bytes]) -> tuple[int, ...]:
    file.seek(-_FOOTER.size, os.SEEK_END)
    return _FOOTER.unpack(file.read())


def _is_current(cached: Path, stamp: tuple[int, int]) -> bool:
    """Whether the copy is whole, and was made from the text file as it is now."""
    if not cached.is_file() or cached.stat().st_size < _FOOTER.size:
        return False
    with cached.open("rb") as file:
        words, dimension, *converted = _footer(file)
        size = _hashes_offset(words, dimension) + 16 * words + _FOOTER.size
        return tuple(converted) == stamp and file.tell() == size


def _map(file: IO[bytes]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    words, dimension, *_ = _footer(file)
    offset = _hashes_offset(words, dimension)
    content = np.memmap(file, mode="r")
    return (
        np.frombuffer(content, "<f4", words * dimension).reshape(words, dimension),
        np.frombuffer(content, "<u8", words, offset),
        np.frombuffer(content, "<i8", words, offset + 8 * words),
    )
