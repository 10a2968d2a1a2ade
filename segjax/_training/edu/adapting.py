"""Running a tagger's encoder inside the training step, so that its adapters learn."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from segjax._edus.inputs import TokenRow
from segjax._encoders.piece_encoder import PieceEncoder
from segjax._runtime.windows import padded
from segjax._training.adapting import adapted_layers, piece_batch


def fitting(encoder: PieceEncoder, row: TokenRow, span: slice, pieces: int) -> slice:
    """Shortens a span of a row to so many framed pieces, so that a batch needs no padding."""
    ids, firsts = encoder.spell(row.part(span))
    tokens = bisect_right([*firsts[1:], len(ids)], pieces - 2)
    return slice(span.start, span.start + max(1, tokens))


def remembering(encoder: PieceEncoder) -> Callable[[Sequence[TokenRow]], list[np.ndarray]]:
    """Reads each row once: dev is tagged both with its sentences and without."""
    layers: dict[object, np.ndarray] = {}

    def encode(rows: Sequence[TokenRow]) -> list[np.ndarray]:
        keys = [repr(row.as_read()) for row in rows]
        new = {key: row for key, row in zip(keys, rows, strict=True) if key not in layers}
        layers.update(zip(new, encoder(list(new.values())), strict=True))
        return [layers[key] for key in keys]

    return encode


def token_pieces(
    encoder: PieceEncoder, rows: Sequence[TokenRow], length: int
) -> dict[str, np.ndarray]:
    """Returns the encoder's inputs for rows of at most `length` tokens."""
    slices, units = zip(*map(encoder.token_slice, rows), strict=True)
    return piece_batch(encoder, slices) | {"token_units": padded(units, len(rows), length)}


def token_layers(
    encoder: PieceEncoder, variables: Mapping[str, Any], batch: Mapping[str, jax.Array]
) -> jax.Array:
    """Returns [B, tokens, layers, D] for a batch that has `token_pieces`."""
    layers = adapted_layers(encoder, variables, batch)
    return jnp.take_along_axis(layers, batch["token_units"][:, :, None, None], axis=1)
