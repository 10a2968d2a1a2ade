"""Fitting a model's calibration, and measuring it, on the cuts that the model chose itself."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from segjax._edus.calibration import Scaling
from segjax._edus.model import TaggedLevel, Tagging

_BINS = 10
_SMALLEST = 1e-12
# Keeps a scaling near none at all, where dev has few cuts or no wrong one.
_PRIOR = 2.0


class Choices(NamedTuple):
    """For each unforced cut: the marginals for and against it, and whether it was right."""

    cut: np.ndarray
    no_cut: np.ndarray
    right: np.ndarray

    def fitted(self) -> Scaling:
        """Returns the scaling under which the outcomes are likeliest."""
        odds = np.log(self.cut + _SMALLEST) - np.log(self.no_cut + _SMALLEST)
        signs = np.where(self.right, 1, -1)

        def loss(point: np.ndarray) -> float:
            scaled = np.exp(point[0]) * odds + point[1]
            return float(np.logaddexp(0, -signs * scaled).sum() + _PRIOR * point @ point)

        log_slope, shift = minimize(loss, np.zeros(2), bounds=[(-2, 2), (-10, 10)]).x
        return Scaling(round(float(np.exp(log_slope)), 3), round(float(shift), 3))

    def binned(self, scaling: Scaling) -> list[np.ndarray]:
        """Counts, for each tenth of the scale: its cuts, their probabilities, and the right."""
        stated = scaling(self.cut, self.no_cut)
        bins = np.minimum(stated * _BINS, _BINS - 1).astype(int)
        return [np.bincount(bins, weights, _BINS) for weights in (None, stated, self.right)]

    def error(self, scaling: Scaling) -> float:
        """The expected calibration error: how far stated precision is from the real one."""
        cuts, stated, right = self.binned(scaling)
        return float(np.abs(stated - right).sum() / max(1, cuts.sum()))


def choices(
    level: TaggedLevel, gold: Iterable[Sequence[int]], taggings: Iterable[Tagging]
) -> Choices:
    """Compares each tagging's cuts with its document's gold offsets."""
    found = [np.zeros((3, 0))]
    for starts, tagging in zip(gold, taggings, strict=True):
        right = tagging.cuts.tokens.exactly_at(starts)
        chosen = tagging.opens(level) & ~tagging.cuts.breaks
        found.append(np.stack([*tagging.odds(level), right])[:, chosen])
    cut, no_cut, right = np.concatenate(found, axis=1)
    return Choices(cut, no_cut, right.astype(bool))
