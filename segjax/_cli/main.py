"""The `segjax` command."""

import gc
import signal
import sys
import threading
from argparse import Namespace
from pathlib import Path

from segjax._cli.arguments import parse_arguments
from segjax._cli.process import cache_programs, configure_jax, keep_freed_memory, plain_messages

_FINDS = {"edu": "EDUs, sentences", "topic": "topics, chunks, chapters", "title": "titles"}

_SIGNALS = {SystemExit: signal.SIGTERM, KeyboardInterrupt: signal.SIGINT}
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run() -> None:
    # Unwinding, unlike the default death, removes a half-written output.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.unraisablehook = _repeat_lost_signal
    # Tokens and segments form no cycles, yet making them would set off collection after collection.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    keep_freed_memory()
    status = main(sys.argv[1:])
    gc.freeze()  # Or Python would search all of JAX's objects for cycles on its way out.
    sys.exit(status)


def _repeat_lost_signal(lost: "sys.UnraisableHookArgs") -> None:
    """Raises a signal again that Python dropped inside JAX's garbage collector callback."""
    if number := _SIGNALS.get(lost.exc_type):
        threading.Timer(0.01, signal.raise_signal, [number]).start()
    else:
        sys.__unraisablehook__(lost)


def main(argv: list[str]) -> int:
    """Runs a command. Each imports only what it needs, as start-up is most of a short job."""
    with plain_messages():
        arguments = parse_arguments(argv)
        if arguments.command == "models":
            print(_model_table())
        elif arguments.command == "configs":
            from segjax._config_files import copy_configs

            copy_configs(Path(arguments.folder))
        elif arguments.command == "score":
            _score(arguments)
        else:
            configure_jax()
            from segjax._cli.segmenting import Job

            cache_programs(traced=True)
            return Job(arguments).run()
    return 0


def _score(arguments: Namespace) -> None:
    from segjax._formats.writers.output import check_output, write_output
    from segjax._scoring.comparison import score_files

    files = arguments.gold, arguments.predicted
    check_output(arguments.output, files)
    options = {name: getattr(arguments, name) for name in ("k", "tolerance", "protocol", "format")}
    write_output([score_files(*files, **options), "\n"], arguments.output)


def _model_table() -> str:
    from tabulate import tabulate

    from segjax._runtime.folders import read_config, shipped_models

    rows = []
    for name, folder in shipped_models().items():
        config = read_config(folder)
        megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
        encoder = config["settings"].get("encoder")
        needs = f"{encoder['name']} from the hub, once" if encoder else "nothing"
        rows.append((name, _FINDS[config["task"]], f"{megabytes:.1f} MB", needs))
    return tabulate(rows, ("name", "finds", "size", "needs"), "plain")
