"""Where corpora lie on disk."""

import os
from pathlib import Path


def data_root() -> Path:
    """The folder named by SEGJAX_DATA, or ./data."""
    return Path(os.environ.get("SEGJAX_DATA") or "data").expanduser()
