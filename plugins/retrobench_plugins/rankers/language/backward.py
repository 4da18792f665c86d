"""Working back from y, on maps that keep fractions exact.

The height of a fraction is its denominator. A step back along the branch that the orbit took
undoes what the step forward did to the height, and any other branch raises it. So it is enough to
keep the few preimages of least height, except in the last steps, where a start has many twins.
"""

import heapq
import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np
from gmpy2 import mpq

from retrobench import Dynamics, Number, Problem
from retrobench_plugins.rankers.language.descriptions import whole_bits
from retrobench_plugins.rankers.language.lengths import rational_lengths

_BEAM = 8
_LAST_BEAMS = {2**6: 20, 2**10: 34, 2**13: math.inf, 2**17: math.inf}
"""The widths at the last step, each with the bits up to which it holds all of a start's twins.

A wider beam is tried only when the starts of the narrower one have been read.
"""
_WORTH_THE_WIDEST = 48
"""The widest beam is only for starts with very many twins and no more bits: 12 decimal places."""
_LAST_STEPS = 24
_HIGHEST = 10**15
_HOPELESS = 2**40
"""A beam whose heights are this many times too high is given up."""
_height = operator.attrgetter("denominator")


def can_trace(problem: Problem) -> bool:
    dynamics = problem.dynamics
    return dynamics.dimension == 1 and not problem.noise and dynamics.is_rational


def traced(problem: Problem) -> Iterator[list[Number]]:
    """Starts of low height that lead exactly to y, or to a simple number within its error."""
    searches = (_starts(problem.dynamics, end, problem.n) for end in _ends(problem))
    return ([Number(start)] for start in heapq.merge(*searches, key=_order))


def _ends(problem: Problem) -> set[mpq]:
    """y, and the shortest decimal and the simplest fraction that it could be a rounding of."""
    y, reach = mpq(problem.y), mpq(math.sqrt(3) * problem.observation_noise)
    if not reach:
        return {y}
    exact = Fraction(int(y.numerator), int(y.denominator))
    decimals = (round(exact, places) for places in range(16))
    fractions = (exact.limit_denominator(2**bits) for bits in range(50))
    return {y} | {
        next((mpq(each) for each in kind if abs(mpq(each) - y) <= reach), y)
        for kind in (decimals, fractions)
    }


def _starts(dynamics: Dynamics, end: mpq, n: int) -> Iterator[mpq]:
    trunk, limit = [end], max(_height(end), _HIGHEST) * _HOPELESS
    for _ in range(n - _LAST_STEPS):
        trunk = _preimages(dynamics, trunk)[:_BEAM]
        if not trunk or _height(trunk[0]) > limit:
            return
    given: set[mpq] = set()
    for width, trusted in _LAST_BEAMS.items():
        beam, cut = _widened(dynamics, trunk, min(n, _LAST_STEPS), width)
        # Starts as long as one that was cut are left out, since some of their twins would be.
        first_cut = min(map(_bits, set(map(_height, cut))), default=math.inf)
        longest = min(first_cut, trusted)
        whole = {x for x in beam if _height(x) < _HIGHEST and _bits(_height(x)) < longest}
        yield from sorted(whole - given, key=_order)
        given |= whole
        if not beam or _height(beam[0]) > _HIGHEST * 2**16:
            return
        if trusted == math.inf and (given or first_cut > _WORTH_THE_WIDEST):
            return


def _widened(
    dynamics: Dynamics, beam: list[mpq], steps: int, width: int
) -> tuple[list[mpq], list[mpq]]:
    """The beam after the last steps, over which it grows to `width`, and what the last one cut."""
    cut: list[mpq] = []
    for left in reversed(range(steps)):
        found, kept = _preimages(dynamics, beam), max(_BEAM, int(width * 0.6**left))
        beam, cut = found[:kept], found[kept:]
    return beam, cut


def _preimages(dynamics: Dynamics, values: list[mpq]) -> list[mpq]:
    """Those in the domain, lowest first."""
    if not values:
        return []
    state = np.array([values], dtype=object)
    children = dynamics.backward(state, dynamics.arithmetic(64)).ravel().tolist()
    side = dynamics.domain.sides[0]
    low, high, closed = side.low, side.high, not side.open_high
    inside = [x for x in children if low <= x < high or (closed and x == high)]
    inside.sort(key=_height)
    return list(dict.fromkeys(inside))


@lru_cache(maxsize=4096)
def _bits(height: int) -> float:
    return min(rational_lengths(int(height)), default=math.inf)


def _order(start: mpq) -> tuple[float, mpq]:
    """As the language lists them."""
    whole = whole_bits(int(abs(start))) if abs(start) >= 1 else 0
    return round(_bits(_height(start)) + whole, 9), start
