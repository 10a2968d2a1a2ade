"""The corpora that an EDU config names: some with EDUs, and some with sentences alone."""

from collections.abc import Sequence
from dataclasses import replace
from operator import eq
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from ml_collections import ConfigDict

from segjax._corpora.edu.sentence_rules import with_guessed_sentences
from segjax._corpora.labelled import EduDocument
from segjax._corpora.loading import load_edu_corpus
from segjax._corpora.sentences import load_sentence_corpus
from segjax._corpora.splits import MissingSplit
from segjax._edus.settings import CORPUS_FIELD
from segjax._text.document import Document
from segjax._training.inventory import Inventory
from segjax._training.outside import corpus_names
from segjax._training.progress import say

Labelled = TypeVar("Labelled")

_TRAIN_FOR_EACH_DEV = 4


class Corpus(NamedTuple, Generic[Labelled]):
    name: str
    train: list[Labelled]
    dev: list[Labelled]


def edu_corpus_names(listed: str) -> list[str]:
    """Splits a list at its commas, unless it is one path that has some."""
    is_path = Path(listed).expanduser().exists()
    return [listed] if is_path else corpus_names(listed) or [listed]


def read_split(config: ConfigDict, name: str, split: str) -> list[EduDocument]:
    return load_edu_corpus(name, split, seed=config.seed, fold=config.data.fold)


def told(labelled: EduDocument, name: str) -> EduDocument:
    """Marks a document as a corpus's, for a model that is told which it reads."""
    metadata = {CORPUS_FIELD: Path(name).name}
    return replace(labelled, document=replace(labelled.document, metadata=metadata))


def likest(name: str, known: Sequence[str]) -> str:
    """Finds the first known corpus with most of a name such as eng.dep.covdtb: its own, if any."""
    parts = Path(name).name.split(".")
    return max(known, key=lambda other: sum(map(eq, parts, other.split("."))), default=name)


def edu_corpora(config: ConfigDict, inventory: Inventory) -> list[Corpus[EduDocument]]:
    """Reads `data.corpus`. A test split is only counted and checked."""
    corpora = []
    for name in edu_corpus_names(config.data.corpus):
        splits = []
        for split in ("train", "dev", "test"):
            try:
                documents = read_split(config, name, split)
            except MissingSplit:
                if split != "test":
                    raise
            else:
                splits.append([told(with_guessed_sentences(d), name) for d in documents])
                inventory.add(name, split, splits[-1])
        corpora.append(Corpus(name, *splits[:2]))
    return corpora


def sentence_corpora(config: ConfigDict, inventory: Inventory) -> list[Corpus[Document]]:
    """Reads `data.sentences`, or as much of each corpus as `data.most_sentences` allows."""
    corpora, most = [], config.data.most_sentences
    for name in corpus_names(config.data.sentences):
        splits = []
        for split, limit in ("train", most), ("dev", most and most / _TRAIN_FOR_EACH_DEV):
            documents = _sample(load_sentence_corpus(name, split), limit)
            counts = f"{len(documents):,} documents, {sum(map(_sentences, documents)):,} sentences"
            say(f"{name}, {split}: {counts}")
            labels = ((document.text, document.sentence_starts) for document in documents)
            inventory.record(f"data.sentences, {split}", counts, labels)
            splits.append(documents)
        corpora.append(Corpus(name, *splits))
    return corpora


def _sample(documents: list[Document], sentences: float | None) -> list[Document]:
    """Takes whole documents, at random since a corpus may be sorted by genre."""
    if sentences is None:
        return documents
    order = np.random.default_rng(0).permutation(len(documents))
    totals = np.cumsum([_sentences(documents[index]) for index in order])
    return [documents[index] for index in order[: totals.searchsorted(sentences) + 1]]


def _sentences(document: Document) -> int:
    return len(document.sentence_starts or ())
