"""The model and recipe of Wang, Li and Yang 2018, on the RST Discourse Treebank or on open data.

    python -m segjax.main --config=configs/rstdt.py
    python -m segjax.main --config=configs/rstdt.py:open
    python -m segjax.main --workdir=runs/rstdt-open --mode=eval

The first needs the licensed treebank in $SEGJAX_DATA/rst_discourse_treebank, and
`pip install "segjax[elmo]"`. It downloads GloVe (2.2 GB) and ELMo (0.4 GB) from their publishers.
`--config.model.encoder=FacebookAI/roberta-base` swaps ELMo for a hub encoder, and
`--config.data.corpus=rstdt-disrpt` uses DISRPT's dev split, and finds sentences by rule.

Expect a few hours of one core: benchmarks/papers.py times a step and a full-size ELMo on your
machine. ELMo reads each token once. Its layers take 0.6 GB for each 100,000 tokens, in memory and
in the cache on disk.

The paper reports an intra-sentence F1 of 94.3. That has not been reproduced with this config.
docs/training.md lists where it departs from the authors' code.

`open` needs no file from you. GUM stands in for the treebank, MiniLM's subword embeddings for
GloVe, and three frozen layers of RoBERTa for ELMo. It trains for two epochs, at the learning rate
of the authors' code. That takes about a quarter of an hour of one core, half of it to encode GUM
once, and gives an intra-sentence F1 of 90.9.
"""

from typing import Literal

from ml_collections import ConfigDict

import segjax.config


def get_config(data: Literal["licensed", "open"] = "licensed") -> ConfigDict:
    config = segjax.config.edu()
    config.data.corpus = "rstdt"
    config.model.word_vectors = "glove/glove.840B.300d.txt"
    config.model.elmo_options = "elmo/elmo_2x4096_512_2048cnn_2xhighway_options.json"
    config.model.elmo_weights = "elmo/elmo_2x4096_512_2048cnn_2xhighway_weights.hdf5"
    config.model.flag_width = 0
    config.model.by_sentence = True
    config.model.constrained = False
    config.model.penn_tokens = True
    config.model.hidden = 200
    config.model.attention_window = 5
    config.noise.dropout = 0.1
    config.train.epochs = 50
    config.train.batch_size = 32
    config.train.learning_rate = 1e-4  # As the paper says; its code's default is 1e-3.
    config.train.l2 = 1e-4
    config.train.clip_norm = 5.0
    config.train.average_decay = 0.9999
    if data == "open":
        config.data.corpus = "eng.erst.gum"
        config.model.word_vectors = config.model.elmo_options = config.model.elmo_weights = ""
        config.model.table = "sentence-transformers/all-MiniLM-L6-v2"
        config.model.table_revision = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
        config.model.table_columns = 300
        config.model.encoder = "FacebookAI/roberta-base"
        config.model.encoder_revision = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
        config.train.epochs = 2
        config.train.learning_rate = 1e-3
    return config
