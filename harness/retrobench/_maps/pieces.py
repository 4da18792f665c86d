"""The monotone pieces of a map on an interval, and the branches that they are packed into."""

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from gmpy2 import mpfr, mpq

from retrobench._errors import InputError
from retrobench._maps.boundaries import Boundary, boundaries
from retrobench._maps.map_code import MapCode
from retrobench._numbers.arithmetic import Precise
from retrobench._numbers.duals import Tracing
from retrobench._numbers.types import BigNumber

BITS = 256
"""The precision at which pieces are told apart."""
_JUMP = 1e-9
"""A map whose value at a boundary is further than this from its limit there jumps."""
_SAME = mpq(1, 2**200)


class End(NamedTuple):
    """One end of a piece, and the value that the map nears there."""

    x: BigNumber
    y: BigNumber
    closed: bool
    """Whether the point belongs to the piece."""


@dataclass(frozen=True)
class Piece:
    """A stretch between two boundaries, on which the map is smooth and strictly monotone."""

    left: Boundary
    right: Boundary
    rising: bool
    bottom: End
    """The end with the lesser value."""
    top: End
    _finer: dict[int, tuple[End, End]] = field(default_factory=dict, compare=False)

    @property
    def is_point(self) -> bool:
        return self.left == self.right

    def ends(self, code: MapCode, bits: int) -> tuple[End, End]:
        """The bottom and the top to at least this precision."""
        if bits <= BITS:
            return self.bottom, self.top
        if bits not in self._finer:
            inward = 0 if self.is_point else 1
            left, right = _end(code, self.left, inward, bits), _end(code, self.right, -inward, bits)
            self._finer[bits] = (left, right) if self.rising else (right, left)
        return self._finer[bits]


def monotone_pieces(code: MapCode) -> list[Piece]:
    """From left to right, the pieces that reach the domain.

    A boundary whose value belongs to neither side is a piece by itself. The domain's upper end is
    not, since it would give x → 2x mod 1 on [0, 1] a third branch for the one point 1.
    """
    (side,) = code.domain.sides
    pieces, claimed = [], False
    for left, right in itertools.pairwise(boundaries(code)):
        first, last = _end(code, left, 1, BITS), _end(code, right, -1, BITS)
        if not claimed and not first.closed:
            point = _end(code, left, 0, BITS)
            pieces.append(Piece(left, left, True, point, point))
        bottom, top = (first, last) if first.y < last.y else (last, first)
        pieces.append(Piece(left, right, bottom is first, bottom, top))
        claimed = last.closed
    # An undefined piece has NaN for its values, and so is left out too.
    pieces = [p for p in pieces if p.bottom.y <= side.high + _SAME and p.top.y >= side.low - _SAME]
    if not pieces:
        raise InputError(f"`step` takes every point out of {code.domain}")
    for piece in pieces:
        if not piece.is_point and piece.top.y - piece.bottom.y < _SAME:
            raise InputError(
                f"`step` is constant from {float(piece.left.near):.6g} to "
                f"{float(piece.right.near):.6g}, so the preimages of {float(piece.top.y):.6g} "
                "cannot be listed"
            )
    return pieces


def branch_numbers(pieces: list[Piece]) -> list[int]:
    """A branch for each piece, with as few branches as the most preimages that a y has.

    Pieces share a branch if no y has a preimage in both. Branches are numbered from the left.
    """
    laps = _laps(pieces)
    tops: list[End] = []
    stack_of = {}
    # From the bottom up, each lap goes on the first stack that it clears.
    for lap in sorted(laps, key=lambda lap: _height(lap.bottom)):
        stack = next((i for i, top in enumerate(tops) if _is_under(top, lap.bottom)), len(tops))
        tops[stack : stack + 1], stack_of[lap.members] = [lap.top], stack
    stacks = [stack_of[lap.members] for lap in laps for _ in lap.members]
    return list(map(list(dict.fromkeys(stacks)).index, stacks))


class _Lap(NamedTuple):
    """A run of pieces on which the map is continuous and monotone."""

    members: range
    bottom: End
    top: End


def _laps(pieces: list[Piece]) -> list[_Lap]:
    cuts = [i for i in range(1, len(pieces)) if not _continues(pieces[i - 1], pieces[i])]
    laps = []
    for first, end in itertools.pairwise([0, *cuts, len(pieces)]):
        lowest, highest = pieces[first], pieces[end - 1]
        if not lowest.rising:
            lowest, highest = highest, lowest
        laps.append(_Lap(range(first, end), lowest.bottom, highest.top))
    return laps


def _continues(before: Piece, after: Piece) -> bool:
    """Whether two pieces meet, and go on in one direction."""
    ends = (before.top, after.bottom) if before.rising else (before.bottom, after.top)
    joined = before.right == after.left and abs(ends[0].y - ends[1].y) < _SAME
    return joined and before.rising == after.rising


def _height(end: End) -> tuple[float, bool]:
    """Orders ends by value, rounding aside, and a closed one before an open one."""
    return round(float(end.y), 30), not end.closed


def _is_under(top: End, bottom: End) -> bool:
    if abs(top.y - bottom.y) < _SAME:
        return not (top.closed and bottom.closed)
    return top.y < bottom.y


def _end(code: MapCode, boundary: Boundary, inward: int, bits: int) -> End:
    """The end of the piece to the right (`inward` is 1) or left (−1), or the point itself (0).

    Twice the precision is used, since at a cusp y keeps only half the digits of x.
    """
    xp, tolerance = Precise(2 * bits + 96), mpq(1, 2 ** (2 * bits + 32))
    with xp.active():
        x = boundary.at(code, xp)
        inside = x + inward * tolerance * max(1, abs(x))
        limit = code.forward(np.array([[inside]]), xp)[0, 0]
        value = code.trace(np.array([[x]]), Tracing(Precise(xp.bits, tolerance)))[0][0, 0]
        (side,) = code.domain.sides
        excluded = side.open_high and boundary.near == side.high
        continuous = not inward or abs(value - limit) < _JUMP
        return End(x, mpfr(value if continuous else limit), continuous and not excluded)
