"""Training or evaluating what a config describes."""

from collections.abc import Iterator
from pathlib import Path

from ml_collections import ConfigDict

from segjax._corpora.edu import load_edu_corpus
from segjax._corpora.splits import MissingSplit
from segjax._errors import SegjaxError, warn
from segjax._inference.edu_model import EduModel
from segjax._inference.folders import find_model, load_model
from segjax._training.edu_evaluation import edu_report
from segjax._training.edu_task import EduTask
from segjax._training.loop import train
from segjax._training.workdir import check_workdir

_POSITIVE = ("epochs", "batch_size", "learning_rate", "clip_norm")


def run_training(config: ConfigDict, workdir: Path) -> None:
    for name in _POSITIVE:
        if not config.train[name] > 0:
            raise SegjaxError(f"train.{name} is {config.train[name]}: it must be above 0")
    check_workdir(workdir, config)
    train(EduTask(config), config, workdir)


def run_evaluation(config: ConfigDict, model: str | Path, split: str | None) -> Iterator[str]:
    """A report on the config's corpus. By default on its test split, or on dev if it has none."""
    saved = load_model(find_model(model))
    if saved.task != config.task:
        raise SegjaxError(f"{model} finds {saved.task}s: give a config for that task")
    name = config.data.corpus
    try:
        corpus = load_edu_corpus(name, split or "test", seed=config.seed)
    except MissingSplit:
        if split:
            raise
        warn(f"{name} has no test split, so this scores dev, on which the model was chosen")
        split = "dev"
        corpus = load_edu_corpus(name, split, seed=config.seed)
    yield f"{model} on {name}, {split or 'test'} split"
    yield from edu_report(EduModel.from_saved(saved), corpus)
