"""Each real EDU config, shrunk, over tiny random encoders."""

import shutil

import jax
import numpy as np
import pytest
from disrpt_rows import pieces
from ldc_layout import write_ldc_corpus
from lossless import assert_lossless
from runs import CONFIGS, assert_every_parameter_moved, load_config, shrunk
from tiny_elmo import write_tiny_elmo
from tiny_encoder import write_tiny_encoder

from segjax import Document, SegjaxError, SegjaxWarning, Segmenter, _api
from segjax._corpora.labelled import EduDocument
from segjax._edus.inputs import load_contextual
from segjax._edus.model import EduModel
from segjax._training.edu import examples
from segjax._training.edu.copies import altered
from segjax._training.edu.corpora import read_split
from segjax._training.edu.distillation import Teacher
from segjax._training.edu.settings import tagger_settings
from segjax._training.edu.task import EduTask
from segjax._training.inventory import Inventory
from segjax._training.loop import train
from segjax._training.run import run_evaluation, run_training

TEXT = "We left because it rained. " * 9 + "\n\nNobody noticed 👍."
DEMO = str(CONFIGS / "demo_data")


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return str(write_tiny_encoder(tmp_path_factory.mktemp("encoder")))


@pytest.fixture
def licensed(tmp_path, monkeypatch):
    """The treebank, GloVe and ELMo, each where configs/rstdt.py looks for it."""
    root, model = tmp_path / "data", load_config("rstdt").model
    monkeypatch.setenv("SEGJAX_DATA", str(root))
    write_ldc_corpus(root)
    for folder in ("glove", "elmo"):
        (root / folder).mkdir()
    (root / model.word_vectors).write_text("the 0.1 0.2\nsaid -0.3 0.4\nthat 0.5 -0.1\n")
    options, weights = write_tiny_elmo(tmp_path / "tiny")
    shutil.copy(options, root / model.elmo_options)
    shutil.copy(weights, root / model.elmo_weights)
    return root


def trained(config, workdir):
    task = EduTask(config, Inventory())
    train(task, config, workdir)
    assert_every_parameter_moved(task, config, workdir)
    model = Segmenter.load(workdir)
    assert_lossless(TEXT, model.segment(TEXT))
    return model


def test_gum_on_a_folder_of_your_own(tmp_path, encoder):
    config = shrunk(
        "gum", data__corpus=DEMO, data__row_length=16, model__table=encoder, model__table_columns=8
    )
    trained(config, tmp_path / "run")
    assert {path.name for path in (tmp_path / "run" / "model").iterdir()} == {
        "config.json",
        "model.safetensors",
        "tokenizer.json",
    }


@pytest.mark.parametrize("name", ["edu_accurate", "disrpt"])
def test_over_a_hub_encoder(tmp_path, encoder, name):
    config = shrunk(
        name,
        data__corpus=DEMO,
        data__row_length=16,
        model__encoder=encoder,
        model__encoder_layers=(1, 2),
        model__layer_width=4,
    )
    model = trained(config, tmp_path / "run")
    if name == "disrpt":
        chinese = "因为昨天下了大雨，所以比赛推迟了。" * 5
        assert_lossless(chinese, model.segment(chinese))


def test_the_papers_system(tmp_path, licensed):
    config = shrunk("rstdt", train__learning_rate=1e-2)
    model = trained(config, tmp_path / "run")
    report = "\n".join(run_evaluation(config, tmp_path / "run", None))
    assert all(word in report for word in ("test split", "6,132", "991", "intra-sentence"))
    document = Document.from_sentences(["Prices fell", "and so on " * 20, "Sales rose."])
    assert set(document.sentence_starts) <= {edu.start for edu in model.segment(document)}

    (licensed / config.model.word_vectors).write_text("the 0.9 0.9\n")
    _api._open.cache_clear()
    with pytest.raises(SegjaxError, match="not the file that the model was trained with"):
        Segmenter.load(tmp_path / "run")


def test_the_papers_model_reads_penn_tokens_and_no_rules(licensed):
    task = EduTask(shrunk("rstdt"), Inventory())
    batch = task.batch(0)
    assert batch["allowed"][batch["real"]].all() and not batch["targets"][:, 0, 1].any()

    variables = task.initial_variables(jax.random.key(0))
    variables["params"]["emissions"]["bias"] = np.array([0, 99], np.float32)
    always_cuts = EduModel.from_saved(task.export(variables))
    text = "Mr. Li didn't go, 👍🏽."
    everywhere, at_tokens = (
        pieces(text, tagging.edus.starts)
        for tagging in always_cuts.tag([Document(text), Document(text, token_starts=(0, 7))])
    )
    assert everywhere == ["Mr.", "Li", "did", "n't", "go", ",", "👍🏽", "."]
    assert at_tokens == ["Mr. Li", "didn't go, 👍🏽."]


def test_documents_encoded_together_get_their_own_layers(licensed, monkeypatch):
    monkeypatch.setattr(examples, "_ENCODED_TOGETHER", 2)
    settings = tagger_settings(shrunk("rstdt"))
    documents = [Document.from_sentences(["Prices fell.", "So on " * n]) for n in (1, 20, 3)]
    gold = [examples.gold_example(EduDocument(document, (0,)), settings) for document in documents]
    encoder = examples.CachedEncoder(load_contextual(settings), settings)
    for example, together in zip(gold, encoder.encoded(gold), strict=True):
        (alone,) = encoder.encoded([example])
        np.testing.assert_array_equal(together.layers, alone.layers)


def test_missing_files_are_named_together(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGJAX_DATA", str(tmp_path))
    with pytest.raises(SegjaxError) as raised:
        run_training(load_config("rstdt"), tmp_path / "run")
    for part in ("LDC2002T07", "glove.840B.300d.txt", "weights.hdf5", "configs/demo.py"):
        assert part in str(raised.value)
    assert str(raised.value).count("https://") == 4
    assert not (tmp_path / "run").exists()


def test_one_override_swaps_elmo_for_an_encoder(licensed, encoder):
    shutil.rmtree(licensed / "elmo")
    task = EduTask(
        shrunk("rstdt", model__encoder=encoder, model__encoder_layers=(0, 1, 2)), Inventory()
    )
    assert task.batch(0)["layers"].shape[2:] == (3, 16)


def test_folds_score_each_document_once():
    scored = []
    for fold in range(3):
        config = load_config("demo", data__fold=f"{fold}/3")
        train, dev, test = (
            [labelled.document.id for labelled in read_split(config, config.data.corpus, split)]
            for split in ("train", "dev", "test")
        )
        assert len({*train, *dev, *test}) == len(train + dev + test) == 10
        scored += test
    assert len(set(scored)) == len(scored) == 10


def test_distilling_on_your_own_text(tmp_path, encoder):
    (tmp_path / "own.txt").write_text(TEXT, "utf-8")
    config = shrunk(
        "edu_fast",
        start_from="",
        data__corpus=DEMO,
        data__row_length=16,
        model__table=encoder,
        model__table_columns=8,
        distill__teacher="edu-fast",
        distill__text=str(tmp_path / "own.txt"),
    )
    trained(config, tmp_path / "run")
    for (example,), _ in Teacher(config.distill, Inventory()).examples(
        {"bare": 0.1, "spaced": 0.1}
    ):
        cut = np.flatnonzero(example.targets[:, 0] < 0.5)[:3]
        assert [example.cuts.tokens.words[i].lower() for i in cut] == ["we", "because", "we"]
    with pytest.warns(SegjaxWarning, match="no test split"):
        assert "raw text" in "".join(run_evaluation(config, tmp_path / "run", None))


def test_the_teacher_labels_only_what_the_screener_doubts(tmp_path):
    plain, odd = "The old house is very cheap. " * 4, "well so yeah like I mean right okay " * 3
    (tmp_path / "own.txt").write_text(f"{plain}\n\n{plain}\n\n{odd}\n\n{plain}", "utf-8")
    changes = {"distill__teacher": "edu-fast", "distill__text": str(tmp_path / "own.txt")}
    teacher = Teacher(load_config("edu_fast", "narrow", **changes).distill, Inventory())
    (hard, easy, bare), shares = zip(*teacher.examples({"bare": 0.2}), strict=True)
    assert [example.cuts.tokens.words for example in hard] == [odd.split()]
    assert [example.cuts.document.text.split() for example in easy] == [plain.split() * 3]
    assert len(bare) == 2
    assert shares == pytest.approx((0.6, 0.2, 0.2))


@pytest.mark.parametrize(
    ("name", "edus"),
    [
        ("bare", ["don't he said", "in the us"]),
        ("lower", ['"don\'t," he said', "(in the u.s.)."]),
        ("spaced", ['" Do n\'t , " he said', "( in the U.S. ) ."]),
    ],
)
def test_copies_keep_their_boundaries(name, edus):
    document = Document('"Don\'t," he said (in the U.S.).', token_starts=(0, 1, 3))
    copy = altered(EduDocument(document, (0, 17)), name)
    text, cut = copy.document.text, copy.edu_starts[1]
    assert [text[:cut].strip(), text[cut:]] == edus
