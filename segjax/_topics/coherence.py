"""Ranking cuts by the coherence of the whole chapters on either side of them.

The network sees a window of sentences, so it cuts inside one long story and may miss the gap
between two. Here the recording is cut again and again at its best place: binary segmentation.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from segjax._topics.similarity import running_sums, weighted_sums

_BLOCK = 1024


class SentenceEmbeddings(NamedTuple):
    """Each sentence's SIF-weighted sum of its subwords' vectors, [N, D], and its weight, [N]."""

    sums: np.ndarray
    weights: np.ndarray


def embed_sentences(
    subwords: np.ndarray, constants: Mapping[str, np.ndarray]
) -> SentenceEmbeddings:
    weights, table = constants["rarity"][subwords], constants["table"]
    blocks = [slice(first, first + _BLOCK) for first in range(0, len(subwords) + 1, _BLOCK)]
    sums = [weighted_sums(subwords[block], weights[block], table) for block in blocks]
    return SentenceEmbeddings(np.concatenate(sums), weights.sum(axis=1) + 1e-6)


def rank_cuts(
    embeddings: SentenceEmbeddings,
    cuts: np.ndarray,
    scores: np.ndarray,
    fixed: np.ndarray,
    weight: float,
    expected: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Orders `cuts` from the best down, so that any first few are a good list of chapters.

    Args:
        cuts: The sentences at which a chapter may start.
        scores: Their log-odds.
        fixed: The sentences at which one must, 0 among them.
        weight: What a unit of coherence is worth in log-odds.
        expected: About how many cuts will be wanted.

    Returns:
        The cuts, and the coherence that each adds to those before it. That is the variance which
        it explains, in units of one sentence's: about 1 where the subject does not change.
    """
    sums, weights = embeddings
    sums = sums - weights[:, None] * (sums.sum(axis=0) / weights.sum())
    variance = np.mean(np.square(sums).sum(axis=1) / weights) + 1e-9
    totals, sizes = running_sums(sums.astype(float)), np.append(0, weights.cumsum(dtype=float))

    def gain(starts: np.ndarray, middles: np.ndarray, stops: np.ndarray) -> np.ndarray:
        left, right = sizes[middles] - sizes[starts], sizes[stops] - sizes[middles]
        before = (totals[middles] - totals[starts]) / left[:, None]
        after = (totals[stops] - totals[middles]) / right[:, None]
        return np.square(before - after).sum(axis=1) * left * right / (left + right) / variance

    # Each cut would split the chapter from its `start` to its `stop`.
    edges = np.append(fixed, len(sums))
    starts, stops = edges[edges.searchsorted(cuts) - 1], edges[edges.searchsorted(cuts)]
    gains, free, order = gain(starts, cuts, stops), np.ones(len(cuts), bool), []
    for _ in cuts:
        best = np.argmax(np.where(free, scores + weight * gains, -np.inf))
        order.append(best)
        free[best] = False
        split = free & (starts == starts[best])
        starts[split & (cuts > cuts[best])] = stops[split & (cuts < cuts[best])] = cuts[best]
        gains[split] = gain(starts[split], cuts[split], stops[split])
    # An early cut is made before its neighbours are known, and may be a little off the gap. So the
    # best few are ranked again, by leaving out the weakest in turn.
    kept = np.array(order[:expected], int)
    for rank in reversed(range(len(kept))):
        around = np.union1d(edges, cuts[kept])
        places = around.searchsorted(cuts[kept])
        gains[kept] = gain(around[places - 1], cuts[kept], around[places + 1])
        order[rank] = kept[np.argmin(scores[kept] + weight * gains[kept])]
        kept = kept[kept != order[rank]]
    return cuts[order], gains[order]
