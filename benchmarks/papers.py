"""The papers' networks at full size, against PyTorch and against an earlier release.

    pip install ".[elmo]" torch pytorch-crf
    python benchmarks/papers.py VECTORS.txt [elmo tagger topics] [--release=FOLDER]

`elmo` encodes sentences with a full-size ELMo of random weights, and checks that all rivals agree.
`tagger` and `topics` time training steps of configs/rstdt.py and configs/topic_paper.py, with the
optimiser. GUM stands in for the treebank. Compilation is left out of the times.
"""

import argparse
import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from timing import race, report  # isort: split

import numpy as np
from gum_as_treebank import MAIN, pieces, write

from segjax._corpora.downloads import GUM
from segjax._corpora.loading import load_edu_corpus
from segjax._text.tokens import tokenize

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from tiny_elmo import write_tiny_elmo  # noqa: E402

# The sizes of AllenNLP's 2x4096_512_2048cnn_2xhighway: 93.6 million weights.
FULL_SIZE: dict[str, Any] = {
    "char_cnn": {
        "activation": "relu",
        "embedding": {"dim": 16},
        "filters": [[1, 32], [2, 32], [3, 64], [4, 128], [5, 256], [6, 512], [7, 1024]],
        "max_characters_per_token": 50,
        "n_highway": 2,
    },
    "lstm": {
        "cell_clip": 3,
        "dim": 4096,
        "n_layers": 2,
        "proj_clip": 3,
        "projection_dim": 512,
        "use_skip_connections": True,
    },
}
# Training reads ELMo's layers from a cache, so only their width matters to it.
SAME_WIDTH = {
    "char_cnn": FULL_SIZE["char_cnn"] | {"filters": [[1, 32]]},
    "lstm": FULL_SIZE["lstm"] | {"dim": 16},
}
# With fewer sentences, a batch would mix lengths far more than on the treebank.
TRAINING_DOCUMENTS, ELMO_DOCUMENTS = 60, 8


def treebank_options(
    folder: Path, vectors: Path, layout: dict[str, Any], documents: int
) -> dict[str, str]:
    """Writes what configs/rstdt.py reads, for SEGJAX_DATA=folder, and returns its options."""
    for number, labelled in enumerate(load_edu_corpus(GUM, "train")[:documents]):
        write(labelled, folder / MAIN / ("TRAINING" if number else "TEST"))
    files = *write_tiny_elmo(folder / "elmo", layout, deviation=0.02), vectors.resolve()
    names = "model.elmo_options", "model.elmo_weights", "model.word_vectors"
    return dict(zip(names, map(str, files), strict=True))


@contextlib.contextmanager
def worker(package: Path, folder: Path, arguments: list[str]) -> Iterator[Callable[[], None]]:
    """Starts a job in a process that has this version of segjax, and yields a call to run it."""
    command = [sys.executable, ROOT / "benchmarks" / "papers_worker.py", folder, *arguments]
    environment = os.environ | {"PYTHONPATH": str(package), "SEGJAX_CACHE": str(folder)}
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    folder.mkdir()
    with subprocess.Popen(command, cwd=package, env=environment, **pipes) as process:

        def run() -> None:
            process.stdin.write(b"\n")
            if not process.stdout.readline():
                sys.exit(f"the job failed in {package}")

        run()
        yield run


def elmo_job(folder: Path) -> tuple[list[str], list[list[str]]]:
    news = [gold.document for gold in load_edu_corpus(GUM, "train") if gold.genre == "news"]
    sentences = [
        tokenize(sentence, penn=True).words
        for document in news[:ELMO_DOCUMENTS]
        for sentence in pieces(document.text, document.sentence_starts or ())
    ]
    (folder / "sentences").write_bytes(pickle.dumps(sentences))
    files = write_tiny_elmo(folder, FULL_SIZE, deviation=0.02)
    return ["elmo", *map(str, (folder / "sentences", *files))], sentences


def compare(job: str, flags: argparse.Namespace, folder: Path, stack: contextlib.ExitStack) -> None:
    import torch_networks

    if job == "elmo":
        arguments, sentences = elmo_job(folder)
    else:
        options = {"model.word_vectors": str(flags.vectors.resolve())}
        if job == "tagger":
            options = treebank_options(folder, flags.vectors, SAME_WIDTH, TRAINING_DOCUMENTS)
            stack.enter_context(mock.patch.dict(os.environ, SEGJAX_DATA=str(folder)))
        config = "rstdt.py" if job == "tagger" else "topic_paper.py"
        arguments = [f"--config=configs/{config}"]
        arguments += [f"--config.{name}={value}" for name, value in options.items()]
    packages = {"segjax": ROOT} | ({"release": flags.release.resolve()} if flags.release else {})
    rivals: dict[str, Callable[[], Any]] = {
        name: stack.enter_context(worker(package, folder / name, arguments))
        for name, package in packages.items()
    }
    found = {name: pickle.loads((folder / name / "found").read_bytes()) for name in packages}
    if job == "elmo":
        rivals["PyTorch"] = partial(torch_networks.Elmo(*arguments[2:]), sentences)
        for layers in found.get("release"), rivals["PyTorch"]():
            if layers:
                np.testing.assert_allclose(np.vstack(layers), np.vstack(found["segjax"]), atol=2e-3)
        tokens = sum(map(len, sentences))
    else:
        network = torch_networks.Tagger() if job == "tagger" else torch_networks.Hierarchical()
        rivals["PyTorch"] = torch_networks.training(network, found["segjax"])
        tokens = sum(batch.get("words", batch["lengths"]).sum() for batch in found["segjax"])
    seconds = race(rivals, flags.rounds, repeats=1)
    what = f"{len(found['segjax'])} {'sentences' if job == 'elmo' else 'steps'}"
    for name in list(rivals)[1:]:
        pair = {key: seconds[key] for key in ("segjax", name)}
        report(f"{job}, {what} in {seconds['segjax']:.1f} s", pair, tokens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("vectors", type=Path, help="a GloVe or fastText text file, 300 wide")
    parser.add_argument("jobs", nargs="*", default=["elmo", "tagger", "topics"])
    parser.add_argument("--release", type=Path, help="a checkout of the release")
    parser.add_argument("--rounds", type=int, default=3)
    flags = parser.parse_args()
    for job in flags.jobs:
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            compare(job, flags, Path(folder), stack)


if __name__ == "__main__":
    main()
