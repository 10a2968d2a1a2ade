"""From sentences' own probabilities to those that cuts are chosen by."""

import numpy as np
import pytest

from segjax._topics.coherence import SentenceEmbeddings, rank_cuts
from segjax._topics.pooling import pool_probabilities, pool_within_radius
from segjax._topics.settings import Decoding, LengthPrior

SENTENCE = 100
BY_LENGTH = Decoding(0.1, 0, prior=LengthPrior(cuts=10, characters=50_000, exponent=0.5))


def cuts(probabilities, forced=(0,), forbidden=()):
    places = np.arange(len(probabilities))
    masks = np.isin(places, forced), np.isin(places, forbidden)
    chances, threshold = pool_probabilities(
        probabilities, np.full(len(places), SENTENCE), BY_LENGTH, *masks
    )
    return (np.flatnonzero(chances[1:] >= threshold) + 1).tolist()


def test_belief_spread_over_neighbours_is_gathered_at_its_peak():
    probabilities = np.array([1, 0.2, 0.3, 0.1, 0, 0, 0.9, 0.8])
    found = pool_within_radius(probabilities, Decoding(0.5, radius=1))
    assert found[1:] == pytest.approx([0.02, 1 - 0.8 * 0.7 * 0.9, 0.01, 0, 0, 0.9, 0.8])


@pytest.mark.parametrize(("sentences", "expected"), [(500, 10), (2000, 20)])
@pytest.mark.parametrize("doubt", [0.04, 0.15])
def test_the_number_of_cuts_follows_the_length_not_the_models_mood(sentences, expected, doubt):
    found = cuts(np.random.default_rng(0).uniform(0, doubt, sentences))
    assert len(found) == expected
    assert np.diff(found).min() * SENTENCE >= BY_LENGTH.prior.reach


def test_sure_cuts_are_made_beyond_the_expected_number():
    probabilities = np.where(np.arange(500) % 20, 0.001, 0.95)
    assert cuts(probabilities) == list(range(20, 500, 20))


def test_only_a_short_recording_is_left_whole():
    probabilities = np.where(np.arange(500) == 20, 0.01, 0.0001)
    assert cuts(probabilities) == [20]
    assert cuts(probabilities[:30]) == []


def test_the_prior_obeys_headings_and_blocks():
    probabilities = np.where(np.isin(np.arange(200), [52, 120]), 0.9, 0.0001)
    found = cuts(probabilities, forced=(0, 50), forbidden=range(110, 131))
    assert found == [50]


@pytest.mark.parametrize(("surest", "cuts"), [(0.55, []), (0.7, [2, 5])])
def test_a_document_with_no_sure_cut_stays_whole(surest, cuts):
    own, forced = np.array([0, 0, 0.5, 0, 0, surest]), np.arange(6) == 0
    decoding = Decoding(0.45, 0, first_cut=0.6)
    found, threshold = pool_probabilities(own, np.full(6, 80), decoding, forced, np.zeros(6, bool))
    assert np.flatnonzero(found >= threshold).tolist() == [0, *cuts]


@pytest.mark.parametrize(
    ("sentences", "decay", "cuts"), [(30, 0.2, []), (45, 0.2, []), (90, 0.2, [5]), (900, 0, [])]
)
def test_a_long_document_needs_a_less_sure_first_cut(sentences, decay, cuts):
    own, forced = np.zeros(sentences), np.arange(sentences) == 0
    own[[5, 20]] = 0.55, 0.49
    decoding = Decoding(0.5, 0, first_cut=0.7, first_cut_decay=decay)
    found, threshold = pool_probabilities(own, own + 80, decoding, forced, np.zeros_like(forced))
    assert np.flatnonzero(found >= threshold).tolist() == [0, *cuts]


def stories(*lengths):
    random = np.random.default_rng(0)
    subjects = np.repeat(random.normal(size=(len(lengths), 32)), lengths, axis=0)
    return SentenceEmbeddings(
        subjects + 2 * random.normal(size=subjects.shape), np.ones(len(subjects))
    )


def test_the_gaps_between_stories_outrank_likelier_cuts_inside_them():
    places = np.arange(20, 400, 20)
    scores = np.where(np.isin(places, [100, 160, 300]), -1.0, 0.5)
    ranked, gains = rank_cuts(
        stories(100, 60, 140, 100), places, scores, np.array([0]), weight=0.6, expected=9
    )
    assert sorted(ranked[:3]) == [100, 160, 300] and sorted(ranked) == places.tolist()
    assert gains[:3].min() > 3 and np.median(gains[3:]) == pytest.approx(1, abs=0.3)


def test_without_coherence_cuts_keep_their_order_and_a_heading_stays():
    places, scores = np.array([30, 10, 70]), np.array([2.0, 1, 3])
    ranked, _ = rank_cuts(stories(50, 50), places, scores, np.array([0, 50]), weight=0, expected=2)
    assert ranked.tolist() == [70, 30, 10]
