"""Starts on a grid."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from retrobench import Domain, InputError, Number, Progression


class Product(Sequence[tuple[Any, ...]]):
    """Every way to take a coordinate from each axis, without listing them."""

    def __init__(self, axes: Sequence[Sequence[Any]]) -> None:
        self._axes = axes

    def __len__(self) -> int:
        return math.prod(axis.__len__() for axis in self._axes)

    def __getitem__(self, index: Any) -> Any:
        rest, point = range(self.__len__())[index], []
        for axis in reversed(self._axes):
            rest, position = divmod(rest, axis.__len__())
            point.append(axis[position])
        return tuple(reversed(point))


class Grid:
    """Each coordinate takes each of `values`, or of `size` evenly spaced values."""

    cacheable = True

    def __init__(
        self,
        values: Annotated[list[Number], Field(min_length=1)] | None = None,
        size: Annotated[int, Field(ge=1)] | None = None,
    ) -> None:
        if values and size:
            raise InputError("give `values` or `size`, not both")
        self.values, self.size = values and list(dict.fromkeys(values)), size or 10

    def members(self, domain: Domain) -> Sequence[Any]:
        steps = [(side.low, (side.high - side.low) / self.size) for side in domain.sides]
        return Product(
            [self.values or Progression(low + step / 2, step, self.size) for low, step in steps]
        )
