"""How probable y is from a given start. Floats decide where they can, and digits elsewhere."""

import math
from collections.abc import Iterator, Sequence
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
    bounded_ends,
    float_orbit,
    narrowest_side,
    probes,
    rounding,
    scatter,
)

DEVIATIONS = 5
"""A start that misses y by more deviations of the noise than this is ruled out."""
MERGING_STEPS = 16
"""The orbits of twins that are short enough to list have merged after this many steps."""
_NUDGE = 1e-15
_MARGIN = 1e-12
"""The sieve keeps whatever ends this close to y, however small its bound on the error is."""
_LOST_IN_ROUNDING = 1e-20
_SHALLOW = 64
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
                as those of simple numbers do. This doubles the cost.
        """
        n, kick = self.problem.n, 1.5 * self._rounding + DEVIATIONS * self._noise
        if not (abs(self.y) < 1e100).all() or not _floats_tell(self._dynamics, n, kick):
            return np.ones(len(starts), dtype=bool)
        error = self._rounding + 2 * _NUDGE * across_breaks
        ends, bound = bounded_ends(self._dynamics, _sides(starts, across_breaks), n, kick, error)
        allowed = self.tolerance + DEVIATIONS * self.problem.observation_noise + _MARGIN
        with np.errstate(all="ignore"):
            excess = (abs(ends - self.y) - allowed).max(axis=1)
            kept = ~(excess > bound) & (excess < np.inf)
        return kept.reshape(1 + across_breaks, -1).any(axis=0)

    def screen(self, starts: Floats, *, across_breaks: bool = False) -> Verdicts:
        """All that floats can say of these starts.

        Args:
            starts: Starts × d, each coordinate the nearest float.
            across_breaks: As for `sieve`.
        """
        count = len(starts)
        verdicts = Verdicts(np.zeros(count), np.zeros(count, bool), np.zeros(count, bool))
        if not count:
            return verdicts
        if not self._floats_suffice:
            verdicts.undecided[:] = self.sieve(starts, across_breaks=across_breaks)
        elif not self._noise:
            with np.errstate(all="ignore"):
                misses = self._dynamics.iterate(starts, self.problem.n) - self.y
            verdicts.chances[:] = self._chances(misses, None)
        else:
            kept = self.sieve(starts, across_breaks=across_breaks) if count > _FEW else slice(None)
            both = across_breaks and self._noise > 10 * _NUDGE  # or the nudge would be a miss
            orbit = float_orbit(self._dynamics, _sides(starts[kept], both), self.problem.n)
            found, shape = scatter(self._dynamics, orbit, self._kick), (1 + both, -1)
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
        if not len(close) or _floats_tell(dynamics, n, self._rounding):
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


def _sides(starts: Floats, both: bool) -> Floats:
    return np.concatenate([starts - _NUDGE, starts + _NUDGE]) if both else starts


@lru_cache(maxsize=256)
def _floats_tell(dynamics: Dynamics, n: int, kick: float) -> bool:
    """Whether float orbits of this length rule out enough starts to be worth computing."""
    if n > _SHALLOW and not _floats_tell(dynamics, _SHALLOW, kick):
        return False
    ends, bounds = bounded_ends(dynamics, probes(dynamics), n, kick, kick)
    telling = (bounds < narrowest_side(dynamics) / 2) | ~np.isfinite(ends).all(axis=1)
    return bool(telling.mean() > 0.1)


@lru_cache(maxsize=256)
def _typical_deviation(dynamics: Dynamics, n: int, noise: float) -> float:
    found = scatter(dynamics, float_orbit(dynamics, probes(dynamics), n), noise)
    kept = found.deviations[~found.blurred]
    return float(np.median(kept)) if len(kept) > len(found.blurred) / 10 else math.inf
