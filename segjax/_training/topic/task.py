"""Training a topic model. Each system is a function and a row of `TASKS`."""

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from ml_collections import ConfigDict

from segjax._corpora.loading import LazyMap
from segjax._encoders.wordpiece import Tokenizer, WordPiece, load_tokenizer
from segjax._errors import SegjaxError
from segjax._runtime.folders import SavedModel, parse_settings
from segjax._runtime.windows import Arrays, concatenate_rows, padded_batch
from segjax._text.language import all_english
from segjax._topics.baselines import mean_distances, sif_distances
from segjax._topics.cohesion import cohesion_inputs
from segjax._topics.encoded import encoded_inputs, load_partner
from segjax._topics.model import TopicModel
from segjax._topics.networks import CohesionNetwork, EncodedNetwork
from segjax._topics.sentences import Sentences
from segjax._topics.settings import BOUNDARY_OUTPUTS, Bursts, Features, NetworkConfig, TopicSettings
from segjax._training.adapting import with_adapters
from segjax._training.fingerprints import DataFingerprints
from segjax._training.resources import corpus_names, hub_encoder
from segjax._training.task import Evaluation, Task, Variables, rows_per_source
from segjax._training.topic.adapting import AdapterTuning, opening_inputs
from segjax._training.topic.data import (
    MEASURED_DOCUMENTS,
    Corpus,
    CorpusReader,
    Encode,
    Pair,
    cached_vectors,
    dev_documents,
    encoded_moments,
    has_every_level,
    heading_classes,
    sif_weights,
    speech_names,
    train_documents,
    untuned_settings,
)
from segjax._training.topic.evaluation import Tuned, tune_documents, tune_speech
from segjax._training.topic.examples import (
    DocumentSampler,
    Draw,
    TopicExample,
    fill_row,
    punctuation_mask,
    targets,
    topic_example,
)
from segjax._training.topic.paper import HierarchicalTask, fit_baseline, fit_random, sif_constants
from segjax._training.warm_start import (
    embedding_matrix,
    inherited_adapters,
    load_matching_params,
    subword_tokenizer,
)
from segjax.models import Dropout

# A corpus is drawn from by this power of its sections, so that a small one is not drowned.
_SIZE_EXPONENT = 0.75
# A document's surest cut must pass the threshold by this much. Dev has few texts on one topic, so
# it cannot choose this: it halves the share of those that are cut, for a third of a point of Pk.
_FIRST_CUT_MARGIN = 0.15
# With `model.bursts`: a host's cue is made of common words, and often comes late in a sentence.
_PHRASE_SUBWORDS, _SPOKEN_RARITY = 32, 0.5


class SystemSpec(NamedTuple):
    """What tells one of our systems from another in training.

    Attributes:
        inputs: Makes the network's arrays for a window, given the genre and the constants.
        measure: Takes those constants from the written and the spoken training corpora.
        carried: Variables that the saved model holds beside the trained ones.
        encode, adapting: For a system with an encoder; the second if that is tuned.
    """

    settings: TopicSettings
    tokenizer: Tokenizer
    network: nn.Module
    inputs: Callable[[Sentences, slice, bool, Features, Arrays], dict[str, np.ndarray]]
    measure: Callable[[list[Corpus], list[Corpus]], Variables]
    carried: Variables
    encode: Encode | None = None
    adapting: AdapterTuning | None = None


class TopicTask:
    def __init__(
        self,
        config: ConfigDict,
        spec: SystemSpec,
        fingerprints: DataFingerprints,
        start: SavedModel | None,
    ) -> None:
        self._config, self._spec = config, spec
        self.network, self._tuning = spec.network, spec.adapting
        data, model = config.data, config.model
        if not data.corpus:
            raise SegjaxError("a topic model needs documents to train on: set data.corpus")
        # Everything is read and checked before anything is encoded.
        trained, scored = speech_names(data)
        train = functools.partial(train_documents, config, fingerprints=fingerprints)
        texts = train(corpus_names(data.corpus), most_sentences=data.most_sentences)
        talks = train(trained, most_sentences=data.most_speech)
        dev_texts = dev_documents(config, corpus_names(data.dev or data.corpus), fingerprints)
        dev_talks = dev_documents(config, scored, fingerprints, is_speech=True)
        corpora = (*texts.values(), *talks.values())
        in_english = (all_english(labelled.document.text for labelled in c) for c in corpora)
        english = bool(model.script) and all(in_english)
        self._settings = dataclasses.replace(spec.settings, english=english)

        writing = CorpusReader(spec.tokenizer, spec.settings, spec.encode)
        talk = CorpusReader(spec.tokenizer, spec.settings, spec.encode, is_speech=True)
        self._dev_documents, self._dev_speech = writing.dev(dev_texts), talk.dev(dev_talks)
        written, spoken = writing.train(texts), talk.train(talks)
        # Batches are made with these, so they must be the ones that the network ends up with.
        measured = {"constants": spec.measure(written, spoken)}
        self._constants = load_matching_params(measured, start)["constants"]
        self._marks = punctuation_mask(self._spec.tokenizer)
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
        sentences = sum(source.sentences for source in documents + speech)
        self.steps_per_epoch: int = config.train.steps_per_epoch or -(
            -sentences // (config.train.batch_size * model.window)
        )

    def initial_variables(self, key: jax.Array) -> Variables:
        variables: Variables = {"params": {}, "constants": self._constants}
        if self._tuning:
            model, encoder = self._config.model, self._tuning.encoder
            variables = with_adapters(
                variables, encoder, key, model.adapter_rank, model.adapted_encoder_layers
            )
        batch: Any = self.batch(0)
        if self._tuning:
            shapes = jax.eval_shape(self._tuning.with_vectors, variables, batch)
            batch = jax.tree.map(lambda array: np.zeros(array.shape, array.dtype), shapes)
        create = jax.jit(functools.partial(self.network.apply, mutable="params"))
        _, created = create({"constants": self._constants}, batch, rngs={"params": key})
        return variables | {"params": variables["params"] | created["params"]}

    def batch(self, step: int) -> dict[str, np.ndarray]:
        random = np.random.default_rng([self._config.seed, step])
        drawn = rows_per_source(self._shares, self._config.train.batch_size, step)
        rows = [
            self._row(draw, is_speech, random)
            for (draw, is_speech), some in zip(self._draws, drawn, strict=True)
            for _ in some
        ]
        batch = padded_batch(rows, len(rows), self._settings.window)
        return self._tuning.with_subwords(batch) if self._tuning else batch

    def loss(
        self, variables: Variables, batch: Mapping[str, jax.Array], keys: jax.Array
    ) -> tuple[jax.Array, jax.Array]:
        if self._tuning:
            batch = self._tuning.with_vectors(variables, batch)
        logits: Any = self.network.apply(variables, batch, keys)
        boundaries = optax.sigmoid_binary_cross_entropy(
            logits[:, :, :BOUNDARY_OUTPUTS] + batch["offsets"], batch["targets"]
        )
        headings = optax.softmax_cross_entropy_with_integer_labels(
            logits[:, :, BOUNDARY_OUTPUTS:], jnp.maximum(batch["headings"], 0)
        )
        losses = jnp.concat([boundaries, headings[:, :, None]], axis=2)
        return (losses * batch["weights"]).sum(), batch["lengths"].sum()

    def evaluate(self, variables: Variables) -> Evaluation:
        tuned = self._tune(variables)
        scores = {"score": sum(genre.score for genre in tuned.values())}
        for name, genre in tuned.items():
            scores |= {f"{name}_{figure}": value for figure, value in genre.figures.items()}
        decodings: dict[str, Any] = {name: genre.decoding for name, genre in tuned.items()}
        settings = dataclasses.replace(self._settings, **decodings)
        return Evaluation(scores, self._saved(variables, settings))

    def _saved(self, variables: Variables, settings: TopicSettings) -> SavedModel:
        whole = variables | self._spec.carried
        tokenizer = None if settings.partner else self._spec.tokenizer.serialize()
        return SavedModel("topic", dataclasses.asdict(settings), whole, tokenizer)

    def _tune(self, variables: Variables) -> dict[str, Tuned]:
        documents, speech = self._dev_documents, self._dev_speech
        if self._tuning:
            encoded = functools.partial(
                self._tuning.encoded, adapters=variables["params"]["adapters"]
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
        """Packs documents into a row, in which a feature marks where each starts."""
        parts = []
        for example, span in fill_row(draw, self._settings.window, random):
            window = example.sentences, span, is_speech, self._settings.features
            inputs = self._spec.inputs(*window, self._constants)
            parts.append(inputs | targets(example, span, is_speech))
        return concatenate_rows(parts)

    def _sources(self, names: Iterable[str], corpora: Sequence[Corpus]) -> list[DocumentSampler]:
        classes = heading_classes(corpora)
        sources, one_topic = [], self._config.data.one_topic_share

        def example(every_level: bool, pair: Pair) -> TopicExample:
            return topic_example(*pair, classes, every_level=every_level)

        for name, corpus in zip(names, corpora, strict=True):
            every_level = has_every_level(self._config.data, name)
            examples = LazyMap(functools.partial(example, every_level), corpus)
            kept = list(examples) if isinstance(corpus, list) else examples
            sources.append(DocumentSampler(kept, self._settings.window, self._marks, one_topic))
        return sources


def cohesion_task(
    config: ConfigDict, fingerprints: DataFingerprints, start: SavedModel | None
) -> TopicTask:
    if not config.model.table:
        raise SegjaxError("a topic model needs subword embeddings: set model.table")
    tokenizer = subword_tokenizer(config, start)
    settings = cohesion_settings(config.model, tokenizer, start)

    def measure(written: list[Corpus], spoken: list[Corpus]) -> Variables:
        return {
            "table": embedding_matrix(config, start),
            "rarity": sif_weights([written, spoken], tokenizer),
        }

    network = CohesionNetwork(settings.network, Dropout(**config.noise))
    spec = SystemSpec(settings, tokenizer, network, cohesion_inputs, measure, {})
    return TopicTask(config, spec, fingerprints, start)


def encoded_task(
    config: ConfigDict, fingerprints: DataFingerprints, start: SavedModel | None
) -> TopicTask:
    """Trains the network alone: it would overtrust a partner that has seen the same documents."""
    model = config.model
    partner, partners = _partner(config)
    network = dataclasses.replace(partners.network, system="encoded", encoder_hidden=model.hidden)
    settings = untuned_settings(
        model,
        network,
        encoder=hub_encoder(model),
        features=_encoder_features(model, partners.features, start),
        partner=None if model.copy_partner else model.partner,
        partner_checksum=None if model.copy_partner else partner.checksum,
    )
    adapting = AdapterTuning(settings) if model.adapter_rank else None
    inherited = inherited_adapters(config, start)

    def measure(written: list[Corpus], _: list[Corpus]) -> Variables:
        if start and "moments" in start.variables["constants"]:
            moments = start.variables["constants"]["moments"]
        elif adapting:
            some = (corpus[:MEASURED_DOCUMENTS] for corpus in written)
            moments = encoded_moments([adapting.encoded(corpus, {}) for corpus in some])
        else:
            moments = encoded_moments(written)
        return {"moments": moments} | ({"adapters": inherited} if inherited else {})

    spec = SystemSpec(
        settings,
        load_tokenizer(partner.tokenizer or "", partner.name),
        EncodedNetwork(model.hidden, Dropout(**config.noise)),
        opening_inputs if adapting else encoded_inputs,
        measure,
        {"partner": partner.variables} if model.copy_partner else {},
        adapting.openings if adapting else cached_vectors(settings, inherited),
        adapting,
    )
    return TopicTask(config, spec, fingerprints, start)


# A system with no network has nothing to train, and gives its fitted model at once.
TASKS: dict[str, Callable[[ConfigDict, DataFingerprints, SavedModel | None], Task | SavedModel]] = {
    "cohesion": cohesion_task,
    "encoded": encoded_task,
    "hierarchical": HierarchicalTask,
    "distance": partial(fit_baseline, mean_distances, None),
    "sif": partial(fit_baseline, sif_distances, sif_constants),
    "random": fit_random,
}


def build_task(
    config: ConfigDict, fingerprints: DataFingerprints, start: SavedModel | None
) -> Task | SavedModel:
    system = config.model.system
    if system not in TASKS:
        raise SegjaxError(f"model.system is {system!r}: use one of {', '.join(TASKS)}")
    return TASKS[system](config, fingerprints, start)


def _encoder_features(model: ConfigDict, partners: Features, start: SavedModel | None) -> Features:
    """Sets how much of each sentence is read. The rows grow with it, to hold as many sentences."""
    usual = Features()
    inherited = parse_settings(TopicSettings, start).features if start else usual
    subwords = model.encoder_subwords or inherited.encoder_pieces
    row = usual.encoder_row * (subwords + 1) // (usual.encoder_pieces + 1)
    return dataclasses.replace(
        partners, encoder_pieces=subwords, encoder_row=row, encoder_margin=model.encoder_margin
    )


def _partner(config: ConfigDict) -> tuple[SavedModel, TopicSettings]:
    name = config.model.partner
    partner, settings = load_partner(name, "this model")
    if config.data.speech and not settings.speech:
        raise SegjaxError(
            f"{name} was not trained on speech: clear data.speech, or give another partner"
        )
    return partner, settings


def cohesion_settings(
    model: ConfigDict, tokenizer: Tokenizer, start: SavedModel | None
) -> TopicSettings:
    """Builds the settings. A fine-tuned model starts with its source's way to cut speech."""
    network, features = NetworkConfig(model.word_width, model.hidden), Features()
    speech = parse_settings(TopicSettings, start).speech if start else None
    if model.bursts:
        network = dataclasses.replace(
            network, phrase_pieces=_PHRASE_SUBWORDS, spoken_rarity=_SPOKEN_RARITY
        )
        features = Features(bursts=Bursts(tokenizer.encode(["?"])[0][-1]))
    if isinstance(tokenizer, WordPiece):
        features = dataclasses.replace(features, english_lengths=True)
    return dataclasses.replace(untuned_settings(model, network, features=features), speech=speech)
