"""Starts whose decimal digits follow a rule."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import AnyOf, Dynamics, Number

PLACES = 400
"""How far a rule is followed. With `digits` up to 150, y says nothing of the places beyond."""


def written_out(digits: str, rng: np.random.Generator) -> Number:
    """The number 0.`digits`, with random bits after them so that it is no short fraction."""
    return Number(f"0.{digits}+random({rng.integers(2**63)})/10^{len(digits)}")


def with_mirror(start: Number) -> AnyOf:
    """x or 1 − x, which a symmetric map cannot tell apart."""
    return AnyOf([start, Number(f"1-({start})")])


def joined(digits: Sequence[int]) -> str:
    return "".join(map(str, digits))


class Repeating:
    """A random block of `period` digits, repeated."""

    cacheable = True

    def __init__(self, period: Annotated[int, Field(ge=2, le=200)] = 3) -> None:
        self.period = period

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyOf:
        while len(set(block := rng.integers(10, size=self.period).tolist())) == 1:
            pass
        return with_mirror(written_out((joined(block) * PLACES)[:PLACES], rng))


class Counting:
    """Whole numbers written one after another, as in Champernowne's constant.

    The first has `width` digits. They are the values of a polynomial of `degree`, whose
    differences are drawn from 1 to `step`.
    """

    cacheable = True

    def __init__(
        self,
        width: Annotated[int, Field(ge=1, le=18)] = 4,
        step: Annotated[int, Field(ge=1, le=10**18)] = 1,
        degree: Annotated[int, Field(ge=1, le=20)] = 1,
    ) -> None:
        self.width, self.step, self.degree = width, step, degree

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyOf:
        first = int(rng.integers(10 ** (self.width - 1), 10**self.width))
        differences = [first, *rng.integers(1, self.step + 1, self.degree).tolist()]
        digits = ""
        while len(digits) < PLACES:
            digits += str(differences[0])
            for order in range(self.degree):
                differences[order] += differences[order + 1]
        return AnyOf([written_out(digits[:PLACES], rng)])


class Automatic:
    """Digit k is the output of a random automaton of `states` states that has read k in binary.

    The Thue–Morse sequence is of this kind. Each bit permutes the states and the outputs are
    spread evenly over the ten digits, so with ten states or more no digit is common.
    """

    cacheable = True

    def __init__(self, states: Annotated[int, Field(ge=2, le=1000)] = 4) -> None:
        self.states = states

    def draw(self, dynamics: Dynamics, rng: np.random.Generator) -> AnyOf:
        while True:
            moves = np.array([rng.permutation(self.states) for _ in range(2)])
            outputs = rng.permutation(10)[rng.permutation(self.states) % 10]
            positions, state = rng.integers(2**15) + np.arange(PLACES), np.zeros(PLACES, int)
            for bit in reversed(range(16)):
                state = moves[(positions >> bit) & 1, state]
            digits = joined(outputs[state].tolist())
            if 2 * len(set(state.tolist())) > min(self.states, 100) and not _is_periodic(digits):
                return with_mirror(written_out(digits, rng))


def _is_periodic(digits: str) -> bool:
    return any(digits[shift:] == digits[:-shift] for shift in range(1, PLACES // 4))
