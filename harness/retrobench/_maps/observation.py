"""From a start to the y that methods see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import gmpy2
import numpy as np
from gmpy2 import mpfr, mpq, mpz

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._maps.domain import Point, State, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.forest import Observation, default_places
from retrobench._maps.orbits import Orbits
from retrobench._maps.tree import grow
from retrobench._numbers.arithmetic import elementwise
from retrobench._numbers.types import BigNumber, Flags, Rational, Values

FLOAT_SLACK = 2.0**-48
"""A few roundings of a float near 1."""
_NOISE_DRAWS = 20
_BATCH = 2048
_STRAY = mpq(1, 10**12)
"""An orbit that is further than this outside the domain was not put there by rounding."""


@dataclass(frozen=True)
class Experiment:
    """A map run for n steps from many starts."""

    dynamics: Dynamics
    n: int
    digits: int
    noise: float = 0
    observation_noise: float = 0
    arithmetic: Literal["exact", "float64"] = "exact"
    """With float64, each start is rounded to a float and its orbit is run in floats."""

    def observe(self, starts: Sequence[Point], seeds: Sequence[str]) -> list[Observation]:
        """Each start's y, rounded so that starts that share it get the very same one.

        `seeds` name the noise of each start.
        """
        found: list[Observation] = []
        for first in range(0, len(starts), _BATCH):
            batch = slice(first, first + _BATCH)
            found += self._observe(list(starts[batch]), list(seeds[batch]))
        return found

    @property
    def _orbits(self) -> Orbits:
        return Orbits(self.dynamics, self.n, self.noise, self.observation_noise)

    @property
    def _disturbed(self) -> bool:
        """Whether noise or floats move the orbit, so that a start is only near a candidate."""
        return bool(self.noise or self.observation_noise or self.arithmetic == "float64")

    def _observe(self, starts: list[Point], seeds: list[str]) -> list[Observation]:
        places, groups = default_places(self.digits), list(map(self._is_exact, starts))
        found: dict[int, Observation] = {}
        for exact in sorted(set(groups), reverse=True):
            group = [i for i, each in enumerate(groups) if each == exact]
            points = [starts[i] for i in group]
            if exact:
                orbits = self._orbits.exact(points)
                self._check_candidates(points, orbits, 0)
                ys = [Observation(tuple(y), places) for y in orbits[-1].T.tolist()]
            else:
                ys = self._rounded(points, [seeds[i] for i in group], places)
            found.update(zip(group, ys, strict=True))
        return [found[i] for i in range(len(starts))]

    def _is_exact(self, start: Point) -> bool:
        rational = all(part.rational is not None for part in start)
        return rational and self.dynamics.is_rational and not self._disturbed

    def _rounded(
        self, starts: list[Point], seeds: list[str], places: int, draw: int = 0
    ) -> list[Observation]:
        """Rounds y to `places`, and tries again for the starts whose y will not do."""
        found, orbits = self._run(starts, [f"{seed}/{draw}" for seed in seeds], places)
        if not self.dynamics.enumerable(self.n):
            return found
        lost = np.flatnonzero(~self._retraced(found, orbits)).tolist()
        noisy = self.noise or self.observation_noise
        if not noisy and (lost or self._disturbed):
            self._check_candidates(starts, orbits, _STRAY)
        if self._disturbed:
            sizes = map(len, grow(self.dynamics, [found[i] for i in lost], self.n, self.digits))
            lost = [index for index, size in zip(lost, sizes, strict=True) if not size]
        if not lost:
            return found
        starts, seeds = [starts[i] for i in lost], [seeds[i] for i in lost]
        if noisy:
            if draw == _NOISE_DRAWS:
                raise InputError(
                    f"noise keeps carrying the orbit of {point_text(starts[0])} to a y "
                    "with no preimage"
                )
            draw += 1
        else:
            places = self._more_places(starts[0], places)
        for index, again in zip(lost, self._rounded(starts, seeds, places, draw), strict=True):
            found[index] = again
        return found

    def _run(
        self, starts: list[Point], seeds: list[str], places: int
    ) -> tuple[list[Observation], list[State]]:
        coordinates = self.dynamics.domain.coordinates
        if self.arithmetic == "float64":
            orbits = self._orbits.in_floats(starts, seeds)
            ends = coordinates(orbits[-1]).T.tolist()
            return [Observation(tuple(map(mpq, y)), places, FLOAT_SLACK) for y in ends], orbits
        orbits, xp = self._orbits.settled(starts, seeds, places)
        with xp.active():
            return [
                Observation(_round(y, places), places) for y in coordinates(orbits[-1]).T
            ], orbits

    def _more_places(self, start: Point, places: int) -> int:
        """An orbit that contracts needs more places of y to be retraced."""
        if self.arithmetic == "float64":
            raise InputError(
                f"in float64 the orbit of {point_text(start)} ends at a y that has no preimage"
            )
        if places >= _limits.WORKING_DIGITS:
            raise InputError(
                f"the start {point_text(start)} cannot be found again from "
                f"{_limits.WORKING_DIGITS:,} digits of y at n = {self.n}: its orbit contracts too "
                "fast for so large an n, or the map's branches do not undo its step "
                "(see `retrobench check`)"
            )
        return min(4 * places, _limits.WORKING_DIGITS)

    def _check_candidates(
        self, starts: list[Point], orbits: list[State], tolerance: Rational
    ) -> None:
        """Refuses a start that the tree of its y cannot hold, however many places y has."""
        domain, inverse = self.dynamics.domain, self.dynamics.inverse
        for time, state in enumerate(orbits if self.dynamics.enumerable(self.n) else []):
            if not (inside := domain.contains(state, tolerance)).all():
                raise InputError(
                    f"the orbit of {point_text(starts[inside.argmin()])} leaves {domain} "
                    f"at step {time}, so it is no candidate; widen the map's domain"
                )
            omitted = inverse and inverse.omits_upper_end and time < self.n
            if omitted and (at_end := state[0] == domain.sides[0].high).any():
                raise InputError(
                    f"the orbit of {point_text(starts[at_end.argmax()])} meets the upper end of "
                    f"{domain}, where the map jumps; give the interval open_high=True"
                )

    def _retraced(self, found: list[Observation], orbits: list[State]) -> Flags:
        """Whether walking back from each rounded y, along the orbit, gets to its start."""
        domain, xp = self.dynamics.domain, found[0].arithmetic(self.dynamics, exact=False)
        with xp.active():
            ends = elementwise(mpfr, np.array([each.y for each in found], dtype=object).T)
            state = domain.from_coordinates(ends)
            for target in reversed(orbits[:-1]):
                children = self.dynamics.backward(state, xp)
                gaps = _gaps(children - target[:, :, None])
                gaps[~domain.contains(children, xp.tolerance)] = gmpy2.inf()
                state = children[:, np.arange(len(found)), gaps.argmin(axis=1)]
                state[:, ~domain.contains(state, xp.tolerance)] *= xp.nan
            allowed = gmpy2.inf() if self._disturbed else gmpy2.exp10(-self.digits - 10)
            return _gaps(state - orbits[0]) < allowed


def _gaps(differences: State) -> Values:
    return abs(differences).max(axis=0)


def _round(y: Sequence[BigNumber], places: int) -> tuple[Rational, ...]:
    """To `places` decimal places, or to that many digits if y is large."""
    largest = max(map(abs, y))
    dropped = int(gmpy2.log10(largest)) if largest >= 20 else 0
    scale = mpq(mpz(10) ** places, mpz(10) ** dropped) if dropped else mpq(mpz(10) ** places)
    return tuple(round(value * scale) / scale for value in y)
