"""How much the sentences on either side of each gap have in common. Linear in their number.

Shapes are given for one text. Texts of one length may be stacked on a leading axis.
"""

from typing import Any

import numpy as np

from segjax._topics.settings import Bursts, Features

# NumPy's; or JAX's, where an encoder is tuned and its vectors are made inside the training step.
Array = Any
# For each sentence, or for all, where its passage starts and stops.
Bounds = tuple[Array, Array]

_SUBWORD_BITS = 32


def l2_normalize(vectors: Array) -> Array:
    return vectors / _lengths(vectors)[..., None]


def _lengths(vectors: Array) -> Array:
    return _root(vectors.__array_namespace__().vecdot(vectors, vectors))


def _root(squares: Array) -> Array:
    """Returns lengths that are safe to divide by. Rounding may have put a square below zero."""
    xp = squares.__array_namespace__()
    return xp.sqrt(xp.maximum(squares, 0)) + 1e-6


def weighted_sums(subwords: np.ndarray, weights: np.ndarray, embeddings: np.ndarray) -> np.ndarray:
    """Maps [N, P] ids and weights to each sentence's weighted sum of embeddings, [N, D]."""
    return (weights[..., None, :] @ embeddings.take(subwords, axis=0))[..., 0, :]


def whole(vectors: Array) -> Bounds:
    return np.array([0]), np.array([vectors.shape[-2]])


def running_sums(vectors: Array) -> Array:
    """Returns [N + 1, D]: the sum of all vectors before each place."""
    xp = vectors.__array_namespace__()
    return xp.concat([xp.zeros_like(vectors[..., :1, :]), vectors.cumsum(axis=-2)], axis=-2)


def similarities(vectors: Array, features: Features, bounds: Bounds | None = None) -> Array:
    """Returns cosines between the spans before and after the gap ahead of a sentence.

    They come plain and with the passage's own mean removed; the rest compare the sentence itself
    with what precedes and follows it.
    """
    xp, sums = vectors.__array_namespace__(), running_sums(vectors)
    here, spans = np.arange(vectors.shape[-2])[:, None], np.array([features.spans])
    start, stop = (bound[:, None] for bound in bounds or whole(vectors))
    first, last = xp.maximum(here - spans, start), xp.minimum(here + spans, stop)

    def total(first: Array, stop: Array) -> Array:
        return sums[..., stop, :] - sums[..., first, :]

    before, after = total(first, here), total(here, last)
    sentences = (stop - start + features.prior_sentences)[..., None].astype(np.float32)
    mean = total(start, stop) / sentences
    # Products of centred spans follow from those of plain ones, so no more vectors are made.
    pairs = (before, after), (before, before), (after, after)
    both, left, right = plain = [xp.vecdot(a, b) for a, b in pairs]
    m, n = (here - first).astype(np.float32), (last - here).astype(np.float32)
    left_mean, right_mean, mean_mean = (xp.vecdot(a, mean) for a in (before, after, mean))
    centred = [
        both - n * left_mean - m * right_mean + m * n * mean_mean,
        left - m * (2 * left_mean - m * mean_mean),
        right - n * (2 * right_mean - n * mean_mean),
    ]
    cosines = [ab / (_root(aa) * _root(bb)) for ab, aa, bb in (plain, centred)]
    # A lone sentence is compared with all the spans but the shortest and the longest.
    own, following = vectors[..., None, :], total(here + 1, last[:, 1:-1])
    cosines.append(xp.vecdot(before[..., 1:-1, :], own) / _root(left[..., 1:-1]))
    cosines += [xp.vecdot(a, own) / _lengths(a) for a in (following, mean)]
    return features.share_scale * xp.concat(cosines, axis=-1)


def _uses(
    subwords: np.ndarray, weights: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lists the uses of subwords that weigh over `least`: each one's sentence, word and weight.

    Sentences are counted through all the stacked texts, and no two texts share a word's number.
    """
    (places,) = np.nonzero(weights.ravel() > least)
    sentence = places // subwords.shape[-1]
    word = (sentence // subwords.shape[-2] << _SUBWORD_BITS) + subwords.ravel()[places]
    return sentence, word, weights.ravel()[places]


def repetitions(subwords: np.ndarray, weights: np.ndarray, features: Features) -> np.ndarray:
    """Returns how far off each content word's last and next uses lie, and how many such links of
    each length reach across the gap ahead of a sentence. The arguments are [N, P]."""
    count, bins = subwords[..., 0].size, len(features.link_distances) + 1
    sentence, word, weight = _uses(subwords, weights, features.content_rarity)
    uses, first_use = np.unique(word * count + sentence, return_index=True)
    word, sentence = np.divmod(uses, count)
    distance = np.where(word[1:] == word[:-1], np.diff(sentence), np.inf)
    link = np.searchsorted(features.link_distances, distance)
    unlinked = np.full(min(len(uses), 1), bins - 1)

    def histogram(links: np.ndarray) -> np.ndarray:
        counts = np.bincount(sentence * bins + links, weight[first_use], count * bins)
        return counts.reshape(*subwords.shape[:-1], bins)

    backward, forward = histogram(np.append(unlinked, link)), histogram(np.append(link, unlinked))
    opened = (forward - backward)[..., :-1]
    crossing = np.log1p(np.maximum(opened.cumsum(axis=-2) - opened, 0).cumsum(axis=-1))
    scale = features.share_scale / (1 + backward.sum(axis=-1, keepdims=True))
    centred = crossing - crossing.mean(axis=-2, keepdims=True)
    return np.concat([scale * backward, scale * forward, features.link_scale * centred], axis=-1)


def bursts(subwords: np.ndarray, weights: np.ndarray, config: Bursts) -> np.ndarray:
    """Compares the words used before and after each gap. The arguments are [N, P].

    For each span there are the TF-IDF cosine, and the weight of the words that come into repeated
    use or fall out of it: in all, and in the sentence on that side of the gap.
    """
    uses, rarity = _repeated_words(subwords, weights, config.content_rarity)
    count, sums = uses.shape[1], running_sums(uses)
    idf = (rarity * np.log((count + 1) / sums[:, -1].clip(min=1)))[..., None]
    previous, squares, columns = np.hstack([sums[:, :1], uses[:, :-1]]), idf**2, []
    for span in config.spans:
        # The span before one gap is the span after another, so each is counted once.
        reach = min(span, count)
        stops, before, after = np.arange(count + reach), np.s_[:, :count], np.s_[:, reach:]
        counts = sums[:, np.minimum(stops, count)] - sums[:, np.maximum(stops - reach, 0)]
        roots, unused, squared = np.sqrt(counts), counts == 0, counts @ squares
        lengths = np.sqrt(squared[before] * squared[after]) + config.damping
        cosine = config.cosine_scale * ((roots[before] * roots[after]) @ squares) / lengths
        repeated = np.maximum(roots - 1, 0)
        new, old = repeated[after] * unused[before], repeated[before] * unused[after]
        changes = np.concat([cosine, np.log1p(new @ idf), np.log1p(old @ idf)], axis=2)
        columns += [cosine, changes - changes.mean(axis=1, keepdims=True)]
        columns += [np.log1p((new * uses) @ idf), np.log1p((old * previous) @ idf)]
    return np.concat(columns, axis=2).reshape(*subwords.shape[:-1], -1)


def _repeated_words(
    subwords: np.ndarray, weights: np.ndarray, least: float
) -> tuple[np.ndarray, np.ndarray]:
    """Returns where each text's repeated words are used, [texts, N, words], and their weights."""
    sentence, word, weight = _uses(subwords, weights, least)
    words, which, totals = np.unique(word, return_inverse=True, return_counts=True)
    repeated, repeats = words[totals > 1], totals[which] > 1
    text, sentence = np.divmod(sentence[repeats], subwords.shape[-2])
    # Each text's words are numbered from 0.
    column = repeated.searchsorted(word[repeats]) - repeated.searchsorted(text << _SUBWORD_BITS)
    shape = subwords[..., 0, 0].size, subwords.shape[-2], column.max(initial=0) + 1
    uses = np.zeros(shape, np.float32)
    rarity = np.zeros_like(uses[:, 0])
    uses[text, sentence, column], rarity[text, column] = 1, weight[repeats]
    return uses, rarity
