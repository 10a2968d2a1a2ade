"""Scoring each sentence as the start of a topic, over overlapping windows of sentences."""

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import jax
import numpy as np

from segjax._cuts import Cuts
from segjax._document import Segment
from segjax._encoders.pieces import PieceTokenizer
from segjax._inference.devices import Batch, Pipeline, Replicated, batches
from segjax._inference.folders import SavedModel, parse_settings
from segjax._inference.resources import HubEncoder
from segjax._inference.scripts import ScriptWarning
from segjax._inference.topic_inputs import (
    Sentences,
    TopicSettings,
    read_sentences,
    sentence_texts,
    window_arrays,
)
from segjax._inference.topic_scores import TopicScores, gathered, structure
from segjax._inference.windows import Window, padded, padded_lengths, windows
from segjax._models.settings import SPEECH_OUTPUT, TOP_LEVEL_OUTPUT, TopicShape
from segjax._result import Boundaries, segments_at

_POSITIONS = 1280
_GROUP_SENTENCES = 4000


@dataclass(frozen=True)
class Passage:
    """Sentences, and the array that the network's probabilities are written into."""

    sentences: Sentences
    is_speech: bool
    probabilities: np.ndarray

    @classmethod
    def of(cls, sentences: Sentences, *, is_speech: bool) -> Self:
        return cls(sentences, is_speech, np.zeros(len(sentences.pieces), np.float32))


Placed = tuple[Passage, Window]


class TopicModel:
    def __init__(self, settings: TopicSettings, tokenizer: PieceTokenizer, variables: Any) -> None:
        self.settings = settings
        self._tokenizer = tokenizer
        self._constants = variables["constants"]
        self._network = Replicated(_predict, settings.network, variables=variables)
        self._check_script = ScriptWarning(settings.script)

    @classmethod
    def from_saved(cls, saved: SavedModel) -> Self:
        settings = parse_settings(TopicSettings, saved)
        model = cls(settings, PieceTokenizer(saved.tokenizer or "", saved.name), saved.variables)
        if settings.encoder:
            model._encode  # noqa: B018 - a missing encoder is reported on loading, not later.
        return model

    def score(
        self, documents: Iterable[tuple[Cuts, Boundaries]], *, genre: str | None
    ) -> Iterator[TopicScores]:
        """Takes documents with their sentences. Transcripts are speech, unless `genre` says not."""
        waiting: deque[tuple[Cuts, Boundaries]] = deque()

        def passages() -> Iterator[Passage]:
            for cuts, sentences in documents:
                waiting.append((cuts, sentences))
                is_speech = genre == "speech" if genre else bool(cuts.document.cues)
                yield self._passage(cuts, sentences, is_speech and bool(self.settings.speech))

        for passage in self.predict(passages()):
            cuts, sentences = waiting.popleft()
            decoding = (passage.is_speech and self.settings.speech) or self.settings.document
            forced, forbidden = structure(cuts, sentences)
            probabilities = np.where(forced, 1, np.where(forbidden, 0, passage.probabilities))
            probabilities = gathered(probabilities, decoding.radius)
            yield TopicScores(cuts, sentences, probabilities, forced, forbidden, decoding.threshold)

    def predict(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """Fills in each passage's probabilities. Lazy, batched and ordered."""
        return Pipeline(self._launch, _receive, lambda p: len(p.probabilities), _GROUP_SENTENCES)(
            passages
        )

    def _passage(self, cuts: Cuts, sentences: Boundaries, is_speech: bool) -> Passage:
        self._check_script(cuts.document.text)
        segments = segments_at(cuts.document, sentences)
        # In speech, a paragraph is usually just a turn.
        paragraphs = np.searchsorted(sentences.starts, [] if is_speech else cuts.layout.breaks)
        read = read_sentences(segments, list(paragraphs), self._tokenizer)
        if self.settings.encoder and segments:
            read = read._replace(encoded=self._encode(segments))
        return Passage.of(read, is_speech=is_speech)

    @functools.cached_property
    def _encode(self) -> Callable[[Sequence[Segment]], np.ndarray]:
        assert self.settings.encoder
        return sentence_encoder(self.settings.encoder)

    def _launch(self, passages: list[Passage]) -> Iterator[tuple[list[Placed], Any]]:
        length, margin = self.settings.window, self.settings.margin
        placed = [
            (passage, window)
            for passage in passages
            for window in windows(0, len(passage.probabilities), length=length, margin=margin)
        ]
        for members, count, padded_length in batches(
            placed,
            lambda place: place[1].stop - place[1].start,
            lengths=(-(-length // 4), length),
            positions=_POSITIONS,
        ):
            rows = [
                window_arrays(p.sentences, window.read, is_speech=p.is_speech, **self._constants)
                for p, window in members
            ]
            batch = {
                name: padded([row[name] for row in rows], count, padded_length) for name in rows[0]
            }
            batch["lengths"] = padded_lengths([len(row["pieces"]) for row in rows], count)
            yield members, self._network(batch)


def sentence_encoder(encoder: HubEncoder) -> Callable[[Sequence[Segment]], np.ndarray]:
    """Returns a function from sentences to the mean of their layers and pieces, [N, D]."""
    from segjax._inference.contextual import PieceEncoder

    model = PieceEncoder(encoder, instead="topic-fast")

    def encode(segments: Sequence[Segment]) -> np.ndarray:
        return model.pooled(sentence_texts(segments))

    return encode


def _receive(placed: Placed, probabilities: np.ndarray) -> None:
    placed[1].stitch(probabilities, placed[0].probabilities)


def _predict(shape: TopicShape, variables: Any, batch: Batch) -> tuple[jax.Array]:
    from segjax._models.topics import TopicNetwork

    logits: Any = TopicNetwork(shape).apply(variables, batch)
    speech, written = logits[:, :, SPEECH_OUTPUT], logits[:, :, TOP_LEVEL_OUTPUT]
    return (jax.nn.sigmoid(jax.numpy.where(batch["is_speech"], speech, written)),)
