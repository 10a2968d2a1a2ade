"""Training one of our topic networks, on documents and speech together."""

import dataclasses
import functools
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from ml_collections import ConfigDict

from segjax._corpora.lazy import Mapped
from segjax._encoders.pieces import PieceTokenizer
from segjax._errors import SegjaxError
from segjax._runtime.folders import SavedModel
from segjax._runtime.windows import Arrays, end_to_end, padded_batch
from segjax._text.language import all_english
from segjax._topics.model import TopicModel
from segjax._topics.sentences import Sentences
from segjax._topics.settings import BOUNDARY_OUTPUTS, Features, TopicSettings
from segjax._training.adapting import with_adapters
from segjax._training.inventory import Inventory
from segjax._training.mixing import draws
from segjax._training.outside import corpus_names
from segjax._training.task import Variables, once_for_each
from segjax._training.topic.adapting import Adapting
from segjax._training.topic.corpora import has_every_level, speech_names
from segjax._training.topic.examples import (
    Draw,
    Source,
    TopicExample,
    fill_row,
    topic_example,
)
from segjax._training.topic.reading import (
    Corpus,
    CorpusReader,
    Encode,
    Pair,
    dev_documents,
    heading_classes,
    train_documents,
)
from segjax._training.topic.targets import targets
from segjax._training.topic.tuning import Tuned, tune_documents, tune_speech
from segjax._training.warm_start import overlaid

# A corpus is drawn from by this power of its sections, so that a small one is not drowned.
_SIZE_EXPONENT = 0.75
# A document's surest cut must pass the threshold by this much. Dev has few texts on one topic, so
# it cannot choose this: it halves the share of those that are cut, for a third of a point of Pk.
_FIRST_CUT_MARGIN = 0.15


class Design(NamedTuple):
    """What tells one of our systems from another in training.

    Attributes:
        inputs: Makes the network's arrays for a window, given the genre and the constants.
        measure: Takes those constants from the written and the spoken training corpora.
        carried: Variables that the saved model holds beside the trained ones.
        encode, adapting: For a system with an encoder; the second if that is tuned.
    """

    settings: TopicSettings
    tokenizer: PieceTokenizer
    network: nn.Module
    inputs: Callable[[Sentences, slice, bool, Features, Arrays], dict[str, np.ndarray]]
    measure: Callable[[list[Corpus], list[Corpus]], Variables]
    carried: Variables
    encode: Encode | None = None
    adapting: Adapting | None = None


class TopicTask:
    def __init__(self, config: ConfigDict, design: Design, inventory: Inventory) -> None:
        self._config, self._design = config, design
        self._network, self._adapting = design.network, design.adapting
        data, model = config.data, config.model
        if not data.corpus:
            raise SegjaxError("a topic model needs documents to train on: set data.corpus")
        # Everything is read and checked before anything is encoded.
        heard, scored = speech_names(data)
        train = functools.partial(train_documents, config, inventory=inventory)
        texts = train(corpus_names(data.corpus), most_sentences=data.most_sentences)
        talks = train(heard, most_sentences=data.most_speech)
        dev_texts = dev_documents(config, corpus_names(data.dev or data.corpus), inventory)
        dev_talks = dev_documents(config, scored, inventory, is_speech=True)
        corpora = (*texts.values(), *talks.values())
        english = all(all_english(labelled.document.text for labelled in c) for c in corpora)
        self._settings = dataclasses.replace(design.settings, english=english)

        writing = CorpusReader(design.tokenizer, design.settings, design.encode)
        talk = CorpusReader(design.tokenizer, design.settings, design.encode, is_speech=True)
        self._dev_documents, self._dev_speech = writing.dev(dev_texts), talk.dev(dev_talks)
        written, spoken = writing.train(texts), talk.train(talks)
        # Batches are made with these, so they must be the ones that the network ends up with.
        measured = {"constants": design.measure(written, spoken)}
        self._constants = overlaid(measured, config)["constants"]
        documents, speech = self._sources(texts, written), self._sources(talks, spoken)
        speech_share = data.speech_share if speech else 0
        lectures = data.lecture_share * speech_share if data.augment else 0
        self._draws: list[tuple[Draw, bool]] = []
        shares = []
        for sources, kind, share in (
            (documents, "document", 1 - speech_share),
            (documents, "lecture", lectures),
            (speech, "speech", speech_share - lectures),
        ):
            sizes = np.array([source.sections for source in sources]) ** _SIZE_EXPONENT
            shares += list(share * sizes / sizes.sum())
            method = kind if data.augment else "plain"
            self._draws += [(getattr(source, method), kind != "document") for source in sources]
        self._shares = np.array(shares)
        self._tuned = once_for_each(self._tune)
        sentences = sum(source.sentences for source in documents + speech)
        self.steps_per_epoch: int = config.train.steps_per_epoch or -(
            -sentences // (config.train.batch_size * model.window)
        )

    def initial_variables(self, key: jax.Array) -> Variables:
        variables: Variables = {"params": {}, "constants": self._constants}
        if self._adapting:
            rank = self._config.model.adapter_rank
            variables = with_adapters(variables, self._adapting.encoder, key, rank)
        batch: Any = self.batch(0)
        if self._adapting:
            shapes = jax.eval_shape(self._adapting.with_vectors, variables, batch)
            batch = jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)
        create = jax.jit(functools.partial(self._network.apply, mutable="params"))
        _, created = create({"constants": self._constants}, batch, rngs={"params": key})
        return variables | {"params": variables["params"] | created["params"]}

    def batch(self, step: int) -> dict[str, np.ndarray]:
        random = np.random.default_rng([self._config.seed, step])
        dealt = draws(self._shares, self._config.train.batch_size, step)
        rows = [
            self._row(draw, is_speech, random)
            for (draw, is_speech), some in zip(self._draws, dealt, strict=True)
            for _ in some
        ]
        batch = padded_batch(rows, len(rows), self._settings.window)
        return self._adapting.with_pieces(batch) if self._adapting else batch

    def loss(
        self, variables: Variables, batch: Mapping[str, jax.Array], keys: jax.Array
    ) -> tuple[jax.Array, jax.Array]:
        if self._adapting:
            batch = self._adapting.with_vectors(variables, batch)
        logits: Any = self._network.apply(variables, batch, keys)
        boundaries = optax.sigmoid_binary_cross_entropy(
            logits[:, :, :BOUNDARY_OUTPUTS] + batch["offsets"], batch["targets"]
        )
        headings = optax.softmax_cross_entropy_with_integer_labels(
            logits[:, :, BOUNDARY_OUTPUTS:], jnp.maximum(batch["headings"], 0)
        )
        losses = jnp.concat([boundaries, headings[:, :, None]], axis=2)
        return (losses * batch["weights"]).sum(), batch["lengths"].sum()

    def evaluate(self, variables: Variables) -> dict[str, float]:
        tuned = self._tuned(variables)
        scores = {"score": sum(genre.score for genre in tuned.values())}
        for name, genre in tuned.items():
            scores |= {f"{name}_{figure}": value for figure, value in genre.figures.items()}
        return scores

    def export(self, variables: Variables) -> SavedModel:
        decodings: dict[str, Any] = {
            name: genre.decoding for name, genre in self._tuned(variables).items()
        }
        return self._saved(variables, dataclasses.replace(self._settings, **decodings))

    def _saved(self, variables: Variables, settings: TopicSettings) -> SavedModel:
        whole = variables | self._design.carried
        tokenizer = None if settings.partner else self._design.tokenizer.to_json()
        return SavedModel("topic", dataclasses.asdict(settings), whole, tokenizer)

    def _tune(self, variables: Variables) -> dict[str, Tuned]:
        documents, speech = self._dev_documents, self._dev_speech
        if self._adapting:
            encoded = functools.partial(
                self._adapting.encoded, adapters=variables["params"]["adapters"]
            )
            documents, speech = list(map(encoded, documents)), list(map(encoded, speech))
        model = TopicModel.from_saved(self._saved(variables, self._settings))
        fixed = self._config.model
        search: dict[str, Any] = {"first_cut": lambda t: round(t + _FIRST_CUT_MARGIN, 2)}
        if fixed.threshold is not None:
            search = {"thresholds": [fixed.threshold], "first_cut": lambda _: fixed.first_cut}
        tuned = {"document": tune_documents(model, documents, **search)}
        if speech:
            tuned["speech"] = tune_speech(model, speech, fixed.speech_threshold)
        return tuned

    def _row(
        self, draw: Draw, is_speech: bool, random: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """Short documents share a row: a feature marks where each starts."""
        parts = []
        for example, span in fill_row(draw, self._settings.window, random):
            window = example.sentences, span, is_speech, self._settings.features
            inputs = self._design.inputs(*window, self._constants)
            parts.append(inputs | targets(example, span, is_speech))
        return end_to_end(parts)

    def _sources(self, names: Iterable[str], corpora: Sequence[Corpus]) -> list[Source]:
        classes = heading_classes(corpora)
        marks = np.zeros(self._design.tokenizer.vocabulary_size, bool)
        for ids in self._design.tokenizer.encode(
            list(string.punctuation.replace("'", "") + "“”–—…")
        ):
            marks[ids] = True
        sources, one_topic = [], self._config.data.one_topic_share

        def example(every_level: bool, pair: Pair) -> TopicExample:
            return topic_example(*pair, classes, every_level=every_level)

        for name, corpus in zip(names, corpora, strict=True):
            every_level = has_every_level(self._config.data, name)
            examples = Mapped(functools.partial(example, every_level), corpus)
            kept = list(examples) if isinstance(corpus, list) else examples
            sources.append(Source(kept, self._settings.window, marks, one_topic))
        return sources
