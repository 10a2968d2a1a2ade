"""edu-accurate: the EDU network over frozen layers of roberta-base, trained on GUM.

    python -m segjax.main --config=configs/edu_accurate.py

It takes about ten minutes on two fast cores, and 4 GB of memory. Expect a dev F1 near 95.3.
"""

from ml_collections import ConfigDict

import segjax.config


def get_config() -> ConfigDict:
    config = segjax.config.edu()
    config.model.encoder = "FacebookAI/roberta-base"
    config.model.encoder_revision = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
    config.model.encoder_layers = (4, 5, 6, 7, 8)
    config.model.layer_width = 320
    config.model.hidden = 160
    config.data.bare = 0.1
    config.noise.dropout = 0.35
    config.noise.word_dropout = 0.05
    config.noise.variational = True
    config.train.epochs = 12
    config.train.batch_size = 16
    config.train.learning_rate = 2e-3
    config.train.schedule = "cosine"
    config.train.weight_decay = 0.05
    return config
