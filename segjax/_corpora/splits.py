"""Train, dev and test splits of a folder of documents."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

from segjax._errors import SegjaxError

SPLITS = ("train", "dev", "test")

_SPELLINGS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    "test": "test",
}


class MissingSplit(SegjaxError):
    """The corpus is there, but has no documents for the split that was asked for."""


def check_split(split: str, allowed: Sequence[str] = SPLITS) -> None:
    if split not in allowed:
        raise SegjaxError(f"unknown split {split!r}; use one of {', '.join(allowed)}")


def files_under(folder: Path) -> list[Path]:
    """The files at any depth, hidden ones aside, in an order that no file system changes."""
    paths = (path for path in folder.rglob("*") if not is_hidden(path.relative_to(folder)))
    return sorted(path for path in paths if path.is_file())


def is_hidden(relative: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in relative.parts)


def split_of_folders(relative: PurePath) -> str | None:
    """The split named by a folder on the way to a file."""
    names = (_SPELLINGS.get(part.lower()) for part in relative.parts[:-1])
    return next(filter(None, names), None)


def split_of_file_name(relative: PurePath) -> str | None:
    """The split that ends a file's name, as in `dev.jsonl` and `eng.erst.gum_dev.conllu.gz`."""
    stem = PurePath(relative.name.lower().removesuffix(".gz")).stem
    return _SPELLINGS.get(re.split(r"[_.-]", stem)[-1])


def named_splits(relatives: Sequence[PurePath]) -> list[str | None]:
    """Each file's split by its path; None throughout for a corpus that is not split.

    File names count only if most have a split, since `driving_test.md` may be just a document.
    """
    by_folder = [split_of_folders(relative) for relative in relatives]
    by_name = [split_of_file_name(relative) for relative in relatives]
    if 2 * sum(map(bool, by_name)) <= by_folder.count(None):
        return by_folder
    return [folder or name for folder, name in zip(by_folder, by_name, strict=True)]


def dev_tenth(names: Iterable[str], seed: int) -> set[str]:
    """A seeded tenth of the names, and at least one of two.

    They are ranked by a hash, so the choice is the same in any order and on any Python.
    """
    ranked = sorted(set(names), key=lambda name: _hash(f"{seed}:{name}"))
    return set(ranked[: max(1, (len(ranked) + 5) // 10)]) if len(ranked) > 1 else set()


def _hash(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="backslashreplace")).digest()
