"""A sequence that makes each item when it is asked for, and keeps none."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


class Mapped(Sequence[Item]):
    def __init__(self, function: Callable[[Any], Item], source: Sequence[Any]) -> None:
        self._function, self._source = function, source

    def __len__(self) -> int:
        return len(self._source)

    def __getitem__(self, index: Any) -> Any:
        positions: Any = range(len(self))[index]
        if isinstance(positions, range):
            return Mapped(self.__getitem__, positions)
        return self._function(self._source[positions])
