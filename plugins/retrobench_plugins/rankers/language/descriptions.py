"""Many descriptions at once. Each is a number (a·k + c)/b, where k is one of some constants."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, Self

import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike, NDArray

from retrobench import Number
from retrobench_plugins.rankers.common import Floats

Ints = NDArray[np.int64]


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

    def exact(self) -> NDArray[Any]:
        """The numerators a·k + c, at gmpy2's current precision."""
        numerators = self.c.astype(object)
        for index in np.flatnonzero(self.a):
            numerators[index] += int(self.a[index]) * CONSTANTS[self.k[index]].value()
        return numerators

    def number(self, index: int) -> Number:
        a, c, b = int(self.a[index]), int(self.c[index]), int(self.b[index])
        return _closed_form(a, int(self.k[index]), c, b) if a else Number(mpq(c, b))


def whole_bits(whole: Any) -> Any:
    """The length of a sign and a whole part, beyond that of a number between −1 and 1."""
    return 2 * np.log2(1 + whole)


@cache
def _closed_form(a: int, k: int, c: int, b: int) -> Number:
    shared = math.gcd(a, b)
    term = {1: "", -1: "-"}.get(a, f"{a}*") + str(CONSTANTS[k])
    if c % b or shared > 1:
        return Number(f"({term}{c:+})/{b}")
    return Number(term + f"/{b}" * (b > 1) + f"{c // b:+}" * (c != 0))
