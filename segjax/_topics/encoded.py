"""The system of topic-accurate: a network on an encoder's vectors, voting with a partner."""

import copy
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import starmap, tee
from typing import Any, Self

import jax
import numpy as np

from segjax._encoders.adapters import saved_adapters
from segjax._encoders.registry import load_hub_encoder
from segjax._encoders.wordpiece import load_tokenizer
from segjax._errors import SegjaxError
from segjax._runtime.devices import Batch, Replicated
from segjax._runtime.folders import (
    SavedModel,
    check_partner,
    open_saved,
    parse_settings,
)
from segjax._runtime.windows import Window, windows
from segjax._text.document import Segment
from segjax._topics.cohesion import boundary_probabilities, cohesion_inputs, with_narrowed_table
from segjax._topics.sentences import Sentences, position_features, read_sentences, sentence_texts
from segjax._topics.settings import Features, NetworkConfig, TopicSettings
from segjax._topics.similarity import Array, Bounds, l2_normalize, running_sums, similarities, whole
from segjax._topics.system import Passage, Predictions, predict_in_windows

_WORD = re.compile(r"\w+(?:'\w+)*")
_NO_SUBWORD = -1


class EncodedSystem:
    """The partner is a model of the cohesion system: named, or with variables under `partner`."""

    def __init__(self, settings: TopicSettings, saved: SavedModel) -> None:
        self._settings, self._variables, tokenizer = settings, saved.variables, saved.tokenizer
        self._partners, self.partner = settings, None
        if settings.partner:
            partner, self._partners = load_partner(settings.partner, saved.name)
            check_partner(partner, settings.partner, settings.partner_checksum, saved.name)
            self.partner = partner
            self._variables = {**saved.variables, "partner": partner.variables}
            tokenizer = partner.tokenizer
        self.constants = self._variables["partner"]["constants"]
        self._tokenizer = load_tokenizer(tokenizer or "", saved.name)
        self._encode = SentenceVectors(settings).adapted(saved_adapters(saved.variables))
        networks = self._partners.network, settings.network.encoder_hidden
        variables = {**self._variables, "partner": with_narrowed_table(self._variables["partner"])}
        self._network = Replicated(_predict, *networks, variables=variables)

    def read(
        self, segments: Sequence[Segment], paragraph_starts: Sequence[int], is_speech: bool
    ) -> Sentences:
        """Until `predict` has encoded them, `Sentences.encoded` holds the subwords to read."""
        texts = encoder_texts(segments, is_speech, self._settings.features)
        features = self._partners.features
        sentences = read_sentences(segments, paragraph_starts, self._tokenizer, features)
        return sentences._replace(encoded=self._encode.openings(texts))

    def predict(self, passages: Iterable[Passage]) -> Predictions:
        encoded = self._encoded(passages)
        return predict_in_windows(
            self._network, partial(starmap, self._inputs), self._settings, encoded
        )

    def _encoded(self, passages: Iterable[Passage]) -> Iterator[Passage]:
        """Many passages share the encoder's batches, which one alone would seldom fill."""
        passages, ahead = tee(passages)
        vectors = self._encode.of_openings(passage.sentences.encoded for passage in ahead)
        for encoded, passage in zip(vectors, passages, strict=True):
            yield passage._replace(sentences=passage.sentences._replace(encoded=encoded))

    def _inputs(self, sentences: Sentences, span: slice, is_speech: bool) -> dict[str, np.ndarray]:
        window, variables = (sentences, span, is_speech), self._variables
        own = encoded_inputs(*window, self._settings.features, variables["constants"])
        return cohesion_inputs(*window, self._partners.features, self.constants) | own


def load_partner(name: str, asked_by: str) -> tuple[SavedModel, TopicSettings]:
    try:
        partner = open_saved(name)
    except SegjaxError as error:
        raise SegjaxError(f"{asked_by} needs its partner: {error}") from error
    settings = parse_settings(TopicSettings, partner) if partner.task == "topic" else None
    if settings is None or settings.system != "cohesion":
        raise SegjaxError(f"{name} cannot be {asked_by}'s partner: give topic-fast, or one like it")
    return partner, settings


def encoder_texts(segments: Sequence[Segment], is_speech: bool, features: Features) -> list[str]:
    """Takes case and punctuation out of speech, so that every recogniser's output reads alike."""
    texts = sentence_texts(segments, features.pieces)
    if not is_speech:
        return texts
    return [" ".join(_WORD.findall(text.replace("’", "'"))).capitalize() for text in texts]


class SentenceVectors:
    """Encodes each sentence's opening, which says most about how it follows the last."""

    def __init__(self, settings: TopicSettings) -> None:
        assert settings.encoder
        self.encoder = load_hub_encoder(settings.encoder, instead="topic-fast")
        self._features = settings.features

    def adapted(self, adapters: Mapping[str, Any]) -> Self:
        """Returns a copy with low-rank adapters, if there are any, merged into its encoder."""
        tuned = copy.copy(self)
        tuned.encoder = self.encoder.adapted(adapters)
        return tuned

    def __call__(self, documents: Sequence[list[str]]) -> list[np.ndarray]:
        """Returns a float16 [sentences, D] array a document: the mean over subwords and layers."""
        return list(self.of_openings(map(self.openings, documents)))

    def of_openings(self, documents: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        means = self.encoder.means(map(opening_ids, documents), self.windows)
        return (layers.mean(axis=1, dtype=np.float32).astype(np.float16) for layers in means)

    def windows(self, sentences: int) -> Iterator[Window]:
        room = min(self._features.encoder_row, self.encoder.max_subwords) - 2
        length = max(room // (self._features.encoder_pieces + 1), 1)
        margin = min(self._features.encoder_margin, length // 4)
        return windows(0, sentences, length=length, margin=margin)

    def openings(self, texts: list[str]) -> np.ndarray:
        """Returns [sentences, subwords]. Each ends in a stop, so that cut sentences stay apart."""
        tokenizer, most = self.encoder.tokenizer, self._features.encoder_pieces
        stop = tokenizer.encode(["."])[0][-1:]
        encoded = tokenizer.encode([" " + text.removesuffix(".") for text in texts])
        rows = [ids[:most] + stop + [_NO_SUBWORD] * (most - len(ids)) for ids in encoded]
        return np.array(rows, np.int32).reshape(len(texts), most + 1)


def opening_ids(openings: np.ndarray) -> list[list[int]]:
    """Takes the padding out of `SentenceVectors.openings`."""
    return [ids[ids != _NO_SUBWORD].tolist() for ids in openings]


def encoded_inputs(
    sentences: Sentences,
    span: slice,
    is_speech: bool,
    features: Features,
    constants: Mapping[str, np.ndarray],
) -> dict[str, np.ndarray]:
    """Returns `EncodedNetwork`'s inputs."""
    vectors = sentences.encoded[span].astype(np.float32)
    genre = np.array([is_speech])
    vectors = standardised(vectors, constants["moments"], genre, features, whole(vectors))
    cues = [
        similarities(vectors, features),
        position_features(sentences, span, is_speech, features),
    ]
    return {"encoded": features.vector_scale * vectors, "cues": np.hstack(cues, dtype=np.float32)}


def standardised(
    vectors: Array, moments: Array, is_speech: Array, features: Features, bounds: Bounds
) -> Array:
    """Returns unit vectors. `moments` holds each column's mean and deviation."""
    xp, (start, stop), sums = vectors.__array_namespace__(), bounds, running_sums(vectors)
    mean, deviation, prior = moments[:1], moments[1:], features.prior_sentences
    # A show's manner and subject go with its own mean. A short clip keeps some of them.
    sentences = (stop - start + prior)[:, None].astype(np.float32)
    own_mean = (sums[stop] - sums[start] + prior * mean) / sentences
    return l2_normalize((vectors - xp.where(is_speech[:, None], own_mean, mean)) / deviation)


def _predict(partner: NetworkConfig, hidden: int, variables: Any, batch: Batch) -> tuple[jax.Array]:
    # Keeps Flax off a command's start-up.
    from segjax._topics.networks import CohesionNetwork, EncodedNetwork

    partners: Any = CohesionNetwork(partner).apply(variables["partner"], batch)
    own = EncodedNetwork(hidden).apply({"params": variables["params"]}, batch)
    return (boundary_probabilities((partners + own) / 2, batch["is_speech"]),)
