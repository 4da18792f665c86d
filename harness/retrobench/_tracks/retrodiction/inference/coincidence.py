"""The chance that a start with no description ends at y, estimated from random starts."""

import math
from functools import cached_property

import numpy as np

from retrobench._contract.rankers import Problem
from retrobench._numbers.types import Floats
from retrobench._seeds import generator
from retrobench._tracks.retrodiction.inference.drift import rounding

_STEPS = 2**21
"""About how many steps are spent on the random orbits."""
_FEWEST, _MOST = 2**11, 2**14
_NEIGHBOURS = 64
_COUNTED = 16
"""So many random orbits ending at y are enough to take their share as the chance."""
_FEW_ENDS = 16


class Coincidence:
    """Where random starts end, in true orbits and in floats."""

    def __init__(self, problem: Problem, y: Floats) -> None:
        self._problem, self._dynamics, self._y = problem, problem.dynamics, y
        self._rng = generator("coincidence")
        count = min(max(_STEPS // max(problem.n, 1), _FEWEST), _MOST)
        self._starts = self._dynamics.sample(self._rng, count)

    def of_true_orbit(self, tolerance: Floats) -> float:
        """The share of the nearest ends, scaled down to the tolerance."""
        with np.errstate(all="ignore"):
            distances = np.sort(self._distances(self._true_ends, tolerance))
        if (inside := np.count_nonzero(distances <= 1)) >= _NEIGHBOURS:
            return inside / len(distances)
        near, far = distances[_NEIGHBOURS - 1], distances[4 * _NEIGHBOURS - 1]
        if not np.isfinite(far):
            return 1e-280
        power = d = float(len(self._y))
        if d > 1 and far > near:  # on a thin attractor, the share falls more slowly than the volume
            power = min(max(math.log(4) / math.log(far / near), 1), d)
        inside_domain = self._share_inside(tolerance) / self._share_inside(near * tolerance)
        return max(_NEIGHBOURS / len(distances) * near**-power * inside_domain, 1e-280)

    def of_float_orbit(self, tolerance: Floats) -> float:
        """Floats can end on few values, which makes each of those likelier."""
        smooth, ends = self.of_true_orbit(tolerance), self._float_ends
        with np.errstate(all="ignore"):
            inside = np.count_nonzero(self._distances(ends, tolerance) <= 1)
        if inside >= _COUNTED:
            return max(smooth, inside / len(ends))
        if self.floats_collapse:
            return min(smooth, (inside + 1) / len(ends))
        if len(self._y) > 1:
            return smooth
        # A map that doubles shifts a float's bits out, and leaves multiples of a power of two.
        spacings = 2.0 ** -np.arange(54)
        with np.errstate(all="ignore"):
            on_grid = abs(np.rint(self._y / spacings) * spacings - self._y) <= tolerance
            shares = [np.mean(ends % spacing == 0) * spacing for spacing in spacings[on_grid]]
        return min(1.0, smooth * max(1, max(shares, default=0) / (2 * tolerance[0])))

    @cached_property
    def floats_collapse(self) -> bool:
        """Whether float orbits all end on the same few values."""
        ends = self._float_ends[np.isfinite(self._float_ends).all(axis=1)]
        return 0 < len(np.unique(ends, axis=0)) <= _FEW_ENDS

    @cached_property
    def share_drawn_in(self) -> float:
        """The share of true orbits that end closer to y than floats can tell."""
        with np.errstate(all="ignore"):
            return float(np.mean(abs(self._true_ends - self._y).max(axis=1) < 1e-13))

    @cached_property
    def _true_ends(self) -> Floats:
        """Kicks of a few roundings stand in for the digits that floats lose."""
        dynamics, points = self._dynamics, self._starts
        size = max(self._problem.noise, 4 * rounding(dynamics))
        kicks = size * self._rng.standard_normal((len(points) + self._problem.n, points.shape[1]))
        with np.errstate(all="ignore"):
            for step in range(self._problem.n):
                points = dynamics.step(points) + kicks[step : step + len(points)]
                if not dynamics.domain.is_complex:
                    low, high = dynamics.image.bounds
                    points = high - abs(high - low - abs(points - low))
        return points

    @cached_property
    def _float_ends(self) -> Floats:
        return self._dynamics.iterate(self._starts, self._problem.n)

    def _distances(self, ends: Floats, tolerance: Floats) -> Floats:
        """In tolerances, along the worst coordinate."""
        return np.nan_to_num(
            (abs(ends - self._y) / tolerance).max(axis=1), nan=np.inf, posinf=np.inf
        )

    def _share_inside(self, halves: Floats) -> float:
        """The share of a box around y that orbits can end in."""
        if self._dynamics.domain.is_complex:
            return 1
        low, high = self._dynamics.image.bounds
        sides = np.minimum(high - self._y, halves) + np.minimum(self._y - low, halves)
        return float(np.clip(sides / (2 * halves), 0.25, 1).prod())
