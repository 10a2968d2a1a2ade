"""Building the topic system that a config names. Each is a function and a row."""

import dataclasses
from collections.abc import Callable
from functools import partial

from ml_collections import ConfigDict

from segjax._encoders.pieces import PieceTokenizer
from segjax._errors import SegjaxError
from segjax._runtime.dropout import Dropout
from segjax._runtime.folders import SavedModel
from segjax._topics.baselines import mean_distances, sif_distances
from segjax._topics.cohesion import cohesion_inputs
from segjax._topics.encoded import encoded_inputs, load_partner
from segjax._topics.networks import CohesionNetwork, EncodedNetwork
from segjax._topics.settings import TopicSettings
from segjax._training.inventory import Inventory
from segjax._training.outside import hub_encoder
from segjax._training.task import Task, Variables
from segjax._training.topic.adapting import Adapting, opening_inputs
from segjax._training.topic.paper import HierarchicalTask, fit_baseline, fit_random, sif_constants
from segjax._training.topic.reading import (
    MEASURED_DOCUMENTS,
    Corpus,
    cached_vectors,
    encoded_moments,
    rarity,
)
from segjax._training.topic.settings import cohesion_settings, untuned_settings
from segjax._training.topic.task import Design, TopicTask
from segjax._training.warm_start import inherited_adapters, piece_table, piece_tokenizer


def cohesion_task(config: ConfigDict, inventory: Inventory) -> TopicTask:
    if not config.model.table:
        raise SegjaxError("a topic model needs word pieces: set model.table")
    tokenizer = piece_tokenizer(config)
    settings = cohesion_settings(config, tokenizer)

    def measure(written: list[Corpus], spoken: list[Corpus]) -> Variables:
        return {"table": piece_table(config), "rarity": rarity([written, spoken], tokenizer)}

    network = CohesionNetwork(settings.network, Dropout(**config.noise))
    design = Design(settings, tokenizer, network, cohesion_inputs, measure, {})
    return TopicTask(config, design, inventory)


def encoded_task(config: ConfigDict, inventory: Inventory) -> TopicTask:
    """Trains the network alone: it would overtrust a partner that has seen the same documents."""
    model = config.model
    partner, partners = _partner(config)
    network = dataclasses.replace(partners.network, system="encoded", encoder_hidden=model.hidden)
    settings = untuned_settings(
        model,
        network,
        encoder=hub_encoder(model),
        features=dataclasses.replace(partners.features, encoder_margin=model.encoder_margin),
        partner=None if model.copy_partner else model.partner,
    )
    adapting = Adapting(settings) if model.adapter_rank else None
    inherited = inherited_adapters(config)

    def measure(written: list[Corpus], _: list[Corpus]) -> Variables:
        if adapting:
            written = [adapting.encoded(corpus[:MEASURED_DOCUMENTS], {}) for corpus in written]
        return {"moments": encoded_moments(written)} | (
            {"adapters": inherited} if inherited else {}
        )

    design = Design(
        settings,
        PieceTokenizer(partner.tokenizer or "", partner.name),
        EncodedNetwork(model.hidden, Dropout(**config.noise)),
        opening_inputs if adapting else encoded_inputs,
        measure,
        {"partner": partner.variables} if model.copy_partner else {},
        adapting.openings if adapting else cached_vectors(settings, inherited),
        adapting,
    )
    return TopicTask(config, design, inventory)


# A system with no network has nothing to train, and gives its fitted model at once.
TASKS: dict[str, Callable[[ConfigDict, Inventory], Task | SavedModel]] = {
    "cohesion": cohesion_task,
    "encoded": encoded_task,
    "hierarchical": HierarchicalTask,
    "distance": partial(fit_baseline, mean_distances, None),
    "sif": partial(fit_baseline, sif_distances, sif_constants),
    "random": fit_random,
}


def build_task(config: ConfigDict, inventory: Inventory) -> Task | SavedModel:
    system = config.model.system
    if system not in TASKS:
        raise SegjaxError(f"model.system is {system!r}: use one of {', '.join(TASKS)}")
    # Naming an encoder is enough, so that the default system need not be changed with it.
    if system == "cohesion" and (config.model.encoder or config.model.partner):
        system = "encoded"
    return TASKS[system](config, inventory)


def _partner(config: ConfigDict) -> tuple[SavedModel, TopicSettings]:
    name = config.model.partner
    if not config.model.encoder or not name:
        raise SegjaxError("model.encoder and model.partner go together: set both, or neither")
    partner, settings = load_partner(name, "this model")
    if config.data.speech and not settings.speech:
        raise SegjaxError(f"{name} has heard no speech: clear data.speech, or give another partner")
    return partner, settings
