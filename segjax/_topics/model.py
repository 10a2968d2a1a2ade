"""A topic model: the table of systems, and what is done before and after any of them."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Self

import numpy as np

from segjax._edus.model import Tagging
from segjax._runtime.folders import SavedModel, damaged, parse_settings
from segjax._text.cuts import Cuts
from segjax._text.language import LanguageWarning
from segjax._text.result import segments_at
from segjax._topics.baselines import BaselineSystem, mean_distances, sif_distances
from segjax._topics.cohesion import CohesionSystem
from segjax._topics.encoded import EncodedSystem
from segjax._topics.hierarchical import HierarchicalSystem
from segjax._topics.pooling import pooled
from segjax._topics.scores import TopicScores, structure
from segjax._topics.settings import TopicSettings
from segjax._topics.system import Passage, System

SYSTEMS: dict[str, Callable[[TopicSettings, SavedModel], System]] = {
    "cohesion": CohesionSystem,
    "encoded": EncodedSystem,
    "hierarchical": HierarchicalSystem,
    "distance": partial(BaselineSystem, mean_distances),
    "sif": partial(BaselineSystem, sif_distances),
    "random": partial(BaselineSystem, None),
}
_TOKENS_WITHOUT_A_STOP = 100
_ADVICE = "expect rough topics, even where edu-multilingual finds the sentences"


class TopicModel:
    def __init__(self, settings: TopicSettings, system: System) -> None:
        self.settings, self.system = settings, system
        self._check_language = LanguageWarning(settings.script, settings.english, _ADVICE)

    @classmethod
    def from_saved(cls, saved: SavedModel) -> Self:
        settings = parse_settings(TopicSettings, saved)
        if settings.system not in SYSTEMS:
            raise damaged(saved.name, f"its system is {settings.system!r}")
        return cls(settings, SYSTEMS[settings.system](settings, saved))

    def score(
        self, documents: Iterable[Tagging | Cuts], *, genre: str | None
    ) -> Iterator[TopicScores]:
        """Scores sentences that were found, or given. Without a `genre`, each one's is guessed."""
        passages = (self._passage(document, genre) for document in documents)
        for passage, probabilities in self.system.predict(passages):
            cuts, sentences, tagging = passage.source
            decoding = (passage.is_speech and self.settings.speech) or self.settings.document
            forced, forbidden = structure(cuts, sentences)
            lengths = passage.sentences.characters
            chances, threshold = pooled(probabilities, lengths, decoding, forced, forbidden)
            yield TopicScores(cuts, sentences, chances, forced, forbidden, threshold, tagging)

    def _passage(self, found: Tagging | Cuts, genre: str | None) -> Passage:
        if isinstance(found, Cuts):
            cuts, sentences, tagging = found, found.given_sentences, None
        else:
            cuts, sentences, tagging = found.cuts, found.sentences, found
        if not (tagging and tagging.by_english_model):
            self._check_language(cuts.document.text)
        is_speech = genre == "speech" if genre else _looks_spoken(cuts)
        is_speech = is_speech and bool(self.settings.speech)
        # In speech, a paragraph is usually just a turn.
        paragraphs = np.searchsorted(sentences.starts, [] if is_speech else cuts.layout.breaks)
        read = self.system.read(segments_at(cuts.document, sentences), list(paragraphs), is_speech)
        return Passage(read, is_speech, (cuts, sentences, tagging))


def _looks_spoken(cuts: Cuts) -> bool:
    """Tells a transcript, or running text with hardly a stop, as speech recognisers give it."""
    stops = sum(map(cuts.document.text.count, ".?!。？！")) + len(cuts.layout.breaks)
    return bool(cuts.document.cues) or (1 + stops) * _TOKENS_WITHOUT_A_STOP < len(cuts.tokens)
