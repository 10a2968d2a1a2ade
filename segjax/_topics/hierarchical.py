"""The system of Nicholls and Tanaka: `paper_network`, over the user's word vectors."""

from collections.abc import Iterable, Sequence
from typing import Any

import jax
import numpy as np

from segjax._runtime.devices import Batch, Replicated
from segjax._runtime.folders import SavedModel
from segjax._text.document import Segment
from segjax._topics.sentences import Sentences, read_sentences
from segjax._topics.settings import NetworkConfig, TopicSettings
from segjax._topics.system import Passage, Predictions, predict_in_windows
from segjax._topics.words import WordRows


class HierarchicalSystem:
    def __init__(self, settings: TopicSettings, saved: SavedModel) -> None:
        self._settings, self._words = settings, WordRows.load(settings)
        self._network = Replicated(_predict, settings.network, variables=saved.variables)

    def read(
        self, segments: Sequence[Segment], paragraph_starts: Sequence[int], is_speech: bool
    ) -> Sentences:
        return read_sentences(segments, (), self._words, self._settings.features)

    def predict(self, passages: Iterable[Passage]) -> Predictions:
        return predict_in_windows(
            self._network, self._inputs, self._settings, passages, packed=False
        )

    def _inputs(self, sentences: Sentences, span: slice, is_speech: bool) -> dict[str, np.ndarray]:
        return hierarchical_inputs(sentences.pieces[span], self._words)


def hierarchical_inputs(ids: np.ndarray, words: WordRows) -> dict[str, np.ndarray]:
    """Returns `HierarchicalNetwork`'s inputs for [sentences, words] ids."""
    return {"vectors": words.vectors(ids), "words": (ids > 0).sum(axis=1, dtype=np.int32)}


def _predict(config: NetworkConfig, variables: Any, batch: Batch) -> tuple[jax.Array]:
    # Keeps Flax off a command's start-up.
    from segjax._topics.paper_network import HierarchicalNetwork

    logits: Any = HierarchicalNetwork(config).apply(variables, batch)
    return (jax.nn.softmax(logits)[:, :, 1],)
