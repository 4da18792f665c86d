"""Finding exact points among the candidates."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpq

from retrobench._maps.domain import Point, State
from retrobench._maps.dynamics import Floats
from retrobench._maps.tree import FLOAT_ERROR, Indices, Tree

_SCANS = 16
"""Past so many look-ups in the plane, a k-d tree is cheaper than scanning."""


class Locator:
    """Floats find the nearest candidate; digits decide when floats cannot."""

    def __init__(self, tree: Tree, values: Floats) -> None:
        self._tree, self.values = tree, values
        self._domain = tree.dynamics.domain
        self._blur = 4 * FLOAT_ERROR + 2 * 10.0**-tree.digits
        self._looked_up = 0

    def nearest(self, point: Point) -> int:
        """The index of the nearest candidate: the lower of two that are equally near."""
        contenders = self._contenders(self._floats(point))
        return int(contenders[0]) if len(contenders) == 1 else self._closest(point, contenders)

    def distances(self, points: list[Point], indices: list[int]) -> list[Any]:
        """The precise distance from each point to its candidate."""
        xp = self._tree.arithmetic
        with xp.active():
            gaps = self._tree.precise(self._tree.leaves[indices]) - self._state(points)
            return [square**0.5 for square in (abs(gaps) ** 2).sum(axis=0)]

    def matches(self, distance: Any) -> bool:
        """Whether a point at this distance from a candidate is that candidate."""
        return distance <= mpq(2, 10**self._tree.digits)

    def could_match(self, floats: Floats) -> Any:
        """Which of these float points have a candidate within rounding, by first coordinate."""
        first, wanted = self.values[:, 0], floats[:, 0]
        return np.searchsorted(first, wanted - self._blur) < np.searchsorted(
            first, wanted + self._blur
        )

    def _state(self, points: list[Point]) -> State:
        bits = self._tree.arithmetic.bits
        return self._domain.state(points, self._tree.dynamics.arithmetic(bits, points))

    def _floats(self, point: Point) -> Floats:
        values = [complex(part) for part in point]
        if self._domain.is_complex:
            return np.array([values[0].real, values[0].imag])
        return np.array([value.real for value in values])

    def _contenders(self, target: Floats) -> Indices:
        if len(target) == 1:
            line, x = self.values[:, 0], float(target[0])
            x = min(max(x, line[0]), line[-1])
            after = int(line.searchsorted(x))
            reach = min(abs(line[max(after - 1, 0)] - x), abs(line[min(after, len(line) - 1)] - x))
            reach += self._blur + 4 * math.ulp(x)
            return np.arange(line.searchsorted(x - reach), line.searchsorted(x + reach, "right"))
        self._looked_up += 1
        if self._looked_up <= _SCANS:
            gaps = np.linalg.norm(self.values - target, axis=1)
            return np.flatnonzero(gaps <= gaps.min() * (1 + 1e-15) + self._blur)
        reach = self._index.query(target)[0] * (1 + 1e-15) + self._blur
        return np.sort(self._index.query_ball_point(target, reach))

    @cached_property
    def _index(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.values, balanced_tree=False)

    def _closest(self, point: Point, contenders: Indices) -> int:
        written = self._tree.written(self._tree.precise(self._tree.leaves[contenders]))
        if (own := self._tree.written(self._state([point]))[0]) in written:
            return int(contenders[written.index(own)])
        gaps = self.distances([point] * len(contenders), contenders.tolist())
        with self._tree.arithmetic.active():
            limit = min(gaps) + mpq(1, 10 ** (self._tree.digits + 5))
        return int(next(i for i, gap in zip(contenders, gaps, strict=True) if gap <= limit))
