"""Running an LSTM along a sequence, fast: in blocks, and with a derivative of its own.

Arrays are time first here. `lstm_cell` has the same step as the equations write it.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

Parameters = Mapping[str, jax.Array]
State = tuple[jax.Array, jax.Array]
Block = tuple[State, jax.Array]

_BLOCK_ROWS = 512
# Gates that are shut in the padding leave a zero state with a zero derivative, so the next
# sequence starts afresh, as the reverse pass must at a row's own end.
_SHUT = -1e4


def recur(reverse: bool, parameters: Parameters, inputs: jax.Array, mask: jax.Array) -> jax.Array:
    """Returns h, [T, B, H]. It works in blocks of steps, and skips those that are all padding."""
    time, batch, features = inputs.shape
    blocks = max(1, time * batch // _BLOCK_ROWS)
    steps = -(-time // blocks) or 1
    blocks = -(-time // steps)
    hidden, extra = len(parameters["recurrent_kernel"]), blocks * steps - time
    # Made from the inputs, so that the state is sharded as they are.
    zeros = jnp.zeros_like(inputs, jnp.result_type(inputs, *parameters.values())).sum(axis=(0, 2))
    start = (jnp.broadcast_to(zeros[:, None], (batch, hidden)),) * 2
    if blocks == 1:
        return _block(reverse, parameters, start, inputs, mask)[1]

    def block(state: State, positions: State) -> Block:
        return jax.lax.cond(
            positions[1].any(),
            lambda: _block(reverse, parameters, state, *positions),
            lambda: (start, jnp.broadcast_to(start[0], (steps, batch, hidden))),
        )

    positions = (
        jnp.pad(inputs, ((0, extra), (0, 0), (0, 0))).reshape(blocks, steps, batch, features),
        jnp.pad(mask, ((0, extra), (0, 0))).reshape(blocks, steps, batch),
    )
    h = jax.lax.scan(block, start, positions, reverse=reverse)[1]
    return h.reshape(blocks * steps, batch, hidden)[:time]


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _block(
    reverse: bool, parameters: Parameters, state: State, inputs: jax.Array, mask: jax.Array
) -> Block:
    """Returns the last state, and h at each step. Inputs are projected ahead, in one matmul."""
    state, (h, _, _) = _states(reverse, parameters, state, inputs, mask)
    return state, h


@_block.defjvp
def _block_jvp(
    reverse: bool, primals: tuple[Any, ...], tangents: tuple[Any, ...]
) -> tuple[Block, Block]:
    """Keeps the kernels' derivatives out of the scan: one large matmul, not one at every step."""
    (parameters, first, inputs, _), (changes, d_first, d_inputs, _) = primals, tangents
    last, (h, c, gates) = _states(reverse, *primals)
    h_before, c_before = (
        jnp.concat([later[1:], edge[None]] if reverse else [edge[None], later[:-1]])
        for edge, later in zip(first, (h, c), strict=True)
    )

    # Recomputing the activations costs less than storing them for the backward pass.
    @partial(jax.checkpoint, prevent_cse=False)
    def step(d_state: State, position: tuple[jax.Array, ...]) -> Block:
        (d_h, d_c), (d_x, gates, c) = d_state, position
        d_gates = d_x + d_h @ parameters["recurrent_kernel"]
        d_h, d_c = jax.jvp(_update, (gates, c), (d_gates, d_c))[1]
        return (d_h, d_c), d_h

    # Features come first, as a CPU multiplies twice as fast when the gradient need not transpose.
    # The batch comes before time, since JAX can only merge a sharded axis with a later one.
    before = jax.lax.collapse(jnp.concat([inputs, h_before], axis=2).T, 1)
    d_kernels = jnp.concat([changes["input_kernel"], changes["recurrent_kernel"]])
    d_gates = jnp.einsum("dp,dg->pg", before, d_kernels) + changes["bias"][None, :]
    d_gates = d_gates.reshape(h.shape[1], len(h), -1).swapaxes(0, 1)
    if d_inputs.dtype != jax.dtypes.float0:
        d_gates += d_inputs @ parameters["input_kernel"]

    def along(d_first: State, d_gates: jax.Array) -> Block:
        return jax.lax.scan(step, d_first, (d_gates, gates, c_before), reverse=reverse)

    # `along` is linear, so it is its own derivative. JAX 0.7 transposes only a scan made by `jvp`.
    return (last, h), jax.jvp(along, (first, gates), (d_first, d_gates))[1]


def _states(
    reverse: bool, parameters: Parameters, state: State, inputs: jax.Array, mask: jax.Array
) -> tuple[State, tuple[jax.Array, ...]]:
    """Returns the last state; and at each step h, c and the gates before their activations."""
    kernel, bias = parameters["recurrent_kernel"], parameters["bias"]

    def step(state: State, position: State) -> tuple[State, tuple[jax.Array, ...]]:
        (h, c), (x, valid) = state, position
        gates = jnp.where(valid[:, None], x + bias[None, :] + h @ kernel, _SHUT)
        state = _update(gates, c)
        return state, (*state, gates)

    projected = inputs @ parameters["input_kernel"]
    return jax.lax.scan(step, state, (projected, mask), reverse=reverse)


def _update(gates: jax.Array, c: jax.Array) -> State:
    """Maps the summed gates [B, 4H] and the last c to h and c."""
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one pass of XLA's cheap tanh activates all the gates.
    scale = jnp.array([[s for s in (0.5, 0.5, 1, 0.5) for _ in range(c.shape[1])]], gates.dtype)
    i, f, g, o = jnp.split(scale * jnp.tanh(scale * gates) + (1 - scale), 4, axis=-1)
    c = f * c + i * g
    return o * jnp.tanh(c), c
