"""Going on from the trained model that `config.start_from` names."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

import segjax.config
from segjax._encoders.adapters import saved_adapters
from segjax._encoders.piece_table import word_piece_table
from segjax._encoders.pieces import PieceTokenizer
from segjax._errors import SegjaxError, warn
from segjax._runtime.folders import SavedModel, find_model, load_model
from segjax._training.progress import say
from segjax._training.task import Variables

# The checksum of the shipped models' tokenizer.json, which spares a download to compare it with.
_KNOWN_TOKENIZERS = {"sentence-transformers/all-MiniLM-L6-v2": 3833435522}
_COLLECTIONS = ("params", "constants")
_NETWORK_WIDTHS = ("flag_width", "hidden", "projection_width", "second_hidden")


def starting_model(config: ConfigDict) -> SavedModel | None:
    """Loads the model to go on from, if any. It must have the config's task and tokenizer."""
    if not config.start_from:
        return None
    saved, model = load_model(find_model(config.start_from)), config.model
    encoder = (saved.settings.get("encoder") or {}).get("name", "")
    if saved.task != config.task:
        cause = f"its task is {saved.task!r}, and this config's is {config.task!r}"
    elif _place(encoder) != _place(model.get("encoder", "")):
        theirs, ours = encoder or "no encoder", model.get("encoder") or "no encoder"
        cause = f"it has the tokenizer and layers of {theirs}, and this config those of {ours}"
    elif (penn := saved.settings.get("penn_tokens", False)) != model.get("penn_tokens", False):
        cause = f"it has another tokenizer, that of model.penn_tokens={penn}"
    elif not model.get("partner") and not _same_pieces(saved.tokenizer, model):
        cause = f"it has another tokenizer than model.table, which is {model.get('table')!r}"
    else:
        return saved
    raise SegjaxError(
        f"start_from cannot be {config.start_from}: {cause}; use the config that trained it"
    )


def starting_widths(config: ConfigDict) -> dict[str, int]:
    """Returns the starting EDU model's widths as options, unless the config sets one of its own."""
    if config.task != "edu" or not (saved := starting_model(config)):
        return {}
    usual, table = segjax.config.edu().model, _arrays(saved.variables).get("table")
    widths = {name: saved.settings["network"].get(name, 0) for name in _NETWORK_WIDTHS}
    widths["table_columns"] = usual.table_columns if table is None else table.shape[1]
    if any(config.model[name] != usual[name] for name in widths):
        return {}
    return {f"model.{name}": width for name, width in widths.items()}


def piece_tokenizer(config: ConfigDict) -> PieceTokenizer:
    """Loads the tokenizer of `model.table`: the starting model's copy, if there is one."""
    if (saved := starting_model(config)) and saved.tokenizer:
        return PieceTokenizer(saved.tokenizer, saved.name)
    return PieceTokenizer.load(config.model.table, revision=config.model.table_revision or None)


def piece_table(config: ConfigDict) -> np.ndarray:
    """Returns the embeddings of `model.table`: the starting model's, if they are as wide."""
    model, saved = config.model, starting_model(config)
    table = _arrays(saved.variables).get("table") if saved else None
    if table is not None and table.shape[1] == model.table_columns:
        return table
    revision = model.table_revision or None
    return word_piece_table(model.table, revision=revision, columns=model.table_columns)


def inherited_adapters(config: ConfigDict) -> Variables:
    """Returns the starting model's adapters, if this run leaves the encoder as it finds it."""
    saved = None if config.model.adapter_rank else starting_model(config)
    return saved_adapters(saved.variables) if saved else {}


def overlaid(fresh: Variables, config: ConfigDict) -> Variables:
    """Puts the starting model's arrays in place of those of the same name and shape."""
    saved = starting_model(config)
    theirs = _arrays(saved.variables) if saved else {}

    def chosen(path: Any, ours: np.ndarray) -> np.ndarray:
        array = theirs.get(_name(path), ours)
        return array if array.shape == ours.shape else ours

    return fresh | {k: jax.tree.map_with_path(chosen, fresh[k]) for k in _COLLECTIONS if k in fresh}


def started(fresh: Variables, config: ConfigDict) -> Variables:
    """Returns `overlaid`, and says what it took."""
    if not config.start_from:
        return fresh
    variables, before = overlaid(fresh, config), _arrays(fresh)
    left = [name for name, array in _arrays(variables).items() if array is before[name]]
    if len(left) == len(before):
        raise SegjaxError(
            f"start_from cannot be {config.start_from}: none of its arrays fits this network; "
            "use the config that trained it"
        )
    say(f"Took {len(before) - len(left)} of {len(before)} arrays from {config.start_from}")
    if layers := ", ".join(sorted({name.partition("/")[0] for name in left})):
        warn(
            f"{config.start_from} has other shapes, or nothing, for weights of {layers}, so those "
            "start anew: give the model the sizes that it was trained with"
        )
    return variables


def _arrays(variables: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Names arrays without their collection: a table is tuned in one run, and frozen in another."""
    trees = (variables.get(name, {}) for name in _COLLECTIONS)
    return {_name(path): leaf for tree in trees for path, leaf in jax.tree.leaves_with_path(tree)}


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator="/")


def _place(name: str) -> Path | None:
    return Path(name).expanduser().resolve() if name else None


def _same_pieces(definition: str | None, model: ConfigDict) -> bool:
    if not definition or not model.get("table"):
        return not definition and not model.get("table")
    if zlib.crc32(definition.encode()) == _KNOWN_TOKENIZERS.get(model.table):
        return True
    own = PieceTokenizer.load(model.table, revision=model.table_revision or None).to_json()
    return bool(json.loads(own)["model"]["vocab"] == json.loads(definition)["model"]["vocab"])
