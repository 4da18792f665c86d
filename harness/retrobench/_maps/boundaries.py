"""Where a map on an interval jumps, bends or turns, found from its `step` alone.

Between two such *boundaries* every decision that `step` takes comes out the same, and its slope
keeps one sign. A scan in floats shows where one of these changes, and a root search finds the
point to any precision.
"""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from gmpy2 import mpfr, mpq

from retrobench._errors import InputError
from retrobench._maps.contract import MapWithBreaks
from retrobench._maps.map_code import MapCode
from retrobench._numbers.arithmetic import FLOATS, Arithmetic, Precise, elementwise
from retrobench._numbers.duals import Tracing
from retrobench._numbers.number import Number
from retrobench._numbers.roots import find_roots
from retrobench._numbers.types import BigNumber, Floats, Rational, Values

PIECES = 256
"""The most pieces that a map may have."""
SCAN = 2**16
_COARSE = 256
"""One in so many points of the scan is looked at precisely, even if floats saw nothing there."""
_OFFSET = 0.381966
"""Keeps the scan off round numbers, where boundaries tend to be."""
_XP = Precise(512)
_APART, _CLOSE = mpq(1, 2**64), mpq(1, 2**160)
"""Shares of the domain: boundaries are at least one apart, and at first known to the other."""
_DENOMINATOR = 10**20
_UNDEFINED = 0.5


@dataclass(frozen=True)
class Boundary:
    """A point that is exactly `near`, or else where the decision of that number changes."""

    near: Rational
    decision: int | None = None

    def at(self, code: MapCode, xp: Precise) -> BigNumber:
        """The point to the precision of `xp`, which must be active."""
        if self.decision is None:
            return mpfr(self.near)
        reach = _width(code) * _CLOSE
        ends = mpfr(self.near - reach), mpfr(self.near + reach)
        return _change(code, self.decision, ends, xp, mpq(4, 2**xp.bits))


def boundaries(code: MapCode) -> list[Boundary]:
    """The domain's ends and every boundary between them, ascending."""
    (side,) = code.domain.sides
    found = [Boundary(side.low), Boundary(side.high)]
    with _XP.active():
        gap = _width(code) * _APART
        cells = _changing(code, _samples(code, gap))
        while cells:
            if len(found) + len(cells) > PIECES + 1:
                raise InputError(
                    f"`step` has more than {PIECES} monotone pieces on {code.domain}, "
                    "so its preimages cannot be listed"
                )
            low, high, decision = cells.pop()
            point = mpq(_change(code, decision, (low, high), _XP, gap * _CLOSE))
            simple = mpq(
                Fraction(*map(int, point.as_integer_ratio())).limit_denominator(_DENOMINATOR)
            )
            exact = abs(simple - point) < _width(code) * _CLOSE
            found.append(Boundary(simple) if exact else Boundary(point, decision))
            sides = mpfr(point - gap), mpfr(point + gap)
            # At an infinitely flat turning point the slope underflows to 0 on a whole stretch.
            flat = not _decisions(code, np.array(sides), _XP)[0][decision].any()
            for rest in ([low, sides[0]], [sides[1], high]):
                more = _changing(code, rest) if rest[0] < rest[1] else []
                cells += [cell for cell in more if not (flat and cell[2] == decision)]
    return sorted(found, key=lambda boundary: boundary.near)


def _width(code: MapCode) -> Rational:
    return code.domain.sides[0].high - code.domain.sides[0].low


def _samples(code: MapCode, gap: Rational) -> list[BigNumber]:
    """Ascending points, with one on each side of whatever floats saw or the map stated."""
    (side,) = code.domain.sides
    scan = float(side.low) + float(_width(code)) * (np.arange(SCAN) + _OFFSET) / SCAN
    with FLOATS.active():
        outcomes = _decisions(code, scan, FLOATS)[1]
    changes = np.flatnonzero((outcomes[:, 1:] != outcomes[:, :-1]).any(axis=0))[: 4 * PIECES]
    points = [*scan[::_COARSE], *scan[changes], *scan[changes + 1], side.low + gap, side.high - gap]
    points += [point + shift for point in _stated_breaks(code) for shift in (-gap, gap)]
    return sorted({mpfr(point) for point in points if side.low < mpfr(point) < side.high})


def _stated_breaks(code: MapCode) -> list[BigNumber]:
    stated = code.map.breaks if isinstance(code.map, MapWithBreaks) else []
    if not isinstance(stated, list | tuple | np.ndarray):
        raise InputError('`breaks` must be a list of numbers, such as ["1/2"]')
    points = [code.domain.point(point)[0] for point in stated]
    for point in points:
        if not code.domain.sides[0].low <= point.value() <= code.domain.sides[0].high:
            raise InputError(f"the break {point} is outside {code.domain}")
    return list(map(Number.value, points))


def _decisions(code: MapCode, x: Values, xp: Arithmetic) -> tuple[list[Values], Floats]:
    """The gauge and the outcome of each decision at each point. The last is the slope's sign."""
    tracing = Tracing(xp, deciding=True)
    tracing.decide(code.trace(x[None], tracing)[1][0])
    gauges = [np.broadcast_to(each.gauge, x.shape) for each in tracing.decisions]
    outcomes = [
        np.where(gauge == gauge, each.outcome, _UNDEFINED).astype(float)
        for gauge, each in zip(gauges, tracing.decisions, strict=True)
    ]
    return gauges, np.array(outcomes)


def _changing(code: MapCode, points: list[BigNumber]) -> list[tuple[BigNumber, BigNumber, int]]:
    """The neighbours that decide differently, with the first decision that they differ in."""
    outcomes = _decisions(code, np.array(points, dtype=object), _XP)[1]
    differs = outcomes[:, 1:] != outcomes[:, :-1]
    return [
        (points[cell], points[cell + 1], int(differs[:, cell].argmax()))
        for cell in np.flatnonzero(differs.any(axis=0))
    ]


def _change(
    code: MapCode,
    decision: int,
    ends: tuple[BigNumber, BigNumber],
    xp: Precise,
    resolution: Rational,
) -> BigNumber:
    """A point between the ends at which a decision stops being what it is at the higher end."""
    points = np.array(ends, dtype=object)
    before, after = _decisions(code, points, xp)[1][decision]
    level = after if before < after else after + 1

    def residual(x: Values, _: object) -> Values:
        gauges, outcomes = _decisions(code, x, xp)
        distance = abs(gauges[decision] - level)
        distance = xp.where((distance == distance) & (level % 1 == 0), distance, 1)
        return np.where(outcomes[decision] == after, distance, -distance)

    lows, highs = elementwise(mpfr, points[:1]), elementwise(mpfr, points[1:])
    return find_roots(residual, (lows, highs), lows, xp, resolution=resolution)[0]
