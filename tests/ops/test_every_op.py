"""What all ops promise: padding changes nothing, gradients are right, and transforms work."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from segjax import ops

# Longer than one block of the attention band.
B, T, D, H = 4, 18, 3, 2
LENGTHS = np.array([T, 0, 1, 7])
PADDING = np.arange(T) >= LENGTHS[:, None]
RANDOM = np.random.default_rng(0)
INPUTS = RANDOM.normal(size=(B, T, D)).astype("f")


def random_like(tree, random):
    return jax.tree.map(lambda leaf: random.normal(size=leaf.shape).astype(leaf.dtype), tree)


def initial(init):
    """Random parameters of the shapes that `init` gives, with no zeros to hide a fault."""
    return random_like(jax.eval_shape(init), RANDOM)


def likelihood(parameters, emissions, lengths):
    labels = jnp.broadcast_to(jnp.arange(emissions.shape[1]) % D, emissions.shape[:2])
    return ops.crf_log_likelihood(parameters, emissions, lengths, labels=labels)


CRF = initial(lambda: ops.init_crf(D))
OPS = {
    # Its two halves are `lstm` in each direction.
    "bilstm": (ops.bilstm, initial(lambda: ops.init_bilstm(jax.random.key(0), D, H))),
    "attention": (
        functools.partial(ops.restricted_attention, window=2),
        initial(lambda: ops.init_attention(jax.random.key(0), D)),
    ),
    "likelihood": (likelihood, CRF),
    "partition": (ops.crf_log_partition, CRF),
    "marginals": (ops.crf_marginals, CRF),
    "viterbi": (ops.crf_viterbi, CRF),
}
every_op = pytest.mark.parametrize("name", OPS)
every_differentiable_op = pytest.mark.parametrize("name", [n for n in OPS if n != "viterbi"])


@functools.cache
def jitted(name):
    return jax.jit(OPS[name][0])


@functools.cache
def expected(name):
    return np.asarray(jitted(name)(OPS[name][1], INPUTS, LENGTHS))


def loss(name):
    # The sine gives each output its own weight; a plain sum of marginals would be constant.
    return lambda *arguments: jnp.sin(3 * OPS[name][0](*arguments) + 1).sum()


@functools.cache
def jitted_gradient(name):
    return jax.jit(jax.value_and_grad(loss(name), argnums=(0, 1)))


def value_and_gradient(name, parameters, inputs):
    """In float64, which finite differences need."""
    with jax.enable_x64():
        point = jax.tree.map(np.float64, (parameters, inputs))
        return jax.device_get(jitted_gradient(name)(*point, LENGTHS))


def assert_trees_close(found, wanted, atol=1e-5):
    for left, right in zip(jax.tree.leaves(found), jax.tree.leaves(wanted), strict=True):
        np.testing.assert_allclose(left, right, atol=atol, rtol=1e-5, equal_nan=False)


def in_halves(array):
    return array.reshape(2, B // 2, *array.shape[1:])


@every_op
@pytest.mark.parametrize("filler", [np.nan, np.inf, -1e30])
def test_what_lies_in_the_padding_changes_nothing(name, filler):
    inputs = np.where(PADDING[:, :, None], filler, INPUTS)
    found = np.asarray(jitted(name)(OPS[name][1], inputs, LENGTHS))
    assert_trees_close(found, expected(name), atol=0)
    assert not found[PADDING if found.ndim > 1 else LENGTHS == 0].any()


@every_op
def test_a_row_alone_and_unpadded_gives_the_same(name):
    alone = jitted(name)(OPS[name][1], INPUTS[3:, :7], LENGTHS[3:])
    assert_trees_close(alone, expected(name)[3:, :7] if alone.ndim > 1 else expected(name)[3:])


@every_op
def test_vmap_inside_pmap(name):
    op, parameters = OPS[name]
    mapped = jax.pmap(jax.vmap(op, in_axes=(None, 0, 0)), in_axes=(None, 0, 0))
    found = mapped(parameters, in_halves(INPUTS[:, None]), in_halves(LENGTHS[:, None]))
    assert_trees_close(np.reshape(np.asarray(found), expected(name).shape), expected(name))


@every_differentiable_op
def test_gradients_match_finite_differences(name):
    leaves, structure = jax.tree.flatten((OPS[name][1], INPUTS))
    found = jax.tree.leaves(value_and_gradient(name, OPS[name][1], INPUTS)[1])
    for number, leaf in enumerate(leaves):
        step = 1e-6 * np.random.default_rng(number).normal(size=leaf.shape)
        moved = ([*leaves[:number], leaf + s, *leaves[number + 1 :]] for s in (step, -step))
        up, down = (value_and_gradient(name, *structure.unflatten(m))[0] for m in moved)
        assert np.vdot(found[number], step) == pytest.approx((up - down) / 2, rel=1e-5)


@every_differentiable_op
def test_gradients_ignore_the_padding(name):
    inputs = np.where(PADDING[:, :, None], np.nan, INPUTS)
    found = value_and_gradient(name, OPS[name][1], inputs)[1]
    assert_trees_close(found, value_and_gradient(name, OPS[name][1], INPUTS)[1], atol=0)
    assert not found[1][PADDING].any()


@pytest.mark.parametrize("name", ["bilstm", "attention", "likelihood"])
def test_gradients_under_shard_map_match_one_device(name):
    spec = jax.sharding.PartitionSpec
    sharded = jax.shard_map(
        lambda *arguments: jax.lax.psum(loss(name)(*arguments), "batch"),
        mesh=jax.sharding.Mesh(jax.devices()[:2], ("batch",)),
        in_specs=(spec(), spec("batch"), spec("batch")),
        out_specs=spec(),
    )
    found = jax.jit(jax.grad(sharded, argnums=(0, 1)))(OPS[name][1], INPUTS, LENGTHS)
    # This side is float32, and the sine magnifies the rounding of a large log-likelihood.
    assert_trees_close(found, value_and_gradient(name, OPS[name][1], INPUTS)[1], atol=1e-3)


@every_op
def test_wrong_input_shapes_are_named(name):
    op, parameters = OPS[name]
    with pytest.raises(ValueError, match=r"shape \(batch, time, features\), but has \(18, 3\)"):
        op(parameters, INPUTS[0], LENGTHS)
    with pytest.raises(ValueError, match=r"lengths must have shape \(4,\), but has shape \(2,\)"):
        op(parameters, INPUTS, LENGTHS[:2])
