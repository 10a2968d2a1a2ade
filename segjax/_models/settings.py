"""The shapes of the networks. Apart from the modules, so that reading them needs no Flax."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaggerShape:
    """The EDU network.

    Attributes:
        hidden: Each BiLSTM's width in one direction.
        labels: 3 (inside, EDU start, sentence start), or the paper's 2 for one sentence at a time.
        attention: Whether restricted attention lies between the BiLSTMs.
        attention_window: The paper's K; None is unbounded.
        flag_width: Width of the learned embedding of spelling and spacing; 0 leaves it out.
        layer_width: Width that mixed encoder layers are projected to; 0 keeps them as they are.
    """

    hidden: int
    labels: int
    attention: bool
    attention_window: int | None
    flag_width: int
    layer_width: int


@dataclass(frozen=True)
class Noise:
    """Regularisation for training.

    Attributes:
        dropout: The rate between layers.
        word_dropout: The rate at which a whole pretrained word vector is hidden.
        variational: Use one dropout mask for all positions of a row.
    """

    dropout: float = 0.0
    word_dropout: float = 0.0
    variational: bool = False


# Rows in the tagger's table of flags: two hashed suffixes, then case, spacing and known sentences.
SUFFIX_ROWS = 4096
FLAG_ROWS = SUFFIX_ROWS + 16


@dataclass(frozen=True)
class TopicShape:
    """The topic network.

    Attributes:
        word_width: Width of each word piece's vector; in the paper's system, of each word-level
            BiLSTM in one direction.
        hidden: Each sentence-level BiLSTM's width in one direction.
        system: "cohesion" (the shipped network), "hierarchical" (the paper's), or a baseline.
        attention, pooling: The hierarchical network's self-attention, and its "mean" or "max".
        encoder_hidden: As `hidden`, for the network on an encoder's vectors; 0 without one.
    """

    word_width: int
    hidden: int
    system: str = "cohesion"
    attention: bool = False
    pooling: str = "mean"
    encoder_hidden: int = 0


# The topic network's outputs at each sentence: three boundary logits, then its section's heading.
TOP_LEVEL_OUTPUT, ANY_LEVEL_OUTPUT, SPEECH_OUTPUT = range(3)
BOUNDARY_OUTPUTS, HEADING_CLASSES = 3, 96
