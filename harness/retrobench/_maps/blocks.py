"""A long read-only sequence whose items are computed a block at a time and not kept."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

BLOCK = 2**15


class Blocks(Sequence[Any]):
    """Stands in for a list or an array: it has a length, iterates, slices and converts."""

    def __init__(self, length: int, compute: Callable[[NDArray[np.intp]], Any]) -> None:
        self._length, self._compute = length, compute

    def __len__(self) -> int:
        return self._length

    @property
    def shape(self) -> tuple[int, ...]:
        return (self._length, *np.shape(self[0]))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, tuple):
            rows = self[index[0]]
            return rows[index[1:] if np.isscalar(index[0]) else (slice(None), *index[1:])]
        if isinstance(index, slice):
            return self._compute(np.arange(*index.indices(self._length)))
        if isinstance(index, int | np.integer):
            return self._compute(np.array([range(self._length)[index]]))[0]
        return self._compute(np.arange(self._length)[index])

    def _blocks(self) -> Iterator[Any]:
        return (self[first : first + BLOCK] for first in range(0, self._length, BLOCK))

    def __iter__(self) -> Iterator[Any]:
        for block in self._blocks():
            yield from block

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.concatenate([np.asarray(block, dtype=dtype) for block in self._blocks()])

    def __getattr__(self, name: str) -> Any:
        """Any other array attribute, such as `sum`, at the price of the whole array."""
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)
