"""The corpora that a topic config names."""

import functools
from collections.abc import Iterator

from segjax._corpora.labelled import TopicDocument
from segjax._corpora.topic import load_topic_corpus
from segjax._document import Document
from segjax._inference.edu_model import EduModel
from segjax._inference.folders import find_model, load_model
from segjax._result import segments_at

_SPLITS = ("train", "dev", "test", "all")


def corpus_names(listed: str) -> list[str]:
    return [name.strip() for name in listed.split(",") if name.strip()]


def read_corpus(name: str, split: str, *, protocol: str, seed: int) -> Iterator[TopicDocument]:
    """`name` may end in ":SPLIT", which then takes the place of `split`."""
    source, _, chosen = name.rpartition(":")
    if chosen in _SPLITS and source:
        name, split = source, chosen
    return load_topic_corpus(name, split, protocol=protocol, seed=seed, split_sentences=_sentences)


def _sentences(text: str) -> list[str]:
    document = Document(text)
    (tagging,) = _sentence_finder().tag([document])
    return [segment.text for segment in segments_at(document, tagging.sentences)]


@functools.cache
def _sentence_finder() -> EduModel:
    return EduModel.from_saved(load_model(find_model("edu-fast")))
