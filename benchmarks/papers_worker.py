"""Runs one of papers.py's jobs at each line of input, with whichever segjax is on the path."""

import pickle
import runpy
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

import timing  # noqa: F401

# isort: split
import jax

from segjax._encoders.elmo import ElmoEncoder
from segjax._encoders.resources import ElmoFiles, LocalFile
from segjax._training.step import initial_state, make_optimizer, make_step, replicate

FOLDER = Path(sys.argv.pop(1))
MOST_STEPS = 8


def serve(run: Callable[[], object]) -> None:
    """Answers each line when the job is done, and keeps the first run's results."""
    for number, _ in enumerate(sys.stdin):
        found = run()
        if not number:
            (FOLDER / "found").write_bytes(pickle.dumps(found))
        print(flush=True)


def encode(sentences: str, *files: str) -> None:
    encoder = ElmoEncoder(ElmoFiles(*(LocalFile.of(Path(file)) for file in files)))
    rows = [SimpleNamespace(words=words) for words in pickle.loads(Path(sentences).read_bytes())]
    serve(lambda: list(encoder(rows)))


def train(task: Any, config: Any, *_: object) -> None:
    """Takes the loop's place in `segjax.main`, so that the process is set up as it is for users."""
    optimizer = make_optimizer(config.train, 1)
    state = replicate(initial_state(task.initial_variables(jax.random.key(0)), optimizer))
    step = make_step(task, optimizer, average_decay=config.train.average_decay, seed=0)
    steps = range(min(task.steps_per_epoch, MOST_STEPS))
    batches = [task.batch(number) for number in steps]
    serve(lambda: jax.block_until_ready([step(state, number)[1] for number in steps]) and batches)


if sys.argv[1] == "elmo":
    encode(*sys.argv[2:])
else:
    sys.argv.append(f"--workdir={FOLDER / 'run'}")
    with mock.patch("segjax._training.run.train", train):
        runpy.run_module("segjax.main", run_name="__main__")
