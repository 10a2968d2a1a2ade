"""The tagger against the paper's equations, written out with the ops."""

import dataclasses
import functools

import jax
import numpy as np
import pytest
from scipy.special import softmax

from segjax import ops
from segjax._edus.inputs import two_labels
from segjax._edus.model import _decode
from segjax._edus.network import LayerMix, Tagger
from segjax._edus.settings import TaggerConfig
from segjax._runtime.dropout import Dropout
from segjax._runtime.windows import in_rows

PAPER = TaggerConfig(3, 2, attention=True, attention_window=2, flag_width=0, layer_width=0)
RANDOM = np.random.default_rng(0)
LENGTHS = np.array([7, 3])
BATCH = {
    "lengths": LENGTHS,
    "real": np.arange(7) < LENGTHS[:, None],
    "vectors": RANDOM.normal(size=(2, 7, 4)).astype("f"),
    "layers": RANDOM.normal(size=(2, 7, 3, 5)).astype("f"),
}


def random_variables(network):
    shapes = jax.eval_shape(network.init, jax.random.key(0), BATCH)
    return jax.tree.map(lambda leaf: RANDOM.normal(size=leaf.shape).astype("f"), shapes)


@pytest.mark.parametrize("attention", [True, False])
def test_the_papers_network(attention):
    network = Tagger(dataclasses.replace(PAPER, attention=attention))
    variables = random_variables(network)

    def equations(weights):
        r = ops.scalar_mix(weights["mix"], BATCH["layers"], LENGTHS)
        inputs = jax.numpy.concat([BATCH["vectors"], r], axis=2)
        h = ops.bilstm(weights["first"]["lstm"], inputs, LENGTHS)
        if attention:
            a = ops.restricted_attention(weights["attention"], h, LENGTHS, window=2)
            h = jax.numpy.concat([h, a], axis=2)
        fused = ops.bilstm(weights["second"]["lstm"], h, LENGTHS)
        return fused @ weights["emissions"]["kernel"] + weights["emissions"]["bias"][None, None]

    _, emissions = jax.jit(network.apply)(variables, BATCH)
    np.testing.assert_allclose(emissions, jax.jit(equations)(variables["params"]), atol=1e-5)


def test_the_second_bilstm_can_be_narrower():
    config = dataclasses.replace(PAPER, projection_width=5, second_hidden=2)
    shapes = jax.tree.map(np.shape, random_variables(Tagger(config))["params"])
    assert (
        shapes["first"]
        == jax.tree.map(np.shape, random_variables(Tagger(PAPER)))["params"]["first"]
    )
    assert shapes["projection"] == {"kernel": (12, 5)}
    assert shapes["second"]["lstm"]["forward"]["input_kernel"] == (5, 4 * 2)


@pytest.mark.parametrize("window", [2, None])
def test_texts_that_share_a_row_are_decoded_as_if_alone(window):
    config = dataclasses.replace(PAPER, attention_window=window)
    variables, sizes = random_variables(Tagger(config)), [1, 14, 2, 17]
    arrays = {
        "vectors": RANDOM.normal(size=(34, 4)).astype("f"),
        "layers": RANDOM.normal(size=(34, 3, 5)).astype("f"),
        "allowed": np.array([[1, 1], [1, 1], [0, 1], [1, 0]], bool)[RANDOM.integers(4, size=34)],
    }
    alone = in_rows(arrays, [[size] for size in sizes], 4, 40)
    shared = in_rows(arrays, [sizes], 4, 40)
    decode = jax.jit(functools.partial(_decode, config, 0.0, variables))
    crf, emissions = jax.jit(Tagger(config).apply)(variables, alone)
    for op, found in zip((ops.crf_viterbi, ops.crf_marginals), decode(shared), strict=True):
        wanted = jax.jit(op)(crf, emissions, alone["lengths"], allowed=alone["allowed"])
        np.testing.assert_allclose(found[shared["real"]], wanted[alone["real"]], atol=1e-5)


def test_dropout_needs_keys_and_each_row_follows_its_own():
    network = Tagger(PAPER, Dropout(0.5, 0.2))
    variables, apply = random_variables(network), jax.jit(network.apply)
    keys = jax.random.split(jax.random.key(0), 3)
    one, other = (apply(variables, BATCH, keys[np.array(some)])[1] for some in ([0, 1], [0, 2]))
    np.testing.assert_array_equal(one[0], other[0])
    assert not np.allclose(one[1], other[1])
    np.testing.assert_allclose(
        apply(variables, BATCH)[1], jax.jit(Tagger(PAPER).apply)(variables, BATCH)[1]
    )


def test_layers_are_standardised_before_they_are_mixed():
    mean, deviation = RANDOM.uniform(1, 2, (2, 3, 5)).astype("f")
    weights = np.array([1, 0, -2], "f")
    variables = {
        "params": {"weights": weights, "scale": np.float32(2)},
        "constants": {"mean": mean, "deviation": deviation},
    }
    mixed = LayerMix().apply(variables, BATCH["layers"], LENGTHS)
    expected = 2 * softmax(weights) @ ((BATCH["layers"] - mean) / deviation)
    np.testing.assert_allclose(mixed[0], expected[0], atol=1e-5)


def test_a_sentence_start_folds_into_the_inside_label():
    np.testing.assert_allclose(two_labels(np.array([[0.2, 0.3, 0.5]])), [[0.7, 0.3]])
    assert two_labels(np.eye(3, dtype=bool)).tolist() == [[1, 0], [0, 1], [1, 0]]
