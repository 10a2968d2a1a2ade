"""Measures where chunks of raw text start, how full they are, and how fast they are made.

    SEGJAX_DATA=corpora python benchmarks/chunks.py --split=test --max-words=200 [--rivals]

`--rivals` needs the packages that `chunkers.py` names, and chonkie fails at a limit as small as 30.
Loading and compiling are not timed.
"""

import argparse
from collections.abc import Callable
from functools import partial
from statistics import fmean

from timing import race  # isort: split

from tabulate import tabulate

import segjax
from segjax._corpora.labelled import EduDocument
from segjax._corpora.loading import load_edu_corpus

Spans = list[list[tuple[int, int]]]


def by_segjax(texts: list[str], limit: int) -> Spans:
    found = segjax.Segmenter.load("topic-fast").pipe_chunks(texts, max_words=limit)
    return [[(chunk.start, chunk.end) for chunk in chunks] for chunks in found]


def one_by_one(
    chunker: Callable[..., list[tuple[int, int]]], texts: list[str], limit: int
) -> Spans:
    return [chunker(text, limit) for text in texts]


def figures(corpus: list[EduDocument], found: Spans, limit: int) -> dict[str, float]:
    at_edu, at_sentence, sizes = [], [], []
    for gold, spans in zip(corpus, found, strict=True):
        text = gold.document.text
        cuts = [end - len(text[start:end].lstrip()) for start, end in spans[1:]]
        at_edu += [cut in gold.edu_starts for cut in cuts]
        at_sentence += [cut in (gold.document.sentence_starts or ()) for cut in cuts]
        sizes += [len(text[start:end].split()) for start, end in spans]
    return {
        "% at an EDU": 100 * fmean(at_edu or [1]),
        "% at a sentence": 100 * fmean(at_sentence or [1]),
        "mean words": fmean(sizes),
        "% under a quarter full": 100 * fmean(size < limit / 4 for size in sizes),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--corpus", default="eng.erst.gum")
    parser.add_argument("--split", default="dev")
    parser.add_argument("--max-words", type=int, default=30)
    parser.add_argument("--rivals", action="store_true")
    flags = parser.parse_args()
    corpus = load_edu_corpus(flags.corpus, flags.split)
    given = [gold.document.text for gold in corpus], flags.max_words
    systems = {"segjax": partial(by_segjax, *given)}
    if flags.rivals:
        from chunkers import PEERS

        systems |= {name: partial(one_by_one, peer, *given) for name, peer in PEERS.items()}
    rows = {name: figures(corpus, system(), flags.max_words) for name, system in systems.items()}
    seconds = race(systems, rounds=2)
    table = [
        {"": name, **row, "speed over ours": seconds["segjax"] / seconds[name]}
        for name, row in rows.items()
    ]
    print(tabulate(table, "keys", "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
