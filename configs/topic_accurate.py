"""topic-accurate: a BiLSTM on RoBERTa with low-rank adapters, which votes with topic-fast.

    python -m segjax.main --config=configs/topic_accurate.py
    python -m segjax.main --config=configs/topic_accurate.py:many
    python -m segjax.main --config=configs/topic_accurate.py:adapted
    python -m segjax.main --config=configs/topic_accurate.py:longer

Each goes on from the one before. The first learns from Wikipedia and two podcasts, and the second
adds many shows and other writing. Both leave the encoder frozen: on two fast cores, encoding their
sentences takes over two hours, once, and each training five minutes. The third tunes the encoder,
and the fourth reads more of each sentence: with SEGJAX_BFLOAT16=1, those two take about 75
minutes together. `:left-out` leaves one podcast out of the first, and needs `topic_fast.py:first`.
"""

from typing import Literal

from ml_collections import ConfigDict

import segjax.config


def get_config(
    shows: Literal["both", "left-out", "many", "adapted", "longer"] = "both",
) -> ConfigDict:
    config = segjax.config.topic()
    config.model.system = "encoded"
    config.model.encoder = "FacebookAI/roberta-base"
    config.model.encoder_revision = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
    config.model.encoder_layers = (7,)
    config.model.partner = "topic-fast"
    config.data.corpus = "wiki2014,wiki2015-long"
    config.data.speech = "podcast-syntax,podcast-optech"
    config.data.dev = "wiki727k-part:all"
    config.data.test = "wiki50"
    config.data.protocol = "koshorek"
    config.data.most_sentences = 500_000
    config.data.most_speech = 40_000
    config.data.speech_share = 0.35
    config.data.lecture_share = 0.5
    config.data.one_topic_share = 0.2
    config.noise.dropout = 0.3
    config.train.batch_size = 6
    config.train.steps_per_epoch = 1000
    config.train.epochs = 4
    config.train.learning_rate = 3e-3
    config.train.schedule = "cosine"
    config.train.weight_decay = 0.3
    config.train.clip_norm = 1.0
    if shows == "left-out":
        config.model.partner = "runs/topic_fast-first"
        config.data.speech = "podcast-optech"
    if shows in ("many", "adapted", "longer"):
        config.start_from = "runs/topic_accurate"
        config.model.copy_partner = False
        config.model.encoder_margin = 1
        # Dev's mean Pk is level from 0.35 to 0.5, and its largest corpus, Wikipedia, is best here.
        config.model.threshold = 0.45
        config.model.first_cut = 0.5
        config.data.corpus = "wiki2014,wiki2015-long,science,gov-18f"
        config.data.dev = "wiki727k-part:all,science,gov-18f,openstax"
        config.data.test = "wiki50,science,gov-18f,openstax"
        config.data.every_level = "science,gov-18f,openstax"
        config.data.speech = f"{segjax.config.SHOWS},new-shows"
        config.data.unheard = "new-shows"
        config.data.most_sentences = 30_000
        config.data.most_speech = 10_000
        config.data.speech_share = 0.5
        config.data.lecture_share = 0.2
        config.data.one_topic_share = 0.15
        config.train.steps_per_epoch = 400
        config.train.learning_rate = 1.5e-3
    if shows in ("adapted", "longer"):
        config.start_from = "runs/topic_accurate-many"
        config.seed = 1
        config.model.adapter_rank = 8
        config.model.adapted_encoder_layers = 4
        # This many sentences just fill nine of the encoder's rows.
        config.model.window = 155
        config.data.corpus += ",textbooks,nih-health"
        config.data.every_level += ",textbooks,nih-health"
        config.data.speech += ",us-press"
        config.data.most_sentences = 150_000
        config.data.most_speech = 50_000
        config.data.speech_share = 0.55
        config.data.lecture_share = 0.15
        config.data.one_topic_share = 0.25
        # A run this short sees hardly any sentence twice.
        config.noise.dropout = 0.1
        config.train.weight_decay = 0.05
        config.train.batch_size = 2
        config.train.epochs = 1
        config.train.steps_per_epoch = 1400
        config.train.learning_rate = 7e-4
    if shows == "longer":
        config.start_from = "runs/topic_accurate-adapted"
        config.seed = 2
        config.model.encoder_subwords = 18
        config.model.threshold = 0.4
        # This leaves four in five single sections of dev whole, for 0.7 of Pk on Wikipedia.
        config.model.first_cut = 0.65
        config.train.steps_per_epoch = 300
        config.train.learning_rate = 4e-4
    return config
