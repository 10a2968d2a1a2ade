"""Scoring an EDU model on a corpus, through the code that users call."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from statistics import fmean

import numpy as np
from ml_collections import ConfigDict

from segjax._corpora.edu.rstdt import RSTDT_NAMES, rstdt_sentence_report
from segjax._corpora.edu.sentence_rules import with_guessed_sentences
from segjax._corpora.labelled import EduDocument
from segjax._corpora.sentences import load_sentence_corpus
from segjax._edus.calibration import Scaling
from segjax._edus.model import EduModel, Tagging
from segjax._runtime.folders import SavedModel
from segjax._scoring.counts import Counts, EduCounts, boundary_counts, edu_counts
from segjax._scoring.report import Table, boundary_table, scales
from segjax._text.cuts import Cuts
from segjax._text.document import Document
from segjax._training.edu.calibration import choices
from segjax._training.edu.copies import altered, raw
from segjax._training.edu.corpora import edu_corpus_names, likest, read_split, told
from segjax._training.outside import corpus_names, held_out

_FINAL_PUNCTUATION = re.compile(r"""[.!?…؟।]["'”’»)\]]{0,4}(?=\s)""")


def score_edus(
    model: EduModel, gold: Sequence[EduDocument], inputs: Iterable[Document]
) -> list[EduCounts]:
    """Counts each document's matches. `inputs` has the gold texts, as the model may see them."""
    return count_edus(gold, model.tag(inputs))


def count_edus(gold: Sequence[EduDocument], taggings: Iterable[Tagging]) -> list[EduCounts]:
    return [
        edu_counts(
            labelled.edu_starts, tagging.edus.starts, labelled.document.sentence_starts or ()
        )
        for labelled, tagging in zip(gold, taggings, strict=True)
    ]


def count_sentences(gold: Sequence[Document], taggings: Iterable[Tagging]) -> list[Counts]:
    return [
        boundary_counts(document.sentence_starts or (), tagging.sentences.starts)
        for document, tagging in zip(gold, taggings, strict=True)
    ]


def report(config: ConfigDict, saved: SavedModel, split: str | None) -> Iterator[str]:
    """Yields the lines that `--mode=eval` prints."""
    model = EduModel.from_saved(saved)
    name, *others = edu_corpus_names(config.data.test or config.data.corpus)
    if others:
        yield f"{saved.name}: DISRPT scores, sentences given"
        yield _corpora_table(config, model, [name, *others], split)
    else:
        split_used, corpus = _held_out(config, model, name, split)
        fold = f" of fold {config.data.fold}" if config.data.fold else ""
        yield f"{saved.name} on {name}, {split_used} split{fold}"
        yield from _corpus_report(model, name, corpus)
    if names := corpus_names(config.data.sentences):
        yield "\nSentence starts in raw text, F1:"
        yield _sentences_table(model, names, split)


def _held_out(
    config: ConfigDict, model: EduModel, name: str, split: str | None
) -> tuple[str, list[EduDocument]]:
    split, corpus = held_out(partial(read_split, config, name), name, split)
    read_as = likest(name, model.settings.network.corpora)
    return split, [told(labelled, read_as) for labelled in corpus]


def _corpora_table(config: ConfigDict, model: EduModel, names: list[str], split: str | None) -> str:
    rows: dict[tuple[str, ...], list[Counts]] = {}
    for name in names:
        used, corpus = _held_out(config, model, name, split)
        gold = list(map(with_guessed_sentences, corpus))
        rows[name, used] = [c.disrpt for c in score_edus(model, gold, [d.document for d in gold])]
    mean = fmean(sum(counts, Counts()).f1 for counts in rows.values())
    return f"{boundary_table(['corpus', 'split'], rows)}\nMean F1: {mean:.1f}"


def _sentences_table(model: EduModel, names: list[str], split: str | None) -> str:
    scores = {}
    for name in names:
        used, gold = held_out(partial(load_sentence_corpus, name), name, split)
        taggings = list(model.tag(map(raw, gold)))
        ruled = [
            boundary_counts(document.sentence_starts or (), _at_final_punctuation(tagging.cuts))
            for document, tagging in zip(gold, taggings, strict=True)
        ]
        both = count_sentences(gold, taggings), ruled
        scores[f"{name}, {used}"] = [sum(counts, Counts()).f1 for counts in both]
    if len(scores) > 1:
        scores["mean"] = list(np.mean(list(scores.values()), axis=0))
    rows = [[name, *(f"{f1:.1f}" for f1 in both)] for name, both in scores.items()]
    return str(Table(["corpus", "model", "cuts at final punctuation"], rows))


def _at_final_punctuation(cuts: Cuts) -> list[int]:
    """Lists the sentence starts of a plain rule, which also knows the paragraphs."""
    stops = [match.end() for match in _FINAL_PUNCTUATION.finditer(cuts.document.text)]
    return list(cuts.tokens.starts[cuts.tokens.at(stops) | cuts.breaks])


def _corpus_report(model: EduModel, name: str, corpus: list[EduDocument]) -> Iterator[str]:
    if name in RSTDT_NAMES:
        yield rstdt_sentence_report(name)
    gold = [with_guessed_sentences(labelled) for labelled in corpus]
    marked = all(labelled.document.sentence_starts is not None for labelled in corpus)
    sentences = sum(len(labelled.document.sentence_starts or ()) for labelled in gold)
    yield (
        f"{len(gold):,} documents, {sentences:,} sentences{'' if marked else ' (found by rule)'}, "
        f"{sum(len(labelled.edu_starts) for labelled in gold):,} EDUs"
    )
    given = score_edus(model, gold, [labelled.document for labelled in gold])
    documents = [labelled.document for labelled in gold]
    taggings = list(model.tag(map(raw, documents)))
    bare = [altered(labelled, "bare") for labelled in gold]
    rows = scales(given, "sentences given") | scales(count_edus(gold, taggings), "raw text")
    rows |= scales(
        score_edus(model, bare, (raw(d.document) for d in bare)), "lower case, no punctuation"
    )
    rows["raw text", "sentence starts"] = count_sentences(documents, taggings)
    yield "\n" + boundary_table(["input", "scale"], rows)
    yield from _by_genre(gold, given)
    yield from _calibration(gold, taggings, model.settings.calibration.edu)


def _by_genre(gold: Sequence[EduDocument], counts: list[EduCounts]) -> Iterator[str]:
    genres: dict[tuple[str, ...], list[Counts]] = defaultdict(list)
    for labelled, count in zip(gold, counts, strict=True):
        genres[(labelled.genre or "unknown",)].append(count.disrpt)
    if len(genres) > 1:
        yield "\nDISRPT scores by genre, sentences given:"
        yield boundary_table(["genre"], dict(sorted(genres.items())))


def _calibration(
    gold: Sequence[EduDocument], taggings: list[Tagging], scaling: Scaling
) -> Iterator[str]:
    """Compares stated and real precision, for the cuts that the model chose itself."""
    chosen = choices("edu", (labelled.edu_starts for labelled in gold), taggings)
    cuts, claimed, met = chosen.binned(scaling)
    if not cuts.any():
        return
    error = chosen.error(scaling)
    yield f"\nCalibration of the unforced cuts in raw text (expected error {error:.3f}):"
    rows = [
        [str(cuts[i]), f"{claimed[i] / cuts[i]:.2f}", f"{met[i] / cuts[i]:.2f}"]
        for i in np.flatnonzero(cuts)
    ]
    yield str(Table(["cuts", "mean probability", "share right"], rows, labels=0))
