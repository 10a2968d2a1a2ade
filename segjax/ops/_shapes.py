"""The array convention that every op shares."""

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

# Finite, so that a fully masked row gives neither NaN nor a NaN gradient.
MINUS_INFINITY = -1e30


def check_shape(name: str, array: ArrayLike, expected: tuple[int, ...]) -> None:
    if jnp.shape(array) != expected:
        raise ValueError(f"{name} must have shape {expected}, but has shape {jnp.shape(array)}")


def without_padding(inputs: ArrayLike, lengths: ArrayLike) -> tuple[jax.Array, jax.Array]:
    """Returns the inputs with zeros in the padding, and the [batch, time] mask of the rest."""
    inputs = jnp.asarray(inputs)
    if inputs.ndim != 3:
        raise ValueError(f"inputs must have shape (batch, time, features), but has {inputs.shape}")
    lengths = jnp.asarray(lengths)
    check_shape("lengths", lengths, inputs.shape[:1])
    real = jnp.arange(inputs.shape[1])[None, :] < lengths[:, None]
    return jnp.where(real[:, :, None], inputs, 0), real
