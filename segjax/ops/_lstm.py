"""LSTM and BiLSTM."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from segjax.ops._shapes import check_shape, without_padding

Parameters = Mapping[str, jax.Array]
State = tuple[jax.Array, jax.Array]

_NAMES = ("input_kernel", "recurrent_kernel", "bias")
_BLOCK_ROWS = 256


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
    return masked_bilstm(parameters, *without_padding(inputs, lengths))


def masked_bilstm(
    parameters: Mapping[str, Parameters], inputs: jax.Array, real: jax.Array
) -> jax.Array:
    """Each run of `real` [B, T] positions is read as a sequence of its own."""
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
    return _recur(reverse, {name: parameters[name] for name in _NAMES}, inputs, real)


def _states(
    reverse: bool, parameters: Parameters, state: State, projected: jax.Array, real: jax.Array
) -> tuple[State, tuple[jax.Array, jax.Array, jax.Array]]:
    """Returns the last state; and h, c and the gates before their activations, time first."""
    kernel, bias = parameters["recurrent_kernel"], parameters["bias"]

    def step(state: State, position: State) -> tuple[State, tuple[jax.Array, jax.Array, jax.Array]]:
        (h, c), (x, is_real) = state, position
        gates = x + bias[None, :] + h @ kernel
        i, f, g, o = jnp.split(gates, 4, axis=-1)
        # A zero cell in the padding lets the reverse pass start afresh at each row's own end.
        c = jnp.where(is_real[:, None], _sigmoid(f) * c + _sigmoid(i) * jnp.tanh(g), 0)
        h = _sigmoid(o) * jnp.tanh(c)
        return (h, c), (h, c, gates)

    return jax.lax.scan(step, state, (projected, real), reverse=reverse)


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _recur(reverse: bool, parameters: Parameters, inputs: jax.Array, real: jax.Array) -> jax.Array:
    """Projects the inputs ahead of the recurrence, in blocks that stay in the CPU's cache."""
    time, batch, features = inputs.shape
    blocks = max(1, time * batch // _BLOCK_ROWS)
    steps = -(-time // blocks) or 1
    blocks = -(-time // steps)
    hidden, extra = len(parameters["recurrent_kernel"]), blocks * steps - time

    def block(state: State, positions: State) -> tuple[State, jax.Array]:
        projected = positions[0] @ parameters["input_kernel"]
        projected = projected.reshape(steps, batch, 4 * hidden)
        state, (h, _, _) = _states(reverse, parameters, state, projected, positions[1])
        return state, h

    positions = (
        jnp.pad(inputs, ((0, extra), (0, 0), (0, 0))).reshape(blocks, steps * batch, features),
        jnp.pad(real, ((0, extra), (0, 0))).reshape(blocks, steps, batch),
    )
    h = jax.lax.scan(block, _zero_state(parameters, inputs), positions, reverse=reverse)[1]
    return h.reshape(blocks * steps, batch, hidden)[:time]


@_recur.defjvp
def _recur_jvp(
    reverse: bool, primals: tuple[Any, ...], tangents: tuple[Any, ...]
) -> tuple[jax.Array, jax.Array]:
    """Keeps the kernel's derivative out of the scan: one large product, not one at every step."""
    (parameters, inputs, real), (changes, d_inputs, _) = primals, tangents
    kernel, zeros = parameters["recurrent_kernel"], _zero_state(parameters, inputs)
    projected = inputs @ parameters["input_kernel"]
    h, c, gates = _states(reverse, parameters, zeros, projected, real)[1]

    # Recomputing the activations costs less than storing them for the backward pass.
    @partial(jax.checkpoint, prevent_cse=False)
    def step(d_state: State, position: tuple[jax.Array, ...]) -> tuple[State, jax.Array]:
        (d_h, d_c), (d_x, gates, c, c_before, is_real) = d_state, position
        i, f, g, o = jnp.split(gates, 4, axis=-1)
        i, f, g, o, squashed = _sigmoid(i), _sigmoid(f), jnp.tanh(g), _sigmoid(o), jnp.tanh(c)
        d_i, d_f, d_g, d_o = jnp.split(d_x + d_h @ kernel, 4, axis=-1)
        d_c = f * d_c + f * (1 - f) * c_before * d_f + i * (1 - i) * g * d_i + i * (1 - g * g) * d_g
        d_c = jnp.where(is_real[:, None], d_c, 0)
        d_h = o * (1 - o) * squashed * d_o + o * (1 - squashed * squashed) * d_c
        return (d_h, d_c), d_h

    d_gates = (
        inputs @ changes["input_kernel"]
        + _one_step_before(h, reverse) @ changes["recurrent_kernel"]
        + changes["bias"][None, None, :]
    )
    if d_inputs.dtype != jax.dtypes.float0:
        d_gates += d_inputs @ parameters["input_kernel"]
    positions = (d_gates, gates, c, _one_step_before(c, reverse), real)
    return h, jax.lax.scan(step, zeros, positions, reverse=reverse)[1]


def _zero_state(parameters: Parameters, inputs: jax.Array) -> State:
    # Made from the inputs, so that under `shard_map` it varies over the same devices.
    kind = jnp.result_type(inputs, *parameters.values())
    zeros = jnp.zeros_like(inputs, kind, (inputs.shape[1], len(parameters["recurrent_kernel"])))
    return zeros, zeros


def _one_step_before(states: jax.Array, reverse: bool) -> jax.Array:
    padded = jnp.pad(states, ((0, 1) if reverse else (1, 0), (0, 0), (0, 0)))
    return padded[1:] if reverse else padded[:-1]


def _sigmoid(x: jax.Array) -> jax.Array:
    """XLA's tanh is a cheap rational function, where its logistic needs an exponential too."""
    return 0.5 * jnp.tanh(0.5 * x) + 0.5
