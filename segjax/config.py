"""Every training option, with its default and its range.

A config starts from `edu()`, `topic()` or `title()`, and `load` runs a config file. A number that
states no range is finite, and 0 or more.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import regex
from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

from segjax._config_files import flat_options, load
from segjax._errors import SegjaxError

__all__ = ["edu", "load", "title", "topic"]

# The corpora of speech that the shipped topic and title models learned from: see docs/corpora.md.
SHOWS = (
    "podcast-syntax,podcast-optech,qmsum,btc-podcasts,btc-talks,devtoolsfm,ethereum-calls,"
    "zcash-calls,tinyrec,hopeinsource,uk-commons"
)
_DECLARATIONS: dict[str, Callable[[], ConfigDict]] = {}


def _task(declare: Callable[[], ConfigDict]) -> Callable[[], ConfigDict]:
    """Makes a task's function return plain defaults, and keeps its ranges for `check_ranges`."""
    _DECLARATIONS[declare.__name__] = declare
    return functools.wraps(declare)(lambda: _defaults(declare()).lock())


@_task
def edu() -> ConfigDict:
    """Options for an EDU tagger. It has no inputs until the config names some under `model`."""
    config = _common("edu")

    # A DISRPT corpus under $SEGJAX_DATA/edu, "rstdt", "rstdt-disrpt", or a folder of your files.
    config.data.corpus = "eng.erst.gum"  # Or several, with commas.
    config.data.test = ""  # Corpora for --mode=eval; by default those of `corpus`.
    config.data.sentences = ""  # Corpora that mark sentences alone, under $SEGJAX_DATA/sentences.
    config.data.most_sentences = _count(placeholder(int))  # Read about this many of each of those.
    config.data.sentence_share = _share(0.2)  # Their share of the rows.
    config.data.generated = 0  # English sentences to make, with misleading stops and quotes,
    config.data.generated_share = _share(0.05)  # and their share of the rows.
    config.data.row_length = _count(96)  # Tokens in a training row of running text.
    config.data.sentences_given = _share(0.4)  # The share of rows that see their sentence starts.
    # The shares of rows taken from augmentations of the text.
    config.data.bare = _share(0.0)  # ASR-style: lower-cased, without punctuation.
    config.data.lower = _share(0.0)  # Lower-cased.
    config.data.spaced = _share(0.0)  # A space between all tokens.

    model = config.model
    model.table = ""  # A hub model, a folder or a shipped model: its subword embeddings.
    model.table_revision = ""
    model.table_columns = _count(128)
    model.tune_table = False  # Train the table too, which pays with millions of words.
    model.word_vectors = ""  # A GloVe or fastText text file; a relative path is under $SEGJAX_DATA.
    model.elmo_options = ""  # ELMo's two files, likewise.
    model.elmo_weights = ""
    model.encoder = ""  # A hub model or folder, whose frozen layers take ELMo's place.
    model.encoder_revision = ""
    model.encoder_layers = _layers((4, 6, 8))
    model.adapter_rank = 0  # Tune the encoder with low-rank adapters; 0 leaves it frozen.
    # False spells each token alone in SentencePiece. If unset: as `start_from` does, or else True.
    model.whole_words = placeholder(bool)
    model.layer_width = 0  # Project the mixed layers to this width; 0 keeps them as they are.
    model.flag_width = 48  # Learned surface features (suffix, case, spacing); 0 leaves them out.
    model.suffix_rows = _count(4096)  # The embeddings that suffixes are hashed into.
    model.hidden = _count(96)
    model.second_hidden = 0  # The second BiLSTM's own width; 0 is `hidden`.
    model.projection_width = 0  # Project its inputs to this width; 0 keeps them, as in the paper.
    model.attention = True
    # The paper's K.
    model.attention_window = _Option(5, "0 or more, or -1 for unbounded", lambda k: k >= -1)
    model.attention_module = placeholder(object)  # Your own Flax module, in the attention's place.
    model.by_sentence = False  # The paper's setting: two labels, one sentence at a time.
    model.constrained = True  # With `by_sentence`, False tells the CRF of no rule, as in the paper.
    model.penn_tokens = False  # Tokens such as did, n't and Mr., which GloVe and ELMo know.
    model.window = _count(192)  # Tokens read at once in inference,
    model.margin = 12  # of which this many at each inner edge are only context.
    model.cut_penalty = 0.0  # What a cut costs in inference, in log-odds: more gives fewer cuts.
    model.edu_at_sentence = True  # Does every sentence start an EDU?
    model.told_corpus = False  # Tell it which of `data.corpus` each text is from.
    model.script = _script("Latin")  # Other scripts get a warning; "" for none, nor of languages.

    config.distill = ConfigDict()
    config.distill.teacher = ""  # An EDU model that labels more text to learn from.
    config.distill.text = ""  # Files, folders or topic corpora (their train splits), with commas.
    config.distill.words = _count(2_000_000)  # Words to label, shared evenly among those sources.
    config.distill.share = _share(0.75)  # The share of rows that come from that text.
    config.distill.screener = ""  # A fast EDU model that reads first, and labels where it is sure.
    config.distill.doubted = _share(0.25)  # The share of each text that it leaves to the teacher,
    config.distill.doubted_share = _share(0.75)  # and that part's share of the model-labelled rows.
    # A second teacher, for languages other than English. Each gets an equal part of the words.
    config.distill.multilingual = other = ConfigDict()
    other.teacher = ""
    other.text = ""  # Topic corpora whose documents give their `language`, or sentence corpora.
    other.words = _count(2_000_000)
    other.share = _share(0.4)
    return config


@_task
def topic() -> ConfigDict:
    """Options for a topic model."""
    config = _common("topic")

    # Lists are separated by commas. A corpus is a name under $SEGJAX_DATA/topic or a path, and
    # "NAME:SPLIT" picks another split than the usual one.
    data = config.data
    data.corpus = "wiki2014"  # Documents: Markdown, JSON Lines, Wiki-727K's or Choi's format.
    data.speech = ""  # Transcripts, as JSON Lines.
    data.dev = ""  # Documents to choose the model and threshold on; by default those of `corpus`.
    data.test = ""  # Documents for --mode=eval, likewise. Speech always uses its own splits.
    # "koshorek" scores without the lead, and at the top level only.
    data.protocol = _one_of("all", "koshorek")
    data.every_level = ""  # Those corpora in which every subsection counts as a topic too.
    data.unheard = ""  # Those of `speech` to hold out of training. They alone are then dev.
    data.most_sentences = _count(placeholder(int))  # Read about this many of each training corpus,
    data.most_speech = _count(placeholder(int))  # and this many of each of `speech`.
    data.speech_share = _share(0.25)  # Of the rows.
    data.augment = True  # Also train on joined, subsampled and unpunctuated copies.
    data.one_topic_share = _share(0.03)  # Of augmented documents, cut down to a single topic.
    data.lecture_share = _share(0.15)  # Of the speech rows: joined documents, with no host.

    model = config.model
    # "cohesion" is topic-fast's network, over `table`, and "encoded" is topic-accurate's. The
    # paper's "hierarchical" network and the baselines "distance", "sif" and "random" read `table`
    # or else `word_vectors`, and no speech.
    model.system = "cohesion"
    model.word_vectors = ""  # A GloVe or fastText text file; a relative path is under $SEGJAX_DATA.
    model.attention = False  # The hierarchical network's self-attention over words,
    model.pooling = _one_of("mean", "max")  # and how it joins them into a sentence.
    model.sentence_words = _count(40)  # It and the baselines read this many of each sentence.
    model.table = ""  # A hub model, a folder or a shipped model: its frozen subword embeddings.
    model.table_revision = ""
    model.table_columns = _count(128)
    # "encoded" reads an encoder's frozen layers, and votes with a partner: a trained "cohesion"
    # model, which stays unchanged.
    model.encoder = ""  # A hub model or folder.
    model.encoder_revision = ""
    model.encoder_layers = _layers((7,))
    model.adapter_rank = 0  # Tune the encoder with low-rank adapters; 0 leaves it frozen.
    # Only this many of its last layers get them, which shortens the backward pass; if unset, all.
    model.adapted_encoder_layers = _count(placeholder(int))
    # It reads this many subwords of each sentence. If unset, as `start_from`, or else 12.
    model.encoder_subwords = _count(placeholder(int))
    model.encoder_margin = 2  # Sentences of context at each end of the encoder's rows.
    model.partner = ""
    model.copy_partner = True  # If not, the model holds only its name.
    # More features for speech: words that come into use, and questions. If unset, as `start_from`.
    model.bursts = placeholder(bool)
    model.word_width = _count(40)  # Of a subword's vector, or of the word-level BiLSTMs.
    model.hidden = _count(96)
    model.threshold = _share(placeholder(float))  # For documents; if unset, dev chooses it.
    # With `threshold`: a short text with no cut this likely stays whole. A longer one needs less.
    model.first_cut = _share(0.0)
    # If unset, speech is cut as often as a recording's length suggests.
    model.speech_threshold = _share(placeholder(float))
    model.window = _count(160)  # Sentences read at once, in training too,
    model.margin = 32  # of which this many at each inner edge are only context in inference.
    model.script = _script("Latin")  # Other scripts get a warning; "" for none, nor of languages.
    return config


@_task
def title() -> ConfigDict:
    """Options for a model that titles chapters."""
    config = _common("title")

    # Lists of corpora, as for topics. The titles are the episodes' `headings`.
    data = config.data
    data.corpus = ""  # One corpus for each show.
    data.dev = ""  # Episodes to choose the model on, and for --mode=eval; by default `corpus`.
    data.most_dev = _count(placeholder(int))  # Choose on only this many of those episodes.
    data.documents = ""  # Prose, from which a phrase model learns more words.
    data.bare = _share(0.25)  # The share of episodes read without case or punctuation,
    data.slipped = _share(0.25)  # and the share whose boundaries are moved by a few sentences.

    model = config.model
    model.system = "phrases"  # Ranks phrases that were said. "t5" writes titles.
    model.lexicon_words = _count(24_000)
    model.hidden = _count(48)
    model.opening_title = "Intro"  # For a first chapter that introduces the episode,
    model.closing_title = "Conclusion"  # and a last that signs off,
    model.role_threshold = _share(0.4)  # from this probability.
    model.length_bonus = 1.5  # Added to a phrase's score, times the log of its length.
    model.fragment_penalty = 1.5  # Taken from one that ends in a verb, or is an everyday word.
    model.coverage_weight = 3.0  # Of how much of the whole chapter is about a phrase,
    model.style_weight = 0.5  # and of how much it is worded like a title.

    # Other languages are titled from a table of subwords. A model without one uses title-fast's.
    data.multilingual = ""  # Documents with headings to fit it on, in English and other languages.
    model.table = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # Its source.
    model.table_revision = ""
    model.subwords = _count(120_000)

    # The rest are for "t5". Its partner, a phrase model, picks what it reads, and stands in for it.
    model.partner = "title-fast"
    model.encoder = "google/flan-t5-base"  # A hub model or folder.
    model.encoder_revision = ""
    model.rank = _count(8)  # Of the adapters on every layer of the decoder,
    model.adapted_encoder_layers = 0  # and on this many of the encoder's last layers.
    config.train.bfloat16 = False  # Round T5's own weights: faster, if the processor has the type.
    data.most_titles = _count(placeholder(int))  # Learn from only this many of each show.
    data.prompt_pieces = _count(96)  # Subwords read of a chapter in training,
    model.prompt_pieces = _count(128)  # and in inference.
    model.spread_passages = False  # Read all quarters of a chapter, and not mostly its opening.
    model.title_pieces = _count(14)
    model.beams = _count(6)
    # Titles are ranked by their log-probability, plus these times:
    model.fullness_weight = 4.0  # the log of their number of words, up to four,
    model.agreement_weight = 6.0  # their expected F1 against the partner's phrases,
    model.key_weight = 60.0  # and their expected F1 by the partner's key words.
    model.house_words = ""  # Words that any title may use, with commas, such as "Tip,Mailbag".
    model.title_case = False  # Capitalise Each Main Word.
    return config


def _common(task: str) -> ConfigDict:
    config = ConfigDict()
    config.task = task
    # Of the initial weights, the order of batches, and dropout.
    config.seed = _Option(0, "from 0 to 2**63 - 1", lambda seed: 0 <= seed < 2**63)
    config.start_from = ""  # A model of the same task and tokenizer, to fine-tune.
    if task != "title":
        config.extend = ConfigDict()
        config.extend.encoder = ""  # A multilingual sentence encoder, whose subwords are added to
        config.extend.revision = ""  # the English vocabulary of `start_from`,
        config.extend.size = _count(100_000)  # until that has this many.
    config.data = ConfigDict()
    config.data.seed = 0  # Picks the folds, and the dev split of a corpus that has none.
    # "I/N" cross-validates: of N folds of the train and dev documents, counted from 0, fold I is
    # the test split.
    config.data.fold = ""
    config.model = ConfigDict()

    config.noise = ConfigDict()
    config.noise.dropout = _rate(0.1)
    config.noise.word_dropout = _rate(0.0)
    config.noise.variational = False  # One dropout mask for all positions of a row.

    train = config.train = ConfigDict()
    train.epochs = _count(10)  # May be raised when a run is resumed.
    train.steps_per_epoch = _count(placeholder(int))  # By default, one pass over the data.
    train.batch_size = _count(32)  # Rows in a step, over all devices and hosts.
    train.learning_rate = _positive(1e-3)  # Adam's.
    train.schedule = _one_of("constant", "cosine")  # The second warms up, then falls to nearly 0.
    train.l2 = 0.0  # Adds l2 * |w|^2 / 2 to the loss, but for biases and a tuned table.
    train.weight_decay = 0.0  # AdamW's decay of the same weights.
    train.clip_norm = _Option(5.0, "above 0", lambda norm: norm > 0)
    train.average_decay = _share(0.9999)  # Of the EMA weights that are evaluated; 0 turns it off.

    # These may change when a run is resumed.
    config.run = ConfigDict()
    config.run.checkpoint_seconds = _Option(120.0, "0 or more", lambda seconds: seconds >= 0)
    config.run.keep_checkpoints = 2  # The newest; 0 keeps them all.
    config.run.log_steps = _count(50)
    return config


@dataclass(frozen=True)
class _Option:
    default: Any
    range: str = "a finite number, 0 or more"
    allows: Callable[[Any], bool] = lambda value: 0 <= value < math.inf


def _count(default: Any) -> _Option:
    return _Option(default, "1 or more", lambda value: value >= 1)


def _share(default: Any) -> _Option:
    return _Option(default, "from 0 to 1", lambda value: 0 <= value <= 1)


def _rate(default: float) -> _Option:
    return _Option(default, "0 or more, and below 1", lambda value: 0 <= value < 1)


def _positive(default: float) -> _Option:
    return _Option(default, "above 0, and finite", lambda value: 0 < value < math.inf)


def _one_of(*choices: str) -> _Option:
    return _Option(choices[0], " or ".join(map(repr, choices)), choices.__contains__)


def _layers(default: tuple[int, ...]) -> _Option:
    def are_layers(layers: tuple[int, ...]) -> bool:
        return bool(layers) and all(type(n) is int and n >= 0 for n in layers)

    return _Option(default, "one or more layers' numbers, as in (4,6,8)", are_layers)


def _script(default: str) -> _Option:
    def is_script(name: str) -> bool:
        try:
            return not name or bool(regex.compile(rf"\p{{{name}}}"))
        except regex.error:
            return False

    return _Option(default, "a Unicode script, such as 'Latin' or 'Han', or ''", is_script)


def _defaults(declared: Any) -> Any:
    if isinstance(declared, ConfigDict):
        fields = declared.items(preserve_field_references=True)
        return ConfigDict({name: _defaults(value) for name, value in fields})
    return declared.default if isinstance(declared, _Option) else declared


def check_ranges(config: ConfigDict) -> None:
    """Refuses an option that is outside the range that it was declared with."""
    if config.task not in _DECLARATIONS:
        raise SegjaxError(f"task is {config.task!r}: it must be one of {', '.join(_DECLARATIONS)}")
    declared = flat_options(_DECLARATIONS[config.task]())
    for name, value in flat_options(config).items():
        option = declared.get(name)
        if type(option) in (int, float):
            option = _Option(option)
        if isinstance(option, _Option) and value is not None and not option.allows(value):
            raise SegjaxError(f"{name} is {value!r}: it must be {option.range}")
