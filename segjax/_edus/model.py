"""Finding EDUs and sentences: the tagger over overlapping windows of running text.

Each window is decoded on its own, margins included, and the centres' labels are joined. The
constraints bind single tokens, so the joined path obeys them; and memory stays constant.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any, Literal, Self

import jax
import jax.numpy as jnp
import numpy as np

from segjax import ops
from segjax._edus.calibration import UNCALIBRATED, Calibration
from segjax._edus.inputs import TaggerInputs, TokenRow, load_contextual
from segjax._edus.settings import TaggerConfig, TaggerSettings
from segjax._encoders.adapters import saved_adapters
from segjax._encoders.pieces import PieceTokenizer
from segjax._runtime.devices import Batch, Replicated
from segjax._runtime.folders import SavedModel, find_model, load_model, parse_settings
from segjax._runtime.windows import Arrays, Batching, Slice, Window, run_windows, windows
from segjax._text.cuts import INSIDE, SENTENCE_START, Cuts, allowed_labels, find_cuts, impossible
from segjax._text.document import Document
from segjax._text.language import LanguageWarning
from segjax._text.result import Boundaries

_POSITIONS, _READ_AHEAD = 4096, 96_000
# Which of the three labels make a cut, and which make none.
_FOR_AND_AGAINST = {
    "edu": np.array([[0.0, 1, 1], [1, 0, 0]]),
    "sentence": np.array([[0.0, 0, 1], [1, 1, 0]]),
}
_ADVICE = "expect poor cuts, or find the sentences and EDUs with edu-multilingual"

TaggedLevel = Literal["edu", "sentence"]


@dataclass(frozen=True)
class Tagging:
    """Each token's label, and the CRF's marginal for each label there: [tokens] and [tokens, 3].

    `by_english_model` says that another language has been warned of already.
    """

    cuts: Cuts
    labels: np.ndarray
    marginals: np.ndarray
    calibration: Calibration = UNCALIBRATED
    by_english_model: bool = False

    @property
    def edus(self) -> Boundaries:
        return self._boundaries("edu")

    @functools.cached_property
    def sentences(self) -> Boundaries:
        given = self.cuts.given is not None
        return self.cuts.given_sentences if given else self._boundaries("sentence")

    def opens(self, level: TaggedLevel) -> np.ndarray:
        return self.labels != INSIDE if level == "edu" else self.labels == SENTENCE_START

    def odds(self, level: TaggedLevel, which: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Returns the marginals for and against a cut before some tokens: [2, tokens]."""
        return _FOR_AND_AGAINST[level] @ self.marginals[which].T

    def probabilities(
        self, level: TaggedLevel, which: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Returns the calibrated probability of a cut before some tokens."""
        scaling = self.calibration.edu if level == "edu" else self.calibration.sentence
        return scaling(*self.odds(level, which))

    def _boundaries(self, level: TaggedLevel) -> Boundaries:
        opens = self.opens(level).nonzero()[0]
        if len(opens) == 1 and self.cuts.breaks[opens[0]]:  # As in most texts of one line.
            return Boundaries([int(self.cuts.tokens.starts[opens[0]])], [1.0])
        probabilities = np.where(self.cuts.breaks[opens], 1, self.probabilities(level, opens))
        return Boundaries(self.cuts.tokens.starts[opens].tolist(), probabilities.tolist())


class EduModel:
    """A tagger, ready to read documents."""

    def __init__(self, inputs: TaggerInputs, variables: Any) -> None:
        self.settings = inputs.settings
        self._inputs = inputs
        own = {
            kind: {name: value for name, value in tree.items() if name != "adapters"}
            for kind, tree in variables.items()
        }
        options = self.settings.network, self.settings.cut_penalty
        self._network = Replicated(_decode, *options, variables=own)
        self._check_language = LanguageWarning(self.settings.script, self.settings.english, _ADVICE)

    @classmethod
    def from_saved(cls, saved: SavedModel) -> Self:
        tokenizer = PieceTokenizer(saved.tokenizer, saved.name) if saved.tokenizer else None
        settings = parse_settings(TaggerSettings, saved)
        encoder = load_contextual(settings, saved_adapters(saved.variables))
        return cls(TaggerInputs(settings, tokenizer, encoder), saved.variables)

    def tag(self, documents: Iterable[Document]) -> Iterator[Tagging]:
        """Tags documents lazily, in batches, and in their order."""
        window, labels = self.settings.window, self.settings.network.labels
        for cuts, (path, marginals) in run_windows(
            self._network,
            map(self._cuts, documents),
            slices_of=self._slices,
            arrays_of=self._arrays,
            outputs=[np.int8, (np.float32, labels)],
            batching=Batching((-(-window // 4), window), _POSITIONS, _READ_AHEAD, packed=window),
        ):
            if self.settings.by_sentence:
                yield _with_sentence_starts(cuts, path, marginals)
            else:
                yield Tagging(
                    cuts, path, marginals, self.settings.calibration, self.settings.english
                )

    def _cuts(self, document: Document) -> Cuts:
        self._check_language(document.text)
        penn = self.settings.penn_tokens
        if not self.settings.by_sentence or document.sentence_starts is not None:
            return find_cuts(document, penn=penn)
        # A model that reads one sentence at a time borrows edu-fast's, where none are given.
        (tagging,) = self._sentence_finder.tag([document])
        given = dataclasses.replace(document, sentence_starts=tuple(tagging.sentences.starts))
        return dataclasses.replace(find_cuts(given, penn=penn), document=document)

    @functools.cached_property
    def _sentence_finder(self) -> "EduModel":
        return EduModel.from_saved(load_model(find_model("edu-fast")))

    def _slices(self, cuts: Cuts) -> Iterator[Slice[TokenRow]]:
        whole = token_row(cuts, self.settings)
        for window in tagger_windows(cuts, self.settings):
            yield Slice(window, whole.part(window.read), window.size)

    def _arrays(self, batches: list[list[TokenRow]]) -> Iterator[Arrays]:
        # The encoder reads ahead across our batches, to fill its own and keep the devices busy.
        encoder = self._inputs.contextual
        layers = iter(encoder(list(chain.from_iterable(batches)))) if encoder else None
        for rows in batches:
            arrays = self._inputs.arrays(rows)
            if layers:
                arrays["layers"] = np.concatenate(list(islice(layers, len(rows))))
            yield arrays


def _with_sentence_starts(cuts: Cuts, labels: np.ndarray, marginals: np.ndarray) -> Tagging:
    """Adds the given sentences to the paper's two labels."""
    assert cuts.given is not None
    marginals = np.pad(marginals, ((0, 0), (0, 1)))
    ruled_out = impossible(cuts)
    labels[ruled_out], marginals[ruled_out] = INSIDE, np.eye(3)[INSIDE]
    marginals[cuts.given] = np.eye(3)[SENTENCE_START]
    return Tagging(cuts, np.where(cuts.given, SENTENCE_START, labels), marginals)


def token_row(cuts: Cuts, settings: TaggerSettings) -> TokenRow:
    """A whole document as one row."""
    allowed = allowed_labels(
        cuts.breaks, cuts.forbidden, cuts.given, edu_at_sentence=settings.edu_at_sentence
    )
    corpus = settings.corpus_of(cuts.document)
    return TokenRow(cuts.tokens.words, cuts.tokens.spaced, cuts.breaks, allowed, corpus)


def tagger_windows(cuts: Cuts, settings: TaggerSettings) -> Iterator[Window]:
    by_sentence = settings.by_sentence and cuts.given is not None
    starts = np.flatnonzero(np.asarray(cuts.given)).tolist() if by_sentence else [0]
    for start, stop in pairwise([*starts, len(cuts.tokens)]):
        yield from windows(start, stop, length=settings.window, margin=settings.margin)


def _decode(
    config: TaggerConfig, cut_penalty: float, variables: Any, batch: Batch
) -> tuple[jax.Array, jax.Array]:
    # Flax is slow to import, and a program that was exported before needs none of it.
    from segjax._edus.network import Tagger

    outputs: Any = Tagger(config).apply(variables, batch)
    crf, emissions = outputs
    # Padding takes a label of its own, which scores 0 beside any other. The paths of the texts that
    # share a row then add up, and each is decoded as if it were alone.
    crf = {"transitions": jnp.pad(crf["transitions"], ((0, 1), (0, 1)))}
    emissions = jnp.pad(emissions, ((0, 0), (0, 0), (0, 1)))
    allowed = jnp.concat([batch["allowed"], ~batch["real"][:, :, None]], axis=2)
    wary = emissions.at[:, :, INSIDE].add(cut_penalty)
    return (
        ops.crf_viterbi(crf, wary, batch["lengths"], allowed=allowed),
        ops.crf_marginals(crf, emissions, batch["lengths"], allowed=allowed)[:, :, :-1],
    )
