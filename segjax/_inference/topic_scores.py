"""What a topic model says of a document, before any cut is chosen."""

from dataclasses import dataclass

import numpy as np

from segjax._cuts import Cuts
from segjax._result import Boundaries


@dataclass(frozen=True)
class TopicScores:
    """The arrays have one entry a sentence.

    Attributes:
        probabilities: That a topic starts at the sentence; 1.0 where one is forced.
        forced: A topic must start here: the first sentence, and each heading.
        forbidden: No topic may start here: straight after a heading, or in a code fence or table.
        threshold: The probability from which the model cuts by default, for this genre.
    """

    cuts: Cuts
    sentences: Boundaries
    probabilities: np.ndarray
    forced: np.ndarray
    forbidden: np.ndarray
    threshold: float
