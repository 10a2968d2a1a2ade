"""The command's flags."""

import argparse
import contextlib
import re
from typing import TYPE_CHECKING, NoReturn

from segjax import __version__
from segjax._formats.times import TIME_UNITS, parse_seconds

if TYPE_CHECKING:
    from segjax._text.result import Level

LEVELS: dict[str, "Level"] = {
    "edus": "edu",
    "sentences": "sentence",
    "topics": "topic",
    "chunks": "chunk",
    "chapters": "chapter",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"segjax: error: {message} (see {self.prog} --help)\n")


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="segjax",
        description="Split text into discourse units, sentences, topics, chunks or chapters.",
        epilog="To train a model: python -m segjax.main --config=configs/demo.py",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"segjax {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers = {}
    for name, summary in {
        "edus": "split into elementary discourse units, roughly clauses",
        "sentences": "split into sentences",
        "topics": "split where the topic changes",
        "chunks": "split into chunks under a hard limit, at natural places",
        "chapters": "turn a transcript into titled chapters",
        "score": "score predicted EDUs or topics against gold ones",
        "models": "list the shipped models",
        "configs": "copy the training configs into a folder",
    }.items():
        parsers[name] = commands.add_parser(
            name, help=summary, description=summary.capitalize() + ".", allow_abbrev=False
        )
    if not argv or argv[0] not in parsers:
        return parser.parse_args(argv or ["--help"])
    if argv[0] in LEVELS:
        _add_segmenting(parsers[argv[0]], argv[0])
    _add_limits(parsers["topics"], parsers["chunks"], parsers["chapters"])
    _add_titling(parsers["chapters"])
    _add_scoring(parsers["score"])
    parsers["configs"].add_argument("folder", nargs="?", default="configs", metavar="FOLDER")
    # Parsed by the command's own parser, so that files may come before, after or among flags.
    return parsers[argv[0]].parse_intermixed_args(argv[1:], argparse.Namespace(command=argv[0]))


def _add_segmenting(parser: argparse.ArgumentParser, command: str) -> None:
    # The formats bring NumPy with them, which would be most of the time of `segjax --help`.
    from segjax._formats.readers.registry import INPUT_FORMATS, READERS
    from segjax._formats.writers.registry import formats_for

    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="or a folder; - or none is standard input")
    model = "edu-fast" if command in ("edus", "sentences") else "topic-fast"
    add("--model", default=model, help=f"a name, model folder or workdir (default: {model})")
    if model == "topic-fast":
        add("--edu-model", default="edu-fast", help="finds sentences and EDUs (default: edu-fast)")
        usual = "speech" if command == "chapters" else "by the kind of input"
        add("--genre", choices=("document", "speech"), help=f"default: {usual}")
    formats = formats_for(LEVELS[command])
    add("--format", choices=formats, default=formats[0], help=f"default: {formats[0]}")
    add("-o", "--output", metavar="FILE", help="default: standard output")
    readers = ", ".join(f"{name} ({reader.summary})" for name, reader in READERS.items())
    add(
        "--input-format",
        choices=INPUT_FORMATS,
        metavar="FORMAT",
        help=f"{readers} (default: recognised from the content)",
    )
    add("--encoding", help="of the input (default: recognised from the content)")
    add(
        "--time-unit",
        choices=TIME_UNITS,
        help="of times that are bare numbers (default: told from the words a second)",
    )
    summary = "adds to a transcript's times, as in --offset=0:30 or --offset=-1:00:00"
    add("--offset", type=_time, metavar="TIME", help=summary)
    add(
        "--shard",
        type=_shard,
        metavar="I/N",
        help="only every Nth document, from number I (0 is first)",
    )


def _add_limits(
    topics: argparse.ArgumentParser,
    chunks: argparse.ArgumentParser,
    chapters: argparse.ArgumentParser,
) -> None:
    for parser, noun in ((topics, "topics"), (chapters, "chapters")):
        parser.add_argument("--count", type=int, metavar="N", help=f"exactly this many {noun}")
        parser.add_argument(
            "--threshold", type=float, metavar="P", help="cut from this probability"
        )
    for bound, word in (("min", "least"), ("max", "most")):
        for unit in ("sentences", "words"):
            summary = f"at {word} this many {unit} a topic"
            topics.add_argument(f"--{bound}-{unit}", type=int, metavar="N", help=summary)
        summary = f"at {word} this long a chapter"
        chapters.add_argument(f"--{bound}-seconds", type=_time, metavar="TIME", help=summary)
    chapters.add_argument("--duration", type=_time, metavar="TIME", help="the recording's length")
    for flag, summary in {
        "--max-words": "the limit in words, as str.split counts them",
        "--max-chars": "or in characters",
        "--max-tokens": "or in the tokens of --tokenizer, special ones included",
        "--min-size": "let short sections share a chunk, to reach N in the limit's unit",
        "--overlap": "repeat up to N, in the limit's unit, of whole sentences or EDUs",
    }.items():
        chunks.add_argument(flag, type=int, metavar="N", help=summary)
    summary = "a hub name, folder, tokenizer.json or tiktoken:NAME"
    chunks.add_argument("--tokenizer", metavar="NAME", help=summary)


def _add_titling(chapters: argparse.ArgumentParser) -> None:
    add = chapters.add_argument
    summary = "your own chapters, as lines such as '1:30 Soil'; missing titles are written"
    add("--marks", metavar="FILE", help=summary)
    add("--audio", metavar="FILE", help="the recording, for the page of --format=html to play")
    summary = "title-fast (the default), title-accurate or a folder"
    add("--title-model", metavar="MODEL", help=summary)
    summary = "or a program, run with no shell, that reads a chapter and prints its title"
    add("--title-command", metavar="COMMAND", help=summary)


def _add_scoring(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD")
    add("predicted", metavar="PREDICTED")
    add("--k", type=int, help="topics: the window of Pk (default: half the mean gold segment)")
    add("--tolerance", type=int, default=1, help="topics: sentences a boundary may be off by")
    add("--protocol", choices=("all", "koshorek"), default="all", help="topics: what counts")
    summary = "tables (the default), the figures, or a page of the mistakes"
    add("--format", choices=("text", "json", "html"), default="text", help=summary)
    add("-o", "--output", metavar="FILE", help="default: standard output")


def _time(value: str) -> float:
    """Reads seconds, m:ss or h:mm:ss, with any sign."""
    with contextlib.suppress(ValueError):
        return float(value)
    match = re.fullmatch(r"([-+]?)(\d+(?::[0-5]\d){1,2}(?:[.,]\d+)?)", value)
    if not match or (seconds := parse_seconds(match[2])) is None:
        raise argparse.ArgumentTypeError(f"{value!r} is not seconds, m:ss or h:mm:ss")
    return -seconds if match[1] == "-" else seconds


def _shard(value: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", value)
    if not match or int(match[1]) >= int(match[2]):
        raise argparse.ArgumentTypeError(f"{value!r} is not I/N with I from 0 to N-1, such as 0/4")
    return int(match[1]), int(match[2])
