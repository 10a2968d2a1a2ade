"""LSTM and BiLSTM."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from segjax.ops._recurrence import Parameters, State, recur
from segjax.ops._shapes import check_shape, without_padding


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


def lstm_cell(parameters: Parameters, inputs: ArrayLike, state: State) -> State:
    """Takes one step of an LSTM: each direction of Wang, Li and Yang 2018, equation 1.

        i, f, g, o = split(x[t] @ input_kernel + h[t-1] @ recurrent_kernel + bias)
        c[t] = sigmoid(f) * c[t-1] + sigmoid(i) * tanh(g)
        h[t] = sigmoid(o) * tanh(c[t])

    Args:
        parameters: `input_kernel` [D, 4H], `recurrent_kernel` [H, 4H] and `bias` [4H].
        inputs: x[t], [B, D].
        state: h[t-1] and c[t-1], [B, H] each. A sequence starts from zeros.

    Returns:
        h[t] and c[t].
    """
    inputs, (h, c) = jnp.asarray(inputs), state
    if inputs.ndim != 2:
        raise ValueError(f"inputs must have shape (batch, features), but has {inputs.shape}")
    input_kernel, recurrent_kernel, bias = _checked(parameters, inputs.shape[1]).values()
    check_shape("h", h, (len(inputs), len(recurrent_kernel)))
    check_shape("c", c, h.shape)
    gates = inputs @ input_kernel + h @ recurrent_kernel + bias[None, :]
    i, f, g, o = jnp.split(gates, 4, axis=-1)
    c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
    return jax.nn.sigmoid(o) * jnp.tanh(c), c


def lstm(
    parameters: Parameters, inputs: ArrayLike, lengths: ArrayLike, *, reverse: bool = False
) -> jax.Array:
    """Runs an LSTM along each row, from a zero state.

    It gives what repeating `lstm_cell` gives, by a faster route.

    Args:
        parameters: As for `lstm_cell`.
        inputs: [B, T, D], right-padded.
        lengths: [B].
        reverse: Read each row from its last position to its first.

    Returns:
        h, [B, T, H], zero in the padding.
    """
    inputs, mask = without_padding(inputs, lengths)
    return _scan(parameters, inputs.swapaxes(0, 1), mask.T, reverse).swapaxes(0, 1)


def bilstm(
    parameters: Mapping[str, Parameters],
    inputs: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    mask: ArrayLike | None = None,
) -> jax.Array:
    """Runs an LSTM in each direction (Wang, Li and Yang 2018, equation 1).

    Args:
        parameters: `forward` and `backward`, each as for `lstm_cell`.
        inputs: [B, T, D], right-padded.
        lengths: [B].
        mask: [B, T], in place of `lengths`. Each run of True is read as a sequence of its own.

    Returns:
        [B, T, 2H]: the forward states, then the backward ones. Zero in the padding.
    """
    inputs, mask = without_padding(inputs, lengths, mask)
    time_major = inputs.swapaxes(0, 1)
    forward = _scan(parameters["forward"], time_major, mask.T, False)
    backward = _scan(parameters["backward"], time_major, mask.T, True)
    return jnp.concatenate([forward, backward], axis=-1).swapaxes(0, 1)


def _scan(parameters: Parameters, inputs: jax.Array, mask: jax.Array, reverse: bool) -> jax.Array:
    return recur(reverse, _checked(parameters, inputs.shape[-1]), inputs, mask)


def _checked(parameters: Parameters, features: int) -> Parameters:
    hidden = len(parameters["recurrent_kernel"])
    rows = {"input_kernel": (features,), "recurrent_kernel": (hidden,), "bias": ()}
    for name, shape in rows.items():
        check_shape(name, parameters[name], (*shape, 4 * hidden))
    return {name: parameters[name] for name in rows}
