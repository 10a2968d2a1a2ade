"""One optimiser step, jitted and data-parallel over all devices of all hosts."""

from collections.abc import Callable, Mapping
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from ml_collections import ConfigDict

from segjax._errors import SegjaxError
from segjax._training.task import Task

State = dict[str, Any]
_ROWS, _EVERYWHERE = PartitionSpec("rows"), PartitionSpec()


def make_optimizer(train: ConfigDict, steps: int) -> optax.GradientTransformation:
    rate = train.learning_rate
    if train.schedule == "cosine":
        warmup = min(200, steps // 10)
        rate = optax.warmup_cosine_decay_schedule(rate / 20, rate, warmup, steps, rate / 50)
    elif train.schedule != "constant":
        raise SegjaxError(f"train.schedule is {train.schedule!r}: use 'constant' or 'cosine'")
    return optax.chain(
        # L2 is part of the loss, so its gradient is clipped and scaled with the rest.
        optax.add_decayed_weights(train.l2, mask=_decayed),
        optax.clip_by_global_norm(train.clip_norm),
        optax.adamw(rate, weight_decay=train.weight_decay, mask=_decayed),
    )


def initial_state(variables: Mapping[str, Any], optimizer: optax.GradientTransformation) -> State:
    parameters = variables["params"]
    return {
        "step": np.int32(0),
        "parameters": parameters,
        "average": parameters,
        "optimizer": optimizer.init(parameters),
        "constants": variables.get("constants", {}),
        "best": parameters,
        "best_score": np.float32(-np.inf),
    }


def replicate(tree: Any) -> Any:
    """Puts the same host values on every device."""
    return jax.tree.map(lambda leaf: _place(np.asarray(leaf), _EVERYWHERE), tree)


def make_step(
    task: Task, optimizer: optax.GradientTransformation, *, average_decay: float, seed: int
) -> Callable[[State, int], tuple[State, jax.Array]]:
    """Returns a function from a state and its step number to the next state and the mean loss."""

    def gradients(state: State, batch: Mapping[str, jax.Array]) -> Any:
        step_key = jax.random.fold_in(jax.random.key(seed), state["step"])
        keys = jax.vmap(lambda row: jax.random.fold_in(step_key, row))(batch["row"])

        def summed(parameters: Any) -> tuple[jax.Array, jax.Array]:
            return task.loss({"params": parameters, "constants": state["constants"]}, batch, keys)

        local = jax.value_and_grad(summed, has_aux=True)(state["parameters"])
        (loss, count), total = jax.lax.psum(local, "rows")
        return jax.tree.map(lambda value: value / jnp.maximum(count, 1), (loss, total))

    @jax.jit
    def update(state: State, batch: Mapping[str, jax.Array]) -> tuple[State, jax.Array]:
        loss, gradient = jax.shard_map(
            gradients,
            mesh=_mesh(),
            in_specs=(_EVERYWHERE, _ROWS),
            out_specs=_EVERYWHERE,
            check_vma=False,
        )(state, batch)
        changes, moments = optimizer.update(gradient, state["optimizer"], state["parameters"])
        parameters = optax.apply_updates(state["parameters"], changes)
        step = state["step"] + 1
        # Without this warm-up, a short run's average would still be mostly the initial weights.
        decay = jnp.minimum(average_decay, (1 + step) / (10 + step))
        average = optax.incremental_update(parameters, state["average"], 1 - decay)
        changed = {"step": step, "parameters": parameters, "average": average, "optimizer": moments}
        return changed, loss

    def step(state: State, number: int) -> tuple[State, jax.Array]:
        changed, loss = update(state, _shard(task.batch(number)))
        return state | changed, loss

    return step


def _shard(batch: dict[str, np.ndarray]) -> dict[str, jax.Array]:
    rows = len(batch["lengths"])
    empty = -rows % jax.device_count()

    def place(array: np.ndarray) -> jax.Array:
        if empty:
            array = np.concatenate([array, np.zeros((empty, *array.shape[1:]), array.dtype)])
        return _place(array, _ROWS)

    return {name: place(a) for name, a in (batch | {"row": np.arange(rows, dtype="i4")}).items()}


def _place(array: np.ndarray, spec: PartitionSpec) -> jax.Array:
    sharding = NamedSharding(_mesh(), spec)
    return jax.make_array_from_callback(array.shape, sharding, lambda index: array[index])


def _mesh() -> Mesh:
    return Mesh(jax.devices(), ("rows",))


def _decayed(parameters: Any) -> Any:
    """Decay would wipe out what a pretrained table knows of the words that training lacks."""
    return jax.tree.map_with_path(lambda path, _: path[-1].key not in ("bias", "table"), parameters)
