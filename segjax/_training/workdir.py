"""A run's folder: its lock, which config and corpus it belongs to, and its checkpoints' places."""

import contextlib
import copy
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock
from ml_collections import ConfigDict

import segjax.config
from segjax._encoders.hub import pinned_revision
from segjax._errors import SegjaxError, warn
from segjax._files import atomic_path
from segjax._runtime.folders import EXPORTED
from segjax._training.hosts import as_the_leader_says, leads
from segjax._training.inventory import Fingerprints
from segjax._training.options import flat_options
from segjax._training.outside import corpus_names
from segjax._training.warm_start import starting_widths

FORMAT_VERSION = 2
CHECKPOINTS = "checkpoints"
_RUN, _LOCK = "run.json", ".lock"
# What these name is fingerprinted, so it may move.
_CORPORA = ("data.corpus", "data.sentences", "data.speech", "data.dev", "distill.text")
# What runs of release 0.1.0 did, where the same config would now do something else.
_AS_RELEASED = {
    "model.bursts": False,
    "model.constrained": True,
    "model.penn_tokens": False,
    "model.whole_words": False,
}


@contextlib.contextmanager
def locked(workdir: Path) -> Iterator[None]:
    """Refuses a workdir that another run is using. The system frees a killed run's lock."""
    if workdir.is_file():
        raise SegjaxError(f"{workdir} is a file: give a folder as --workdir")
    lock, is_new = filelock.FileLock(workdir / _LOCK, timeout=0), not workdir.exists()
    if leads():
        with contextlib.suppress(filelock.Timeout):
            lock.acquire()
    if not as_the_leader_says(lock.is_locked):
        raise SegjaxError(
            f"{workdir} is in use by another run: wait for it to end, or use a new --workdir"
        )
    try:
        yield
    finally:
        if lock.is_locked and is_new and not (workdir / _RUN).exists():
            with contextlib.suppress(OSError):
                (workdir / _LOCK).unlink()
                workdir.rmdir()
        lock.release()


def read_run(workdir: Path) -> dict[str, Any] | None:
    """Reads `run.json`, if there is one."""
    path = workdir / _RUN
    if not path.is_file():
        return None
    try:
        run: dict[str, Any] = json.loads(path.read_bytes())
        version, run["config"] = int(run["format_version"]), dict(run["config"])
    except (ValueError, KeyError, TypeError) as error:
        raise SegjaxError(f"{path} is damaged: restore it, or use a new --workdir") from error
    if version > FORMAT_VERSION:
        raise SegjaxError(f"{workdir} has format version {version}: upgrade segjax to open it")
    return run


def as_begun(workdir: Path, config: ConfigDict) -> ConfigDict:
    """Fills in what the config leaves to the run, or in a new run, to the starting model.

    An option of `_AS_RELEASED` takes the run's own value if it is unset, or newer than the run.
    """
    run, options, widths = read_run(workdir), flat_options(config), starting_widths(config)
    config = copy.deepcopy(config)
    if run is None or not _has_results(workdir):
        config.update_from_flattened_dict(widths)
        return config
    kept = {
        name: run["config"].get(name, was)
        for name, was in _AS_RELEASED.items()
        if name in options and (options[name] is None or name not in run["config"])
    }
    if changed := [name for name, was in kept.items() if options[name] not in (None, was)]:
        flags = " ".join(f"--config.{name}={kept[name]}" for name in changed)
        warn(f"{workdir} began in an earlier segjax, so it goes on with {flags}")
    # A shipped model may have had other widths when the run began.
    kept |= {name: run["config"].get(name, 0) for name in widths}
    config.update_from_flattened_dict(kept)
    return config


def check_workdir(workdir: Path, config: ConfigDict) -> Fingerprints | None:
    """Refuses a folder with another config's results. Returns their corpus, if it is recorded."""
    run = read_run(workdir)
    if not _has_results(workdir):
        return None
    if run is None:
        raise SegjaxError(f"{workdir} holds files that training would replace: use a new folder")
    # An option that is newer than the run had its default there.
    saved = _recorded(getattr(segjax.config, config.task)()) | _AS_RELEASED | run["config"]
    started_in = workdir.resolve() / run["started_in"] if "started_in" in run else Path.cwd()

    def may_change(name: str, was: Any, now: Any) -> bool:
        if name == "train.epochs":
            return bool(now > was)
        if name == "data.test" or (name in _CORPORA and run.get("corpus")):
            return True
        if name.endswith("_revision"):
            source = config[name.removesuffix("_revision")]
            return not source or len({pinned_revision(source, r or None) for r in (was, now)}) == 1
        if isinstance(was, str) and isinstance(now, str):
            return _places(was, started_in) == _places(now, Path.cwd())
        return False

    changes = [
        f"{name} was {was!r}, now {now!r}"
        for name, now in _recorded(config).items()
        if (was := saved.get(name)) != now and not may_change(name, was, now)
    ]
    if changes:
        raise SegjaxError(
            f"{workdir} belongs to another config ({'; '.join(changes[:5])}): "
            "repeat its command, or use a new --workdir"
        )
    return run.get("corpus")


def claim_workdir(workdir: Path, config: ConfigDict, corpus: Fingerprints) -> None:
    """Records what the run's results depend on."""
    run = {"format_version": FORMAT_VERSION, "config": _recorded(config), "corpus": corpus}
    # Relative, so that a project's folder can move. Windows has no path between two drives.
    with contextlib.suppress(ValueError):
        run["started_in"] = Path(os.path.relpath(Path.cwd(), workdir.resolve())).as_posix()
    with atomic_path(workdir / _RUN) as temporary:
        temporary.write_text(json.dumps(run, indent=2) + "\n")


def saved_steps(workdir: Path) -> list[int]:
    """Lists the steps that have a whole checkpoint. One that is being written has a longer name."""
    names = (path.name for path in (workdir / CHECKPOINTS).glob("*"))
    return sorted(int(name) for name in names if name.isdecimal())


def find_checkpoint(workdir: Path, step: str) -> Path:
    """Finds the folder of a step's checkpoint, or of the "latest"."""
    steps = saved_steps(workdir)
    if not steps:
        raise SegjaxError(
            f"{workdir} has no checkpoint yet: train first, or give the run's --workdir"
        )
    if step != "latest" and not (step.isdecimal() and int(step) in steps):
        raise SegjaxError(
            f"{workdir} has no checkpoint {step!r}: give one of {', '.join(map(str, steps))} or "
            "latest (run.keep_checkpoints says how many a run keeps)"
        )
    return workdir / CHECKPOINTS / str(steps[-1] if step == "latest" else int(step))


def _has_results(workdir: Path) -> bool:
    return (workdir / EXPORTED).exists() or bool(saved_steps(workdir))


def _recorded(config: ConfigDict) -> dict[str, Any]:
    """Lists the options outside `run`, as JSON would give them back."""
    options = {k: v for k, v in flat_options(config).items() if not k.startswith("run.")}
    return dict(json.loads(json.dumps(options)))


def _places(listed: str, folder: Path) -> list[Path]:
    return [(folder / Path(name).expanduser()).resolve() for name in corpus_names(listed)]
