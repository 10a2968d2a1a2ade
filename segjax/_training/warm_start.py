"""Fine-tuning: what a run takes from the trained model that it starts from."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from ml_collections import ConfigDict

import segjax.config
from segjax._edus.settings import TaggerConfig
from segjax._encoders.adapters import saved_adapters
from segjax._encoders.embeddings import pca_embeddings
from segjax._encoders.subwords import SubwordTokenizer
from segjax._encoders.wordpiece import Tokenizer, load_tokenizer
from segjax._errors import SegjaxError, warn
from segjax._runtime.checkpoints import flattened, unflattened
from segjax._runtime.folders import SavedModel, is_vocabulary, open_saved, shipped_models
from segjax._training.progress import say
from segjax._training.task import Variables
from segjax._training.vocabulary import extend_model, is_extension

# What the shipped models' vocabularies come from, which spares a download to compare them with.
_SHIPPED_TABLE, _SHIPPED_VOCABULARIES = (
    "sentence-transformers/all-MiniLM-L6-v2",
    (3833435522, 1719490293),
)
_COLLECTIONS = ("params", "constants")
_NETWORK_WIDTHS = ("flag_width", "hidden", "projection_width", "second_hidden")


def load_start(config: ConfigDict) -> SavedModel | None:
    """Loads the model that `start_from` names, if any, and checks that it fits the config."""
    if not config.start_from:
        return None
    start = replace(open_saved(config.start_from), name=config.start_from)
    if cause := _mismatch(start, config):
        raise SegjaxError(
            f"start_from cannot be {start.name}: {cause}; use the config that trained it"
        )
    if (extend := config.get("extend")) and extend.encoder:
        start = extend_model(start, extend.encoder, extend.revision or None, extend.size)
    return _with_suffix_rows(start, config.model.suffix_rows) if config.task == "edu" else start


def inherited_widths(config: ConfigDict, start: SavedModel | None) -> dict[str, int]:
    """Returns the starting EDU model's widths as options, unless the config sets one of its own."""
    if config.task != "edu" or not start:
        return {}
    usual, table = segjax.config.edu().model, _arrays(start.variables).get("table")
    widths = {name: start.settings["network"].get(name, 0) for name in _NETWORK_WIDTHS}
    widths["suffix_rows"] = _suffix_rows(start)
    widths["table_columns"] = usual.table_columns if table is None else table.shape[1]
    if any(config.model[name] != usual[name] for name in widths):
        return {}
    return {f"model.{name}": width for name, width in widths.items()}


def inherited_features(start: SavedModel | None) -> dict[str, bool]:
    """Returns the value of each option that follows the starting model while it is unset."""
    if not start:
        return {"model.whole_words": True, "model.bursts": False}
    encoder, features = (start.settings.get(name) or {} for name in ("encoder", "features"))
    return {
        "model.whole_words": encoder.get("whole_words", False),
        "model.bursts": bool(features.get("bursts")),
    }


def subword_tokenizer(config: ConfigDict, start: SavedModel | None) -> Tokenizer:
    """Loads the tokenizer of `model.table`: the starting model's copy, if there is one."""
    if start and start.tokenizer:
        return load_tokenizer(start.tokenizer, start.name)
    if config.model.table in shipped_models():
        return load_tokenizer(_shipped_embeddings(config.model)[0], config.model.table)
    return SubwordTokenizer.load(config.model.table, revision=config.model.table_revision or None)


def embedding_matrix(config: ConfigDict, start: SavedModel | None) -> np.ndarray:
    """Returns the embeddings of `model.table`: the starting model's, if they are as wide."""
    model = config.model
    table = _arrays(start.variables).get("table") if start else None
    if table is not None and table.shape[1] == model.table_columns:
        return table
    if model.table in shipped_models():
        return _shipped_embeddings(model)[1]
    if start and table is not None and is_vocabulary(start.tokenizer):
        raise SegjaxError(
            f"{start.name} has a vocabulary of its own, so its embeddings cannot be made again: "
            f"set model.table_columns={table.shape[1]}"
        )
    revision = model.table_revision or None
    return pca_embeddings(model.table, revision=revision, columns=model.table_columns)


def inherited_adapters(config: ConfigDict, start: SavedModel | None) -> Variables:
    """Returns the starting model's adapters, if this run leaves the encoder frozen."""
    return saved_adapters(start.variables) if start and not config.model.adapter_rank else {}


def load_matching_params(fresh: Variables, start: SavedModel | None) -> Variables:
    """Puts the starting model's arrays in place of those of the same name and shape."""
    theirs = _arrays(start.variables) if start else {}

    def matched(tree: Variables) -> Any:
        ours = flattened(tree)
        same = [name for name in ours.keys() & theirs if ours[name].shape == theirs[name].shape]
        return unflattened(ours | {name: theirs[name] for name in same}, tree)

    return fresh | {kind: matched(fresh[kind]) for kind in _COLLECTIONS if kind in fresh}


def warm_start(fresh: Variables, start: SavedModel) -> Variables:
    """Copies the starting model's matching parameters, and logs which."""
    variables, before = load_matching_params(fresh, start), _arrays(fresh)
    theirs = _arrays(start.variables)
    left = [name for name, array in _arrays(variables).items() if array is not theirs.get(name)]
    if len(left) == len(before):
        raise SegjaxError(
            f"start_from cannot be {start.name}: none of its arrays fits this network; "
            "use the config that trained it"
        )
    say(f"Took {len(before) - len(left)} of {len(before)} arrays from {start.name}")
    # A new adapter changes nothing yet, but one that has no place in this run is lost.
    anew = [name for name in left if name in theirs or not name.startswith("adapters")]
    anew += [name for name in theirs.keys() - before if name.startswith("adapters")]
    if layers := ", ".join(sorted({name.partition("-")[0] for name in anew})):
        warn(
            f"{start.name} has other shapes, or nothing, for weights of {layers}, so those "
            "start anew: give the model the sizes that it was trained with"
        )
    return variables


def _mismatch(start: SavedModel, config: ConfigDict) -> str | None:
    """Says why a model cannot be fine-tuned under a config, if it cannot."""
    model, settings = config.model, start.settings
    if start.task != config.task:
        return f"its task is {start.task!r}, and this config's is {config.task!r}"
    if config.task == "title" and (system := settings["system"]) != model.system:
        return f"its model.system is {system!r}, and this config's is {model.system!r}"
    if model.get("system") == "phrases":
        return None  # It has no encoder, and brings its own vocabulary.
    encoder = (settings.get("encoder") or {}).get("name", "")
    if _place(encoder) != _place(model.encoder):
        theirs, ours = encoder or "no encoder", model.encoder or "no encoder"
        return f"it has the tokenizer and layers of {theirs}, and this config those of {ours}"
    own = settings.get("network", {}).get("attention_module")
    if own and model.attention and model.attention_module is None:
        return f"it has the attention {own}, and model.attention_module is not set"
    if (penn := settings.get("penn_tokens", False)) != model.get("penn_tokens", False):
        return f"it has another tokenizer, that of model.penn_tokens={penn}"
    if not model.get("partner") and not _same_vocabulary(start.tokenizer, model):
        return f"it has another tokenizer than model.table, which is {model.get('table')!r}"
    return None


def _suffix_rows(model: SavedModel) -> int:
    return int(model.settings["network"].get("suffix_rows", TaggerConfig.suffix_rows))


def _with_suffix_rows(start: SavedModel, rows: int) -> SavedModel:
    """Repeats the hashed suffixes' embeddings: modulo a multiple, each suffix keeps its own."""
    had, params = _suffix_rows(start), start.variables["params"]
    if rows <= had or rows % had or "flags" not in params:
        return start
    flags = np.vstack([params["flags"][:had]] * (rows // had) + [params["flags"][had:]])
    return replace(start, variables={**start.variables, "params": {**params, "flags": flags}})


def _arrays(variables: Mapping[str, Any]) -> dict[str, np.ndarray]:
    """Names arrays without their collection: a table is tuned in one run, and frozen in another."""
    return flattened(variables.get("params", {})) | flattened(variables.get("constants", {}))


def _shipped_embeddings(model: ConfigDict) -> tuple[str, np.ndarray]:
    """Returns the tokenizer and the first columns of the shipped model that `table` names."""
    saved, columns = open_saved(model.table), model.table_columns
    table = _arrays(saved.variables).get("table", np.zeros((0, 0)))
    if not saved.tokenizer or table.shape[1] < columns:
        raise SegjaxError(
            f"{model.table} has {table.shape[1]} columns of subword embeddings, and "
            f"model.table_columns is {columns}: lower it, or give another model.table"
        )
    return saved.tokenizer, table[:, :columns]


def _place(name: str) -> Path | None:
    return Path(name).expanduser().resolve() if name else None


def _same_vocabulary(definition: str | None, model: ConfigDict) -> bool:
    if not definition or not model.get("table"):
        return not definition and not model.get("table")
    if model.table in shipped_models():
        return definition == _shipped_embeddings(model)[0]
    if model.table == _SHIPPED_TABLE and zlib.crc32(definition.encode()) in _SHIPPED_VOCABULARIES:
        return True
    own = SubwordTokenizer.load(model.table, revision=model.table_revision or None)
    if is_vocabulary(definition):
        return is_extension(definition, own)
    theirs, ours = (json.loads(text)["model"]["vocab"] for text in (definition, own.serialize()))
    return bool(theirs == ours)
