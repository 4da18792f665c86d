"""The preimages of a map on an interval that states only its `step`."""

import numpy as np
from gmpy2 import mpq

from retrobench._errors import InputError
from retrobench._maps.domain import Interval, State, open_end_tolerance
from retrobench._maps.map_code import MapCode
from retrobench._maps.piece_solvers import solver_for
from retrobench._maps.pieces import End, branch_numbers, monotone_pieces
from retrobench._numbers.arithmetic import Arithmetic, Exact, Precise
from retrobench._numbers.types import Flags, Floats, Values

_NEAR = 1e-10
"""A y this close to the value at a piece's end is compared with it at full precision."""


class Inverse:
    """Stands in for `branches`."""

    def __init__(self, code: MapCode) -> None:
        if not isinstance(code.domain, Interval):
            raise InputError(
                f"a map on {code.domain} must state `branches`; "
                "only on an interval can preimages be found from `step`"
            )
        self._domain, self.pieces = code.domain, monotone_pieces(code)
        self._branch_of = branch_numbers(self.pieces)
        self._solvers = [solver_for(code, piece) for piece in self.pieces]
        last, end = self.pieces[-1], code.domain.high
        self.omits_upper_end = (
            last.right.near == end and not (last.top if last.rising else last.bottom).closed
        )
        """Whether the domain's upper end is nobody's preimage, since the map jumps there."""
        self.is_rational = all(solver.is_rational for solver in self._solvers)
        self.slack = 2 * max(solver.noise for solver in self._solvers)
        """A float preimage is the true one of a y that is no further off than this."""

    def hidden_from_floats(self, y: Floats) -> Flags:
        """Which y may be the value of a piece that is one point. No nudge would show that."""
        values = [float(piece.top.y) for piece in self.pieces if piece.is_point]
        return np.asarray(np.isclose(y[:, None], values, _NEAR, _NEAR).any(axis=1))

    def preimages(self, state: State, xp: Arithmetic) -> State:
        """1 × points × branches, NaN where a branch has none."""
        y = state[0]
        found = np.full((len(y), max(self._branch_of) + 1), xp.nan, dtype=y.dtype)
        with xp.active():
            rough = self._domain.floats(y)
            reach = _NEAR * np.maximum(1, abs(rough)) if isinstance(xp, Precise) else 0
            for piece, solver, branch in zip(
                self.pieces, self._solvers, self._branch_of, strict=True
            ):
                above, below = rough - float(piece.bottom.y), float(piece.top.y) - rough
                inside = (above > reach) & (below > reach)
                near = ~inside & (above >= -reach) & (below >= -reach)
                if near.any():
                    rows, inside[near] = np.flatnonzero(near), True
                    for end, inward in zip(solver.ends(xp.bits), (1, -1), strict=True):
                        on, past = _against(end, inward, y[rows], xp)
                        found[rows[on], branch] = xp.convert(end.x)
                        inside[rows[past]] = False
                if inside.any():
                    found[inside, branch] = solver.solve(y[inside], rough[inside], near[inside], xp)
        return found[None]


def _against(end: End, inward: int, y: Values, xp: Arithmetic) -> tuple[Flags, Flags]:
    """Which y are the value at this end, allowing for rounding, and which are not inside it."""
    if not isinstance(xp, Precise):
        on = y == float(end.y)
        return on & end.closed, on
    depth, rounding = inward * (y - end.y), 0 if isinstance(xp, Exact) else mpq(16, 2**xp.bits)
    if not end.closed:
        return np.zeros(len(y), dtype=bool), depth <= rounding + open_end_tolerance(xp.tolerance)
    past = depth <= rounding
    return past & (depth >= -rounding - xp.tolerance), past
