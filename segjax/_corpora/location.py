"""Where corpora lie on disk."""

import os
from pathlib import Path

from segjax._errors import SegjaxError


def data_root() -> Path:
    """The folder named by SEGJAX_DATA, or ./data."""
    return Path(os.environ.get("SEGJAX_DATA") or "data").expanduser()


def find_corpus(source: str, task: str) -> Path:
    """The corpus of that name in the task's folder under the data root, or else at that path."""
    root = data_root() / task
    is_name = source not in ("", "..") and Path(source).name == source
    if is_name and (root / source).exists():
        return root / source
    if source and (path := Path(source).expanduser()).exists():
        return path
    known = sorted(path.name for path in root.glob("*") if path.is_dir())
    raise SegjaxError(
        f"no corpus {source!r}: it is neither a path nor a folder in {root}"
        + (f" (which has {', '.join(known)})" if known else "")
        + "; give the path of your labelled files, or set SEGJAX_DATA"
    )
