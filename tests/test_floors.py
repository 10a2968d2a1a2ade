"""The default models' scores on dev data. Each floor is about half a point from what they get."""

from statistics import fmean

import pytest

import segjax
from segjax._corpora.loading import load_edu_corpus, load_topic_corpus
from segjax._corpora.sentences import load_sentence_corpus
from segjax._scoring.counts import Counts, boundary_counts
from segjax._scoring.topics import ShowCuts, TopicCounts, show_means, topic_case, topic_counts


@pytest.fixture(autouse=True)
def corpora(shared, monkeypatch):
    monkeypatch.setenv("SEGJAX_DATA", str(shared / "corpora"))
    return shared / "corpora"


def starts(model, texts, **options):
    return [[s.start for s in found] for found in segjax.Segmenter(model).pipe(texts, **options)]


def f1(gold, found):
    return sum(map(boundary_counts, gold, found), Counts()).f1


@pytest.mark.parametrize(
    ("name", "floor"), [("eng.erst.gum", 93.2), ("por.rst.cstn", 84.8), ("fra.sdrt.annodis", 79.5)]
)
def test_edu_f1(name, floor):
    corpus = load_edu_corpus(name, "dev")
    found = starts("edu-fast", [gold.document for gold in corpus])
    assert f1([gold.edu_starts for gold in corpus], found) >= floor


def test_sentence_f1_in_every_treebank(corpora):
    scores = []
    for folder in filter(lambda path: path.is_dir(), (corpora / "sentences").iterdir()):
        gold = load_sentence_corpus(folder.name, "dev")
        found = starts("edu-fast", [document.text for document in gold], level="sentence")
        scores.append(f1([document.sentence_starts for document in gold], found))
    assert fmean(scores) >= 94.9 and min(scores) >= 74


@pytest.mark.parametrize(
    ("name", "split", "protocol", "ceiling"),
    [("wiki727k-part", "all", "koshorek", 26.4), ("opensource-guide", "dev", "all", 36.8)],
)
def test_topic_pk(name, split, protocol, ceiling):
    corpus = list(load_topic_corpus(name, split, protocol=protocol))
    counts = TopicCounts()
    for gold, found in zip(corpus, starts("topic-fast", [g.document for g in corpus]), strict=True):
        cuts = list(map(gold.document.sentence_starts.index, found[1:]))
        counts += topic_counts(topic_case(gold, cuts))
    assert counts.pk.percent <= ceiling


def test_chapter_f1():
    corpus, episodes = list(load_topic_corpus("new-shows", "dev")), []
    found = starts("topic-fast", [gold.document for gold in corpus], genre="speech")
    for gold, ours in zip(corpus, found, strict=True):
        theirs = [gold.document.sentence_starts[index] for index in gold.boundaries]
        words = ([len(gold.document.text[:cut].split()) for cut in c] for c in (theirs, ours[1:]))
        episodes.append(ShowCuts(gold.show, *words))
    assert show_means(episodes)["f1"] >= 53.5
