"""The LSTM against a NumPy loop."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

from segjax import ops

B, T, D, H = 3, 6, 5, 2
SHAPES = {"input_kernel": (D, 4 * H), "recurrent_kernel": (H, 4 * H), "bias": (4 * H,)}


@jax.jit
def run(parameters, inputs, lengths):
    return (
        ops.lstm(parameters["forward"], inputs, lengths),
        ops.lstm(parameters["backward"], inputs, lengths, reverse=True),
        ops.bilstm(parameters, inputs, lengths),
    )


def loop(parameters, inputs, lengths, order):
    states = np.zeros((*inputs.shape[:2], H))
    for row, length in enumerate(lengths):
        h = c = np.zeros(H)
        for t in range(length)[::order]:
            gates = inputs[row, t] @ parameters["input_kernel"] + h @ parameters["recurrent_kernel"]
            i, f, g, o = np.split(gates + parameters["bias"], 4)
            c = expit(f) * c + expit(i) * np.tanh(g)
            states[row, t] = h = expit(o) * np.tanh(c)
    return states


def random_case(seed, time=T):
    random = np.random.default_rng(seed)
    parameters = {
        direction: {name: random.normal(size=shape).astype("f") for name, shape in SHAPES.items()}
        for direction in ("forward", "backward")
    }
    return parameters, random.normal(size=(B, time, D)).astype("f")


def check(parameters, inputs, lengths):
    forward = loop(parameters["forward"], inputs, lengths, 1)
    backward = loop(parameters["backward"], inputs, lengths, -1)
    expected = forward, backward, np.concatenate([forward, backward], axis=-1)
    for found, wanted in zip(run(parameters, inputs, lengths), expected, strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-5)


@given(
    st.integers(0, 2**32 - 1),
    arrays(np.int32, B, elements=st.integers(0, T)),
    st.sampled_from([1, 1e10]),
)
def test_matches_a_loop_even_with_saturated_gates(seed, lengths, scale):
    parameters, inputs = random_case(seed)
    check(parameters, scale * inputs, lengths)


@pytest.mark.parametrize("time", [0, 1])
def test_shortest_inputs(time):
    check(*random_case(0, time), np.array([time, 0, time]))


def test_initial_parameters_differ_by_direction_and_open_the_forget_gate():
    parameters = ops.init_bilstm(jax.random.key(0), D, H)
    forward, backward = parameters["forward"], parameters["backward"]
    assert {name: value.shape for name, value in forward.items()} == SHAPES
    assert forward["bias"].tolist() == [0, 0, 1, 1, 0, 0, 0, 0]
    assert not np.allclose(forward["input_kernel"], backward["input_kernel"])


@pytest.mark.parametrize("name", SHAPES)
def test_a_wrong_parameter_shape_is_named(name):
    parameters, inputs = random_case(0)
    broken = parameters["forward"] | {name: parameters["forward"][name][..., :7]}
    with pytest.raises(ValueError, match=rf"{name} must have shape \(.*8,?\), but .*7,?\)"):
        ops.lstm(broken, inputs, np.full(B, T))
