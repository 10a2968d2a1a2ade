"""A run's whole state on disk. The only file that touches Orbax."""

from pathlib import Path
from typing import Any, Self

import jax
import orbax.checkpoint as ocp

from segjax._errors import SegjaxError


class Checkpoints:
    """Keeps the two newest. A save is atomic: one that was cut short is never seen."""

    def __init__(self, workdir: Path) -> None:
        self._folder = (workdir / "checkpoints").resolve()
        options = ocp.CheckpointManagerOptions(
            max_to_keep=2, enable_async_checkpointing=False, cleanup_tmp_directories=True
        )
        self._manager = ocp.CheckpointManager(self._folder, options=options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._manager.close()

    def save(self, step: int, state: Any) -> None:
        self._manager.save(step, args=ocp.args.StandardSave(_by_path(state)), force=True)

    def restore(self, like: Any) -> Any | None:
        """The newest state, placed on the devices as `like` is; None if there is none."""
        step = self._manager.latest_step()
        if step is None:
            return None
        abstract = jax.tree.map(ocp.utils.to_shape_dtype_struct, _by_path(like))
        try:
            restored = self._manager.restore(step, args=ocp.args.StandardRestore(abstract))
        # Orbax passes on whatever its storage layers raise.
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise SegjaxError(
                f"cannot restore {self._folder / str(step)} ({cause}): "
                "delete that folder to resume from the checkpoint before it"
            ) from error
        return jax.tree.map_with_path(lambda path, _: restored[_name(path)], like)


def _by_path(state: Any) -> dict[str, Any]:
    """A flat layout does not depend on the classes that optax happens to use."""
    return {_name(path): leaf for path, leaf in jax.tree.leaves_with_path(state)}


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator="-")
