"""What a topic system does, and how one with a network is run over windows of sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from segjax._runtime.devices import Replicated
from segjax._runtime.windows import Arrays, Batching, Slice, end_to_end, run_windows, windows
from segjax._text.document import Segment
from segjax._topics.sentences import Sentences
from segjax._topics.settings import TopicSettings

_POSITIONS = 1280
_READ_AHEAD = 4000


class Passage(NamedTuple):
    """Sentences to score. `source` is whatever the caller wants back with their probabilities."""

    sentences: Sentences
    is_speech: bool
    source: Any = None


Predictions = Iterator[tuple[Passage, np.ndarray]]


class System(Protocol):
    def read(
        self, segments: Sequence[Segment], paragraph_starts: Sequence[int], is_speech: bool
    ) -> Sentences:
        """Turns a document's sentences into what `predict` takes."""
        ...

    def predict(self, passages: Iterable[Passage]) -> Predictions:
        """Gives each passage with the probability that a topic starts at each of its sentences."""
        ...


def predict_in_windows(
    network: Replicated,
    inputs: Callable[[Sentences, slice, bool], Arrays],
    settings: TopicSettings,
    passages: Iterable[Passage],
) -> Predictions:
    """Runs a network on the `inputs` of each window. It is lazy, batched and ordered."""
    length, margin = settings.window, settings.margin

    def slices_of(passage: Passage) -> Iterator[Slice[tuple[Sentences, slice, bool]]]:
        for window in windows(0, len(passage.sentences.pieces), length=length, margin=margin):
            yield Slice(window, (passage.sentences, window.read, passage.is_speech), window.size)

    results = run_windows(
        network,
        passages,
        slices_of=slices_of,
        arrays_of=lambda parts: end_to_end([inputs(*part) for part in parts]),
        outputs=[np.float32],
        batching=Batching([-(-length // part) for part in (4, 2, 1)], _POSITIONS, _READ_AHEAD),
    )
    return ((passage, probabilities) for passage, (probabilities,) in results)
