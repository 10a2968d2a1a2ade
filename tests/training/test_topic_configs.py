"""Each real topic config, shrunk, over a tiny random encoder."""

import shutil

import jax
import numpy as np
import pytest
from lossless import assert_lossless
from made_topics import SUBJECTS, record, write_topic_corpus
from runs import assert_every_parameter_moved, built, report_lines, shrunk
from tiny_encoder import write_tiny_encoder

import segjax
from segjax import Document, SegjaxError, Segmenter, _api
from segjax._runtime.folders import find_model, parse_settings, read_model
from segjax._runtime.windows import concatenate_rows, padded_batch
from segjax._topics.encoded import EncodedSystem, encoded_inputs, encoder_texts
from segjax._topics.settings import TopicSettings
from segjax._topics.system import Passage
from segjax._training.loop import train
from segjax._training.run import run_training
from segjax._training.topic import data as topic_data
from segjax._training.topic.adapting import AdapterTuning, opening_inputs

DOCUMENT = Document.from_sentences(record(99)["sentences"] * 3)


@pytest.fixture
def small(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGJAX_DATA", str(tmp_path))
    write_topic_corpus(tmp_path / "topic" / "pages")
    write_topic_corpus(tmp_path / "topic" / "talks", timed=True)
    return {
        "start_from": "",
        "data__corpus": "pages",
        "data__speech": "talks",
        "data__dev": "",
        "data__test": "",
        "data__most_sentences": None,
        "model__table": str(write_tiny_encoder(tmp_path / "encoder")),
        "model__table_columns": 8,
        "model__word_width": 4,
    }


@pytest.fixture
def paper(tmp_path, small):
    """Words of one subject point the same way."""
    rows = [
        f"{word} {' '.join(map(str, np.eye(5)[n]))}\n"
        for n, s in enumerate(SUBJECTS)
        for word in s.split()
    ]
    (tmp_path / "vectors.txt").write_text("".join([*rows, "the 0 0 0 0 1\n"]))
    return {
        "data__corpus": "pages",
        "data__test": "",
        "data__protocol": "all",
        "model__word_vectors": "vectors.txt",
        "model__word_width": 4,
    }


def trained(config, workdir):
    task = built(config)
    train(task, config, workdir)
    assert_every_parameter_moved(task, config, workdir)
    topics = Segmenter.load(workdir).segment(DOCUMENT, count=4)
    assert_lossless(DOCUMENT.text, topics)
    assert len(topics) == 4


def test_topic_fast(tmp_path, small):
    config = shrunk("topic_fast", **small)
    trained(config, tmp_path / "run")
    report = "\n".join(report_lines(config, tmp_path / "run", None))
    for part in ("pages, test split", "genre: speech", "koshorek", "no boundary", "within 30 s"):
        assert part in report


@pytest.fixture
def many_shows(tmp_path, small):
    write_topic_corpus(tmp_path / "topic" / "new-shows", timed=True)
    return small | {"data__speech": "talks,new-shows", "data__every_level": "pages"}


def test_unheard_shows_choose_the_number_of_chapters_and_are_never_trained_on(
    tmp_path, many_shows, capsys
):
    config = shrunk("topic_fast", "third", **many_shows)
    trained(config, tmp_path / "run")
    read = capsys.readouterr().err
    assert "new-shows, dev" in read and "talks, train" in read
    assert "new-shows, train" not in read and "talks, dev" not in read
    settings = read_model(find_model(tmp_path / "run")).settings
    assert settings["speech"]["prior"]["cuts"] and settings["features"]["bursts"]

    on = many_shows | {"start_from": str(tmp_path / "run"), "data__speech": ""}
    run_training(shrunk("topic_fast", **on), tmp_path / "notes")
    kept = read_model(find_model(tmp_path / "notes")).settings
    assert all(kept[part] == settings[part] for part in ("speech", "features", "network"))


def test_every_level_makes_subsections_topics(many_shows):
    for names, alike in (("pages", True), ("", False)):
        changes = {"data__every_level": names, "data__speech": "", "data__augment": False}
        batch = built(shrunk("topic_fast", **many_shows | changes)).batch(0)
        topics, sections, _ = batch["targets"][batch["weights"][:, :, 0] > 0].T
        assert np.array_equal(topics, sections) == alike


@pytest.fixture
def partnered(tmp_path, small):
    run_training(shrunk("topic_fast", **small), tmp_path / "partner")
    return small | {
        "model__encoder": small["model__table"],
        "model__encoder_layers": (2,),
        "model__partner": str(tmp_path / "partner"),
    }


def test_topic_accurate_carries_its_partner_unchanged(tmp_path, partnered):
    fixed = {"model__threshold": 0.5, "model__speech_threshold": 0.25}
    trained(shrunk("topic_accurate", **partnered | fixed), tmp_path / "run")
    partner = read_model(find_model(tmp_path / "partner"))
    shutil.rmtree(tmp_path / "partner")
    saved = read_model(find_model(tmp_path / "run"))
    jax.tree.map(np.testing.assert_array_equal, saved.variables["partner"], partner.variables)
    assert [saved.settings[genre]["threshold"] for genre in ("document", "speech")] == [0.5, 0.25]
    assert len(Segmenter.load(tmp_path / "run").segment(DOCUMENT, genre="speech", count=3)) == 3


def test_adapters_learn_from_the_inputs_that_inference_gives(tmp_path, partnered):
    changes = {"model__adapter_rank": 2, "train__learning_rate": 0.03}
    config = shrunk("topic_accurate", **partnered, **changes)
    trained(config, tmp_path / "run")
    saved = read_model(find_model(tmp_path / "run"))
    settings = parse_settings(TopicSettings, saved)
    segments = Segmenter.load("edu-fast").segment(DOCUMENT, level="sentence")
    adapting, fixed = AdapterTuning(settings), (settings.features, saved.variables["constants"])
    variables = saved.variables | {"frozen": adapting.encoder.network.variables}
    system, parts, expected = EncodedSystem(settings, saved), [], []
    for is_speech, some in (False, segments[:25]), (True, segments[25:30]):
        read, span = system.read(some, [], is_speech), slice(0, len(some))
        (passage, _), *_ = system.predict([Passage(read, is_speech)])
        expected.append(encoded_inputs(passage.sentences, span, is_speech, *fixed))
        (openings,) = adapting.openings([encoder_texts(some, is_speech, settings.features)])
        parts.append(opening_inputs(read._replace(encoded=openings), span, is_speech, *fixed))
    rows = [adapting.with_subwords(padded_batch([part], 1, 32)) for part in parts]
    shared = adapting.with_subwords(padded_batch([concatenate_rows(parts)], 1, 32))
    for row, wanted in zip(rows, expected, strict=True):
        found = jax.jit(adapting.with_vectors)(variables, row)
        for name, values in wanted.items():
            np.testing.assert_allclose(found[name][0, : len(values)], values, atol=0.05)
    # Nothing lies before a passage, whatever shares its row.
    assert not jax.jit(adapting.with_vectors)(variables, shared)["cues"][0, 25, :6].any()
    run_training(
        shrunk("topic_accurate", **partnered | {"start_from": str(tmp_path / "run")}),
        tmp_path / "on",
    )
    inherited = read_model(find_model(tmp_path / "on")).variables["constants"]["adapters"]
    np.testing.assert_equal(inherited, saved.variables["params"]["adapters"])


def test_adapters_join_a_trained_model_on_its_last_layers(tmp_path, partnered):
    def tuned(name, start, layers):
        changes = {"data__unheard": "", "data__every_level": "", "start_from": str(start)}
        changes["model__adapted_encoder_layers"] = layers
        run_training(shrunk("topic_accurate", "adapted", **partnered | changes), tmp_path / name)
        return read_model(find_model(tmp_path / name)).variables

    run_training(shrunk("topic_accurate", **partnered), tmp_path / "frozen")
    both = tuned("both", tmp_path / "frozen", None)
    assert set(both["params"]["adapters"]["layers"]) == {"0", "1"}
    frozen = read_model(find_model(tmp_path / "frozen")).variables
    np.testing.assert_equal(both["constants"], frozen["constants"])
    with pytest.warns(segjax.SegjaxWarning, match="weights of adapters"):
        last = tuned("last", tmp_path / "both", 1)
    assert set(last["params"]["adapters"]["layers"]) == {"1"}


def test_fine_tuning_reads_as_many_subwords_as_its_start(tmp_path, partnered):
    run_training(shrunk("topic_accurate", **partnered, model__encoder_subwords=5), tmp_path / "a")
    changes = partnered | {"start_from": str(tmp_path / "a")}
    run_training(shrunk("topic_accurate", **changes), tmp_path / "b")
    for name in "ab":
        assert read_model(find_model(tmp_path / name)).settings["features"]["encoder_pieces"] == 5


def test_a_partner_that_is_only_named_must_be_there(tmp_path, partnered):
    unnamed = {"data__unheard": "", "data__every_level": ""}
    run_training(shrunk("topic_accurate", "many", **partnered | unnamed), tmp_path / "run")
    assert "partner" not in read_model(find_model(tmp_path / "run")).variables
    assert len(Segmenter.load(tmp_path / "run").segment(DOCUMENT, count=3)) == 3
    shutil.rmtree(tmp_path / "partner")
    _api._load_cached.cache_clear()
    with pytest.raises(SegjaxError, match="model needs its partner: unknown model"):
        Segmenter.load(tmp_path / "run").segment(DOCUMENT)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model__partner": ""}, "set all or none"),
        ({"model__encoder": ""}, "set all or none"),
        ({"model__partner": "edu-fast"}, "cannot be this model.s partner"),
        ({"model__partner": "topic-accurate"}, "cannot be this model.s partner"),
    ],
)
def test_an_unfit_partner_is_refused(tmp_path, change, message):
    with pytest.raises(SegjaxError, match=message):
        run_training(shrunk("topic_accurate", **change), tmp_path / "run")


@pytest.mark.parametrize("share", [0.0, 0.9])
def test_a_share_of_documents_is_cut_to_one_topic(small, share):
    draw, _ = built(shrunk("topic_fast", **small, data__one_topic_share=share))._draws[0]
    random = np.random.default_rng(0)
    # Only the first topic of a made-up document has no subsection, and it is a third of the text.
    plain = np.mean([not draw(random).opens_section[1:].any() for _ in range(600)])
    assert plain == pytest.approx(share / 3, abs=0.06)


def test_batches_are_made_with_the_constants_of_the_model_started_from(tmp_path, small):
    run_training(shrunk("topic_fast", **small | {"data__speech": ""}), tmp_path / "first")
    first = read_model(find_model(tmp_path / "first")).variables["constants"]["rarity"]
    fresh = built(shrunk("topic_fast", **small | {"data__most_sentences": 9}))
    changes = {"data__most_sentences": 9, "start_from": str(tmp_path / "first")}
    continued = built(shrunk("topic_fast", **small | changes))
    assert not np.allclose(fresh._constants["rarity"], first, atol=1e-3)
    np.testing.assert_array_equal(continued._constants["rarity"], first)


@pytest.mark.parametrize("config", [("topic_paper", "attention"), ("koshorek",)])
def test_the_papers_networks(tmp_path, paper, config):
    trained(shrunk(*config, **paper, train__learning_rate=1e-2), tmp_path / "run")


def test_documents_that_share_a_row_do_not_meet(paper):
    task = built(shrunk("topic_paper", **paper, model__window=64))
    variables, batch = task.initial_variables(jax.random.key(0)), task.batch(0)
    gap = batch["words"][0].argmin()
    assert batch["words"][0, gap + 1] > 0 and not batch["scored"][0, gap : gap + 2].any()
    whole = batch["vectors"], batch["words"]
    alone = [array[:1, :gap] for array in whole]
    logits = jax.jit(task.network.apply)
    np.testing.assert_allclose(
        logits(variables, *alone)[0], logits(variables, *whole)[0, :gap], atol=1e-5
    )


@pytest.mark.parametrize("system", ["distance", "sif", "random"])
def test_baselines(tmp_path, paper, system):
    run_training(shrunk("topic_paper", system, **paper), tmp_path / "run")
    model, made = Segmenter.load(tmp_path / "run"), record(99)
    document = Document.from_sentences(made["sentences"])
    cuts = [
        document.sentence_starts.index(topic.start) for topic in model.segment(document, count=3)
    ]
    assert (cuts[1:] == made["boundaries"]) == (system != "random")
    assert [len(model.segment(text)) for text in ("", "One sentence.")] == [0, 1]


@pytest.mark.parametrize("system", ["plain", "sif"])
def test_a_hub_table_takes_the_place_of_word_vectors(tmp_path, paper, small, system):
    table = {name: small[name] for name in ("model__table", "model__table_columns")}
    (tmp_path / "vectors.txt").unlink()
    model = segjax.train(shrunk("topic_paper", system, **paper | table), tmp_path / "run")
    shutil.rmtree(small["model__table"])
    assert len(model.segment(DOCUMENT, count=3)) == 3
    assert model.variables["constants"]["table"].shape[1] == 8


def test_missing_word_vectors_are_named(tmp_path, paper):
    (tmp_path / "vectors.txt").unlink()
    with pytest.raises(SegjaxError, match=r"word_vectors is 'vectors\.txt', which is no file"):
        run_training(shrunk("topic_paper", **paper), tmp_path / "run")


def test_markdown_headings_are_labels_and_never_text(tmp_path, small):
    (tmp_path / "notes").mkdir()
    for number in range(4):
        text = f"# Zebra\n\nThe oven is hot. It is day {number}.\n\n# Zebra two\n\nA star is out.\n"
        (tmp_path / "notes" / f"{number}.md").write_text(text)
    own = {"data__corpus": str(tmp_path / "notes"), "data__speech": "", "data__augment": False}
    task = built(shrunk("topic_fast", **small | own))
    batch = task.batch(0)
    assert batch["targets"][0, :3, 0].tolist() == [0, 0, 1]
    assert task._spec.tokenizer.encode(["z"])[0][0] not in batch["pieces"]


def test_a_tfds_corpus_is_read_as_it_is_needed(small, monkeypatch):
    task = built(shrunk("topic_fast", **small | {"data__corpus": "tfds:segjax_topics/pages"}))
    reads, read = [], topic_data.read_sentences
    monkeypatch.setattr(topic_data, "read_sentences", lambda *a: reads.append(a) or read(*a))
    first, again = task.batch(3), task.batch(3)
    assert reads and first["lengths"].min() > 0
    assert (first["pieces"] == again["pieces"]).all()
