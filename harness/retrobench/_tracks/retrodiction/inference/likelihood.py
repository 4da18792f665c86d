"""How probable y is from a given start. Floats decide where they can, and digits elsewhere."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import gmpy2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrobench._contract.rankers import Problem
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import bits_for
from retrobench._numbers.types import BigNumber, Flags, Floats
from retrobench._tracks.retrodiction.inference.drift import (
    Scatter,
    float_orbit,
    probes,
    rounding,
    scatter,
)
from retrobench._tracks.retrodiction.inference.sieve import NUDGE, Sieve, has_breaks

DEVIATIONS = 5
"""A start that misses y by more deviations of the noise than this is ruled out."""
MERGING_STEPS = 16
"""The orbits of twins that are short enough to list have merged after this many steps."""
_MARGIN = 1e-12
"""The sieve keeps whatever ends this close to y, however small its bound on the error is."""
_LOST_IN_ROUNDING = 1e-20
_FEW = 2048
"""So few starts cost no more to weigh than to sieve."""


@dataclass(frozen=True)
class Verdicts:
    """What is known of each of some starts.

    Args:
        chances: The probability of y, to within its tolerance, from each start.
        undecided: Where floats cannot tell, so that the start needs `Likelihood.of`.
        blurred: Where noise has spread the orbit over the whole domain, so that y says nothing.
    """

    chances: Floats
    undecided: Flags
    blurred: Flags


class Likelihood:
    """The probability of a problem's y from any start, given its arithmetic and its noise.

    Args:
        problem: The map, n, y, the arithmetic and the noise.
        tolerance: How far y may be from the end of the orbit: one number, or one for each
            coordinate.
    """

    def __init__(self, problem: Problem, tolerance: ArrayLike = 0) -> None:
        self.problem, self._dynamics = problem, problem.dynamics
        self.y = np.array([float(gmpy2.mpfr(part)) for part in problem.y_coordinates])
        self._in_floats = problem.arithmetic == "float64"
        self._noise = 0 if self._in_floats and problem.noise < _LOST_IN_ROUNDING else problem.noise
        self._rounding = rounding(self._dynamics)
        self._sieve = Sieve(self._dynamics, problem.n, DEVIATIONS * self._noise)
        # Exact orbits are told apart far more finely than any prior, but the product over the
        # coordinates must still be a float.
        finest = 10.0 ** -min(60, 240 / len(self.y))
        least = np.spacing(abs(self.y)) / 2 if self._in_floats else 0
        self.tolerance = np.maximum(np.maximum(tolerance, least), np.full(len(self.y), finest))
        self.even_chance = min(
            1.0, float(np.prod(2 * self.tolerance / np.ptp(self._dynamics.domain.bounds, axis=0)))
        )

    @cached_property
    def best_chance(self) -> float:
        """The chance of y from a typical start whose orbit is aimed right at it."""
        deviation = self.problem.observation_noise
        if self._noise:
            deviation = math.hypot(deviation, self.typical_deviation)
        widths = 2 * self.tolerance
        return max(self.even_chance, float(np.prod(widths / (widths + 2.5 * deviation))))

    @property
    def bits(self) -> int:
        """How many bits of a start fix the end of its exact orbit."""
        return bits_for(self._places) + self._dynamics.bits_lost(self.problem.n) + 32

    @property
    def typical_deviation(self) -> float:
        """How far the noise moves the end of a typical orbit; infinite if it could be anywhere."""
        return _typical_deviation(self._dynamics, self.problem.n, self._kick) if self._noise else 0

    def sieve(self, starts: Floats, *, across_breaks: bool = False) -> Flags:
        """False where a float orbit rules a start out, allowing for rounding and noise.

        Args:
            starts: Starts × d.
            across_breaks: Whether to follow both sides of a break that an orbit hits exactly,
                as those of simple numbers do. It doubles the cost on a map that has breaks.
        """
        return self._sieved(starts, None, across_breaks)

    def screen(
        self,
        starts: Floats,
        remainders: Callable[[], Floats] | None = None,
        *,
        across_breaks: bool = False,
    ) -> Verdicts:
        """All that floats can say of these starts.

        Args:
            starts: Starts × d, each coordinate the nearest float.
            remainders: Gives each exact start less its float. With it, orbits that are too long
                for floats are followed in pairs of floats, and fewer are left undecided.
            across_breaks: As for `sieve`.
        """
        count = len(starts)
        verdicts = Verdicts(np.zeros(count), np.zeros(count, bool), np.zeros(count, bool))
        if not count:
            return verdicts
        if not self._floats_suffice:
            lows = remainders() if remainders and self._sieve.plan else None
            verdicts.undecided[:] = self._sieved(starts, lows, across_breaks)
        elif not self._noise:
            with np.errstate(all="ignore"):
                misses = self._dynamics.iterate(starts, self.problem.n) - self.y
            verdicts.chances[:] = self._chances(misses, None)
        else:
            kept = self.sieve(starts, across_breaks=across_breaks) if count > _FEW else slice(None)
            # Beside less noise than this, the nudge itself would count as a miss.
            both = across_breaks and self._noise > 10 * NUDGE and has_breaks(self._dynamics)
            sides = [starts[kept] + side * NUDGE for side in ((-1, 1) if both else (0,))]
            orbit = float_orbit(self._dynamics, np.concatenate(sides), self.problem.n)
            found, shape = scatter(self._dynamics, orbit, self._kick), (len(sides), -1)
            with np.errstate(all="ignore"):
                chances = self._chances(found.ends - self.y, found)
            verdicts.chances[kept] = chances.reshape(shape).mean(axis=0)
            verdicts.blurred[kept] = found.blurred.reshape(shape).all(axis=0)
        return verdicts

    def of(self, starts: Sequence[object], *, related: bool = False) -> Verdicts:
        """Decides starts that `screen` left undecided, from their exact orbits.

        Args:
            starts: Points of the domain that are exact, or correct to `bits`.
            related: Whether many of their orbits are likely to merge, which saves following each.
        """
        nowhere = np.zeros(len(starts), dtype=bool)
        if not starts:
            return Verdicts(np.zeros(0), nowhere, nowhere)
        misses, forgiven = self._misses(self._ends(starts, related))
        if self._noise:
            found = self._true_scatter(starts, misses)
            return Verdicts(self._chances(misses, found), nowhere, found.blurred)
        # An end that meets y only to the problem's digits could be anywhere within the last.
        share = np.minimum(self.tolerance * 1e30, 1).prod()
        return Verdicts(
            self._chances(misses, None) * np.where(forgiven, share, 1), nowhere, nowhere
        )

    @property
    def _places(self) -> int:
        """The decimal places to which exact orbits are computed."""
        return max(self.problem.digits, 30) + 2

    def _sieved(self, starts: Floats, remainders: Floats | None, across_breaks: bool) -> Flags:
        allowed = self.tolerance + DEVIATIONS * self.problem.observation_noise + _MARGIN
        return self._sieve.may_end_within(starts, remainders, self.y, allowed, across_breaks)

    def _ends(self, starts: Sequence[object], related: bool) -> NDArray[BigNumber]:
        dynamics, n = self._dynamics, self.problem.n
        if related and n > 2 * MERGING_STEPS and dynamics.is_rational:
            early = list(map(tuple, dynamics.land(starts, MERGING_STEPS, self._places)))
            if all(isinstance(part, gmpy2.mpq) for point in early for part in point):
                distinct = {point: index for index, point in enumerate(set(early))}
                ends = dynamics.land(list(distinct), n - MERGING_STEPS, self._places)
                return ends[[distinct[point] for point in early]]
        return dynamics.land(starts, n, self._places)

    def _misses(self, ends: NDArray[BigNumber]) -> tuple[Floats, Flags]:
        """Exact ends less y, and which of them missed by so little that it was counted as 0."""
        with gmpy2.context(precision=bits_for(self._places) + 64):
            y = np.array(self.problem.y_coordinates, dtype=object)
            misses = (ends - y) * gmpy2.mpfr(1)
            small = abs(misses) <= max(1, *abs(y)) * gmpy2.exp10(2 - self._places)
            forgiven = (small & (misses != 0)).any(axis=1)
        return np.where(small, 0, misses.astype(float)), forgiven

    @property
    def _floats_suffice(self) -> bool:
        return self._in_floats or self._noise > 30 * self._rounding

    @property
    def _kick(self) -> float:
        """The deviation that each step adds, with that of the floats that follow the orbit."""
        return math.hypot(self._noise, self._rounding / 3) if self._floats_suffice else self._noise

    def _chances(self, misses: Floats, found: Scatter | None) -> Floats:
        """Flat within the tolerance, and Gaussian beyond it."""
        # The factor keeps an end that lies exactly at the edge of the tolerance.
        excess = np.maximum(abs(misses) - self.tolerance * (1 + 1e-9), 0)
        observation = self.problem.observation_noise
        if found is None and not observation:
            return (excess == 0).all(axis=1).astype(float)
        excess, deviations = np.copysign(excess, misses), np.full(misses.shape, observation)
        with np.errstate(all="ignore"):
            if found is not None:
                variances = np.ones((1, 1))
                if len(self.y) > 1:
                    variances, axes = np.linalg.eigh(
                        np.nan_to_num(found.shapes, posinf=0, neginf=0)
                    )
                    excess = np.einsum("pi,pij->pj", excess, axes)
                spreads = found.deviations[:, None] * np.sqrt(np.maximum(variances, 1e-15))
                deviations = np.hypot(deviations, spreads)
            squares = np.where(excess == 0, 0, (excess / deviations) ** 2)
            widths = 2 * self.tolerance
            peaks = (widths / (widths + math.sqrt(2 * math.pi) * deviations)).prod(axis=1)
            near = (squares <= DEVIATIONS**2).all(axis=1)
            chances = np.where(near, peaks * np.exp(-squares.sum(axis=1) / 2), 0)
        return chances if found is None else np.where(found.blurred, self.even_chance, chances)

    def _true_scatter(self, starts: Sequence[object], misses: Floats) -> Scatter:
        """For noise finer than floats. Only starts that come near y get their true orbit."""
        dynamics, n = self._dynamics, self.problem.n
        values = dynamics.domain.rounded([dynamics.domain.point(start) for start in starts])
        found = scatter(dynamics, float_orbit(dynamics, values, n), self._noise)
        # A float orbit soon is another orbit, whose stretch can differ by many powers of two.
        reach = DEVIATIONS * found.deviations * 2 ** (2 + math.sqrt(n) / 2) + self.tolerance.max()
        reach += DEVIATIONS * self.problem.observation_noise
        close = np.flatnonzero(~(abs(misses).max(axis=1) > reach))
        if not len(close) or self._sieve.floats_tell:
            return found
        true = scatter(dynamics, self._true_orbit([starts[i] for i in close.tolist()]), self._noise)
        shapes = found.shapes.copy()
        found.deviations[close], shapes[close] = true.deviations, true.shapes
        found.blurred[close] = true.blurred
        return Scatter(found.ends, found.deviations, shapes, found.blurred)

    def _true_orbit(self, starts: Sequence[object]) -> Iterator[Floats]:
        """Float orbits that are put back on the true ones before they can stray."""
        dynamics, n = self._dynamics, self.problem.n
        stride = max(1, 40 * n // max(dynamics.bits_lost(n), 1))
        for done in range(0, n + 1, stride):
            anchors = dynamics.land(starts, done, 17).astype(float)
            yield from float_orbit(dynamics, anchors, min(stride - 1, n - done))


@lru_cache(maxsize=256)
def _typical_deviation(dynamics: Dynamics, n: int, noise: float) -> float:
    found = scatter(dynamics, float_orbit(dynamics, probes(dynamics), n), noise)
    kept = found.deviations[~found.blurred]
    return float(np.median(kept)) if len(kept) > len(found.blurred) / 10 else math.inf
