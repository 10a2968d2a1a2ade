"""Scoring a topic model: choosing its thresholds on dev, and reporting on held-out corpora."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from ml_collections import ConfigDict

from segjax._corpora.labelled import TopicDocument
from segjax._cutting.topics import TopicOptions, choose_topics, word_edges
from segjax._runtime.folders import SavedModel
from segjax._scoring.report import topic_report
from segjax._scoring.topics import (
    ShowCuts,
    TopicCase,
    TopicCounts,
    show_means,
    topic_case,
    topic_counts,
)
from segjax._text.constraints import constrain_tokens
from segjax._topics.coherence import SentenceEmbeddings
from segjax._topics.model import TopicModel
from segjax._topics.pooling import pool_probabilities
from segjax._topics.sentences import Sentences
from segjax._topics.settings import Decoding, LengthPrior
from segjax._topics.system import Passage
from segjax._training.resources import corpus_names, read_eval_split
from segjax._training.task import ReportPart
from segjax._training.topic.data import Corpus, read_corpus, scored_protocol, speech_names

_THRESHOLDS = tuple(round(0.05 * step, 2) for step in range(3, 17))
# Pk alone is content with hardly ever cutting, so boundary F1 has a say too.
_F1_WEIGHT = 1 / 3
# Of `first_cut` with length. On dev, anything from 0.1 to 0.2 is about as good.
_DECAY = 0.2
_PRIOR_CUTS = (2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14, 16, 20, 24, 30, 40)
# F1 alone is content with too many chapters, so each publisher's cut beyond this ratio costs.
_HIGHEST_CUT_RATIO, _EXCESS_COST = 1.2, 100
_LOWEST_SPEECH_THRESHOLD, _SPEECH_RADIUS = 0.1, 3
# A better network needs less help from coherence.
_COHERENCES = (0.3, 0.6)
_SPACING = 1.0
# In sentences: show notes are seldom exact.
_TOLERANCE = {"document": 1, "speech": 3}


class Tuned(NamedTuple):
    """The best decoding, with the figures that it gave. A higher `score` is better."""

    score: float
    figures: dict[str, float]
    decoding: Decoding


class Predicted(NamedTuple):
    gold: TopicDocument
    sentences: Sentences
    probabilities: np.ndarray
    embeddings: SentenceEmbeddings | None = None

    def cuts(self, decoding: Decoding) -> list[int]:
        """Lists the sentences that start a topic, after the first."""
        forced, forbidden = np.zeros((2, len(self.probabilities)), bool)
        forced[0] = True
        lengths = self.sentences.characters
        chances, threshold = pool_probabilities(
            self.probabilities, lengths, decoding, forced, forbidden, self.embeddings
        )
        return list(np.flatnonzero(chances[1:] >= threshold) + 1)


def predicted(model: TopicModel, corpus: Corpus, *, is_speech: bool) -> list[Predicted]:
    passages = (Passage(sentences, is_speech, gold) for gold, sentences in corpus)
    return [
        Predicted(p.source, p.sentences, found, model.embed(p.sentences) if is_speech else None)
        for p, found in model.system.predict(passages)
    ]


def tune_documents(
    model: TopicModel,
    dev: Sequence[Corpus],
    *,
    thresholds: Sequence[float] = _THRESHOLDS,
    radii: Sequence[int] = (0, 1, 2),
    first_cut: Callable[[float], float] = float,
) -> Tuned:
    """Chooses a threshold, which `first_cut` follows, and a radius. Every corpus counts alike."""
    corpora = [predicted(model, corpus, is_speech=False) for corpus in dev]

    def tried(decoding: Decoding) -> Tuned:
        totals = [document_counts(corpus, decoding) for corpus in corpora]
        figures = {"pk": fmean(total.pk.percent for total in totals)}
        for name in ("precision", "recall", "f1"):
            figures[name] = fmean(getattr(total.exact, name) for total in totals)
        return Tuned(_F1_WEIGHT * figures["f1"] - figures["pk"], figures, decoding)

    candidates = (
        Decoding(threshold, radius, first_cut=first_cut(threshold), first_cut_decay=_DECAY)
        for radius in radii
        for threshold in thresholds
    )
    return max(map(tried, candidates), key=lambda tuned: tuned.score)


def document_counts(corpus: Sequence[Predicted], decoding: Decoding) -> TopicCounts:
    cases = (TopicCase(p.gold.boundaries, p.cuts(decoding), len(p.probabilities)) for p in corpus)
    return sum(map(topic_counts, cases), TopicCounts())


def tune_speech(model: TopicModel, dev: Sequence[Corpus], threshold: float | None) -> Tuned:
    """Chooses the length prior's cuts and coherence, unless a fixed `threshold` takes its place."""
    episodes = [
        (one.gold.show or str(number), one, _words_before(one.gold))
        for number, corpus in enumerate(dev)
        for one in predicted(model, corpus, is_speech=True)
    ]

    def tried(decoding: Decoding) -> Tuned:
        figures = show_means(
            ShowCuts(show, list(words[list(one.gold.boundaries)]), list(words[one.cuts(decoding)]))
            for show, one, words in episodes
        )
        excess = max(figures["cut_ratio"] - _HIGHEST_CUT_RATIO, 0)
        return Tuned(_F1_WEIGHT * (figures["f1"] - _EXCESS_COST * excess), figures, decoding)

    if threshold is not None:
        return tried(Decoding(threshold, _SPEECH_RADIUS))
    priors = (
        Decoding(
            _LOWEST_SPEECH_THRESHOLD,
            0,
            prior=LengthPrior(n, spacing=_SPACING, coherence=coherence),
        )
        for n in _PRIOR_CUTS
        for coherence in _COHERENCES
    )
    return max(map(tried, priors), key=lambda tuned: tuned.score)


def with_thresholds(settings: Mapping[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Turns a config's `model` options into settings, as if they had been fixed in training."""
    options = dict(options)
    document = {name: options.pop(name) for name in ("threshold", "first_cut") if name in options}
    if "speech_threshold" in options:
        options["speech"] = asdict(Decoding(options.pop("speech_threshold"), _SPEECH_RADIUS))
    return options | {"document": settings["document"] | document}


def _words_before(gold: TopicDocument) -> np.ndarray:
    return word_edges(gold.document.text, gold.document.sentence_starts or ())[0]


def report(config: ConfigDict, saved: SavedModel, split: str | None) -> Iterator[ReportPart]:
    """Scores a model on each of the config's corpora of documents and of speech."""
    data, model = config.data, TopicModel.from_saved(saved)
    documents = corpus_names((data.dev if split == "dev" else data.test) or data.corpus)
    corpora = [(name, "document", scored_protocol(data, name)) for name in documents]
    corpora += [(name, "speech", "all") for name in speech_names(data)[1]]
    for name, genre, protocol in corpora:
        read = partial(read_corpus, name, protocol=protocol, seed=data.seed, fold=data.fold)
        used, corpus = read_eval_split(read, name, split)
        yield ReportPart(f"{saved.name} on {name}, {used} split")
        text, scores = corpus_report(model, corpus, genre=genre, protocol=protocol)
        yield ReportPart(text + "\n", name, used, scores)


def corpus_report(
    model: TopicModel, corpus: Sequence[TopicDocument], *, genre: str, protocol: str
) -> tuple[str, dict[str, float]]:
    """Scores the model's default settings, with sentences given and no paragraph breaks."""
    given = (constrain_tokens(labelled.document) for labelled in corpus)
    cases = []
    for labelled, scores in zip(corpus, model.score(given, genre=genre), strict=True):
        starts = choose_topics(scores, TopicOptions()).starts[1:]
        cases.append(
            topic_case(labelled, np.searchsorted(scores.sentences.starts, starts).tolist())
        )
    decoding = (genre == "speech" and model.settings.speech) or model.settings.document
    rule = "cuts by length" if decoding.prior else f"threshold {decoding.threshold}"
    table = topic_report(cases, protocol=protocol, tolerance=_TOLERANCE[genre], name="model")
    own, prefix = table.figures["scores"]["model"], "speech_" if genre == "speech" else ""
    figures = {name: own[name] for name in ("pk", "window_diff")}
    figures |= {name: own["exact"][name] for name in ("precision", "recall", "f1")}
    figures |= {f"{near}_f1": own[near]["f1"] for near in ("tolerant", "timed") if near in own}
    return f"genre: {genre}; {rule}\n{table}", {prefix + k: v for k, v in figures.items()}
