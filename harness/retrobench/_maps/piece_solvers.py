"""The x in one monotone piece with step(x) = y: by a formula if there is one, else by search."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from gmpy2 import mpfr, mpq

from retrobench._maps.map_code import MapCode
from retrobench._maps.pieces import End, Piece
from retrobench._numbers.arithmetic import (
    FLOATS,
    Arithmetic,
    NotRational,
    Precise,
    determinant,
    elementwise,
)
from retrobench._numbers.careful import CarefulExact, carefully
from retrobench._numbers.duals import Tracing
from retrobench._numbers.roots import find_roots
from retrobench._numbers.types import Flags, Floats, Rational, Values

_EPSILON = 2.0**-52
_NODES = 4096
_GUARD_BITS = 32
_BITS_A_CORRECTION = 44
"""What a correction by a float slope can be relied on to gain."""
_ROUNDS = 2
"""Rounds of corrections. Near a turning point each gains less, and one round is not enough."""
_CORRECTED_BITS = 700
"""Past this precision secant steps, whose gain grows, take fewer evaluations."""


@dataclass(frozen=True)
class FormulaSolver:
    """For a piece that is linear, or a ratio of linear terms: x = (a·y + b) / (c·y + d).

    Either c is 1, or it is 0 and d is 1.
    """

    a: Rational
    b: Rational
    c: Rational
    d: Rational
    piece: Piece
    noise = 2 * _EPSILON
    is_rational = True

    @classmethod
    def fitted(cls, code: MapCode, piece: Piece) -> "FormulaSolver | None":
        """The formula through three exact points, if it holds at a fourth that is very long."""
        if piece.left.decision is not None or piece.right.decision is not None:
            return None
        shares = [mpq(1, 4), mpq(1, 2), mpq(3, 4), mpq(2**600, 2**607 - 1)]
        xs = np.array([piece.left.near + (piece.right.near - piece.left.near) * s for s in shares])
        if (ys := _exact_images(code, xs)) is None:
            return None
        # Each point says a·y + b − c·x·y − d·x = 0, and three such equations fix the ratios.
        rows = np.array([[y, 1, -x * y, -x] for x, y in zip(xs, ys, strict=True)], dtype=object)
        a, b, c, d = ((-1) ** i * determinant(np.delete(rows[:3], i, axis=1)) for i in range(4))
        if rows[3] @ [a, b, c, d]:
            return None
        scale = c or d
        return cls(a / scale, b / scale, c / scale, d / scale, piece)

    def ends(self, bits: int) -> tuple[End, End]:
        return self._exact_ends

    def solve(self, y: Values, rough: Floats, near_end: Flags, xp: Arithmetic) -> Values:
        a, b, d = map(xp.convert, (self.a, self.b, self.d))
        return (a * y + b) / (y + d) if self.c else a * y + b

    @cached_property
    def _exact_ends(self) -> tuple[End, End]:
        def exact(end: End, x: Rational) -> End:
            slope = self.a - self.c * x
            return End(x, (self.d * x - self.b) / slope if slope else end.y, end.closed)

        low, high = self.piece.left.near, self.piece.right.near
        first, last = (low, high) if self.piece.rising else (high, low)
        return exact(self.piece.bottom, first), exact(self.piece.top, last)


class PointSolver:
    """For a piece that is one point, so that there is nothing between its ends."""

    noise = 0.0

    def __init__(self, code: MapCode, piece: Piece) -> None:
        self._code, self._piece, x = code, piece, piece.left.near
        y = None if piece.left.decision is not None else _exact_images(code, np.array([x]))
        self._exact = None if y is None else End(x, y[0], closed=True)
        self.is_rational = self._exact is not None

    def ends(self, bits: int) -> tuple[End, End]:
        return (self._exact, self._exact) if self._exact else self._piece.ends(self._code, bits)

    def solve(self, y: Values, rough: Floats, near_end: Flags, xp: Arithmetic) -> Values:
        return xp.nan


class SearchSolver:
    """For any piece. Unguarded steps from a good guess settle most points; a search the rest."""

    is_rational = False

    def __init__(self, code: MapCode, piece: Piece) -> None:
        self._code, self._piece = code, piece
        bottom, top = piece.bottom, piece.top
        self._span = sorted([float(bottom.x), float(top.x)])
        # The nodes crowd towards the ends, where the inverse may be steep.
        shares = (1 - np.cos(np.linspace(0, np.pi, _NODES + 1))) / 2
        self._xs = float(bottom.x) + float(top.x - bottom.x) * shares
        inner = self._step(self._xs[1:-1], FLOATS)
        self.noise = self._rounding(self._xs[1:-1:31], inner[::31])
        """How far `step` in floats may be from the true value."""
        ys = np.clip([-np.inf, *inner, np.inf], float(bottom.y), float(top.y))
        self._ys = np.fmax.accumulate(ys)

    def ends(self, bits: int) -> tuple[End, End]:
        return self._piece.ends(self._code, bits)

    def solve(self, y: Values, rough: Floats, near_end: Flags, xp: Arithmetic) -> Values:
        """`rough` is y in floats, and `near_end` says where that is close to an end's value."""
        guess, slope = self._in_floats(rough)
        if not isinstance(xp, Precise):
            return guess
        fine = _finer(xp.bits)
        with fine.active():
            x, unsettled = guess.astype(object) + mpfr(0), np.ones(len(y), dtype=bool)
            for _ in range(_ROUNDS if xp.bits <= _CORRECTED_BITS else 0):
                if len(rows := np.flatnonzero(unsettled & ~near_end)):
                    x[rows], unsettled[rows] = self._corrected(x[rows], y[rows], slope[rows], fine)
            if unsettled.any():
                span = sorted(end.x for end in self.ends(xp.bits))
                enough = mpq(1, 2 ** (xp.bits + 8))
                x[unsettled] = self._search(y[unsettled], x[unsettled], span, fine, enough)
        return x

    def _step(self, x: Values, xp: Arithmetic) -> Values:
        return self._code.forward(x[None], xp)[0]

    def _rounding(self, x: Floats, y: Floats) -> float:
        """The worst error on a sample, and half as much again for the points not in it."""
        with (xp := _finer(100)).active():
            errors = abs(self._step(elementwise(mpfr, x), xp) - y).astype(float)
        return 1.5 * float(
            errors.max(initial=_EPSILON / 4, where=self._code.domain.contains(y[None]))
        )

    def _in_floats(self, y: Floats) -> tuple[Floats, Floats]:
        """The roots and the slopes there, by two of Newton's steps from a table."""
        x, xp = np.interp(y, self._ys, self._xs), Tracing(FLOATS)
        for _ in range(2):
            (value,), (slope,) = self._code.trace(x[None], xp)
            x = x - (value - y) / slope
        miss = abs(self._step(x, FLOATS) - y)
        inside = (self._span[0] < x) & (x < self._span[1])
        unsettled = ~(inside & (miss <= self.noise + _EPSILON * abs(x * slope)))
        if unsettled.any():
            rest = y[unsettled]
            cells = np.clip(self._ys.searchsorted(rest) + np.array([[-2], [1]]), 0, _NODES)
            span, guess = np.sort(self._xs[cells], axis=0), np.interp(rest, self._ys, self._xs)
            x[unsettled] = self._search(rest, guess, span, FLOATS, self.noise)
        return x, slope

    def _corrected(self, x: Values, y: Values, slope: Floats, xp: Precise) -> tuple[Values, Flags]:
        """Newton's steps that all use the float slope, and which have yet to converge."""
        bits = xp.bits - _GUARD_BITS
        reciprocal = np.where(np.isfinite(slope), 1 / slope, np.nan).astype(object)
        for _ in range(math.ceil(bits / _BITS_A_CORRECTION) - 1):
            correction = (self._step(x, xp) - y) * reciprocal
            x = x - correction
        return x, ~(abs(correction) < mpfr(2) ** (_GUARD_BITS - bits))

    def _search(
        self, y: Values, guess: Values, span: Values, xp: Arithmetic, enough: Values
    ) -> Values:
        sign = 1 if self._piece.rising else -1
        return find_roots(
            lambda x, rows: sign * (self._step(x, xp) - y[rows]),
            (np.full(len(y), span[0]), np.full(len(y), span[1])),
            guess,
            xp,
            resolution=xp.const(2) ** (-3 * xp.bits),
            enough=enough,
        )


def solver_for(code: MapCode, piece: Piece) -> FormulaSolver | PointSolver | SearchSolver:
    if piece.is_point:
        return PointSolver(code, piece)
    return FormulaSolver.fitted(code, piece) or SearchSolver(code, piece)


def _exact_images(code: MapCode, xs: Values) -> Values | None:
    """One step of fractions, or None if it gives anything else."""
    try:
        ys = carefully(lambda state: code.forward(state, CarefulExact(64)), xs[None])[0]
    except (NotRational, TypeError):
        return None
    return ys if all(isinstance(y, mpq) for y in ys) else None


@lru_cache(maxsize=32)
def _finer(bits: int) -> Precise:
    """An arithmetic in which rounding inside `step` stays under the last of these bits."""
    return Precise(bits + _GUARD_BITS)
