"""The values that each option may take. They are checked before a run reads anything."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import regex
from ml_collections import ConfigDict

from segjax._corpora.splits import parse_fold
from segjax._errors import SegjaxError


class Rule(NamedTuple):
    wanted: str
    holds: Callable[[Any], bool]


def _one_of(*choices: str) -> Rule:
    return Rule(" or ".join(map(repr, choices)), choices.__contains__)


def _is_script(name: str) -> bool:
    try:
        return not name or bool(regex.compile(rf"\p{{{name}}}"))
    except regex.error:
        return False


_NUMBER = Rule("a finite number, 0 or more", lambda value: 0 <= value < math.inf)
_COUNT = Rule("1 or more", lambda value: value >= 1)
_SHARE = Rule("from 0 to 1", lambda value: 0 <= value <= 1)
_RATE = Rule("0 or more, and below 1", lambda value: 0 <= value < 1)

# A number with no row here is a `_SHARE` if its name ends like one, and else a `_NUMBER`.
_RULES = {
    "seed": Rule("from 0 to 2**63 - 1", lambda value: 0 <= value < 2**63),
    "data.bare": _SHARE,
    "data.lower": _SHARE,
    "data.spaced": _SHARE,
    "data.sentences_given": _SHARE,
    "data.row_length": _COUNT,
    "data.most_sentences": _COUNT,
    "data.most_speech": _COUNT,
    "data.protocol": _one_of("all", "koshorek"),
    "distill.doubted": _SHARE,
    "distill.words": _COUNT,
    "model.attention_window": Rule("0 or more, or -1 for unbounded", lambda value: value >= -1),
    "model.encoder_layers": Rule(
        "one or more layers' numbers, as in (4,6,8)",
        lambda layers: bool(layers) and all(type(n) is int and n >= 0 for n in layers),
    ),
    "model.hidden": _COUNT,
    "model.pooling": _one_of("mean", "max"),
    "model.script": Rule("a Unicode script, such as 'Latin' or 'Han', or ''", _is_script),
    "model.table_columns": _COUNT,
    "model.window": _COUNT,
    "model.word_width": _COUNT,
    "noise.dropout": _RATE,
    "noise.word_dropout": _RATE,
    "run.checkpoint_seconds": Rule("0 or more", lambda value: value >= 0),
    "run.log_steps": _COUNT,
    "train.average_decay": _SHARE,
    "train.batch_size": _COUNT,
    "train.clip_norm": Rule("above 0", lambda value: value > 0),
    "train.epochs": _COUNT,
    "train.learning_rate": Rule("above 0, and finite", lambda value: 0 < value < math.inf),
    "train.schedule": _one_of("constant", "cosine"),
}


def flat_options(config: ConfigDict, prefix: str = "") -> dict[str, Any]:
    """Lists every option by its dotted name."""
    options: dict[str, Any] = {}
    for name, value in config.items():
        is_group = isinstance(value, ConfigDict)
        options |= flat_options(value, f"{prefix}{name}.") if is_group else {prefix + name: value}
    return options


def check_options(config: ConfigDict) -> None:
    options = flat_options(config)
    for name, value in options.items():
        rule = _RULES.get(name)
        if rule is None and type(value) in (int, float):
            rule = _SHARE if name.endswith(("share", "threshold")) else _NUMBER
        if rule and value is not None and not rule.holds(value):
            raise SegjaxError(f"{name} is {value!r}: it must be {rule.wanted}")
    if fold := options.get("data.fold"):
        parse_fold(fold)
    if "model.margin" in options and 2 * config.model.margin >= config.model.window:
        raise SegjaxError("model.margin must be less than half of model.window")
    if sum(options.get(f"data.{copy}", 0) for copy in ("bare", "lower", "spaced")) > 1:
        raise SegjaxError("data.bare, data.lower and data.spaced must add up to at most 1")
    if not options.get("model.constrained", True) and not config.model.by_sentence:
        raise SegjaxError("model.constrained=False needs model.by_sentence=True")
    if options.get("model.adapter_rank") and options.get("model.encoder") == "":
        raise SegjaxError("model.adapter_rank needs an encoder to tune: set model.encoder")
    if options.get("model.told_corpus") and not config.model.flag_width:
        raise SegjaxError("model.told_corpus is a learned feature: set model.flag_width above 0")
    if options.get("model.by_sentence") and (config.data.sentences or config.data.generated):
        raise SegjaxError(
            "model.by_sentence finds no sentences: clear data.sentences and generated"
        )
    if options.get("distill.teacher") and config.model.penn_tokens:
        raise SegjaxError("distill.teacher labels segjax's own tokens: set model.penn_tokens=False")
    if options.get("distill.teacher") and not config.distill.text:
        raise SegjaxError("distill.teacher is set, so name the text to label in distill.text")
