"""LSTM and BiLSTM."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from segjax.ops._shapes import check_shape, without_padding

Parameters = Mapping[str, jax.Array]
State = tuple[jax.Array, jax.Array]


def init_lstm(key: jax.Array, features: int, hidden: int) -> dict[str, jax.Array]:
    """Returns parameters for `lstm`: Glorot kernels, and a forget gate that starts open."""
    input_key, recurrent_key = jax.random.split(key)
    glorot = jax.nn.initializers.glorot_uniform()
    return {
        "input_kernel": glorot(input_key, (features, 4 * hidden)),
        "recurrent_kernel": glorot(recurrent_key, (hidden, 4 * hidden)),
        "bias": jnp.repeat(jnp.array([0.0, 1.0, 0.0, 0.0]), hidden),
    }


def init_bilstm(key: jax.Array, features: int, hidden: int) -> dict[str, dict[str, jax.Array]]:
    """Returns parameters for `bilstm`, `hidden` wide in each direction."""
    forward_key, backward_key = jax.random.split(key)
    return {
        "forward": init_lstm(forward_key, features, hidden),
        "backward": init_lstm(backward_key, features, hidden),
    }


def lstm(
    parameters: Parameters, inputs: ArrayLike, lengths: ArrayLike, *, reverse: bool = False
) -> jax.Array:
    """Runs an LSTM from a zero state.

        i, f, g, o = split(x[t] @ input_kernel + h[t-1] @ recurrent_kernel + bias)
        c[t] = sigmoid(f) * c[t-1] + sigmoid(i) * tanh(g)
        h[t] = sigmoid(o) * tanh(c[t])

    Args:
        parameters: `input_kernel` [D, 4H], `recurrent_kernel` [H, 4H] and `bias` [4H].
        inputs: [B, T, D], right-padded.
        lengths: [B].
        reverse: Read each row from its last real position to its first.

    Returns:
        h, [B, T, H], zero in the padding.
    """
    inputs, real = without_padding(inputs, lengths)
    return _scan(parameters, inputs.swapaxes(0, 1), real.T, reverse).swapaxes(0, 1)


def bilstm(
    parameters: Mapping[str, Parameters], inputs: ArrayLike, lengths: ArrayLike
) -> jax.Array:
    """Runs an LSTM in each direction.

    Args:
        parameters: `forward` and `backward`, each as for `lstm`.
        inputs: [B, T, D], right-padded.
        lengths: [B].

    Returns:
        [B, T, 2H]: the forward states, then the backward ones. Zero in the padding.
    """
    inputs, real = without_padding(inputs, lengths)
    time_major = inputs.swapaxes(0, 1)
    forward = _scan(parameters["forward"], time_major, real.T, False)
    backward = _scan(parameters["backward"], time_major, real.T, True)
    return jnp.concatenate([forward, backward], axis=-1).swapaxes(0, 1)


def _scan(parameters: Parameters, inputs: jax.Array, real: jax.Array, reverse: bool) -> jax.Array:
    recurrent_kernel = parameters["recurrent_kernel"]
    hidden = recurrent_kernel.shape[0]
    check_shape("recurrent_kernel", recurrent_kernel, (hidden, 4 * hidden))
    check_shape("input_kernel", parameters["input_kernel"], (inputs.shape[-1], 4 * hidden))
    check_shape("bias", parameters["bias"], (4 * hidden,))
    projected = inputs @ parameters["input_kernel"] + parameters["bias"][None, None, :]

    def step(state: State, position: State) -> tuple[State, jax.Array]:
        (h, c), (x, is_real) = state, position
        i, f, g, o = jnp.split(x + h @ recurrent_kernel, 4, axis=-1)
        # A zero cell in the padding lets the reverse pass start afresh at each row's own end.
        c = jnp.where(is_real[:, None], _sigmoid(f) * c + _sigmoid(i) * jnp.tanh(g), 0)
        h = _sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    # Made from the inputs, so that under `shard_map` it varies over the same devices.
    zeros = jnp.zeros_like(projected, shape=(inputs.shape[1], hidden))
    return jax.lax.scan(step, (zeros, zeros), (projected, real), reverse=reverse)[1]


def _sigmoid(x: jax.Array) -> jax.Array:
    """XLA's tanh is a cheap rational function, where its logistic needs an exponential too."""
    return 0.5 * jnp.tanh(0.5 * x) + 0.5
