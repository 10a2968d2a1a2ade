import numpy as np
import pytest
from made_scores import made_scores

from segjax._cutting.topics import TopicOptions, choose_topics, word_edges
from segjax._errors import SegjaxError, SegjaxWarning
from segjax._text.document import Document

TEXT = "One two three. " * 8
PROBABILITIES = {1: 0.0, 2: 0.5, 3: 0.9, 5: 0.25, 6: 1.0}


def topics(scores=None, **options):
    scores = scores or made_scores(TEXT, PROBABILITIES)
    starts = choose_topics(scores, TopicOptions(**options)).starts
    return [scores.sentences.starts.index(start) for start in starts]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0, 2, 3, 6]),
        ({"threshold": 0.25}, [0, 2, 3, 5, 6]),
        ({"threshold": 0.25 + 1e-12}, [0, 2, 3, 6]),
        ({"threshold": 0}, list(range(8))),
        ({"threshold": 1}, [0, 6]),
        ({"count": 1}, [0]),
        ({"count": 3}, [0, 3, 6]),
        ({"min_sentences": 2}, [0, 3, 6]),
        ({"min_words": 7}, [0, 3]),
        ({"max_words": 6}, [0, 2, 3, 5, 6]),
        ({"max_words": 10**30}, [0, 2, 3, 6]),
        ({"count": 2, "max_sentences": 5}, [0, 3]),
    ],
)
def test_options_choose_the_likeliest_cuts(options, expected):
    assert topics(**options) == expected


def test_forced_and_forbidden_places_overrule_the_model():
    scores = made_scores(TEXT, {3: 0.75, 6: 0.99}, forced=[5], forbidden=[6])
    assert choose_topics(scores, TopicOptions()) == ([0, 45, 75], [1.0, 0.75, 1.0])


def test_what_a_short_document_cannot_give_is_a_warning():
    with pytest.warns(SegjaxWarning, match="room for only 8"):
        assert topics(count=20) == list(range(8))
    with pytest.warns(SegjaxWarning, match="shorter than min_words=100"):
        assert topics(min_words=100) == [0]


def test_a_blank_document_has_no_topics():
    assert topics(made_scores(" \n"), count=3, min_words=2) == []


def test_conflicts_with_headings_name_them_and_the_document():
    scores = made_scores(Document(TEXT, "notes.md"), forced=[2, 5])
    with pytest.raises(SegjaxError, match=r"notes\.md: .* headings alone make 3 topics"):
        topics(scores, count=2)
    with pytest.raises(SegjaxError, match=r"headings make a topic .* min_sentences=2 would"):
        topics(scores, min_sentences=3)


def test_words_are_those_of_str_split():
    text = "\x00 a\u00a0b\u3000\ud800\x85c\u200bd \U0001f600"
    starts, ends = word_edges(text, np.array([0]))
    assert ends - starts == len(text.split()) == 6


def test_a_word_that_is_cut_counts_on_both_sides():
    starts, ends = word_edges("a b.c\x1fd", np.array([0, 4]))
    assert (ends - starts).tolist() == [2, 2]
    assert ends[1] - starts[0] == 3


@pytest.mark.parametrize(
    "options",
    [
        {"count": 0},
        {"count": 2.5},
        {"count": True},
        {"threshold": float("nan")},
        {"threshold": "high"},
        {"max_words": -1},
        {"min_sentences": 5, "max_sentences": 4},
    ],
)
def test_bad_options_are_named(options):
    with pytest.raises(SegjaxError, match=next(iter(options))):
        TopicOptions(**options)
