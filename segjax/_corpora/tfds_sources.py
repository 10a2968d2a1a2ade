"""Corpora named "tfds:NAME", read by random access."""

import contextlib
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from segjax._corpora.lazy import Mapped
from segjax._corpora.splits import MissingSplit
from segjax._errors import SegjaxError

PREFIX = "tfds:"
Item = TypeVar("Item")


def tfds_items(
    source: str, split: str, parse: Callable[[Mapping[str, Any], str], Item]
) -> Sequence[Item]:
    """Prepares the data set if need be. `parse` gets a record, and its place for errors."""
    builder = _prepared(source.removeprefix(PREFIX))
    splits = builder.info.splits
    name = "validation" if split == "dev" and "validation" in splits else split
    if name != "all" and name not in splits:
        raise MissingSplit(f"{source} has no {split} split, only {', '.join(splits)}")
    records = builder.as_data_source(split=name)
    return Mapped(lambda i: parse(records[i], f"{source}, {split} record {i}"), range(len(records)))


def _prepared(name: str) -> Any:
    try:
        from segjax._corpora.tfds_builders import find_builder, tfds
    except ModuleNotFoundError as error:
        raise SegjaxError(str(error)) from error
    builder = find_builder(name)
    if not builder.is_prepared():
        # TFDS prints its progress where our results go.
        with contextlib.redirect_stdout(sys.stderr):
            options = tfds.download.DownloadConfig(try_download_gcs=False)
            builder.download_and_prepare(download_config=options, file_format="array_record")
    return builder
