"""The nearest of a fixed set of float points."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from retrobench._numbers.types import Floats, Indices

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_SCANS = 16
"""Past so many look-ups in the plane, a k-d tree is cheaper than scanning."""


class Nearest:
    """Look-ups among `values`, which are points × d and ascend in their first coordinate."""

    def __init__(self, values: Floats) -> None:
        self._values, self._scanned = values, 0

    def query(self, points: Floats) -> tuple[Floats, Indices]:
        """For each of points × d, the distance to the nearest value and that value's index."""
        if self._values.shape[1] > 1:
            return self._index.query(points)
        line, wanted = self._values[:, 0], points[:, 0]
        above = np.minimum(line.searchsorted(wanted), len(line) - 1)
        below = np.maximum(above - 1, 0)
        indices = np.where(wanted <= (line[above] + line[below]) / 2, below, above)
        return abs(line[indices] - wanted), indices

    def contenders(self, point: Floats, blur: float) -> list[int]:
        """The values that could be nearest to one point, if distances may be off by `blur`."""
        if len(point) == 1:
            line = self._values[:, 0]
            x = min(max(point.item(), line.item(0)), line.item(-1))
            after = int(line.searchsorted(x))
            reach = min(abs(value - x) for value in line[max(after - 1, 0) : after + 1].tolist())
            reach += blur + 1e-15 * abs(x)
            return list(range(line.searchsorted(x - reach), line.searchsorted(x + reach, "right")))
        self._scanned += 1
        if self._scanned <= _SCANS:
            gaps = np.linalg.norm(self._values - point, axis=1)
            return np.flatnonzero(gaps <= gaps.min() * (1 + 1e-15) + blur).tolist()
        reach = self._index.query(point)[0] * (1 + 1e-15) + blur
        return sorted(self._index.query_ball_point(point, reach))

    @cached_property
    def _index(self) -> "KDTree":
        from scipy.spatial import KDTree

        return KDTree(self._values, balanced_tree=False, compact_nodes=False)
