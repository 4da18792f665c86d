"""Stand-ins for an array and a list that are too long to keep.

Slicing and iterating compute a block at a time. Whatever else the real thing can do, they do
too, by building it.
"""

import math
from collections import UserList
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Generic, SupportsIndex, TypeVar

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from retrobench._numbers.types import Indices

T = TypeVar("T")
Block = TypeVar("Block", NDArray[Any], list[Any])

BLOCK = 2**15
_PAGE = 2**10


class _Rows(Generic[Block]):
    """The rows that `compute` gives for an array of row numbers."""

    def __init__(self, length: int, compute: Callable[[Indices], Block]) -> None:
        self.length = length
        self.compute: Callable[[Indices], Block] = compute
        self._paged = range(0)
        self._page: Block

    def one(self, index: SupportsIndex) -> Any:
        """A loop over row numbers is served a page at a time."""
        row = range(self.length)[index]
        if row not in self._paged:
            size = min(2 * len(self._paged) + 1, _PAGE) if row == self._paged.stop else 1
            rows = range(row, min(row + size, self.length))
            self._page, self._paged = self.compute(np.array(rows)), rows
        return self._page[row - self._paged.start]

    def blocks(self, span: slice) -> Iterator[Block]:
        """The rows of a slice, in one block or more."""
        rows = range(self.length)[span]
        for first in range(0, max(len(rows), 1), BLOCK):
            part = rows[first : first + BLOCK]
            yield self.compute(np.arange(part.start, part.stop, part.step))

    def __iter__(self) -> Iterator[Any]:
        for block in self.blocks(slice(None)):
            yield from block


class LongArray(NDArrayOperatorsMixin):
    """A read-only array whose rows are computed when they are read."""

    def __init__(self, length: int, compute: Callable[[Indices], NDArray[Any]]) -> None:
        self._rows = _Rows(length, lambda rows: _frozen(compute(rows)))
        sample = compute(np.arange(0))
        self.shape, self.dtype = (length, *sample.shape[1:]), sample.dtype
        self.ndim, self.size = len(self.shape), math.prod(self.shape)
        self.itemsize, self.nbytes = sample.itemsize, self.size * sample.itemsize

    def __len__(self) -> int:
        return self._rows.length

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return iter(self._rows)

    def __getitem__(self, index: Any) -> Any:
        first, *rest = index if isinstance(index, tuple) and index else (index,)
        if _is_whole_number(first):
            if all(isinstance(part, slice) or _is_whole_number(part) for part in rest):
                return self._rows.one(first)[tuple(rest)]
            return self[[first]][(0, *rest)]
        if isinstance(first, slice):
            if all(isinstance(part, slice) or _is_whole_number(part) for part in rest):
                return self._sliced(first, rest)
        elif isinstance(first, list | np.ndarray) and np.ndim(first) == 1:
            rows = self._row_numbers(np.asarray(first))
            chosen = self._rows.compute(rows)
            return chosen[(np.arange(len(rows)), *rest)] if rest else chosen
        return self.__array__()[index]

    def __setitem__(self, index: object, value: object) -> None:
        raise ValueError("assignment destination is read-only")

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        whole = self._sliced(slice(None), [])
        whole.flags.writeable = bool(copy)
        return whole if dtype is None else whole.astype(dtype, copy=False)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        options = {name: _built(value) for name, value in options.items()}
        return getattr(ufunc, method)(*_built(inputs), **options)

    def __getattr__(self, name: str) -> Any:
        """Any other attribute of an array, such as `sum` or `T`."""
        if name.startswith("_") or name not in dir(np.ndarray):
            raise AttributeError(f"an array has no attribute {name!r}")
        return getattr(self.__array__(), name)

    def __contains__(self, value: object) -> bool:
        return value in self.__array__()

    def __bool__(self) -> bool:
        return bool(self[:2])

    def __buffer__(self, flags: int) -> memoryview:
        return self.__array__().data

    def __reduce__(self) -> tuple[Any, ...]:
        return np.array, (self.__array__(),)

    def __repr__(self) -> str:
        return f"<array of shape {self.shape} and type {self.dtype}, computed as it is read>"

    def _sliced(self, span: slice, columns: list[Any]) -> NDArray[Any]:
        within = (slice(None), *columns)
        shape = np.empty((0, *self.shape[1:]))[within].shape[1:]
        sliced, filled = np.empty((len(range(len(self))[span]), *shape), self.dtype), 0
        for block in self._rows.blocks(span):
            sliced[filled : filled + len(block)] = block[within]
            filled += len(block)
        return _frozen(sliced)

    def _row_numbers(self, index: NDArray[Any]) -> Indices:
        # numpy checks the index against a stand-in of this length that takes no memory.
        np.broadcast_to(False, len(self))[index if len(index) else []]
        return np.flatnonzero(index) if index.dtype == bool else index.astype(int) % len(self)


class LongList(UserList[T]):
    """A list whose items are computed when they are read, until it is changed or copied."""

    def __init__(self, length: int, compute: Callable[[Indices], list[T]]) -> None:
        self._rows = _Rows(length, compute)

    @cached_property
    def data(self) -> list[T]:  # type: ignore[override]
        """The real list, which every method of a UserList works on."""
        return list(self._rows)

    def __len__(self) -> int:
        return len(self.data) if self._built else self._rows.length

    def __iter__(self) -> Iterator[T]:
        return iter(self.data if self._built else self._rows)

    def __getitem__(self, index: Any) -> Any:
        if self._built:
            return self.data[index]
        if isinstance(index, slice):
            return [item for block in self._rows.blocks(index) for item in block]
        return self._rows.one(index)

    # A UserList would wrap each of these results in its own class.

    def __add__(self, other: Any) -> Any:
        return self.data + (other.data if isinstance(other, UserList) else other)

    def __radd__(self, other: Any) -> Any:
        return other + self.data

    def __mul__(self, times: SupportsIndex) -> Any:
        return self.data * times

    __rmul__ = __mul__

    def copy(self) -> Any:
        return list(self)

    __copy__ = copy

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.copy(),)

    @property
    def _built(self) -> bool:
        return "data" in vars(self)


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def _is_whole_number(index: object) -> bool:
    return isinstance(index, int | np.integer) and not isinstance(index, bool)


def _built(value: Any) -> Any:
    """An operand, or a tuple of them, with a real array for each stand-in."""
    if isinstance(value, tuple):
        return tuple(map(_built, value))
    return value.__array__() if isinstance(value, LongArray) else value
