"""Every training option, with its default. A config starts from `edu()`, `topic()` or `title()`."""

from ml_collections import ConfigDict
from ml_collections.config_dict import placeholder

__all__ = ["edu", "title", "topic"]


def edu() -> ConfigDict:
    """Options for an EDU tagger. It has no inputs until the config names some under `model`."""
    config = _common("edu")

    # A DISRPT corpus under $SEGJAX_DATA/edu, "rstdt", "rstdt-disrpt", or a folder of your files.
    config.data.corpus = "eng.erst.gum"  # Or several, with commas.
    config.data.test = ""  # Corpora for --mode=eval; by default those of `corpus`.
    config.data.sentences = ""  # Corpora that mark sentences alone, under $SEGJAX_DATA/sentences.
    config.data.most_sentences = placeholder(int)  # Read about this many of each of those.
    config.data.sentence_share = 0.2  # Their share of the rows.
    config.data.generated = 0  # English sentences to make, with misleading stops and quotes,
    config.data.generated_share = 0.05  # and their share of the rows.
    config.data.row_length = 96  # Tokens in a training row of running text.
    config.data.sentences_given = 0.4  # The share of rows that see their sentence starts.
    # The shares of rows taken from altered copies of the text.
    config.data.bare = 0.0  # Lower-cased, without punctuation.
    config.data.lower = 0.0  # Lower-cased.
    config.data.spaced = 0.0  # A space between all tokens.

    model = config.model
    model.table = ""  # A hub model or folder, whose word-piece table gives the embeddings.
    model.table_revision = ""
    model.table_columns = 128
    model.tune_table = False  # Train the table too, which pays with millions of words.
    model.word_vectors = ""  # A GloVe or fastText text file; a relative path is under $SEGJAX_DATA.
    model.elmo_options = ""  # ELMo's two files, likewise.
    model.elmo_weights = ""
    model.encoder = ""  # A hub model or folder, whose frozen layers take ELMo's place.
    model.encoder_revision = ""
    model.encoder_layers = (4, 6, 8)
    model.adapter_rank = 0  # Tune the encoder with low-rank adapters; 0 leaves it frozen.
    # False spells each token alone in SentencePiece. If unset: as `start_from` does, or else True.
    model.whole_words = placeholder(bool)
    model.layer_width = 0  # Project the mixed layers to this width; 0 keeps them as they are.
    model.flag_width = 48  # Learned suffix, case and spacing features; 0 leaves them out.
    model.hidden = 96
    model.second_hidden = 0  # The second BiLSTM's own width; 0 is `hidden`.
    model.projection_width = 0  # Project its inputs to this width; 0 keeps them, as in the paper.
    model.attention = True
    model.attention_window = 5  # The paper's K; -1 is unbounded.
    model.by_sentence = False  # The paper's setting: two labels, one sentence at a time.
    model.constrained = True  # With `by_sentence`, False tells the CRF of no rule, as in the paper.
    model.penn_tokens = False  # Tokens such as did, n't and Mr., which GloVe and ELMo know.
    model.window = 192  # Tokens read at once in inference,
    model.margin = 12  # of which this many at each inner edge are only context.
    model.cut_penalty = 0.0  # What a cut costs in inference, in log-odds: more gives fewer cuts.
    model.edu_at_sentence = True  # Does every sentence start an EDU?
    model.told_corpus = False  # Tell it which of `data.corpus` each text is from.
    model.script = "Latin"  # Text in other scripts gets a warning; "" for none, nor of languages.

    config.distill = ConfigDict()
    config.distill.teacher = ""  # An EDU model that labels more text to learn from.
    config.distill.text = ""  # Files, folders or topic corpora (their train splits), with commas.
    config.distill.words = 2_000_000  # Words to label, shared evenly among those sources.
    config.distill.share = 0.75  # The share of rows that come from that text.
    config.distill.screener = ""  # A fast EDU model that reads first, and labels where it is sure.
    config.distill.doubted = 0.25  # The share of each text that it leaves to the teacher,
    config.distill.doubted_share = 0.75  # and that part's share of the model-labelled rows.
    return config.lock()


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
    data.protocol = "all"  # Or "koshorek": score without the lead, and at the top level only.
    data.every_level = ""  # Those corpora in which every subsection counts as a topic too.
    data.unheard = ""  # Those of `speech` that are never trained on. They alone are then dev.
    data.most_sentences = placeholder(int)  # Read about this many of each training corpus,
    data.most_speech = placeholder(int)  # and this many of each of `speech`.
    data.speech_share = 0.25  # Of the rows.
    data.augment = True  # Also train on joined, thinned and unpunctuated copies.
    data.one_topic_share = 0.03  # Of augmented documents, cut down to a single topic.
    data.lecture_share = 0.15  # Of the speech rows, made of joined documents, with no host's cues.

    model = config.model
    # "cohesion" is the shipped network, over `table`. The others read `word_vectors`, and no
    # speech: the paper's "hierarchical" network, and the baselines "distance", "sif" and "random".
    model.system = "cohesion"
    model.word_vectors = ""  # A GloVe or fastText text file; a relative path is under $SEGJAX_DATA.
    model.attention = False  # The hierarchical network's self-attention over words,
    model.pooling = "mean"  # and how it joins them into a sentence: "mean" or "max".
    model.table = ""  # A hub model or folder, whose word-piece table gives frozen embeddings.
    model.table_revision = ""
    model.table_columns = 128
    # With an encoder, the network reads its frozen layers in place of `table`, and votes with a
    # partner: a trained "cohesion" model, which stays unchanged.
    model.encoder = ""  # A hub model or folder.
    model.encoder_revision = ""
    model.encoder_layers = (7,)
    model.adapter_rank = 0  # Tune the encoder with low-rank adapters; 0 leaves it frozen.
    model.encoder_margin = 2  # Sentences of context at each end of the encoder's rows.
    model.partner = ""
    model.copy_partner = True  # If not, the model holds only its name.
    # More features for speech: words that come into use, and questions. If unset, as `start_from`.
    model.bursts = placeholder(bool)
    model.word_width = 40  # Of a word piece's vector, or of the word-level BiLSTMs.
    model.hidden = 96
    model.threshold = placeholder(float)  # The default for documents; if unset, dev chooses it.
    model.first_cut = 0.0  # With `threshold`: a document with no cut this likely stays whole.
    # If unset, speech is cut as often as a recording's length suggests.
    model.speech_threshold = placeholder(float)
    model.window = 160  # Sentences read at once, in training too,
    model.margin = 32  # of which this many at each inner edge are only context in inference.
    model.script = "Latin"  # Text in other scripts gets a warning; "" for none, nor of languages.
    return config.lock()


def title() -> ConfigDict:
    """Options for a model that titles chapters."""
    config = _common("title")

    # Lists of corpora, as for topics. The titles are the episodes' `headings`.
    data = config.data
    data.corpus = ""  # One corpus for each show.
    data.dev = ""  # Episodes to choose the model on, and for --mode=eval; by default `corpus`.
    data.most_dev = placeholder(int)  # Choose on only this many of those episodes.
    data.documents = ""  # Prose, from which a phrase model learns more words.
    data.bare = 0.25  # The share of episodes read without case or punctuation,
    data.slipped = 0.25  # and the share whose boundaries are moved by a few sentences.

    model = config.model
    model.system = "phrases"  # Ranks phrases that were said. "t5" writes titles.
    model.lexicon_words = 24_000
    model.hidden = 48
    model.opening_title = "Intro"  # For a first chapter that introduces the episode,
    model.closing_title = "Conclusion"  # and a last that signs off,
    model.role_threshold = 0.4  # from this probability.
    model.length_bonus = 1.5  # Added to a phrase's score, times the log of its length.
    model.fragment_penalty = 1.5  # Taken from one that ends in a verb, or is an everyday word.
    model.pair_margin = 1.5  # A second phrase joins a short best one, if it scores within this,
    model.pair_chance = 0.1  # and its words are this likely to be in the title.

    # The rest are for "t5". Its partner, a phrase model, picks what it reads, and stands in for it.
    model.partner = "title-fast"
    model.encoder = "google/flan-t5-base"  # A hub model or folder.
    model.encoder_revision = ""
    model.rank = 8  # Of the adapters on every layer of the decoder,
    model.adapted_encoder_layers = 0  # and on this many of the encoder's last layers.
    config.train.bfloat16 = False  # Round T5's own weights: faster, if the processor has the type.
    data.most_titles = placeholder(int)  # Learn from only this many of each show.
    data.prompt_pieces = 96  # Word pieces read of a chapter in training,
    model.prompt_pieces = 128  # and in inference.
    model.title_pieces = 14
    model.beams = 6
    # Titles are ranked by their log-probability, plus these times:
    model.fullness_weight = 4.0  # the log of their number of words, up to four,
    model.agreement_weight = 6.0  # their expected F1 against the partner's phrases,
    model.key_weight = 60.0  # and their expected F1 by the partner's key words.
    model.house_words = ""  # Words that any title may use, with commas, such as "Tip,Mailbag".
    model.title_case = False  # Capitalise Each Main Word.
    return config.lock()


def _common(task: str) -> ConfigDict:
    config = ConfigDict()
    config.task = task
    config.seed = 0
    config.start_from = ""  # A model of the same task and tokenizer, to go on from.
    config.data = ConfigDict()
    # "I/N" cross-validates: of N folds of the train and dev documents, counted from 0, fold I is
    # the test split.
    config.data.fold = ""
    config.model = ConfigDict()

    config.noise = ConfigDict()
    config.noise.dropout = 0.1
    config.noise.word_dropout = 0.0
    config.noise.variational = False  # One dropout mask for all positions of a row.

    train = config.train = ConfigDict()
    train.epochs = 10  # May be raised when a run is resumed.
    train.steps_per_epoch = placeholder(int)  # By default, one pass over the data.
    train.batch_size = 32  # Rows in a step, over all devices and hosts.
    train.learning_rate = 1e-3  # Adam's.
    train.schedule = "constant"  # Or "cosine", which warms up and then falls to nearly zero.
    train.l2 = 0.0  # Adds l2 * |w|^2 / 2 to the loss, but for biases and a tuned table.
    train.weight_decay = 0.0  # AdamW's decay of the same weights.
    train.clip_norm = 5.0
    train.average_decay = 0.9999  # Of the moving average that is evaluated; 0 turns it off.

    # These may change when a run is resumed.
    config.run = ConfigDict()
    config.run.checkpoint_seconds = 120.0
    config.run.keep_checkpoints = 2  # The newest; 0 keeps them all.
    config.run.log_steps = 50
    return config
