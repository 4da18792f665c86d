"""Many descriptions at once. Each is a number (a·k + c)/b, where k is one of some constants."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Self

import gmpy2
import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike, NDArray

from retrobench import Number
from retrobench_plugins.rankers.common import Floats

Ints = NDArray[np.int64]
BLOCK = 2**14
"""So many descriptions stay in the processor's cache while their orbits are run."""


def _constants() -> dict[str, float]:
    """Each constant's prior. Smaller radicands and arguments are likelier."""

    def shared(total: float, function: str, arguments: list[int]) -> dict[str, float]:
        scale = total / sum(1 / argument for argument in arguments)
        return {f"{function}({argument})": scale / argument for argument in arguments}

    def free_of(power: int, largest: int) -> list[int]:
        return [r for r in range(2, largest + 1) if all(r % p**power for p in range(2, 11))]

    powers = {base**exponent for base in range(2, 6) for exponent in range(2, 6)}
    return (
        {"pi": 0.16, "e": 0.12}
        | shared(0.46, "sqrt", free_of(2, 100))
        | shared(0.12, "log", [r for r in range(2, 31) if r not in powers])
        | shared(0.08, "cbrt", free_of(3, 20))
        | dict.fromkeys(["pi**2", "pi**-1", "sqrt(pi)", "exp(2)", "exp(-1)", "sqrt(e)"], 0.01)
    )


CONSTANT_PRIORS = _constants()
CONSTANTS = [Number(text) for text in CONSTANT_PRIORS]
CONSTANT_VALUES = np.array([float(constant) for constant in CONSTANTS])


def _pieces(constant: Number) -> Iterator[float]:
    """Floats that add up to it. All but the last are short enough to multiply exactly."""
    with gmpy2.context(precision=200):
        rest = mpq(constant.value())
    for kind in (np.float32, np.float32, np.float32, np.float64):
        yield (piece := float(kind(float(rest))))
        rest -= mpq(piece)


_PIECES = np.array([list(_pieces(constant)) for constant in CONSTANTS]).T


@dataclass(frozen=True)
class Descriptions:
    bits: Floats
    """The length: −log₂ of the prior."""
    value: Floats
    a: Ints
    """0 for a rational."""
    k: Ints
    c: Ints
    b: Ints

    @classmethod
    def rational(cls, bits: ArrayLike, c: ArrayLike, b: ArrayLike) -> Self:
        bits, c, b = np.broadcast_arrays(bits, np.asarray(c, np.int64), np.asarray(b, np.int64))
        return cls(bits, c / b, np.zeros_like(c), np.zeros_like(c), c, b)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.bits)

    def __getitem__(self, index: Any) -> Self:
        return type(self)(
            self.bits[index],
            self.value[index],
            self.a[index],
            self.k[index],
            self.c[index],
            self.b[index],
        )

    def placed(self, sign: Any, whole: Any) -> Self:
        """Descriptions of fractional parts, as descriptions of sign·(whole + that part)."""
        return type(self)(
            self.bits + whole_bits(whole),
            sign * (self.value + whole),
            sign * self.a,
            self.k,
            sign * (self.c + whole * self.b),
            self.b,
        )

    def rounded(self) -> Floats:
        """The nearest floats. `value` can be a few roundings away from them."""
        values = self.c / self.b
        if len(index := np.flatnonzero(self.a)):
            closed = self[index]
            values[index] = closed.value + closed._beyond(closed.value)
        return values

    def remainders(self) -> Floats:
        """Each number less its nearest float."""
        return self._beyond(self.rounded())

    def _beyond(self, floats: Floats) -> Floats:
        """Each number less a float near it. The order of the sum keeps its large terms exact."""
        upper = floats.astype(np.float32).astype(float)
        middle = (floats - upper).astype(np.float32).astype(float)
        first, second, third, last = self.a * _PIECES[:, self.k]
        left = first + self.c - upper * self.b + second - middle * self.b
        return (left - (floats - upper - middle) * self.b + third + last) / self.b

    def computed(self) -> Floats:
        """The floats that a program gets by evaluating the text that `number` gives."""
        values = self.c / self.b
        index = np.flatnonzero(self.a)
        a, c, b = self.a[index], self.c[index], self.b[index]
        term = a * CONSTANT_VALUES[self.k[index]]
        bracketed = (c % b != 0) | (np.gcd(a, b) > 1)
        values[index] = np.where(bracketed, (term + c) / b, term / b + c // b)
        return values

    def exact(self) -> NDArray[Any]:
        """The numerators a·k + c, at gmpy2's current precision."""
        numerators = self.c.astype(object)
        index = np.flatnonzero(self.a)
        bits = gmpy2.get_context().precision
        constants = np.array([_constant(k, bits) for k in self.k[index].tolist()], dtype=object)
        numerators[index] += self.a[index].astype(object) * constants
        return numerators

    def number(self, index: int) -> Number:
        a, c, b = int(self.a[index]), int(self.c[index]), int(self.b[index])
        return _closed_form(a, int(self.k[index]), c, b) if a else Number(mpq(c, b))


def runs(firsts: Ints, ends: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The whole numbers from each first up to its end, in blocks, each with its run's index."""
    totals = np.cumsum(np.maximum(ends - firsts, 0))
    total = int(totals[-1]) if len(totals) else 0
    for begin in range(0, total, BLOCK):
        places = np.arange(begin, min(begin + BLOCK, total))
        run = np.searchsorted(totals, places, "right")
        yield run, ends[run] - (totals[run] - places)


def whole_bits(whole: Any) -> Any:
    """The length of a sign and a whole part, beyond that of a number between −1 and 1."""
    return 2 * np.log2(1 + whole)


@lru_cache(maxsize=2**10)
def _constant(k: int, bits: int) -> gmpy2.mpfr:
    with gmpy2.context(precision=bits):
        return CONSTANTS[k].value()


@lru_cache(maxsize=2**17)
def _closed_form(a: int, k: int, c: int, b: int) -> Number:
    shared = math.gcd(a, b)
    term = {1: "", -1: "-"}.get(a, f"{a}*") + str(CONSTANTS[k])
    if c % b or shared > 1:
        return Number(f"({term}{c:+})/{b}")
    return Number(term + f"/{b}" * (b > 1) + f"{c // b:+}" * (c != 0))
