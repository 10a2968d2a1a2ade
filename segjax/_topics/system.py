"""What a topic system does, and how one with a network is run over windows of sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from segjax._runtime.devices import Replicated
from segjax._runtime.windows import Arrays, Batching, Slice, concatenate_rows, run_windows, windows
from segjax._text.document import Segment
from segjax._topics.sentences import Sentences
from segjax._topics.settings import TopicSettings

_POSITIONS = 1280
_READ_AHEAD = 4800


class Passage(NamedTuple):
    """Sentences to score. `source` is whatever the caller wants back with their probabilities."""

    sentences: Sentences
    is_speech: bool
    source: Any = None


class Excerpt(NamedTuple):
    """One window of a text."""

    sentences: Sentences
    span: slice
    is_speech: bool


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
    inputs: Callable[[list[Excerpt]], Iterable[Arrays]],
    settings: TopicSettings,
    passages: Iterable[Passage],
    *,
    packed: bool = True,
) -> Predictions:
    """Runs a network on the `inputs` of its windows. It is lazy, batched and ordered.

    With `packed`, short passages share rows, as `Batching` describes.
    """
    length, margin = settings.window, settings.margin
    lengths = [-(-length // part) for part in (4, 2, 1)]

    def slices_of(passage: Passage) -> Iterator[Slice[Excerpt]]:
        for window in windows(0, len(passage.sentences.subwords), length=length, margin=margin):
            excerpt = Excerpt(passage.sentences, window.read, passage.is_speech)
            yield Slice(window, excerpt, window.size)

    results = run_windows(
        network,
        passages,
        slices_of=slices_of,
        arrays_of=lambda batches: (concatenate_rows([*inputs(parts)]) for parts in batches),
        outputs=[np.float32],
        batching=Batching(lengths, _POSITIONS, _READ_AHEAD, packed=length if packed else 0),
    )
    return ((passage, probabilities) for passage, (probabilities,) in results)
