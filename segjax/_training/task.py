"""What the training loop needs to know about a task."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol, TypeVar

import jax
import numpy as np

from segjax._runtime.folders import SavedModel

Variables = dict[str, Any]
Result = TypeVar("Result")


class Task(Protocol):
    """A network with its data.

    Its variables are Flax's: `params` are trained, and `constants` are saved with them. `frozen`
    may hold a pretrained network, which only `loss` gets, and which is never saved.
    """

    steps_per_epoch: int

    def initial_variables(self, key: jax.Array) -> Variables: ...

    def batch(self, step: int) -> dict[str, np.ndarray]:
        """Makes rows from the step and the config alone, so that a resumed run sees the same."""
        ...

    def loss(
        self, variables: Variables, batch: Mapping[str, jax.Array], keys: jax.Array
    ) -> tuple[jax.Array, jax.Array]:
        """Returns the summed loss, and the count to divide it by. Rows of zeros add to neither."""
        ...

    def evaluate(self, variables: Variables) -> dict[str, float]:
        """Scores dev. The model with the highest `score` is kept."""
        ...

    def export(self, variables: Variables) -> SavedModel:
        """Describes the whole model, with `params` as they are."""
        ...


def once_for_each(on_dev: Callable[[Variables], Result]) -> Callable[[Variables], Result]:
    """Remembers the last result, since the weights that were just scored are exported next."""
    last: tuple[Variables, Result] | None = None

    def remembered(variables: Variables) -> Result:
        nonlocal last
        if last is None or last[0] is not variables:
            last = variables, on_dev(variables)
        return last[1]

    return remembered
