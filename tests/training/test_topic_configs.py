"""Each real topic config, shrunk, over a tiny random encoder."""

import pytest
from lossless import assert_lossless
from made_topics import record, write_topic_corpus
from runs import assert_every_parameter_moved, shrunk
from tiny_encoder import write_tiny_encoder

from segjax import Document, Segmenter
from segjax._training import topic_reading
from segjax._training.loop import train
from segjax._training.run import run_evaluation
from segjax._training.topic_task import TopicTask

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


def trained(config, workdir):
    task = TopicTask(config)
    train(task, config, workdir)
    assert_every_parameter_moved(task, config, workdir)
    topics = Segmenter.load(workdir).segment(DOCUMENT, count=4)
    assert_lossless(DOCUMENT.text, topics)
    assert len(topics) == 4


def test_topic_fast(tmp_path, small):
    config = shrunk("topic_fast", **small)
    trained(config, tmp_path / "run")
    report = "\n".join(run_evaluation(config, tmp_path / "run", None))
    for part in ("pages, test split", "genre: speech", "koshorek", "no boundary", "within 30 s"):
        assert part in report


def test_markdown_headings_are_labels_and_never_text(tmp_path, small):
    (tmp_path / "notes").mkdir()
    for number in range(4):
        text = f"# Zebra\n\nThe oven is hot. It is day {number}.\n\n# Zebra two\n\nA star is out.\n"
        (tmp_path / "notes" / f"{number}.md").write_text(text)
    own = {"data__corpus": str(tmp_path / "notes"), "data__speech": "", "data__augment": False}
    task = TopicTask(shrunk("topic_fast", **small | own))
    batch = task.batch(0)
    assert batch["targets"][0, :3, 0].tolist() == [1, 0, 1]
    assert task._tokenizer.encode(["z"])[0][0] not in batch["pieces"]


def test_a_tfds_corpus_is_read_as_it_is_needed(small, monkeypatch):
    task = TopicTask(shrunk("topic_fast", **small | {"data__corpus": "tfds:segjax_topics/pages"}))
    reads, read = [], topic_reading.read_sentences
    monkeypatch.setattr(topic_reading, "read_sentences", lambda *a: reads.append(a) or read(*a))
    first, again = task.batch(3), task.batch(3)
    assert reads and first["lengths"].min() > 0
    assert (first["pieces"] == again["pieces"]).all()
