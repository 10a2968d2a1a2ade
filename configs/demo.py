"""A tiny EDU model, trained on the ten short texts in demo_data/. Nothing is downloaded.

    python -m segjax.main --config=configs/demo.py

It takes under a minute on two cores. Its score says little, since dev is one document.
"""

from pathlib import Path

from ml_collections import ConfigDict

import segjax.config


def get_config() -> ConfigDict:
    config = segjax.config.edu()
    config.data.corpus = str(Path(__file__).resolve().parent / "demo_data")
    config.data.row_length = 32
    config.model.flag_width = 16
    config.model.hidden = 16
    config.model.window = 96
    config.train.epochs = 5
    config.train.steps_per_epoch = 40
    config.train.batch_size = 8
    config.train.learning_rate = 1e-2
    config.run.log_steps = 20
    return config
