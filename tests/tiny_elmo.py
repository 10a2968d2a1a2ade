"""A tiny random ELMo in the official format, for tests that need one."""

import json
from pathlib import Path

import h5py
import numpy as np

CHARACTER, PROJECTION, CELL = 4, 4, 6
FILTERS = [[1, 3], [3, 5]]
OPTIONS = {
    "char_cnn": {
        "activation": "relu",
        "embedding": {"dim": CHARACTER},
        "filters": FILTERS,
        "max_characters_per_token": 50,
        "n_characters": 262,
        "n_highway": 1,
    },
    # The projection's clip is low enough to be reached.
    "lstm": {
        "cell_clip": 1,
        "dim": CELL,
        "n_layers": 2,
        "proj_clip": 0.25,
        "projection_dim": PROJECTION,
        "use_skip_connections": True,
    },
}


def write_tiny_elmo(folder):
    """Writes options.json and weights.hdf5, the same each time, and returns their two paths."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    options, weights = folder / "options.json", folder / "weights.hdf5"
    options.write_text(json.dumps(OPTIONS))
    random = np.random.default_rng(0)
    with h5py.File(weights, "w") as file:
        for name, size in _sizes().items():
            file[name] = random.normal(0, 0.5, size).astype(np.float32)
    return options, weights


def _sizes():
    channels = sum(count for _, count in FILTERS)
    sizes = {
        "char_embed": (261, CHARACTER),
        "CNN_proj/W_proj": (channels, PROJECTION),
        "CNN_proj/b_proj": (PROJECTION,),
    }
    for number, (width, count) in enumerate(FILTERS):
        sizes[f"CNN/W_cnn_{number}"] = (1, width, CHARACTER, count)
        sizes[f"CNN/b_cnn_{number}"] = (count,)
    for name in ("carry", "transform"):
        sizes[f"CNN_high_0/W_{name}"] = (channels, channels)
        sizes[f"CNN_high_0/b_{name}"] = (channels,)
    for direction, layer in np.ndindex(2, 2):
        cell = f"RNN_{direction}/RNN/MultiRNNCell/Cell{layer}/LSTMCell"
        sizes[f"{cell}/W_0"] = (2 * PROJECTION, 4 * CELL)
        sizes[f"{cell}/B"] = (4 * CELL,)
        sizes[f"{cell}/W_P_0"] = (CELL, PROJECTION)
    return sizes
