"""The system of Nicholls and Tanaka: `models.HierarchicalNetwork`, over pretrained vectors."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any

import jax
import numpy as np

from segjax._encoders.word_vectors import WordVectors
from segjax._encoders.wordpiece import load_tokenizer
from segjax._runtime.devices import Batch, Replicated
from segjax._runtime.folders import SavedModel
from segjax._runtime.windows import padded_batch
from segjax._text.document import Segment
from segjax._text.tokens import tokenize
from segjax._topics.sentences import Sentences, Vocabulary, read_sentences
from segjax._topics.settings import NetworkConfig, TopicSettings
from segjax._topics.system import Excerpt, Passage, Predictions, predict_in_windows

_FIRST_WORD = 2


class Embeddings:
    """Frozen vectors for a vocabulary of words or subwords. Id 0 is padding, and gives zeros."""

    def __init__(self, vocabulary: Vocabulary, lookup: Callable[[np.ndarray], np.ndarray]) -> None:
        self.vocabulary, self.vectors = vocabulary, lookup

    def weighted_means(self, ids: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Turns [sentences, words] ids and weights into [sentences, D]."""
        total = self.vectors(ids[:, 0]) * weights[:, :1]
        for column in range(1, ids.shape[1]):
            total += self.vectors(ids[:, column]) * weights[:, column, None]
        return total / np.maximum((ids > 0).sum(axis=1, keepdims=True), 1)


class _WordVocabulary:
    """Numbers words by their rows in a file of vectors, after padding and the unknown word."""

    unknown_id = 1

    def __init__(self, vectors: WordVectors) -> None:
        self._vectors, self.vocabulary_size = vectors, len(vectors) + _FIRST_WORD

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        words = [tokenize(text).words for text in texts]
        rows = self._vectors.ranks(list(chain.from_iterable(words)))
        ids = iter(np.where(rows < 0, self.unknown_id, rows + _FIRST_WORD).tolist())
        return [list(islice(ids, len(some))) for some in words]


def load_embeddings(settings: TopicSettings, saved: SavedModel) -> Embeddings:
    """Loads a model's file of word vectors, or else its own embedding matrix."""
    if settings.word_vectors:
        vectors = WordVectors.load(settings.word_vectors.checked())
        return Embeddings(_WordVocabulary(vectors), lambda ids: vectors.take(ids - _FIRST_WORD))
    table = np.pad(saved.variables["constants"]["table"][1:], ((1, 0), (0, 0)))
    return Embeddings(load_tokenizer(saved.tokenizer or "", saved.name), table.__getitem__)


class HierarchicalSystem:
    def __init__(self, settings: TopicSettings, saved: SavedModel) -> None:
        self._settings, self._words = settings, load_embeddings(settings, saved)
        variables = {"params": saved.variables["params"]}
        self._network = Replicated(_predict, settings.network, variables=variables)

    def read(
        self, segments: Sequence[Segment], paragraph_starts: Sequence[int], is_speech: bool
    ) -> Sentences:
        return read_sentences(segments, (), self._words.vocabulary, self._settings.features)

    def predict(self, passages: Iterable[Passage]) -> Predictions:
        return predict_in_windows(
            self._network, self._inputs, self._settings, passages, packed=False
        )

    def batch(self, documents: Iterable[Sequence[Segment]]) -> dict[str, np.ndarray]:
        """Returns the network's inputs, with each document's sentences in a row."""
        ids = [self.read(sentences, (), False).subwords for sentences in documents]
        rows = [hierarchical_inputs(some, self._words) for some in ids]
        return padded_batch(rows, len(rows), max(map(len, ids)))

    def _inputs(self, windows: list[Excerpt]) -> list[dict[str, np.ndarray]]:
        return [hierarchical_inputs(w.sentences.subwords[w.span], self._words) for w in windows]


def hierarchical_inputs(ids: np.ndarray, words: Embeddings) -> dict[str, np.ndarray]:
    """Returns `HierarchicalNetwork`'s inputs for [sentences, words] ids."""
    return {"vectors": words.vectors(ids), "words": (ids > 0).sum(axis=1, dtype=np.int32)}


def build_network(config: NetworkConfig, **options: Any) -> Any:
    from segjax.models import HierarchicalNetwork  # Keeps Flax off a command's start-up.

    pooling: Any = config.pooling
    return HierarchicalNetwork(
        config.word_width, config.hidden, config.attention, pooling, **options
    )


def _predict(config: NetworkConfig, variables: Any, batch: Batch) -> tuple[jax.Array]:
    logits = build_network(config).apply(variables, batch["vectors"], batch["words"])
    return (jax.nn.softmax(logits)[:, :, 1],)
