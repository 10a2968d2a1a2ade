import warnings

import pytest

from segjax import Document, SegjaxWarning, _api, chunk, segment
from segjax._corpora.sentences import load_sentence_corpus
from segjax._text.language import all_english, looks_foreign

FRENCH = "Le phare est éteint depuis que le dernier gardien a pris sa retraite."
GERMAN = "Der Leuchtturm ist dunkel, seit sich der letzte Wachmann von ihm verabschiedet hat."
ENGLISH = "The lighthouse went dark when the last keeper retired, and it has not been lit since. "


@pytest.fixture(autouse=True)
def fresh_models():
    _api._open.cache_clear()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Ça va?",
        ENGLISH * 30 + FRENCH + ENGLISH * 30,
        "Ludwig van Beethoven met José de la Peña and Émile Zola at the café in São Paulo.",
        "for i in range(n):\n    x[i] = w * z + e\n",
        "apples\npears\nflour\nsugar\nbutter\n" * 50,
    ],
)
def test_names_quotations_code_and_lists_are_no_other_language(text):
    assert not looks_foreign(text)


@pytest.mark.parametrize("text", [FRENCH, GERMAN, (GERMAN + " ") * 100])
@pytest.mark.parametrize(
    "split",
    [
        segment,
        lambda text: segment(text, level="topic"),
        lambda text: segment(Document.from_sentences([text]), level="topic"),
        lambda text: chunk(text, max_words=50),
    ],
)
def test_another_language_warns_once_and_names_the_model_for_it(text, split):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        split(text), split(text)
    (warning,) = caught
    assert warning.category is SegjaxWarning and "edu-multilingual" in str(warning.message)


def test_a_corpus_is_english_if_nearly_all_of_it_is():
    assert all_english([ENGLISH] * 99 + [FRENCH])
    assert not all_english([ENGLISH] * 9 + [FRENCH]) and not all_english(["下雨了。"])


@pytest.mark.parametrize("treebank", ["English-EWT", "French-GSD", "German-GSD", "Indonesian-GSD"])
def test_real_documents_are_told_apart(shared, treebank):
    documents = load_sentence_corpus(str(shared / "corpora" / "sentences" / treebank), "test")
    assert {looks_foreign(d.text) for d in documents} == {treebank != "English-EWT"}
