"""How much the sentences on either side of each gap have in common. Linear in their number."""

from typing import Any

import numpy as np

from segjax._topics.settings import Bursts, Features

# NumPy's; or JAX's, where an encoder is tuned and its vectors are made inside the training step.
Array = Any
# For each sentence, or for all, where its passage starts and stops.
Bounds = tuple[Array, Array]


def unit(vectors: Array) -> Array:
    return vectors / _lengths(vectors)[..., None]


def _lengths(vectors: Array) -> Array:
    xp = vectors.__array_namespace__()
    return xp.sqrt(xp.vecdot(vectors, vectors)) + 1e-6


def whole(vectors: Array) -> Bounds:
    return np.array([0]), np.array([len(vectors)])


def running_sums(vectors: Array) -> Array:
    """Returns [N + 1, D]: the sum of all vectors before each place."""
    xp = vectors.__array_namespace__()
    return xp.concat([xp.zeros_like(vectors[:1]), vectors.cumsum(axis=0)])


def similarities(vectors: Array, features: Features, bounds: Bounds | None = None) -> Array:
    """Returns cosines between the spans before and after the gap ahead of a sentence.

    They come plain and with the passage's own mean removed; the rest compare the sentence itself
    with what precedes and follows it.
    """
    xp, sums = vectors.__array_namespace__(), running_sums(vectors)
    here, spans = np.arange(len(vectors))[:, None], np.array([features.spans])
    start, stop = (bound[:, None] for bound in bounds or whole(vectors))
    first, last = xp.maximum(here - spans, start), xp.minimum(here + spans, stop)
    before, after = sums[here] - sums[first], sums[last] - sums[here]

    def counted(sentences: Array) -> Array:
        return sentences[..., None].astype(np.float32)

    mean = (sums[stop] - sums[start]) / counted(stop - start + features.prior_sentences)
    centred_before = before - counted(here - first) * mean
    centred_after = after - counted(last - here) * mean
    # A lone sentence is compared with all the spans but the shortest and the longest.
    own, following = vectors[:, None], sums[last[:, 1:-1]] - sums[here + 1]
    pairs = [(before, after), (centred_before, centred_after)]
    cosines = [xp.vecdot(a, b) / (_lengths(a) * _lengths(b)) for a, b in pairs]
    cosines += [xp.vecdot(a, own) / _lengths(a) for a in (before[:, 1:-1], following, mean)]
    return features.share_scale * xp.hstack(cosines)


def repetitions(pieces: np.ndarray, weights: np.ndarray, features: Features) -> np.ndarray:
    """Returns how far off each content word's last and next uses lie, and how many such links of
    each length reach across the gap ahead of a sentence. The arguments are [N, P]."""
    count, bins = len(pieces), len(features.link_distances) + 1
    sentence, column = np.nonzero(weights > features.content_rarity)
    uses, first_use = np.unique(
        pieces[sentence, column].astype(np.int64) * count + sentence, return_index=True
    )
    weight = weights[sentence, column][first_use]
    word, sentence = np.divmod(uses, count)
    distance = np.where(word[1:] == word[:-1], np.diff(sentence), np.inf)
    link = np.searchsorted(features.link_distances, distance)
    unlinked = np.full(min(len(uses), 1), bins - 1)

    def histogram(links: np.ndarray) -> np.ndarray:
        return np.bincount(sentence * bins + links, weight, count * bins).reshape(count, bins)

    backward, forward = histogram(np.append(unlinked, link)), histogram(np.append(link, unlinked))
    opened = (forward - backward)[:, :-1]
    crossing = np.maximum(opened.cumsum(axis=0) - opened, 0).cumsum(axis=1)
    crossing = np.log1p(crossing)
    total = 1 + backward.sum(axis=1, keepdims=True)
    centred = crossing - crossing.mean(axis=0, keepdims=True)
    shares = features.share_scale * np.hstack([backward, forward]) / total
    return np.hstack([shares, features.link_scale * centred])


def bursts(pieces: np.ndarray, weights: np.ndarray, config: Bursts) -> np.ndarray:
    """Compares the words used before and after each gap. The arguments are [N, P].

    For each span there are the TF-IDF cosine, and the weight of the words that come into repeated
    use or fall out of it: in all, and in the sentence on that side of the gap.
    """
    count = len(pieces)
    sentence, column = np.nonzero(weights > config.content_rarity)
    _, first, word, totals = np.unique(
        pieces[sentence, column], return_index=True, return_inverse=True, return_counts=True
    )
    uses = np.zeros((count, len(totals)), np.float32)
    uses[sentence, word] = 1
    uses = uses[:, totals > 1]
    sums = np.vstack([np.zeros_like(uses[:1]), uses.cumsum(axis=0)])
    idf = weights[sentence, column][first][totals > 1] * np.log((count + 1) / sums[-1])
    here, previous, columns = np.arange(count), np.vstack([sums[:1], uses[:-1]]), []
    for span in config.spans:
        before = sums[:-1] - sums[np.maximum(here - span, 0)]
        after = sums[np.minimum(here + span, count)] - sums[:-1]
        lengths = np.sqrt((after @ idf**2) * (before @ idf**2))
        before, after = np.sqrt(before), np.sqrt(after)
        cosine = config.cosine_scale * ((after * before) @ idf**2) / (lengths + config.damping)
        new, old = (
            np.maximum(after - 1, 0) * (before == 0),
            np.maximum(before - 1, 0) * (after == 0),
        )
        changes = [cosine, np.log1p(new @ idf), np.log1p(old @ idf)]
        columns += [cosine, *(change - change.mean() for change in changes)]
        columns += [np.log1p((new * uses) @ idf), np.log1p((old * previous) @ idf)]
    return np.stack(columns, axis=1)
