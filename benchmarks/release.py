"""The command's speed over an earlier release's, once each has started.

    git worktree add ../release f3baa33
    python benchmarks/release.py ../release [edus chunks tiny-chunks chapters ...]

The folder holds the release's `segjax` package, which runs on this environment's libraries. Needs
GUM and podcast-syntax under $SEGJAX_DATA. On a busy machine, only the CPU times mean anything.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from gum_as_treebank import pieces
from speed import SEGJAX, cost, in_turns, report_speed, with_cache, write_jsonl, write_speech

from segjax._corpora.loading import load_edu_corpus

# Each job's arguments, and its input: every Nth document of GUM's train split, N pairs of its
# sentences, or N hours of speech.
JOBS = {
    "edus": (["edus"], "gum", 1),
    "chunks": (["chunks", "--max-words=200"], "gum", 1),
    "tiny-chunks": (["chunks", "--max-words=200"], "pairs", 5000),
    "chapters": (["chapters", "--input-format=timestamped"], "speech", 10),
    "edu-accurate": (["edus", "--model=edu-accurate"], "gum", 12),
    "topic-accurate": (["topics", "--model=topic-accurate"], "gum", 12),
}


def write_inputs(folder: Path, kind: str, amount: int) -> tuple[Path, Path]:
    """A file that only starts the command, and the file to time it on."""
    if kind == "speech":
        (folder / "line.txt").write_text("[0:00] Welcome to the show.\n")
        return folder / "line.txt", write_speech(folder / "speech.txt", amount)
    documents = [gold.document for gold in load_edu_corpus("eng.erst.gum", "train")]
    texts = [document.text for document in documents[::amount]]
    if kind == "pairs":
        texts = [pair for d in documents for pair in pieces(d.text, d.sentence_starts[::2])]
        texts = texts[:amount]
    line = write_jsonl(folder / "line.jsonl", ["It rained, so we left."])
    return line, write_jsonl(folder / "gum.jsonl", texts)


def compare(job: str, release: Path, folder: Path, rounds: int) -> None:
    arguments, *amount = JOBS[job]
    files = write_inputs(folder, *amount)
    run = partial(cost, *SEGJAX, *arguments, "--format=jsonl", repeats=1)
    packages = {"old": release, "new": Path(__file__).resolve().parent.parent}
    runs = [
        partial(run, file, cwd=package, env=with_cache(folder / name))
        for name, package in packages.items()
        for file in files
    ]
    report_speed(f"{job}, our speed over the release's", in_turns(runs, rounds))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("release", type=Path, help="the folder that holds its segjax package")
    parser.add_argument("jobs", nargs="*", help=f"by default all: {', '.join(JOBS)}")
    parser.add_argument("--rounds", type=int, default=9)
    flags = parser.parse_args()
    if not (flags.release / "segjax" / "__init__.py").is_file():
        parser.error(f"{flags.release} holds no segjax package")
    if unknown := set(flags.jobs) - JOBS.keys():
        parser.error(f"there is no job {min(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        for job in flags.jobs or JOBS:
            compare(job, flags.release, Path(scratch), flags.rounds)


if __name__ == "__main__":
    main()
