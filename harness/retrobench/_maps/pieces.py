"""The monotone pieces of a map on an interval, and the branches that they are packed into."""

import itertools
from dataclasses import dataclass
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

    def ends(self, code: MapCode, bits: int) -> tuple[End, End]:
        """The bottom and the top to at least this precision."""
        if bits <= BITS:
            return self.bottom, self.top
        left, right = _end(code, self.left, 1, bits), _end(code, self.right, -1, bits)
        return (left, right) if self.rising else (right, left)


def monotone_pieces(code: MapCode) -> list[Piece]:
    """From left to right, the pieces that reach the domain."""
    (side,) = code.domain.sides
    pieces = []
    for left, right in itertools.pairwise(boundaries(code)):
        first, last = _end(code, left, 1, BITS), _end(code, right, -1, BITS)
        bottom, top = (first, last) if first.y < last.y else (last, first)
        if not (bottom.y <= side.high + _SAME and top.y >= side.low - _SAME):
            continue  # it is undefined, or all of it leaves the domain
        if top.y - bottom.y < _SAME:
            raise InputError(
                f"`step` is constant from {float(first.x):.6g} to {float(last.x):.6g}, "
                f"so the preimages of {float(top.y):.6g} cannot be listed"
            )
        pieces.append(Piece(left, right, bottom is first, bottom, top))
    if not pieces:
        raise InputError(f"`step` takes every point out of {code.domain}")
    return pieces


def branch_numbers(pieces: list[Piece]) -> list[int]:
    """A branch for each piece, with as few branches as the most preimages that a y has.

    Pieces share a branch if no y has a preimage in both. Branches are numbered from the left.
    """
    laps = [[pieces[0]]]
    for before, piece in itertools.pairwise(pieces):
        if _continues(before, piece):
            laps[-1].append(piece)
        else:
            laps.append([piece])
    spans = [
        (lap[0].bottom, lap[-1].top) if lap[0].rising else (lap[-1].bottom, lap[0].top)
        for lap in laps
    ]
    tops: list[End] = []
    stack_of = {}
    for index in sorted(
        range(len(laps)), key=lambda i: (float(spans[i][0].y), not spans[i][0].closed)
    ):
        bottom, top = spans[index]
        stack = next((i for i, end in enumerate(tops) if _is_under(end, bottom)), len(tops))
        tops[stack : stack + 1], stack_of[index] = [top], stack
    stacks = [stack_of[index] for index, lap in enumerate(laps) for _ in lap]
    return list(map(list(dict.fromkeys(stacks)).index, stacks))


def _continues(before: Piece, after: Piece) -> bool:
    """Whether two pieces meet, and go on in one direction."""
    ends = (before.top, after.bottom) if before.rising else (before.bottom, after.top)
    joined = before.right == after.left and abs(ends[0].y - ends[1].y) < _SAME
    return joined and before.rising == after.rising


def _is_under(top: End, bottom: End) -> bool:
    if abs(top.y - bottom.y) < _SAME:
        return not (top.closed and bottom.closed)
    return top.y < bottom.y


def _end(code: MapCode, boundary: Boundary, inward: int, bits: int) -> End:
    """Twice the precision is used, since at a cusp y keeps only half the digits of x."""
    xp, tolerance = Precise(2 * bits + 96), mpq(1, 2 ** (2 * bits + 32))
    with xp.active():
        x = boundary.at(code, xp)
        inside = x + inward * tolerance * max(1, abs(x))
        limit = code.forward(np.array([[inside]]), xp)[0, 0]
        value = code.trace(np.array([[x]]), Tracing(Precise(xp.bits, tolerance)))[0][0, 0]
        (side,) = code.domain.sides
        excluded = side.open_high and boundary.near == side.high
        continuous = abs(value - limit) < _JUMP
        return End(x, mpfr(value if continuous else limit), continuous and not excluded)
