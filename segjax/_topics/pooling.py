"""From each sentence's own probability to those that cuts are chosen by, and their threshold.

A model that is sure of a boundary but not of its sentence spreads its belief thinly. So belief is
gathered at its peaks, and no boundary is cut twice.
"""

import numpy as np

from segjax._topics.coherence import SentenceEmbeddings, rank_cuts
from segjax._topics.settings import Decoding, LengthPrior

_SUREST = 1 - 1e-6
# Up to this many sentences, `first_cut` holds in full.
_SHORT_DOCUMENT = 30
# Beside a clear change of subject, a cut is not worth making if it adds under this share of that
# one's coherence, and hardly more than chance would.
_NEGLIGIBLE_GAIN, _CHANCE_GAIN = 0.1, 1.5


def pool_probabilities(
    probabilities: np.ndarray,
    characters: np.ndarray,
    decoding: Decoding,
    forced: np.ndarray,
    forbidden: np.ndarray,
    embeddings: SentenceEmbeddings | None = None,
) -> tuple[np.ndarray, float]:
    """Returns the probabilities, and the threshold from which this document is cut by default."""
    own = np.where(forced, 1, np.where(forbidden, 0, probabilities)).astype(np.float64)
    prior = decoding.prior
    if prior is None or len(own) < 2:
        found = pool_within_radius(own, decoding)
        log_length = np.log(max(len(own) / _SHORT_DOCUMENT, 1))
        first_cut = decoding.first_cut - decoding.first_cut_decay * float(log_length)
        is_one_topic = found[~forced & ~forbidden].max(initial=0) < first_cut
        return found, max(decoding.threshold, first_cut * is_one_topic)

    # Speech: the length prior says how many of the peaks to take.
    offsets = np.append(0, characters.cumsum(dtype=np.float64))
    length = offsets[-1]
    cuts = expected_cuts(prior, length)
    reach = min(prior.reach, prior.reach_share * length / (cuts + 1))
    nearby = _chance_nearby(np.where(forced, 0, own), offsets[:-1], reach)
    # The first and last chapters may be shorter than the others: intros and sign-offs are.
    allowed = ~forbidden & (offsets[:-1] >= reach) & (offsets[:-1] <= length - reach)
    peaks = _spaced_peaks(nearby, offsets[:-1], prior.spacing * reach, forced, allowed)
    # What is no peak stays under the best peak, however weak that is.
    found = np.where(forced, 1, own * decoding.neighbour_share * nearby[peaks].max(initial=0))
    found[peaks] = nearby[peaks]
    if not len(peaks):
        return found, prior.certain
    headings = int(forced[1:].sum())
    expected = min(max(round(cuts) - headings, 1), len(peaks))
    if prior.coherence and embeddings:
        chances, fixed = found[peaks], np.flatnonzero(forced)
        peaks, gains = rank_cuts(
            embeddings, peaks, logit(chances, 1e-6), fixed, prior.coherence, expected
        )
        # Each cut gets the probability of its new rank, so that a count and a threshold agree.
        found[peaks] = chances
        negligible = min(_NEGLIGIBLE_GAIN * gains.max(), _CHANCE_GAIN)
        while expected > 1 and gains[expected - 1] < negligible:
            expected -= 1
    threshold = found[peaks[expected - 1]].clip(decoding.threshold, prior.certain)
    if length >= prior.longest_whole and not headings:
        threshold = min(threshold, found[peaks[0]])
    return found, float(threshold)


def logit(probabilities: np.ndarray, smallest: float = 1e-15) -> np.ndarray:
    """Returns log-odds, which stay finite at 0 and 1."""
    return np.log(probabilities.clip(min=smallest) / (1 - probabilities).clip(min=smallest))


def expected_cuts(prior: LengthPrior, characters: float) -> float:
    return float(prior.cuts * (characters / prior.characters) ** prior.exponent)


def pool_within_radius(own: np.ndarray, decoding: Decoding) -> np.ndarray:
    """Gives each peak the chance of a boundary within `decoding.radius` sentences of it.

    Sentences beside a peak keep a share of theirs, unless they are more likely than not alone.
    """
    radius = decoding.radius
    if radius == 0 or len(own) < 2:
        return own
    # The first sentence is no boundary, so it must not draw in its neighbours.
    padded = np.concat([np.zeros(radius + 1), own[1:], np.zeros(radius)])
    near = padded[np.arange(len(own))[:, None] + np.arange(2 * radius + 1)]
    is_peak = near.argmax(axis=1) == radius
    joint = 1 - (1 - own) * np.prod(np.where(near < np.minimum(own, 0.5)[:, None], 1 - near, 1), 1)
    return np.where(is_peak, joint, np.where(own > 0.5, own, own * decoding.neighbour_share))


def _chance_nearby(own: np.ndarray, offsets: np.ndarray, reach: float) -> np.ndarray:
    """Returns the chance of a boundary near each offset. Others count less, to none at `reach`."""
    hazards = -np.log1p(-own.clip(max=_SUREST))
    sums, moments = (np.append(0, np.cumsum(x)) for x in (hazards, hazards * offsets))

    def ramp(ends: np.ndarray) -> np.ndarray:
        before = offsets.searchsorted(ends)
        return ends * sums[before] - moments[before]

    # A triangle is three ramps, so the time does not grow with the reach.
    total = (ramp(offsets + reach) - 2 * ramp(offsets) + ramp(offsets - reach)) / reach
    return -np.expm1(-total.clip(min=0))


def _spaced_peaks(
    heights: np.ndarray, offsets: np.ndarray, spacing: float, taken: np.ndarray, free: np.ndarray
) -> np.ndarray:
    """Lists free places from the highest down, each `spacing` from the taken and higher ones."""
    first, last = offsets.searchsorted(offsets - spacing), offsets.searchsorted(offsets + spacing)
    free, peaks = free.copy(), []
    for place in np.flatnonzero(taken)[1:]:
        free[first[place] : last[place]] = False
    for place in np.argsort(-heights, kind="stable").tolist():
        if free[place]:
            peaks.append(place)
            free[first[place] : last[place]] = False
    return np.array(peaks, int)
