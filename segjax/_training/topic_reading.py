"""Topic corpora as word pieces, and the statistics that a model takes from them."""

import functools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from segjax._corpora.labelled import TopicDocument
from segjax._corpora.lazy import Mapped
from segjax._encoders.pieces import PieceTokenizer
from segjax._inference.resources import HubEncoder
from segjax._inference.topic_inputs import Sentences, read_sentences
from segjax._inference.topic_model import sentence_encoder
from segjax._models.settings import HEADING_CLASSES
from segjax._result import Boundaries, segments_at
from segjax._training.feature_cache import ArrayCache
from segjax._training.progress import Progress, say
from segjax._training.topic_corpora import corpus_names, random_access, read_corpus

_SIF_SMOOTHING = 2e-4
_COUNTED_DOCUMENTS = 5000
_MOST_DEV_DOCUMENTS = 2000

Pair = tuple[TopicDocument, Sentences]
# A list, unless the documents stay on disk.
Corpus = Sequence[Pair]


class CorpusReader:
    def __init__(self, tokenizer: PieceTokenizer, encoder: HubEncoder | None, seed: int) -> None:
        self._tokenizer, self._seed = tokenizer, seed
        self._encode = encoder and sentence_encoder(encoder)
        self._cache = ArrayCache("sentences", encoder)

    def dev(self, names: str, protocol: str) -> list[Corpus]:
        """Without paragraph breaks, which published scores do not have either."""
        corpora = []
        for name in corpus_names(names):
            documents = read_corpus(name, "dev", protocol=protocol, seed=self._seed)
            corpora.append(self._held(name, islice(documents, _MOST_DEV_DOCUMENTS), False))
        return corpora

    def train(self, names: str, most_sentences: int | None) -> list[Corpus]:
        corpora: list[Corpus] = []
        for name in corpus_names(names):
            if most_sentences is None and (on_disk := random_access(name)):
                corpora.append(Mapped(functools.partial(self._pair, True), on_disk))
                continue
            documents = read_corpus(name, "train", protocol="all", seed=self._seed)
            corpora.append(self._held(name, _up_to(most_sentences, documents), True))
        return corpora

    def _held(self, name: str, documents: Iterable[TopicDocument], paragraphs: bool) -> Corpus:
        say(f"Reading {name}")
        listed = list(documents)
        progress, corpus = Progress("document", len(listed)), []
        for labelled in listed:
            corpus.append(self._pair(paragraphs, labelled))
            progress.report(len(corpus), every_seconds=30)
        return corpus

    def _pair(self, with_paragraphs: bool, labelled: TopicDocument) -> Pair:
        starts = labelled.document.sentence_starts or ()
        segments = segments_at(labelled.document, Boundaries(starts, [1.0] * len(starts)))
        paragraphs = labelled.paragraph_starts if with_paragraphs else ()
        sentences = read_sentences(segments, paragraphs, self._tokenizer)
        if self._encode:
            encode = functools.partial(self._encode, segments)
            encoded = self._cache.get((labelled.document.text, starts), encode)
            sentences = sentences._replace(encoded=encoded)
        return labelled, sentences


def heading_classes(corpora: Sequence[Corpus]) -> dict[str, int]:
    """The commonest headings, which the network learns to name on the side."""
    headings = Counter(h.lower() for labelled, _ in _sample(corpora) for h in labelled.headings)
    return {name: i for i, (name, _) in enumerate(headings.most_common(HEADING_CLASSES))}


def rarity(genres: Iterable[Sequence[Corpus]], tokenizer: PieceTokenizer) -> np.ndarray:
    """SIF weights (Arora et al. 2017). A piece that is common in either genre weighs little."""
    frequency = np.zeros(tokenizer.vocabulary_size)
    for corpora in filter(None, genres):
        pieces = np.concatenate([sentences.pieces for _, sentences in _sample(corpora)])
        counts = np.bincount(pieces[pieces > 0], minlength=len(frequency))
        frequency = np.maximum(frequency, counts / max(counts.sum(), 1))
    weights = _SIF_SMOOTHING / (_SIF_SMOOTHING + frequency)
    weights[[0, tokenizer.unknown_id or 0]] = 0
    return weights.astype(np.float32)


def _sample(corpora: Sequence[Corpus]) -> Iterator[Pair]:
    return (pair for corpus in corpora for pair in corpus[:_COUNTED_DOCUMENTS])


def _up_to(sentences: int | None, documents: Iterable[TopicDocument]) -> Iterator[TopicDocument]:
    read = 0
    for labelled in documents:
        yield labelled
        read += len(labelled.document.sentence_starts or ())
        if sentences is not None and read >= sentences:
            return
