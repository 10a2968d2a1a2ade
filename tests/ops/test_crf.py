"""The CRF against enumeration of every path. Shapes are fixed, so each function compiles once."""

import itertools

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import logsumexp, softmax

from segjax import ops

B, T, L = 3, 4, 3
LENGTHS = arrays(np.int32, B, elements=st.integers(0, T))
SEEDS = st.integers(0, 2**32 - 1)


@jax.jit
def run(transitions, emissions, lengths, labels, allowed):
    arguments = {"transitions": transitions}, emissions, lengths
    return {
        "partition": ops.crf_log_partition(*arguments, allowed=allowed),
        "likelihood": ops.crf_log_likelihood(*arguments, labels=labels, allowed=allowed),
        "marginals": ops.crf_marginals(*arguments, allowed=allowed),
        "path": ops.crf_viterbi(*arguments, allowed=allowed),
    }


def score(transitions, emissions, path):
    steps = [transitions[pair] for pair in itertools.pairwise(path)]
    return sum(map(float, steps + [emissions[position] for position in enumerate(path)]))


def all_paths(transitions, emissions, length, allowed):
    paths = list(itertools.product(*map(np.flatnonzero, allowed[:length])))
    return paths, np.array([score(transitions, emissions, path) for path in paths], float)


def check(transitions, emissions, lengths, labels, allowed=None, *, error=1e-5):
    """Compares every function with enumeration; `error` is what log-scores may be off by."""
    found = jax.device_get(run(transitions, emissions, lengths, labels, allowed))
    allowed = np.ones(emissions.shape, bool) if allowed is None else allowed
    for row, length in enumerate(lengths):
        paths, scores = all_paths(transitions, emissions[row], length, allowed[row])
        partition = logsumexp(scores)
        likelihood = score(transitions, emissions[row], labels[row, :length]) - partition
        marginals = np.zeros(emissions.shape[1:])
        for path, probability in zip(paths, softmax(scores), strict=True):
            marginals[np.arange(length), list(path)] += probability
        # Ties go to the lowest label, from the last position backwards.
        best = min(path[::-1] for path in itertools.compress(paths, scores == scores.max()))[::-1]
        assert found["partition"][row] == pytest.approx(partition, rel=1e-6, abs=error)
        assert found["likelihood"][row] == pytest.approx(likelihood, rel=1e-6, abs=error)
        np.testing.assert_allclose(found["marginals"][row], marginals, atol=1e-5)
        assert found["path"][row].tolist() == [*best] + [0] * (emissions.shape[1] - length)


def random_case(seed, time=T, labels=L):
    """Transitions, emissions, labels, and constraints that allow those labels."""
    random = np.random.default_rng(seed)
    transitions = random.normal(size=(labels, labels)).astype(np.float32)
    emissions = random.normal(0, 2, (B, time, labels)).astype(np.float32)
    gold = random.integers(labels, size=(B, time))
    allowed = (random.random(emissions.shape) < 0.5) | np.eye(labels, dtype=bool)[gold]
    return transitions, emissions, gold, allowed


@given(SEEDS, LENGTHS, st.booleans())
def test_matches_enumeration(seed, lengths, constrained):
    transitions, emissions, labels, allowed = random_case(seed)
    check(transitions, emissions, lengths, labels, allowed if constrained else None)


@pytest.mark.parametrize(("time", "labels"), [(0, 2), (1, 5), (2, 1)])
def test_smallest_shapes_and_other_label_counts(time, labels):
    transitions, emissions, gold, allowed = random_case(0, time, labels)
    check(transitions, emissions, np.array([time, 0, min(time, 1)]), gold, allowed)


@settings(max_examples=40)
@given(SEEDS, LENGTHS, st.sampled_from([0, 0.5]))
def test_ties_give_one_whole_best_path(seed, lengths, scale):
    transitions, emissions, labels, allowed = random_case(seed)
    check(np.round(scale * transitions), np.round(scale * emissions), lengths, labels, allowed)


@settings(max_examples=40)
@given(SEEDS, LENGTHS, st.sampled_from([1e4, 1e8, 1e20]))
def test_huge_scores_neither_overflow_nor_beat_a_constraint(seed, lengths, size):
    transitions, emissions, labels, allowed = random_case(seed)
    check(transitions * size, emissions * size, lengths, labels, allowed, error=1e-5 * size)


@settings(max_examples=20)
@given(SEEDS, LENGTHS)
def test_a_huge_common_offset_costs_no_precision(seed, lengths):
    transitions, emissions, labels, allowed = random_case(seed)
    check(transitions, emissions + 1e6, lengths, labels, allowed)


@settings(max_examples=20)
@given(SEEDS, LENGTHS)
def test_minus_infinity_forbids_a_transition_or_a_label(seed, lengths):
    transitions, emissions, labels, _ = random_case(seed)
    transitions[1, 1] = emissions[:, 2, 2] = -np.inf
    check(transitions, emissions, lengths, np.zeros_like(labels))


@settings(max_examples=20)
@given(SEEDS, LENGTHS)
def test_labels_and_constraints_in_the_padding_are_ignored(seed, lengths):
    transitions, emissions, labels, allowed = random_case(seed)
    padding = np.arange(T) >= lengths[:, None]
    emissions[padding], labels[padding], allowed[padding] = np.nan, -7, False
    check(transitions, emissions, lengths, labels, allowed)


def test_a_forbidden_label_has_no_probability():
    transitions, emissions, labels, allowed = random_case(0)
    allowed[0, 1] = np.arange(L) != labels[0, 1]
    found = run(transitions, emissions, np.full(B, T, np.int32), labels, allowed)
    assert np.exp(found["likelihood"])[0] == 0
    assert not np.asarray(found["marginals"])[~allowed].any()


def test_soft_labels_give_the_expected_log_likelihood():
    transitions, emissions, _, _ = random_case(0)
    lengths = np.array([T, 2, 0])
    soft = softmax(random_case(1)[1], axis=-1)
    found = jax.jit(ops.crf_log_likelihood)(
        {"transitions": transitions}, emissions, lengths, labels=soft
    )
    for row, length in enumerate(lengths):
        paths, scores = all_paths(transitions, emissions[row], length, np.ones((T, L)))
        weights = [soft[row, np.arange(length), list(path)].prod() for path in paths]
        assert found[row] == pytest.approx(weights @ (scores - logsumexp(scores)), abs=1e-5)


def test_long_rows_stay_precise():
    # The initial transitions favour nothing, so positions are independent and a softmax is exact.
    emissions = 10 * random_case(0, time=20_000)[1][:1]
    labels = emissions.argmax(axis=-1)
    found = run(ops.init_crf(L)["transitions"], emissions, np.array([20_000]), labels, None)
    expected = softmax(emissions.astype(float), axis=-1)
    np.testing.assert_array_equal(found["path"], labels)
    np.testing.assert_allclose(found["marginals"], expected, atol=1e-4)
    assert found["likelihood"][0] == pytest.approx(np.log(expected.max(axis=-1)).sum(), rel=1e-5)


def test_wrong_shapes_are_named():
    transitions, emissions, labels, allowed = random_case(0)
    lengths = np.full(B, T)
    with pytest.raises(ValueError, match=r"transitions must have shape \(3, 3\), but .* \(2, 3\)"):
        run(transitions[:2], emissions, lengths, labels, allowed)
    with pytest.raises(ValueError, match=r"labels must have shape \(3, 4\), but .* \(3, 2\)"):
        run(transitions, emissions, lengths, labels[:, :2], allowed)
    with pytest.raises(ValueError, match=r"labels must have shape \(3, 4, 3\), but .* \(3, 4\)"):
        run(transitions, emissions, lengths, labels.astype(float), allowed)
    with pytest.raises(ValueError, match=r"allowed must have shape \(3, 4, 3\), but .* \(4, 3\)"):
        run(transitions, emissions, lengths, labels, allowed[0])
