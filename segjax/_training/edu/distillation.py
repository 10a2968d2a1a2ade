"""Unlabelled text, with a teacher model's probabilities for its labels."""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
from ml_collections import ConfigDict

from segjax._corpora.loading import load_topic_corpus
from segjax._corpora.location import data_root
from segjax._edus.model import EduModel
from segjax._errors import SegjaxError
from segjax._formats.reading import read_all
from segjax._runtime.folders import SavedModel, find_model, load_model
from segjax._text.cuts import SENTENCE_START, find_cuts
from segjax._text.document import Document
from segjax._training.edu.copies import REWRITES, rewritten
from segjax._training.edu.examples import Example
from segjax._training.edu.screening import screened
from segjax._training.feature_cache import ArrayCache, encoder_key
from segjax._training.inventory import Inventory
from segjax._training.outside import corpus_names
from segjax._training.progress import progress, say

_DOCUMENTS_AT_ONCE = 64


class Teacher:
    """The models and the text that `distill` names. All are checked here, and labelled later."""

    def __init__(self, distill: ConfigDict, inventory: Inventory) -> None:
        self._distill = distill
        self._teacher = _labeller(distill, "teacher")
        self._screener = _labeller(distill, "screener") if distill.screener else None
        self._texts = list(_texts(corpus_names(distill.text), distill.words))
        if not self._texts:
            raise SegjaxError(f"there is no text to label in {distill.text}: check distill.text")
        words = sum(len(text.split()) for text in self._texts)
        say(f"Learning from {words:,} model-labelled words")
        inventory.record("distill.text", f"{words:,} words", self._texts)

    def examples(self, copies: Mapping[str, float]) -> list[tuple[list[Example], float]]:
        """Labels the text, and returns it and its altered copies, each with its share of rows."""
        if not self._screener:
            examples = _labelled(self._teacher, self._texts)
            return [(examples, 1 - sum(copies.values())), *_copies(examples, copies)]
        taggings = EduModel.from_saved(self._screener).tag(map(Document, self._texts))
        doubted, sure = zip(*(screened(t, self._distill.doubted) for t in taggings), strict=True)
        hard, easy = _labelled(self._teacher, doubted), _labelled(self._screener, sure)
        # What is easy with its punctuation is not without it, so the copies are of all the text.
        plain, on_hard = 1 - sum(copies.values()), self._distill.doubted_share
        parts = [(hard, plain * on_hard), (easy, plain * (1 - on_hard))]
        return [part for part in parts if part[0]] + _copies(hard + easy, copies)


def _labeller(distill: ConfigDict, role: str) -> SavedModel:
    name = distill[role]
    saved = load_model(find_model(name))
    if saved.task != "edu":
        raise SegjaxError(f"{name} finds no EDUs: give distill.{role} an EDU model")
    if saved.settings.get("penn_tokens"):
        raise SegjaxError(f"{name} reads Penn tokens: give another distill.{role}")
    return saved


def _labelled(saved: SavedModel, texts: Sequence[str]) -> list[Example]:
    model = EduModel.from_saved(saved)
    weights = [zlib.crc32(array) for array in jax.tree.leaves(saved.variables)]
    encoder = encoder_key(model.settings.encoder or model.settings.elmo)
    cache = ArrayCache("labels", (model.settings, saved.tokenizer, weights, encoder))

    def label(some: list[str]) -> list[np.ndarray]:
        return [t.marginals.astype(np.float16) for t in model.tag(map(Document, some))]

    texts, examples = [text for text in texts if text], list[Example]()
    for first in progress(range(0, len(texts), _DOCUMENTS_AT_ONCE), "labelling batch"):
        some = texts[first : first + _DOCUMENTS_AT_ONCE]
        examples += map(_example, some, cache.map(label, some, _as_read))
    return examples


def _copies(
    examples: list[Example], shares: Mapping[str, float]
) -> list[tuple[list[Example], float]]:
    return [([_copy(e, name) for e in examples], share) for name, share in shares.items()]


def _as_read(text: str) -> object:
    """Keys a text's labels by its tokens and rules too, which a later segjax may find otherwise."""
    cuts = find_cuts(Document(text))
    return text, cuts.tokens.starts.tobytes(), cuts.breaks.tobytes(), cuts.forbidden.tobytes()


def _texts(sources: list[str], words: int) -> Iterator[str]:
    """Whole documents, each from the source that has given least. One may run out."""
    unread = {source: _documents(source) for source in sources}
    given: Counter[str] = Counter()
    while unread and given.total() < words:
        source = min(unread, key=given.__getitem__)
        if (document := next(unread[source], None)) is None:
            del unread[source]
        elif count := len(document.text.split()):
            given[source] += count
            yield document.text


def _documents(source: str) -> Iterator[Document]:
    path = Path(source).expanduser()
    if not path.exists() and (data_root() / "topic" / source).exists():
        yield from (labelled.document for labelled in load_topic_corpus(source, "train"))
        return
    files = sorted(p for p in path.rglob("[!.]*") if p.is_file()) if path.is_dir() else [path]
    for file in files:
        yield from read_all(file)


def _example(text: str, marginals: np.ndarray) -> Example:
    given = marginals.argmax(axis=1) == SENTENCE_START
    return Example(replace(find_cuts(Document(text)), given=given), marginals.astype(np.float32))


def _copy(example: Example, name: str) -> Example:
    """Where tokens merge, as a quote does with the word after it, the likelier cut is kept."""
    text, moved = rewritten(example.cuts.document, example.cuts.tokens, REWRITES[name])
    starts = find_cuts(Document(text)).tokens.starts
    targets = np.tile(np.array([1, 0, 0], np.float32), (len(starts) + 1, 1))
    likeliest_last = np.argsort(-example.targets[:, 0])
    targets[np.searchsorted(starts, moved)[likeliest_last]] = example.targets[likeliest_last]
    return _example(text, targets[:-1])
