"""Cohesion features, against plain slow versions."""

import numpy as np
import pytest

from segjax._topics.cohesion import cohesion_inputs
from segjax._topics.sentences import Sentences
from segjax._topics.settings import Bursts, Features
from segjax._topics.similarity import bursts, repetitions, similarities

PLAIN = Features(share_scale=1, link_scale=1)


@pytest.mark.parametrize("centred", [False, True])
def test_each_span_before_a_gap_is_compared_with_the_span_after_it(centred):
    vectors = np.random.default_rng(0).normal(size=(40, 5)).astype(np.float32)
    found = similarities(vectors, PLAIN)[:, centred * len(PLAIN.spans) :]
    vectors = vectors - centred * vectors.sum(axis=0) / (40 + PLAIN.prior_sentences)
    for column, span in enumerate(PLAIN.spans):
        for gap in (1, 7, 39):
            before, after = vectors[max(gap - span, 0) : gap].sum(0), vectors[gap:][:span].sum(0)
            cosine = before @ after / np.linalg.norm(before) / np.linalg.norm(after)
            assert found[gap, column] == pytest.approx(cosine, abs=1e-4)


def test_a_repeated_word_links_its_sentences_across_the_gaps_between():
    pieces = np.array([[7, 1], [2, 1], [3, 1], [7, 1], [4, 1]])
    weights = np.where(pieces == 1, 0.1, 1.0)  # Piece 1 is too common to count.
    backward, forward, crossing = np.split(repetitions(pieces, weights, PLAIN), [7, 14], axis=1)
    # Three sentences apart is the third bin; the last is for words that are not used again.
    assert backward.argmax(axis=1).tolist() == [6, 6, 6, 2, 6]
    assert forward.argmax(axis=1).tolist() == [2, 6, 6, 6, 6]
    assert (crossing[:, 2] > 0).tolist() == [False, True, True, True, False]
    assert not crossing[:, :2].any()


def test_bursts_peak_where_the_words_in_use_change():
    random = np.random.default_rng(0)
    pieces = np.vstack([random.integers(1, 9, (20, 3)), random.integers(9, 17, (20, 3))])
    found = bursts(pieces, np.ones(pieces.shape), Bursts(0, spans=(8,)))
    cosine, _, coming, going = found[8:-8, :4].T
    assert [8 + cosine.argmin(), 8 + coming.argmax(), 8 + going.argmax()] == [20, 20, 20]


@pytest.mark.parametrize("sentences", [1, 2, 9])
def test_stacked_texts_get_the_features_that_each_gets_alone(sentences):
    random = np.random.default_rng(0)
    subwords = random.integers(12, size=(4, sentences, 5))
    subwords[1] = 0
    marks = random.choice([0, 1, np.nan], (3, 4, sentences))
    stack = Sentences(subwords, subwords[..., :0], 1.0 + subwords[..., 0], *marks)
    constants = {"table": random.normal(size=(12, 6)), "rarity": np.arange(12) / 12}
    rest = slice(0, sentences), True, Features(bursts=Bursts(3)), constants
    together = cohesion_inputs(stack, *rest)
    for row, text in enumerate(zip(*stack, strict=True)):
        for name, alone in cohesion_inputs(Sentences(*text), *rest).items():
            np.testing.assert_allclose(together[name][row], alone, atol=1e-5, equal_nan=False)
