"""A frozen encoder's vector for each sentence of a document, in float16."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from segjax._inference.resources import HubEncoder
from segjax._inference.windows import windows

_PIECES_ALONE, _SENTENCES_AT_ONCE = 38, 2048
_ROW_PIECES, _MARGIN_SENTENCES = 256, 2


class SentenceVectors:
    """With `pieces`, neighbours are read together, each cut to that many; with 0, each alone."""

    def __init__(self, encoder: HubEncoder, pieces: int) -> None:
        from segjax._inference.contextual import PieceEncoder

        self._encoder = PieceEncoder(encoder, instead="topic-fast")
        self._tokenizer, self._pieces = self._encoder.tokenizer, pieces

    def __call__(self, documents: Sequence[list[str]]) -> list[np.ndarray]:
        """One [sentences, D] array a document."""
        vectors = self._together(documents) if self._pieces else self._alone(documents)
        edges = np.cumsum([len(texts) for texts in documents])[:-1]
        return np.split(np.array(vectors, np.float16), edges)

    def _alone(self, documents: Sequence[list[str]]) -> list[np.ndarray]:
        """The mean over a sentence's pieces and the layers."""
        texts, vectors = list(chain.from_iterable(documents)), []
        for first in range(0, len(texts), _SENTENCES_AT_ONCE):
            encoded = self._tokenizer.encode(texts[first : first + _SENTENCES_AT_ONCE])
            rows = self._encoder([self._framed([ids[:_PIECES_ALONE]]) for ids in encoded])
            vectors += [states.mean(axis=(0, 1), dtype=np.float32) for states in rows]
        return vectors

    def _together(self, documents: Sequence[list[str]]) -> list[np.ndarray]:
        """That mean, and then the first piece's state, where a cue word meets what came before."""
        length = max((min(_ROW_PIECES, self._encoder.most_pieces) - 2) // (self._pieces + 1), 1)
        margin = min(_MARGIN_SENTENCES, length // 4)
        placed = [
            (sentences, window)
            for sentences in map(self._openings, documents)
            for window in windows(0, len(sentences), length=length, margin=margin)
        ]
        vectors, step = [], _SENTENCES_AT_ONCE // length
        for first in range(0, len(placed), step):
            some = placed[first : first + step]
            rows = self._encoder([self._framed(sentences[w.read]) for sentences, w in some])
            for (sentences, window), states in zip(some, rows, strict=True):
                ends = np.cumsum([len(ids) for ids in sentences[window.read]])
                spans = np.split(states[1:-1].mean(axis=1, dtype=np.float32), ends[:-1])
                kept = spans[window.keep_from - window.start : window.keep_to - window.start]
                vectors += [np.append(s.mean(axis=0), s[0]).astype(np.float16) for s in kept]
        return vectors

    def _openings(self, texts: list[str]) -> list[list[int]]:
        """Each ends in a stop, so that cut and unpunctuated sentences stay apart."""
        stop = self._tokenizer.encode(["."])[0][-1:]
        encoded = self._tokenizer.encode([" " + text.removesuffix(".") for text in texts])
        return [ids[: self._pieces] + stop for ids in encoded]

    def _framed(self, sentences: Sequence[list[int]]) -> np.ndarray:
        ids = [self._tokenizer.start_id, *chain.from_iterable(sentences), self._tokenizer.end_id]
        return np.array(ids, np.int32)
