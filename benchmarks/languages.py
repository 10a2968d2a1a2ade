"""Pk of an English topic model in other languages, where unrelated texts are joined.

    SEGJAX_DATA=corpora python benchmarks/languages.py --split=test [--model=NAME] [CORPUS ...]

Each case joins the first 6 to 15 sentences of five documents of a DISRPT corpus, with sentences
given. That is far easier than finding a document's own sections, so compare only with English here.
"""

import argparse
import random
import warnings
from itertools import accumulate, pairwise

import timing  # noqa: F401

# isort: split
import segjax
from segjax._corpora.loading import load_edu_corpus
from segjax._scoring.topics import TopicCase, TopicCounts, topic_counts

CORPORA = ("eng.erst.gum", "deu.rst.pcc", "fra.sdrt.annodis", "por.rst.cstn", "zho.rst.gcdt")
CASES, DOCUMENTS, SENTENCES = 100, 5, (6, 15)


def sentences_of(document: segjax.Document) -> list[str]:
    edges = pairwise([*(document.sentence_starts or ()), None])
    return [" ".join(document.text[start:end].split()) for start, end in edges]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", nargs="*", default=CORPORA)
    parser.add_argument("--split", default="dev")
    parser.add_argument("--model", default="topic-fast")
    flags = parser.parse_args()
    warnings.simplefilter("ignore", segjax.SegjaxWarning)
    model = segjax.Segmenter.load(flags.model)
    for name in flags.corpora:
        corpus = [sentences_of(gold.document) for gold in load_edu_corpus(name, flags.split)]
        chance, found, whole = random.Random(0), TopicCounts(), TopicCounts()
        for _ in range(CASES):
            parts = [s[: chance.randint(*SENTENCES)] for s in chance.sample(corpus, DOCUMENTS)]
            *gold, size = accumulate(map(len, parts))
            document = segjax.Document.from_sentences([s for part in parts for s in part])
            topics = model.segment(document, genre="document")
            cuts = [(document.sentence_starts or ()).index(topic.start) for topic in topics[1:]]
            found += topic_counts(TopicCase(gold, cuts, size))
            whole += topic_counts(TopicCase(gold, [], size))
        print(f"{name}: Pk {found.pk.percent:.1f}; never cutting, {whole.pk.percent:.1f}")


if __name__ == "__main__":
    main()
