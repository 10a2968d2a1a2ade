"""Tuning a hub encoder with low-rank adapters, which are the parameters under "adapters"."""

from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from segjax._encoders.adapters import attach, new_adapters, wants_bfloat16, with_transposes
from segjax._encoders.subword_encoder import SubwordEncoder
from segjax._runtime.windows import Arrays, Slice, padded_batch
from segjax._training.task import Variables

# Rows are padded to a multiple of this, since each length is compiled once.
_LENGTH_STEP = 32


def with_adapters(
    variables: Variables,
    encoder: SubwordEncoder,
    key: jax.Array,
    rank: int,
    last_layers: int | None = None,
) -> Variables:
    """Adds new adapters to the parameters, and the encoder's own weights as `frozen`."""
    weights = encoder.network.variables
    adapters = new_adapters(key, weights, rank)
    if last_layers:
        kept = sorted(adapters["layers"], key=int)[-last_layers:]
        adapters = {"layers": {number: adapters["layers"][number] for number in kept}}
    parameters = variables["params"] | {"adapters": adapters}
    frozen = with_transposes(weights) if wants_bfloat16() else weights
    return variables | {"params": parameters, "frozen": frozen}


def subword_batch(
    encoder: SubwordEncoder, slices: Sequence[Slice[Arrays]]
) -> dict[str, np.ndarray]:
    """Pads the encoder's inputs, and names them apart from the network's own."""
    longest = max(part.size for part in slices)
    length = min(longest + -longest % _LENGTH_STEP, encoder.max_subwords)
    batch = padded_batch([part.content for part in slices], len(slices), length)
    return {f"encoder_{name}": array for name, array in batch.items()}


def adapted_layers(
    encoder: SubwordEncoder, variables: Mapping[str, Any], batch: Mapping[str, jax.Array]
) -> jax.Array:
    """Returns [B, units, layers, D] for a `subword_batch`, with a gradient for the adapters."""
    weights = attach(variables["frozen"], variables["params"]["adapters"])
    own = {name.removeprefix("encoder_"): batch[name] for name in batch if "encoder_" in name}
    (layers,) = encoder.network.traced(weights, own)
    return layers
