"""Speed and memory of the whole `segjax` command, as ratios within this run.

    python benchmarks/speed.py [start] [edus] [scaling] [lines] [chapters] [titles]
        [topic-fast] [topic-accurate]

Needs GUM, GCDT, podcast-syntax and wiki2015-long under $SEGJAX_DATA, and an idle Linux machine.
"Once started" means less the time of the same command on one line, with the compilation cache warm.
The last part takes a quarter of an hour or more.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gum_as_treebank import pieces

from segjax._corpora.loading import load_edu_corpus, load_topic_corpus
from segjax._formats.times import short_stamp
from segjax._text.scripts import count_words

SEGJAX = (sys.executable, "-m", "segjax")


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    cpu_seconds: float


def cost(*command: object, repeats: int = 3, **popen: Any) -> Cost:
    """The fastest of several runs."""
    runs = []
    for _ in range(repeats):
        began = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **popen)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        seconds, cpu_seconds = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
        runs.append(Cost(seconds, usage.ru_maxrss * 1024 / 1e9, cpu_seconds))
    return min(runs)


def in_turns(runs: Sequence[Callable[[], Cost]], rounds: int) -> np.ndarray:
    """Returns [rounds, runs, 3] costs, after a round that only fills the caches."""
    return np.array([[run() for run in runs] for _ in range(1 + rounds)])[1:]


def report_speed(title: str, costs: np.ndarray) -> None:
    """Takes `in_turns` of four runs: a rival's start and its whole job, and then ours."""

    def ratio(costs: np.ndarray) -> np.ndarray:
        return (costs[..., 1] - costs[..., 0]) / (costs[..., 3] - costs[..., 2])

    seconds, _, cpu_seconds = costs.transpose(2, 0, 1)
    low, median, high = np.percentile(ratio(seconds), [0, 50, 100])
    print(
        f"{title}: {ratio(seconds.min(axis=0)):.2f} from the best times, and "
        f"{ratio(cpu_seconds.min(axis=0)):.2f} in CPU time; round by round {median:.2f} "
        f"({low:.2f} to {high:.2f})"
    )


def matrix_gigaflops(size: int = 2048) -> float:
    matrix = np.random.default_rng(0).random((size, size), np.float32)
    seconds = []
    for _ in range(10):
        began = time.perf_counter()
        matrix @ matrix
        seconds.append(time.perf_counter() - began)
    return 2 * size**3 / min(seconds) / 1e9


def write_jsonl(path: Path, texts: list[str]) -> Path:
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    return path


def repeated(texts: list[str], words: int) -> list[str]:
    taken, stream = [], cycle(texts)
    while words > 0:
        taken.append(next(stream))
        words -= count_words(taken[-1])
    return taken


def with_cache(folder: Path) -> dict[str, str]:
    """An environment in which the command keeps its programs in `folder`, and nowhere else."""
    others = {k: v for k, v in os.environ.items() if not ("CACHE" in k and k.startswith("JAX_"))}
    return others | {"SEGJAX_CACHE": str(folder)}


def start_up(folder: Path) -> None:
    (folder / "paragraph.txt").write_text("It rained all day, so we left before dark. " * 8)
    command, costs = (*SEGJAX, "edus", folder / "paragraph.txt"), []
    for turn in range(5):
        run = partial(cost, repeats=1, env=with_cache(folder / f"cache{turn}"))
        first, jax = run(*command), run(sys.executable, "-c", "import jax; jax.devices()")
        costs.append([jax, first, run(*command), run(*SEGJAX, "--help")])
    seconds = np.median(costs, axis=0)[:, 0]
    for name, taken in zip(("JAX", "first run", "later runs", "--help"), seconds, strict=True):
        print(f"{name}: {taken:.2f} s, {taken / seconds[0]:.2f} times JAX's start-up")


def one_liners(folder: Path) -> None:
    """The same tokens as whole documents, and as one document for each sentence."""
    documents = [labelled.document for labelled in load_edu_corpus("eng.erst.gum", "train")]
    sentences = [
        sentence
        for document in documents
        for sentence in pieces(document.text, document.sentence_starts or ())
    ]
    one = write_jsonl(folder / "one.jsonl", sentences[:1])
    long = write_jsonl(folder / "long.jsonl", [document.text for document in documents])
    files = one, long, one, write_jsonl(folder / "short.jsonl", sentences)
    runs = [partial(cost, *SEGJAX, "edus", "--format=jsonl", file, repeats=1) for file in files]
    report_speed("one-line documents' speed over long ones'", in_turns(runs, rounds=9))


def edus(folder: Path) -> None:
    documents = [labelled.document for labelled in load_edu_corpus("eng.erst.gum", "train")]
    texts = [document.text for document in documents]
    command = (*SEGJAX, "edus", "--format=jsonl")
    start = cost(*command, write_jsonl(folder / "line.jsonl", ["It rained, so we left."]))
    seconds = cost(*command, write_jsonl(folder / "gum.jsonl", texts)).seconds - start.seconds
    speed = sum(len(document.token_starts or ()) for document in documents) / seconds
    rate = matrix_gigaflops()
    print(f"edus: {speed:,.0f} tokens/s at {rate:.0f} GFLOP/s, {speed / rate:.0f} for each GFLOP/s")


def scaling(folder: Path) -> None:
    """Time and memory for 100,000 words and for a million, in English and in Chinese."""
    line = write_jsonl(folder / "line.jsonl", ["It rained, so we left."])
    shapes: dict[str, Any] = {"many documents": list, "one document": lambda t: ["\n\n".join(t)]}
    jobs = ["edus"], ["chunks", "--max-words=200"]
    for corpus, job, shape in product(("eng.erst.gum", "zho.rst.gcdt"), jobs, shapes):
        texts = [gold.document.text for gold in load_edu_corpus(corpus, "train")]
        command, tenth = (*SEGJAX, *job, "--format=jsonl"), repeated(texts, 100_000)
        start = cost(*command, line, repeats=2).seconds
        small = cost(*command, write_jsonl(folder / "a.jsonl", shapes[shape](tenth)), repeats=2)
        large = cost(
            *command, write_jsonl(folder / "b.jsonl", shapes[shape](tenth * 10)), repeats=1
        )
        print(
            f"{job[0]}, {corpus} as {shape}: a million words take {large.seconds - start:.1f} s "
            f"once started, {(large.seconds - start) / (small.seconds - start):.1f} times a "
            f"tenth, and peak at {large.gigabytes:.2f} GB"
        )


def write_speech(path: Path, hours: int) -> Path:
    """The first hour of as many episodes, one after the other, as timestamped lines."""
    episodes = (labelled.document for labelled in load_topic_corpus("podcast-syntax", "dev"))
    long_enough = cycle(episode for episode in episodes if (episode.duration or 0) > 3600)
    lines = [
        f"[{short_stamp(3600 * hour + cue.start_time)}] {episode.text[cue.start : cue.end]}\n"
        for hour, episode in enumerate(islice(long_enough, hours))
        for cue in episode.cues
        if cue.start_time is not None and cue.start_time < 3600
    ]
    path.write_text("".join(lines), "utf-8")
    return path


def chapters(folder: Path) -> None:
    write_speech(folder / "hour.txt", 1)
    (folder / "line.txt").write_text("[0:00] Welcome to the show.\n")
    command = (*SEGJAX, "chapters", "--input-format=timestamped", "--format=jsonl")
    hour, line = (cost(*command, folder / name).seconds for name in ("hour.txt", "line.txt"))
    print(f"chapters: an hour takes {hour:.2f} s, {hour / line:.2f} times a one-line file")


def titles(folder: Path) -> None:
    hour = write_speech(folder / "hour.txt", 1)
    command = (*SEGJAX, "chapters", "--input-format=timestamped", "--title-model=title-accurate")
    seconds, gigabytes, cpu_seconds = cost(*command, hour, repeats=2)
    print(
        f"title-accurate: an hour takes {seconds:.0f} s, or {cpu_seconds:.0f} CPU seconds, "
        f"and peaks at {gigabytes:.2f} GB"
    )


def topics(model: str, folder: Path) -> None:
    documents = (labelled.document for labelled in load_topic_corpus("wiki2015-long", "train"))
    stream = (
        sentence.strip()
        for document in documents
        for sentence in pieces(document.text, document.sentence_starts or ())
    )
    sentences = list(islice(stream, 100_000))

    def one_document(size: int, repeats: int) -> Cost:
        path = folder / "long.jsonl"
        path.write_text(json.dumps({"sentences": sentences[:size]}) + "\n")
        return cost(*SEGJAX, "topics", f"--model={model}", "--format=jsonl", path, repeats=repeats)

    start = one_document(1, repeats=3).seconds
    small, large = one_document(10_000, repeats=2), one_document(100_000, repeats=1)
    ratio = (large.seconds - start) / (small.seconds - start)
    print(
        f"{model}: 100,000 sentences at {100_000 / (large.seconds - start):,.0f} a second, "
        f"{ratio:.1f} times as long as a tenth of them, peak at {large.gigabytes:.2f} GB"
    )


PARTS: dict[str, Callable[[Path], None]] = {
    "start": start_up,
    "edus": edus,
    "scaling": scaling,
    "lines": one_liners,
    "chapters": chapters,
    "titles": titles,
    **{model: partial(topics, model) for model in ("topic-fast", "topic-accurate")},
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](Path(scratch))
