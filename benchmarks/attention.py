"""Banded attention against the same attention as a masked T x T matrix, forward and backward.

python benchmarks/attention.py
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from timing import race, report  # isort: split

import jax
import jax.numpy as jnp
import numpy as np

from segjax import ops

FEATURES, WINDOW, LENGTH = 192, 5, 4096


def banded(parameters: Any, inputs: jax.Array) -> jax.Array:
    return ops.restricted_attention(parameters, inputs, jnp.array([inputs.shape[1]]), window=WINDOW)


def dense(parameters: Any, inputs: jax.Array) -> jax.Array:
    scores = (inputs * parameters["product"] + parameters["key"]) @ inputs.swapaxes(1, 2)
    places = jnp.arange(inputs.shape[1])
    in_band = jnp.abs(places[:, None] - places[None, :]) <= WINDOW
    return jax.nn.softmax(jnp.where(in_band, scores, -1e30)) @ inputs


def with_gradients(attend: Callable[..., jax.Array]) -> Any:
    return jax.jit(jax.value_and_grad(lambda *a: jnp.square(attend(*a)).sum(), argnums=(0, 1)))


def main() -> None:
    parameters = ops.init_attention(jax.random.key(0), FEATURES)
    inputs = jax.random.normal(jax.random.key(1), (1, LENGTH, FEATURES))
    np.testing.assert_allclose(banded(parameters, inputs), dense(parameters, inputs), atol=1e-4)
    kinds = {"banded": with_gradients(banded), "dense": with_gradients(dense)}
    rivals = {name: partial(run, parameters, inputs) for name, run in kinds.items()}
    report(f"{LENGTH} tokens", race(rivals, rounds=4), LENGTH)
    for name, run in kinds.items():
        sizes = []
        for length in (LENGTH // 4, LENGTH, LENGTH * 4):
            shape = jax.ShapeDtypeStruct((1, length, FEATURES), jnp.float32)
            memory = run.lower(parameters, shape).compile().memory_analysis()
            sizes.append(f"{memory.temp_size_in_bytes / 1e6:,.0f} MB at {length}")
        print(f"{name} working memory: {', '.join(sizes)}")


if __name__ == "__main__":
    main()
