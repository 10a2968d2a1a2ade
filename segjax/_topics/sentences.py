"""A document's sentences as arrays: their words, and what is known about the gap before each."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from segjax._text.document import Segment
from segjax._text.scripts import english_length
from segjax._topics.settings import Features

# No subword that matters is longer, so the tokenizer is spared the rest.
_CHARACTERS_A_SUBWORD = 12


class Vocabulary(Protocol):
    """Numbers a text's words or subwords. 0 is padding."""

    @property
    def vocabulary_size(self) -> int: ...

    @property
    def unknown_id(self) -> int | None: ...

    def encode(self, texts: Sequence[str]) -> list[list[int]]: ...


class Sentences(NamedTuple):
    """One entry a sentence. In the last three, NaN means unknown.

    Texts of one length may be stacked on a leading axis.

    Attributes:
        subwords: [N, P] ids, padded with 0.
        encoded: [N, D] from the encoder; D is 0 without one.
        characters: The sentence's length.
        pause: Seconds since the sentence before began, less the time that it should have taken.
        new_speaker, new_paragraph: 1 or 0.
    """

    subwords: np.ndarray
    encoded: np.ndarray
    characters: np.ndarray
    pause: np.ndarray
    new_speaker: np.ndarray
    new_paragraph: np.ndarray

    def take(self, which: slice | np.ndarray) -> "Sentences":
        index = (which,) if self.characters.ndim == 1 else (slice(None), which)
        return Sentences(*(column[index] for column in self))

    @staticmethod
    def join(parts: Sequence["Sentences"]) -> "Sentences":
        return Sentences(*map(np.concatenate, zip(*parts, strict=True)))

    @staticmethod
    def stack(parts: Sequence["Sentences"]) -> "Sentences":
        """Stacks texts of one length. A lone one is not copied, since it may be a book."""
        if len(parts) == 1:
            return Sentences(*(column[None] for column in parts[0]))
        return Sentences(*map(np.array, zip(*parts, strict=True)))


def read_sentences(
    segments: Sequence[Segment],
    paragraph_starts: Sequence[int],
    vocabulary: Vocabulary,
    features: Features,
) -> Sentences:
    """Tokenizes sentences, and measures their lengths, pauses, turns and paragraph starts."""
    count, most = len(segments), features.pieces
    ids = [row[:most] for row in vocabulary.encode(sentence_texts(segments, most))]
    subwords = np.zeros((count, most), np.int32)
    for row, some in zip(subwords, ids, strict=True):
        row[: len(some)] = some
    length = english_length if features.english_lengths else len
    characters = np.array([length(segment.text) for segment in segments], np.float32)
    pause, new_speaker, new_paragraph = np.full((3, count), np.nan, np.float32)
    times = np.array([segment.start_time for segment in segments], np.float32)
    pause[1:] = times[1:] - times[:-1] - features.seconds_a_character * characters[:-1]
    speakers = [segment.speaker for segment in segments]
    if len(set(speakers)) > 1:
        new_speaker[1:] = [before != after for before, after in pairwise(speakers)]
    edges = sorted({0, *paragraph_starts, count})
    if len(edges) > 2:
        lengths = np.diff(edges)
        new_paragraph[np.repeat(lengths <= features.longest_paragraph, lengths)] = 0
        new_paragraph[edges[:-1]] = 1
    encoded = np.zeros((count, 0), np.float16)
    return Sentences(subwords, encoded, characters, pause, new_speaker, new_paragraph)


def sentence_texts(segments: Sequence[Segment], words: int) -> list[str]:
    """Returns each one's first words, with whitespace made plain: wrapping changes nothing."""
    characters = words * _CHARACTERS_A_SUBWORD
    return [" ".join(s.text.split(maxsplit=words)[:words])[:characters] for s in segments]


def position_features(
    sentences: Sentences, span: slice, is_speech: bool, features: Features
) -> np.ndarray:
    """Returns the genre, nearness to the document's ends, and each mark with whether it's known."""
    part = sentences.take(span)
    index = span.start + np.arange(part.pause.shape[-1])
    from_end = sentences.pause.shape[-1] - 1 - index
    pause = features.pause_scale * (part.pause - _median(part.pause)).clip(*features.pause_bounds)
    columns: list[ArrayLike] = [is_speech]
    for distance in (index, from_end):
        columns += [np.exp(-distance / fading) for fading in features.edge_distances]
    for mark in (pause, 2 * part.new_speaker - 1, 2 * part.new_paragraph - 1):
        known = ~np.isnan(mark)
        columns += [np.where(known, mark, 0), known]
    return np.stack(np.broadcast_arrays(*columns), axis=-1)


def _median(values: np.ndarray) -> np.ndarray:
    """Is `np.nanmedian` along the last axis, without its cost and its warning of rows of NaN."""
    known = (~np.isnan(values)).sum(axis=-1, keepdims=True)
    middle = np.concat([(known - 1) // 2, known // 2], axis=-1)
    return np.take_along_axis(np.sort(values), middle, axis=-1).mean(axis=-1, keepdims=True)
