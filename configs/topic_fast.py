"""topic-fast, in stages that each fine-tune the one before.

    python -m segjax.main --config=configs/topic_fast.py:first
    python -m segjax.main --config=configs/topic_fast.py
    python -m segjax.main --config=configs/topic_fast.py:third
    python -m segjax.main --config=configs/topic_fast.py:multilingual

They add Wikipedia, two podcasts, many shows and other writing, and then other languages. The first
two take about fourteen and seven minutes on two fast cores, and each of the others about 25 on one.
Most of their corpora are not distributed: see docs/corpora.md.
The default, the second, is the one to fine-tune with on your own documents.
"""

from typing import Literal

from ml_collections import ConfigDict

import segjax.config

_MANUALS = (
    "textbooks,nih-health,gov-travail,prog-historian,ethereum-org,kubernetes,hf-course,d2l-zh"
)
_NEW_SOURCES = "opensource-guide,scielo,openstax-es-pl"


def get_config(
    stage: Literal["first", "second", "third", "multilingual"] = "second",
) -> ConfigDict:
    config = segjax.config.topic()
    config.model.table = "sentence-transformers/all-MiniLM-L6-v2"
    config.model.table_revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
    config.data.corpus = "wiki2014,wiki2015-long"
    config.data.speech = "podcast-optech,qmsum"
    config.data.dev = "wiki727k-part:all"
    config.data.test = "wiki50"
    config.data.protocol = "koshorek"
    config.data.speech_share = 0.15
    config.noise.dropout = 0.2
    config.noise.word_dropout = 0.15
    config.noise.variational = True
    config.train.batch_size = 12
    config.train.steps_per_epoch = 700
    config.train.epochs = 5
    config.train.learning_rate = 3e-3
    config.train.schedule = "cosine"
    config.train.weight_decay = 0.2
    config.train.clip_norm = 1.0
    if stage == "second":
        config.start_from = "runs/topic_fast-first"
        config.data.speech = "podcast-syntax,podcast-optech,qmsum"
        config.data.speech_share = 0.35
        config.train.steps_per_epoch = 300
        config.train.epochs = 4
        config.train.learning_rate = 1.5e-3
    if stage in ("third", "multilingual"):
        config.start_from = "runs/topic_fast"
        config.model.bursts = True
        config.data.corpus = "wiki2014,wiki2015-long,science,gov-18f"
        config.data.dev = "wiki727k-part:all,science,gov-18f,openstax"
        config.data.test = "wiki50,science,gov-18f,openstax"
        config.data.every_level = "science,gov-18f,openstax"
        config.data.speech = f"{segjax.config.SHOWS},new-shows"
        config.data.unheard = "new-shows"
        config.data.most_sentences = 300_000
        config.data.speech_share = 0.5
        config.data.lecture_share = 0.1
        config.data.one_topic_share = 0.15
        config.train.steps_per_epoch = 500
        config.train.epochs = 4
        config.train.learning_rate = 2e-3
    if stage == "multilingual":
        config.start_from = "runs/topic_fast-third"
        config.seed = 1
        config.extend.encoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        config.extend.revision = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
        config.model.script = ""
        config.data.corpus += f",wiki-de,wiki-it,wiki-ja,wiki-ko,klexikon,{_MANUALS}"
        config.data.dev += f",{_NEW_SOURCES}"
        config.data.test += f",{_NEW_SOURCES}"
        config.data.every_level += f",{_MANUALS},{_NEW_SOURCES}"
        config.data.speech += ",us-press,congreso-es,fredsum"
        config.data.most_sentences = 600_000
        config.data.speech_share = 0.45
        config.data.lecture_share = 0.15
        # Dev's mean Pk is best here, and fewer texts on one topic are cut than at a lower one.
        config.model.threshold = 0.5
        config.model.first_cut = 0.7
        config.train.steps_per_epoch = 2400
        config.train.epochs = 1
        config.train.learning_rate = 1.2e-3
    return config
