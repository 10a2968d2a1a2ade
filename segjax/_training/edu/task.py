"""Training an EDU tagger."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from ml_collections import ConfigDict

from segjax import ops
from segjax._edus.inputs import TaggerInputs, load_contextual
from segjax._edus.model import EduModel, token_row
from segjax._edus.network import Tagger
from segjax._encoders.piece_encoder import PieceEncoder
from segjax._runtime.dropout import Dropout
from segjax._runtime.folders import SavedModel
from segjax._text.language import all_english
from segjax._training.adapting import with_adapters
from segjax._training.edu.adapting import fitting, remembering, token_layers, token_pieces
from segjax._training.edu.corpora import edu_corpora, sentence_corpora
from segjax._training.edu.dev import DevResult, score_dev
from segjax._training.edu.distillation import Teacher
from segjax._training.edu.examples import CachedEncoder, Example, Pool, training_batch
from segjax._training.edu.settings import tagger_settings
from segjax._training.edu.sources import training_sources
from segjax._training.inventory import Inventory
from segjax._training.mixing import draws
from segjax._training.progress import progress
from segjax._training.task import Variables, once_for_each
from segjax._training.warm_start import inherited_adapters, piece_table, piece_tokenizer

# Each length is compiled once.
_SENTENCE_LENGTHS = (12, 24, 40, 64, 96)
# An encoder's layers are measured at every so many tokens, or with adapters, documents.
_SAMPLED = 16


class EduTask:
    """Draws rows from its sources, and scores the CRF."""

    def __init__(self, config: ConfigDict, inventory: Inventory) -> None:
        self._config = config
        settings = tagger_settings(config)
        self._corpora = edu_corpora(config, inventory)
        self._sentences = sentence_corpora(config, inventory)
        texts = [[labelled.document.text for labelled in corpus.train] for corpus in self._corpora]
        texts += [[document.text for document in corpus.train] for corpus in self._sentences]
        english = all(map(all_english, texts))
        self._settings = settings = dataclasses.replace(settings, english=english)
        teacher = Teacher(config.distill, inventory) if config.distill.teacher else None
        self._table = piece_table(config) if config.model.table else None
        tokenizer = piece_tokenizer(config) if config.model.table else None
        self._inherited = inherited_adapters(config)
        encoder = load_contextual(settings, self._inherited)
        self._cached = CachedEncoder(encoder, settings, self._inherited) if encoder else None
        adapts = config.model.adapter_rank and isinstance(encoder, PieceEncoder)
        self._adapted: Any = encoder if adapts else None
        self._inputs = TaggerInputs(settings, tokenizer, self._cached)
        self._network = Tagger(settings.network, Dropout(**config.noise))
        self._on_dev = once_for_each(self._score_dev)

        sources = training_sources(config, settings, self._corpora, self._sentences, teacher)
        examples = [s.examples if adapts else self._with_layers(s.examples) for s in sources]
        self._plain = [example for some in examples[: len(self._corpora)] for example in some]
        self._has_partial_labels = any(some[0].partial for some in examples)
        sizes = {"row_length": config.data.row_length, "batch_size": config.train.batch_size}
        self._pools = [
            Pool(some, settings, **sizes, seed=config.seed + n) for n, some in enumerate(examples)
        ]
        self._shares = np.array([source.share for source in sources])
        rows = sum(map(len, self._pools[: len(self._corpora)]))
        self.steps_per_epoch: int = config.train.steps_per_epoch or -(-rows // sizes["batch_size"])

    def initial_variables(self, key: jax.Array) -> Variables:
        model, batch = self._config.model, self.batch(0)
        constants: Variables = {"table": self._table} if model.table else {}
        if self._inherited:
            constants["adapters"] = self._inherited
        if self._settings.encoder:
            sample = self._sampled_layers()
            mean, deviation = sample.mean(0, np.float32), sample.astype(np.float32).std(0)
            constants["mix"] = {"mean": mean, "deviation": deviation + 1e-3}
            batch["layers"] = np.zeros((*batch["real"].shape, *mean.shape), np.float16)
        create = functools.partial(self._network.apply, mutable="params")
        _, created = jax.jit(create)({"constants": constants}, batch, rngs={"params": key})
        tuned = {"table": constants.pop("table")} if model.table and model.tune_table else {}
        variables = {"params": created["params"] | tuned, "constants": constants}
        if self._adapted:
            return with_adapters(variables, self._adapted, key, model.adapter_rank)
        return variables

    def batch(self, step: int) -> dict[str, np.ndarray]:
        config = self._config
        dealt = draws(self._shares, config.train.batch_size, step)
        places = [
            pool[draw] for pool, some in zip(self._pools, dealt, strict=True) for draw in some
        ]
        length = config.data.row_length
        if self._settings.by_sentence:
            longest = max(span.stop - span.start for _, span in places)
            length = next((n for n in _SENTENCE_LENGTHS if n >= longest), self._settings.window)
        elif self._adapted:
            places = [
                (e, fitting(self._adapted, token_row(e.cuts, self._settings), span, length))
                for e, span in places
            ]
        rows, batch = training_batch(
            places,
            self._inputs,
            np.random.default_rng([config.seed, step]),
            length=length,
            sentences_given=config.data.sentences_given,
        )
        return batch | token_pieces(self._adapted, rows, length) if self._adapted else batch

    def loss(
        self, variables: Variables, batch: Mapping[str, jax.Array], keys: jax.Array
    ) -> tuple[jax.Array, jax.Array]:
        """Sums the CRF's loss, and counts rows, which in the paper's setting are sentences."""
        if self._adapted:
            batch = {**batch, "layers": token_layers(self._adapted, variables, batch)}
        outputs: Any = self._network.apply(variables, batch, keys)
        crf = outputs[0], outputs[1], batch["lengths"]
        likelihood = ops.crf_log_likelihood(*crf, labels=batch["targets"], allowed=batch["allowed"])
        if self._has_partial_labels:
            possible = ops.crf_log_partition(*crf, allowed=batch["targets"] > 0)
            possible -= ops.crf_log_partition(*crf, allowed=batch["allowed"])
            likelihood = jnp.where(batch["partial"], possible, likelihood)
        return -likelihood.sum(), jnp.sum(batch["lengths"] > 0)

    def evaluate(self, variables: Variables) -> dict[str, float]:
        return self._on_dev(variables).scores

    def export(self, variables: Variables) -> SavedModel:
        tokenizer, calibration = self._inputs.tokenizer, self._on_dev(variables).calibration
        settings = dataclasses.asdict(dataclasses.replace(self._settings, calibration=calibration))
        return SavedModel("edu", settings, variables, tokenizer.to_json() if tokenizer else None)

    def _score_dev(self, variables: Variables) -> DevResult:
        inputs = self._inputs
        if self._adapted:
            encoder = remembering(self._adapted.adapted(variables["params"]["adapters"]))
            inputs = TaggerInputs(self._settings, inputs.tokenizer, encoder)
        return score_dev(EduModel(inputs, variables), self._corpora, self._sentences)

    def _sampled_layers(self) -> np.ndarray:
        examples, every = self._plain, _SAMPLED
        if self._adapted:
            examples, every = self._with_layers(examples[::_SAMPLED]), 1
        return np.concatenate([e.layers[::every] for e in examples if e.layers is not None])

    def _with_layers(self, examples: list[Example]) -> list[Example]:
        if not self._cached:
            return examples
        return list(
            progress(self._cached.encoded(examples), "encoding document", total=len(examples))
        )
