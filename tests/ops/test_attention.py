"""The band against dense masked attention, written as in the paper."""

import functools
import math

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jax.extend.core import subjaxprs
from scipy.special import softmax

from segjax import ops

B, D = 3, 4
attend = jax.jit(ops.restricted_attention, static_argnames="window")


def dense_attention(weights, inputs, lengths, window):
    """Equations 4 to 6, with the terms in h[i] alone and the bias that the op leaves out."""
    attended = np.zeros(inputs.shape)
    for row, length in enumerate(lengths):
        h = inputs[row, :length].astype(float)
        if length:
            scores = (h @ weights["query"])[:, None] + (h @ weights["key"])[None, :] + 0.7
            scores += (h[:, None] * h[None, :]) @ weights["product"]
            distance = abs(np.arange(length)[:, None] - np.arange(length))
            scores[distance > (math.inf if window is None else window)] = -np.inf
            attended[row, :length] = softmax(scores, axis=1) @ h
    return attended


def random_case(seed, time):
    random = np.random.default_rng(seed)
    weights = {name: random.normal(size=D).astype("f") for name in ("query", "key", "product")}
    return weights, random.normal(size=(B, time, D)).astype("f")


# Windows below and above the smallest block, rows that do and do not fill their last block, and
# windows that just miss or cover the whole row.
@pytest.mark.parametrize(
    ("time", "window"), [(37, 0), (37, 5), (32, 1), (45, 20), (7, 5), (6, 5), (9, None), (0, 5)]
)
@settings(max_examples=10)
@given(seed=st.integers(0, 2**32 - 1), data=st.data())
def test_matches_dense_masked_attention(time, window, seed, data):
    weights, inputs = random_case(seed, time)
    lengths = np.array([time, *data.draw(st.tuples(*[st.integers(0, time)] * (B - 1)))])
    parameters = {name: weights[name] for name in ("key", "product")}
    expected = dense_attention(weights, inputs, lengths, window)
    found = attend(parameters, inputs, lengths, window=window)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_huge_scores_do_not_overflow_or_leak_past_the_band():
    weights, inputs = random_case(0, 37)
    parameters = {name: 1e12 * weights[name] for name in ("key", "product")}
    lengths = np.array([37, 20, 1])
    expected = dense_attention(parameters | {"query": np.zeros(D)}, inputs, lengths, 5)
    np.testing.assert_allclose(attend(parameters, inputs, lengths, window=5), expected, atol=1e-5)


def largest_array(jaxpr):
    sizes = [output.aval.size for equation in jaxpr.eqns for output in equation.outvars]
    return max(sizes + [largest_array(inner) for inner in subjaxprs(jaxpr)], default=0)


@pytest.mark.parametrize("differentiate", [False, True])
def test_the_band_builds_no_square_matrix(differentiate):
    parameters = {"key": np.ones(D), "product": np.ones(D)}

    def largest(time, window):
        def total(inputs):
            return attend(parameters, inputs, np.array([time]), window=window).sum()

        function = jax.grad(total) if differentiate else total
        return largest_array(jax.make_jaxpr(function)(np.ones((1, time, D))).jaxpr)

    assert largest(4096, None) >= 4096**2
    assert largest(4096, 5) <= 4096 * 32
    assert largest(8192, 5) <= 2 * largest(4096, 5)


def test_bad_arguments_are_named():
    parameters, inputs = random_case(0, 6)
    call = functools.partial(ops.restricted_attention, inputs=inputs, lengths=np.full(B, 6))
    with pytest.raises(ValueError, match="window must be None or at least 0, but is -1"):
        call(parameters, window=-1)
    for name in "key", "product":
        with pytest.raises(ValueError, match=rf"{name} must have shape \(4,\), but .* \(1,\)"):
            call(parameters | {name: np.ones(1)})
