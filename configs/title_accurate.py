"""title-accurate: low-rank adapters on FLAN-T5, which writes a title in the chapter's own words.

    python -m segjax.main --config=configs/title_accurate.py

It takes about an hour on one core, and fills a cache of about 1 GB. On a processor that has
bfloat16 built in, --config.train.bfloat16=True is faster.
"""

from ml_collections import ConfigDict

import segjax.config


def get_config() -> ConfigDict:
    config = segjax.config.title()
    config.model.system = "t5"
    config.model.encoder_revision = "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2"
    config.data.corpus = segjax.config.SHOWS
    config.data.dev = "new-shows"
    config.data.most_dev = 7
    config.data.most_titles = 800
    config.data.bare = 0.1
    config.data.prompt_pieces = 160
    # Short prompts make training cheap, and T5 still gains from a longer one afterwards.
    config.model.prompt_pieces = 352
    config.model.spread_passages = True
    config.model.adapted_encoder_layers = 2
    config.train.batch_size = 12
    config.train.epochs = 2
    config.train.learning_rate = 1.2e-3
    config.train.schedule = "cosine"
    config.train.clip_norm = 1.0
    config.run.log_steps = 10
    return config
