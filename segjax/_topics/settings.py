"""The numbers that define a saved topic model. Defaults are those of models that state none."""

from dataclasses import dataclass

from segjax._encoders.resources import HubEncoder, LocalFile

# Our networks' outputs at each sentence: three boundary logits, then its section's heading.
TOP_LEVEL_OUTPUT, ANY_LEVEL_OUTPUT, SPEECH_OUTPUT = range(3)
BOUNDARY_OUTPUTS, HEADING_CLASSES = 3, 96


@dataclass(frozen=True)
class NetworkConfig:
    """The topic network.

    Attributes:
        word_width: Width of each subword's vector; in the paper's system, of each word-level
            BiLSTM in one direction.
        hidden: Each sentence-level BiLSTM's width in one direction.
        system: A row of `model.SYSTEMS`.
        attention, pooling: The hierarchical network's self-attention, and its "mean" or "max".
        encoder_hidden: As `hidden`, for the network on an encoder's vectors; 0 without one.
        phrase_pieces: How many of a sentence's first subwords are searched for cue phrases.
        spoken_rarity: In speech, only subwords with a lower SIF weight have a learned vector.
    """

    word_width: int
    hidden: int
    system: str = "cohesion"
    attention: bool = False
    pooling: str = "mean"
    encoder_hidden: int = 0
    phrase_pieces: int = 16
    spoken_rarity: float = 0.0


@dataclass(frozen=True)
class Bursts:
    """Features of words that come into use or fall out of it, and of a conversation's manner.

    Attributes:
        question_piece: The id of "?".
        spans: The numbers of sentences that are compared across each gap.
        content_rarity: The SIF weight above which a subword counts.
        damping: Is added to a cosine's divisor, so that a word or two cannot make it 1.
        manner_scales, usual_log_sentences: Bring `cohesion.dialogue_features` near unit size.
    """

    question_piece: int
    spans: tuple[int, ...] = (3, 8, 20, 48)
    content_rarity: float = 0.3
    damping: float = 10.0
    cosine_scale: float = 5.0
    manner_scales: tuple[float, ...] = (2.0, 4.0, 3.0, 0.5)
    usual_log_sentences: float = 6.0


@dataclass(frozen=True)
class Features:
    """How sentences become a network's inputs. Scales and offsets bring each near unit size.

    Attributes:
        pieces: A sentence is known by this many subwords; its length is a feature of its own.
        seconds_a_character: The pace of speech. Time beyond it counts as a pause.
        longest_paragraph: In sentences. A longer one may be a page that lost its breaks.
        spans: The numbers of sentences that are compared across each gap.
        link_distances: The bins, in sentences, of the distance between two uses of a word.
        content_rarity: The SIF weight above which a subword is a content word.
        edge_distances: In sentences: how fast nearness to a document's ends fades.
        prior_sentences: How many sentences' worth of prior a window's mean vector is given.
        encoder_pieces, encoder_row, encoder_margin: An encoder reads so many subwords of each
            sentence, in rows of so many subwords, with so many sentences of context at each end.
        bursts: The further features of a model with `model.bursts`.
        english_lengths: Whether a Chinese, Japanese or Korean character counts as the several
            English ones that it stands for, here and in a `LengthPrior`.
    """

    pieces: int = 40
    seconds_a_character: float = 0.055
    longest_paragraph: int = 20
    spans: tuple[int, ...] = (1, 2, 4, 8, 16, 32)
    link_distances: tuple[int, ...] = (1, 2, 4, 8, 16, 48)
    content_rarity: float = 0.2
    edge_distances: tuple[float, ...] = (0.5, 4.0, 24.0)
    prior_sentences: int = 4
    encoder_pieces: int = 12
    encoder_row: int = 256
    encoder_margin: int = 2
    vector_scale: float = 6.0
    share_scale: float = 3.0
    link_scale: float = 2.0
    pause_scale: float = 0.5
    pause_bounds: tuple[float, ...] = (-2.0, 3.0)
    usual_log_characters: float = 4.3
    usual_log_content: float = 1.5
    bursts: Bursts | None = None
    english_lengths: bool = False


@dataclass(frozen=True)
class LengthPrior:
    """How many chapters a recording has, and how far apart. Lengths are in characters.

    Attributes:
        cuts, characters, exponent: A recording of `characters` is cut `cuts` times, and the number
            grows with this power of the length.
        reach: Belief in a boundary is gathered from this far on either side,
        reach_share: or from this share of the expected chapter, if that is less.
        spacing: Cuts lie at least this many reaches apart.
        certain: A cut this likely is made even beyond the expected number.
        longest_whole: A longer recording is cut at least once.
        coherence: The weight of whole chapters' coherence beside the cuts' log-odds.
    """

    cuts: float
    characters: int = 55_000
    exponent: float = 0.4
    reach: int = 700
    reach_share: float = 0.4
    spacing: float = 1.5
    certain: float = 0.8
    longest_whole: int = 4000
    coherence: float = 0.0


@dataclass(frozen=True)
class Decoding:
    """For one genre: cut from `threshold`, after pooling the doubt over `radius` sentences.

    A sentence beside a peak keeps `neighbour_share` of its own probability. With a `prior`, that
    does the pooling and sets each document's threshold, which is then at least `threshold`.
    Without one, a document stays whole unless some cut's probability reaches `first_cut`. A long
    one is seldom on one topic, so that falls by `first_cut_decay` times the log of its length.
    """

    threshold: float
    radius: int
    neighbour_share: float = 0.1
    prior: LengthPrior | None = None
    first_cut: float = 0.0
    first_cut_decay: float = 0.0


@dataclass(frozen=True)
class TopicSettings:
    """A topic model's `config.json`. `speech` is None if it was not trained on any.

    `partner` names the model that votes with an encoder's network, unless the folder holds a copy.
    `partner_checksum` is that of the weights that it was tuned with.
    `script` and `english` are as for an EDU model.
    """

    network: NetworkConfig
    window: int
    margin: int
    script: str | None
    document: Decoding
    speech: Decoding | None
    tokenizer: str = "word-pieces"
    encoder: HubEncoder | None = None
    word_vectors: LocalFile | None = None
    features: Features = Features()
    partner: str | None = None
    english: bool = False
    partner_checksum: int | None = None

    @property
    def system(self) -> str:
        """Format version 1 gave the encoded system its partner's name."""
        return "encoded" if self.encoder else self.network.system
