"""Orbits forward from many starts, with their noise: in fractions, precisely, or in floats."""

from collections.abc import Callable
from dataclasses import dataclass

import gmpy2
import numpy as np
from gmpy2 import mpfr, mpq

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._maps.domain import Point, State, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import FLOATS, Exact, Precise, bits_for
from retrobench._numbers.expression import random_real
from retrobench._numbers.types import Floats, Values
from retrobench._seeds import generator

_Kicks = list[tuple[Floats, int]]
"""For each start: standard Gaussians for y (row 0) and each step, and a seed for lower bits."""


@dataclass(frozen=True)
class Orbits:
    """Each method gives the state at every time; past the depth of a tree, only the last.

    `seeds` name the noise of each start.
    """

    dynamics: Dynamics
    n: int
    noise: float
    observation_noise: float

    def exact(self, starts: list[Point]) -> list[State]:
        """For fractions, a map that keeps them, and no noise."""
        orbits = self._precise(starts, [], Exact(64))
        _refuse(starts, (orbits[-1] != orbits[-1]).any(axis=0), f"within {self.n} steps")
        return orbits

    def settled(
        self, starts: list[Point], seeds: list[str], places: int
    ) -> tuple[list[State], Precise]:
        """At a precision high enough that a higher one ends at the same y, to `places`."""
        kicks = self._kicks(seeds)
        bits = bits_for(places) + self.dynamics.bits_lost(self.n) + 64
        while bits < 4 * bits_for(_limits.WORKING_DIGITS):
            coarse = self._precise(starts, kicks, Precise(bits, mpq(1, 2 ** (bits - 16))))[-1]
            xp = Precise(bits + 64, mpq(1, 2 ** (bits + 48)))
            orbits = self._precise(starts, kicks, xp)
            with xp.active():
                size = abs(orbits[-1]).max(axis=0)
                _refuse(
                    starts,
                    ~(size < gmpy2.exp10(_limits.MAGNITUDE_DIGITS)),
                    f"or passes 10^{_limits.MAGNITUDE_DIGITS:,} within {self.n} steps",
                )
                allowed = np.maximum(size, 1) * gmpy2.exp10(-places - 10)
                if (abs(coarse - orbits[-1]) <= allowed).all():
                    return orbits, xp
            bits *= 2
        raise InputError(f"the orbits do not settle at {_limits.WORKING_DIGITS:,} digits")

    def in_floats(self, starts: list[Point], seeds: list[str]) -> list[State]:
        """From each start rounded to floats, as a Python loop gives them."""
        domain = self.dynamics.domain
        gaussians = np.array([rows for rows, _ in self._kicks(seeds)])
        with FLOATS.active():
            orbits = self._run(
                domain.from_coordinates(domain.rounded(starts).T),
                lambda state: self.dynamics.forward_as_python(state, 1),
                lambda time: gaussians[:, time].T,
            )
        escaped = ~np.isfinite(orbits[-1]).all(axis=0)
        _refuse(starts, escaped, f"or passes the range of float64 within {self.n} steps")
        return orbits

    def _kicks(self, seeds: list[str]) -> _Kicks:
        kicks = []
        for seed in seeds if self.noise or self.observation_noise else []:
            rng = generator("noise", seed)
            tail = int(rng.integers(2**62))
            kicks.append((rng.standard_normal((self.n + 1, self.dynamics.dimension)), tail))
        return kicks

    def _precise(self, starts: list[Point], kicks: _Kicks, xp: Precise) -> list[State]:
        def gaussians(time: int) -> State:
            """Their bits never end, so that y does not give the noise away."""
            values = [
                [
                    mpfr(value) + gmpy2.div_2exp(random_real(tail + time * len(row) + axis), 50)
                    for axis, value in enumerate(row)
                ]
                for row, tail in ((rows[time].tolist(), tail) for rows, tail in kicks)
            ]
            return np.array(values, dtype=object).T

        with xp.active():
            state = self.dynamics.domain.state(starts, xp)
            return self._run(state, lambda state: self.dynamics.forward(state, xp), gaussians)

    def _run(
        self, start: State, step: Callable[[State], State], gaussians: Callable[[int], State]
    ) -> list[State]:
        domain, whole = self.dynamics.domain, self.dynamics.enumerable(self.n)

        def kicked(state: State, time: int, sigma: float) -> State:
            if not sigma:
                return state
            moved = state + domain.from_coordinates(gaussians(time)) * sigma
            return (self.dynamics.image if self.n else domain).fold(moved)

        orbits = [start]
        for time in range(1, self.n + 1):
            orbits.append(kicked(step(orbits[-1]), time, self.noise))
            if not whole:
                del orbits[0]
        orbits[-1] = kicked(orbits[-1], 0, self.observation_noise)
        return orbits


def _refuse(starts: list[Point], failed: Values, how: str) -> None:
    if failed.any():
        raise InputError(f"the orbit of {point_text(starts[failed.argmax()])} is undefined {how}")
