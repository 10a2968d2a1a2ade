"""Sorting text by a small model's doubt, so that a costly teacher reads only where it matters."""

from itertools import compress, pairwise

import numpy as np

from segjax._edus.model import Tagging
from segjax._text.cuts import SENTENCE_START

# Shorter passages hold more doubt for each word, but less of their context.
_PASSAGE_TOKENS = 24
_SURE_START = 0.95


def screened(tagging: Tagging, share: float) -> tuple[str, str]:
    """Returns a text's most doubted passages, about `share` of its tokens, and then the others."""
    firsts = _passage_starts(tagging)
    sizes = np.diff([*firsts, len(tagging.labels)])
    doubt = np.add.reduceat(1 - tagging.marginals.max(axis=1), firsts) / sizes
    order = np.argsort(-doubt)
    doubted = np.zeros(len(firsts), bool)
    doubted[order] = np.cumsum(sizes[order]) - sizes[order] / 2 <= share * sizes.sum()
    text = tagging.cuts.document.text + "\n\n"
    offsets = [*tagging.cuts.tokens.starts[firsts], len(text)]
    passages = [text[start:stop] for start, stop in pairwise(offsets)]
    return "".join(compress(passages, doubted)), "".join(compress(passages, ~doubted))


def _passage_starts(tagging: Tagging) -> list[int]:
    """A passage opens where a sentence surely does, so that it reads well after any other."""
    firsts = [0]
    for token in np.flatnonzero(tagging.marginals[:, SENTENCE_START] > _SURE_START).tolist():
        if token - firsts[-1] >= _PASSAGE_TOKENS:
            firsts.append(token)
    return firsts
