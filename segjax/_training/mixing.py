"""Sharing each batch among several sources, with no state but the step."""

import numpy as np


def draws(shares: np.ndarray, batch_size: int, step: int) -> list[range]:
    """For each source, the numbers of the rows that it gives to this step's batch.

    Sources are read on from where they stopped, and the ranges' sizes add up to `batch_size`.
    """
    ranges, before, after = [], step * batch_size, (step + 1) * batch_size
    for index, share in enumerate(shares):
        # Each takes its part of what the earlier ones left, so no count can ever fall.
        rest = shares[index:].sum()
        part = share / rest if rest else 0.0
        first, last = int(before * part), int(after * part)
        ranges.append(range(first, last))
        before, after = before - first, after - last
    return ranges
