"""topic-fast, trained further with a pretrained encoder's vector for each sentence.

    python -m segjax.main --config=configs/topic_accurate.py

No model from this config is shipped, and it has not been scored. It encodes some 800,000 sentences.
"""

from ml_collections import ConfigDict

import segjax.config

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"


def get_config() -> ConfigDict:
    config = segjax.config.topic()
    config.start_from = "topic-fast"
    config.model.table = config.model.encoder = MINILM
    config.model.table_revision = config.model.encoder_revision = REVISION
    config.data.corpus = "wiki2014,wiki2015-long"
    config.data.speech = "podcast-syntax,podcast-optech"
    config.data.dev = "wiki727k-part:all"
    config.data.test = "wiki50"
    config.data.protocol = "koshorek"
    config.data.most_sentences = 300_000
    config.data.speech_share = 0.2
    config.noise.dropout = 0.25
    config.noise.word_dropout = 0.2
    config.noise.variational = True
    config.train.batch_size = 12
    config.train.steps_per_epoch = 400
    config.train.epochs = 5
    config.train.learning_rate = 2e-3
    config.train.schedule = "cosine"
    config.train.weight_decay = 0.2
    config.train.clip_norm = 1.0
    return config
