"""A run's folder: which config it belongs to, and its metrics."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ml_collections import ConfigDict

import segjax.config
from segjax._errors import SegjaxError
from segjax._files import atomic_path

FORMAT_VERSION = 1
_RUN, _METRICS = "run.json", "metrics.jsonl"


def check_workdir(workdir: Path, config: ConfigDict) -> None:
    """Refuses a folder that holds another config's run, or something that is no run at all."""
    path = workdir / _RUN
    if not path.exists():
        if workdir.is_file() or any((workdir / name).exists() for name in ("model", "checkpoints")):
            raise SegjaxError(
                f"{workdir} holds files that training would replace: use a new folder"
            )
        return
    try:
        run = json.loads(path.read_bytes())
        version, saved = run["format_version"], run["config"]
    except (ValueError, KeyError, TypeError) as error:
        raise SegjaxError(f"{path} is damaged: restore it, or use a new --workdir") from error
    if version > FORMAT_VERSION:
        raise SegjaxError(f"{workdir} has format version {version}: upgrade segjax to open it")
    # An option that is newer than the run had its default there.
    defaults = _options(getattr(segjax.config, config.task)())
    changes = [
        f"{name} was {(defaults | saved).get(name)!r}, now {value!r}"
        for name, value in _options(config).items()
        if (defaults | saved).get(name) != value
    ]
    if changes:
        raise SegjaxError(
            f"{workdir} belongs to another config ({'; '.join(changes[:5])}): "
            "repeat its command, or use a new --workdir"
        )


def claim_workdir(workdir: Path, config: ConfigDict, step: int) -> None:
    """Records the config, and forgets metrics from after `step`, which are about to be repeated."""
    run = {"format_version": FORMAT_VERSION, "config": _options(config)}
    _replace(workdir / _RUN, json.dumps(run, indent=2) + "\n")
    path = workdir / _METRICS
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    kept = [line for line in lines if line.endswith("\n") and json.loads(line)["step"] <= step]
    _replace(path, "".join(kept))


def log_metrics(workdir: Path, step: int, metrics: Mapping[str, float]) -> None:
    with (workdir / _METRICS).open("a") as file:
        file.write(json.dumps({"step": step} | {k: round(v, 5) for k, v in metrics.items()}) + "\n")


def _replace(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text)


def _options(config: ConfigDict, prefix: str = "") -> dict[str, Any]:
    """The options that decide the weights, by dotted name, as JSON would give them back."""
    options = {}
    for name, value in config.items():
        if not isinstance(value, ConfigDict):
            options[prefix + name] = json.loads(json.dumps(value))
        elif name != "run":
            options |= _options(value, f"{prefix}{name}.")
    return options
