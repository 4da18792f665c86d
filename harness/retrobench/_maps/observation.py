"""From a start to the y that methods see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import gmpy2
import numpy as np
from gmpy2 import mpfr, mpq, mpz
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._maps.domain import Point, State, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.tree import Observation, default_places, grow
from retrobench._numbers.arithmetic import Exact, Precise, bits_for, elementwise
from retrobench._numbers.expression import random_real
from retrobench._numbers.types import Floats
from retrobench._seeds import generator

_NOISE_DRAWS = 20
_BATCH = 2048
FLOAT_SLACK = 2.0**-48
"""A few roundings of a float near 1."""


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

    def _observe(self, starts: list[Point], seeds: list[str]) -> list[Observation]:
        if self.arithmetic == "float64":
            return self._in_floats(starts, seeds)
        places = default_places(self.digits)
        found: dict[int, Observation] = {}
        for exact in (True, False):
            group = [i for i, start in enumerate(starts) if self._is_exact(start) == exact]
            if group and exact:
                xp = Exact(64)
                ends = self._orbits([starts[i] for i in group], [], xp)[-1].T.tolist()
                found |= {
                    i: Observation(tuple(y), places) for i, y in zip(group, ends, strict=True)
                }
            elif group:
                rounded = self._rounded(
                    [starts[i] for i in group], [seeds[i] for i in group], places
                )
                found |= dict(zip(group, rounded, strict=True))
        return [found[i] for i in range(len(starts))]

    @property
    def _noisy(self) -> bool:
        return bool(self.noise or self.observation_noise)

    def _is_exact(self, start: Point) -> bool:
        rational = all(part.rational is not None for part in start)
        return rational and self.dynamics.is_rational and not self._noisy

    def _in_floats(self, starts: list[Point], seeds: list[str], draw: int = 0) -> list[Observation]:
        """Runs the orbits in floats, and draws noise again for a y that has no preimage."""
        ends = self._float_ends(starts, [f"{seed}/{draw}" for seed in seeds])
        if not (finite := np.isfinite(ends).all(axis=1)).all():
            raise InputError(
                f"the orbit of {point_text(starts[finite.argmin()])} is undefined or passes "
                f"the range of float64 within {self.n} steps"
            )
        places = default_places(self.digits)
        found = [Observation(tuple(map(mpq, y)), places, FLOAT_SLACK) for y in ends.tolist()]
        for index in self._barren(found):
            if not self._noisy or draw == _NOISE_DRAWS:
                raise InputError(
                    f"in float64 the orbit of {point_text(starts[index])} ends at a y "
                    "that has no preimage"
                )
            (found[index],) = self._in_floats([starts[index]], [seeds[index]], draw + 1)
        return found

    def _barren(self, found: list[Observation]) -> list[int]:
        """Which observations have no candidate, at a depth where candidates are listed."""
        if not self.dynamics.enumerable(self.n):
            return []
        trees = grow(self.dynamics, found, self.n, self.digits)
        return [index for index, size in enumerate(map(len, trees)) if not size]

    def _float_ends(self, starts: list[Point], seeds: list[str]) -> Floats:
        dynamics, points = self.dynamics, self.dynamics.domain.rounded(starts)
        if not self._noisy:
            return dynamics.iterate(points, self.n)
        gaussians = np.array([self._kicks(seed)[0] for seed in seeds])

        def kicked(points: Floats, step: int, sigma: float) -> Floats:
            region = dynamics.image if self.n else dynamics.domain
            return region.fold((points + sigma * gaussians[:, step]).T).T if sigma else points

        for step in range(1, self.n + 1):
            points = kicked(dynamics.iterate(points, 1), step, self.noise)
        return kicked(points, 0, self.observation_noise)

    def _rounded(
        self, starts: list[Point], seeds: list[str], places: int, draw: int = 0
    ) -> list[Observation]:
        """Rounds y to `places`, and tries again for the starts whose y will not do."""
        orbits, xp = self._settled(starts, [f"{seed}/{draw}" for seed in seeds], places)
        with xp.active():
            ends = self.dynamics.domain.coordinates(orbits[-1]).T
            found = [Observation(_round(y, places), places) for y in ends]
        if not self.dynamics.enumerable(self.n):
            return found
        lost = np.flatnonzero(~self._retraced(found, orbits)).tolist()
        if self._noisy:
            lost = [lost[i] for i in self._barren([found[i] for i in lost])]
        if not lost:
            return found
        first = point_text(starts[lost[0]])
        if self._noisy and draw == _NOISE_DRAWS:
            raise InputError(f"noise keeps carrying the orbit of {first} to a y with no preimage")
        if not self._noisy and places >= _limits.WORKING_DIGITS:
            raise InputError(
                f"the start {first} cannot be found again from {_limits.WORKING_DIGITS:,} digits "
                f"of y at n = {self.n}: its orbit contracts too fast for so large an n, or the "
                "map's branches do not undo its step (see `retrobench check`)"
            )
        again = (places, draw + 1) if self._noisy else (min(4 * places, _limits.WORKING_DIGITS), 0)
        redone = self._rounded([starts[i] for i in lost], [seeds[i] for i in lost], *again)
        for index, observation in zip(lost, redone, strict=True):
            found[index] = observation
        return found

    def _settled(
        self, starts: list[Point], seeds: list[str], places: int
    ) -> tuple[list[State], Precise]:
        """Orbits at a precision high enough that a higher one ends at the same y."""
        kicks = [self._kicks(seed) for seed in seeds] if self._noisy else []
        bits = bits_for(places) + self.dynamics.bits_lost(self.n) + 64
        while bits < 4 * bits_for(_limits.WORKING_DIGITS):
            coarse = self._orbits(starts, kicks, Precise(bits, mpq(1, 2 ** (bits - 16))))[-1]
            xp = Precise(bits + 64, mpq(1, 2 ** (bits + 48)))
            orbits = self._orbits(starts, kicks, xp)
            with xp.active():
                size = abs(orbits[-1]).max(axis=0)
                escaped = ~(size < gmpy2.exp10(_limits.MAGNITUDE_DIGITS))
                if escaped.any():
                    raise InputError(
                        f"the orbit of {point_text(starts[escaped.argmax()])} is undefined or "
                        f"passes 10^{_limits.MAGNITUDE_DIGITS:,} within {self.n} steps"
                    )
                allowed = np.maximum(size, 1) * gmpy2.exp10(-places - 10)
                if (abs(coarse - orbits[-1]) <= allowed).all():
                    return orbits, xp
            bits *= 2
        raise InputError(f"the orbits do not settle at {_limits.WORKING_DIGITS:,} digits")

    def _kicks(self, seed: str) -> tuple[NDArray[np.float64], int]:
        """Standard Gaussians for y (row 0) and for each step, and a seed for their lower bits."""
        rng = generator("noise", seed)
        tail = int(rng.integers(2**62))
        return rng.standard_normal((self.n + 1, self.dynamics.dimension)), tail

    def _orbits(
        self, starts: list[Point], kicks: list[tuple[NDArray[np.float64], int]], xp: Precise
    ) -> list[State]:
        domain = self.dynamics.domain

        def kicked(state: State, step: int, sigma: float) -> State:
            if not sigma:
                return state
            noise = [
                [
                    mpfr(value) + gmpy2.div_2exp(random_real(tail + step * len(row) + axis), 50)
                    for axis, value in enumerate(row)
                ]
                for row, tail in ((gaussians[step].tolist(), tail) for gaussians, tail in kicks)
            ]
            moved = state + domain.from_coordinates(np.array(noise, dtype=object).T) * sigma
            return (self.dynamics.image if self.n else domain).fold(moved)

        with xp.active():
            orbits = [domain.state(starts, xp)]
            for step in range(1, self.n + 1):
                orbits.append(kicked(self.dynamics.forward(orbits[-1], xp), step, self.noise))
                if not self.dynamics.enumerable(self.n):
                    del orbits[0]
            orbits[-1] = kicked(orbits[-1], 0, self.observation_noise)
        return orbits

    def _retraced(self, found: list[Observation], orbits: list[State]) -> NDArray[np.bool_]:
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
            allowed = gmpy2.inf() if self._noisy else gmpy2.exp10(-self.digits - 10)
            return _gaps(state - orbits[0]) < allowed


def _gaps(differences: State) -> NDArray[Any]:
    return abs(differences).max(axis=0)


def _round(y: Sequence[Any], places: int) -> tuple[Any, ...]:
    """To `places` decimal places, or to that many digits if y is large."""
    largest = max(map(abs, y))
    dropped = int(gmpy2.log10(largest)) if largest >= 20 else 0
    scale = mpq(mpz(10) ** places, mpz(10) ** dropped) if dropped else mpq(mpz(10) ** places)
    return tuple(round(value * scale) / scale for value in y)
