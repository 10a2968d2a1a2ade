"""The system of topic-fast: a network over cue phrases, word vectors and lexical cohesion."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from segjax._encoders.wordpiece import load_tokenizer
from segjax._runtime.devices import Batch, Replicated
from segjax._runtime.folders import SavedModel
from segjax._runtime.windows import Arrays
from segjax._text.document import Segment
from segjax._topics.sentences import Sentences, position_features, read_sentences
from segjax._topics.settings import (
    SPEECH_OUTPUT,
    TOP_LEVEL_OUTPUT,
    Bursts,
    Features,
    NetworkConfig,
    TopicSettings,
)
from segjax._topics.similarity import bursts, l2_normalize, repetitions, similarities, weighted_sums
from segjax._topics.system import Excerpt, Passage, Predictions, predict_in_windows

# More would not fit the processor's cache.
_STACKED_SENTENCES = 128


class CohesionSystem:
    def __init__(self, settings: TopicSettings, saved: SavedModel) -> None:
        self._settings, self.constants = settings, saved.variables["constants"]
        self._tokenizer = load_tokenizer(saved.tokenizer or "", saved.name)
        variables = with_narrowed_table(saved.variables)
        self._network = Replicated(_predict, settings.network, variables=variables)

    def read(
        self, segments: Sequence[Segment], paragraph_starts: Sequence[int], is_speech: bool
    ) -> Sentences:
        return read_sentences(segments, paragraph_starts, self._tokenizer, self._settings.features)

    def predict(self, passages: Iterable[Passage]) -> Predictions:
        return predict_in_windows(self._network, self._inputs, self._settings, passages)

    def _inputs(self, windows: list[Excerpt]) -> Iterator[Arrays]:
        """Stacks like windows, since a short one costs as many calls to NumPy as a long one."""
        features = self._settings.features
        kinds = defaultdict(list)
        for number, (sentences, span, is_speech) in enumerate(windows):
            kinds[len(sentences.pause), span.start, span.stop, is_speech].append(number)
        found = {}
        for (length, start, stop, is_speech), numbers in kinds.items():
            size = max(_STACKED_SENTENCES // length, 1)
            for some in (numbers[first : first + size] for first in range(0, len(numbers), size)):
                stack = Sentences.stack([windows[number].sentences for number in some])
                span = slice(start, stop)
                inputs = cohesion_inputs(stack, span, is_speech, features, self.constants)
                for row, number in enumerate(some):
                    found[number] = {name: array[row] for name, array in inputs.items()}
        return map(found.__getitem__, range(len(windows)))


def with_narrowed_table(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Narrows each subword's vector once, where training must do so at each of its uses."""
    constants, kernel = variables["constants"], variables["params"]["narrow"]["kernel"]
    narrowed = np.asarray(constants["table"]) @ np.asarray(kernel)
    # The network then needs only the matrix's width, which spares the devices a large copy.
    replaced = {"narrowed": narrowed, "table": constants["table"][:1]}
    return {**variables, "constants": {**constants, **replaced}}


def cohesion_inputs(
    sentences: Sentences,
    span: slice,
    is_speech: bool,
    features: Features,
    constants: Mapping[str, np.ndarray],
) -> dict[str, np.ndarray]:
    """Returns `CohesionNetwork`'s inputs for `sentences[span]`.

    The constants are each subword's vector, in `table`, and its SIF weight, in `rarity`.
    """
    part = sentences.take(span)
    weights = constants["rarity"][part.subwords]
    vectors = l2_normalize(weighted_sums(part.subwords, weights, constants["table"]))
    columns = [
        # A show's subjects say nothing of where another show's chapters start.
        vectors * (0 if is_speech else features.vector_scale),
        similarities(vectors, features),
        repetitions(part.subwords, weights, features),
        np.log1p(part.characters[..., None]) - features.usual_log_characters,
        np.log1p(weights.sum(axis=-1, keepdims=True)) - features.usual_log_content,
        position_features(sentences, span, is_speech, features),
    ]
    inputs = {
        "pieces": part.subwords,
        "is_speech": np.full(part.pause.shape, is_speech),
        "features": np.concat(columns, axis=-1, dtype=np.float32),
    }
    if more := features.bursts:
        columns = [
            bursts(part.subwords, weights, more),
            dialogue_features(part, sentences.pause.shape[-1], more),
        ]
        inputs["bursts"] = np.concat(columns, axis=-1, dtype=np.float32)
    return inputs


def dialogue_features(window: Sentences, document_sentences: int, config: Bursts) -> np.ndarray:
    """Marks questions, and tells an interview from a lecture and a clip from an episode."""
    questions = (window.subwords == config.question_piece).any(axis=-1)
    shares = (marks.mean(axis=-1, keepdims=True) for marks in (questions, window.new_speaker == 1))
    length = np.log(document_sentences) - config.usual_log_sentences
    columns = np.broadcast_arrays(questions, *shares, length)
    return np.stack(columns, axis=-1) * config.manner_scales


def boundary_probabilities(logits: Any, is_speech: jax.Array) -> jax.Array:
    """Reads the output for each sentence's genre."""
    speech, written = logits[:, :, SPEECH_OUTPUT], logits[:, :, TOP_LEVEL_OUTPUT]
    return jax.nn.sigmoid(jnp.where(is_speech, speech, written))


def _predict(config: NetworkConfig, variables: Any, batch: Batch) -> tuple[jax.Array]:
    from segjax._topics.networks import CohesionNetwork  # Keeps Flax off a command's start-up.

    logits = CohesionNetwork(config).apply(variables, batch)
    return (boundary_probabilities(logits, batch["is_speech"]),)
