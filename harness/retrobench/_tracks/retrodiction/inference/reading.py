"""What a typed y stands for."""

import itertools
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
from gmpy2 import mpq

from retrobench._errors import InputError
from retrobench._maps.domain import Domain, Point
from retrobench._maps.forest import default_places
from retrobench._numbers.arithmetic import Precise, bits_for
from retrobench._numbers.types import Rational
from retrobench._plugins.call_syntax import split_list
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS

_LITERAL = r"(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_PLAIN = re.compile(rf"\(?[+-]?{_LITERAL}[ij]?(\s*[+-]\s*{_LITERAL}[ij])?\)?")
_FLOAT_DIGITS = 17
_LARGEST = 10**300


@dataclass(frozen=True)
class Reading:
    """y, and how far the end of the orbit may be from it."""

    y: tuple[Rational, ...]
    tolerances: tuple[float, ...]
    """One for each coordinate."""
    could_be_float: bool
    """Whether printing a float64 can give this y."""
    text: str

    @property
    def tolerance(self) -> float:
        return max(self.tolerances)

    @property
    def deviation(self) -> float:
        """The tolerance as rankers are told it: the deviation of an even spread that wide."""
        beyond_digits = self.tolerance < 10.0 ** -(DEFAULT_DIGITS + 2)
        return 0 if beyond_digits else self.tolerance / math.sqrt(3)


def read(domain: Domain, written: object, tolerance: float | None) -> Reading:
    """Without a `tolerance`, a decimal stands for all that rounds to it."""
    if isinstance(written, str):
        parts: list[object] = list(split_list(written))
    else:
        parts = list(written) if isinstance(written, list | tuple | np.ndarray) else [written]
    y = _rational(domain, domain.point(parts))
    literals = [literal for part in parts for literal in _literals(part)]
    parts = [
        mpq(part) if isinstance(part, Fraction) else part for part in parts
    ]  # prints any length
    literals = list(itertools.islice(itertools.cycle(literals), len(y)))
    halves = [_half_place(each) if tolerance is None else mpq(tolerance) for each in literals]
    text = ",".join(map(str, parts))
    if max(map(abs, [*y, *halves])) > _LARGEST:
        if any(halves):
            raise InputError(f"y = {text[:40]} is past the range of floats, so it must be exact")
        return Reading(y, (0.0,) * len(y), False, text)
    tolerances = tuple(map(_with_rounding, y, halves, literals))
    if shown := float(max(halves)):
        text += f" ± {shown:g}"
    return Reading(y, tolerances, all(map(_could_be_float, y, tolerances)), text)


def _rational(domain: Domain, point: Point) -> tuple[Rational, ...]:
    if all(part.rational is not None for part in point) and not domain.is_complex:
        return tuple(part.rational for part in point)
    xp = Precise(bits_for(default_places(DEFAULT_DIGITS)) + 64)
    return tuple(map(mpq, domain.coordinates(domain.state([point], xp))[:, 0]))


def _literals(written: object) -> list[Decimal | None]:
    """The decimals in a plain real or complex number; None for a fraction or a formula."""
    if isinstance(written, Fraction | mpq):
        return [None]
    text = str(written).strip()
    return list(map(Decimal, re.findall(_LITERAL, text))) if _PLAIN.fullmatch(text) else [None]


def _half_place(literal: Decimal | None) -> Rational:
    return mpq(0) if literal is None else mpq(10) ** int(literal.as_tuple().exponent) / 2


def _with_rounding(value: Rational, half: Rational, literal: Decimal | None) -> float:
    """A number that is short enough to have been a float was rounded twice."""
    was_float = half and literal is not None and len(literal.as_tuple().digits) <= _FLOAT_DIGITS
    return float(half) + (math.ulp(float(value)) / 2 if was_float else 0)


def _could_be_float(value: Rational, tolerance: float) -> bool:
    nearest = float(value)
    # A complex y has been rounded to a long binary number, so it is never exactly what was typed.
    printed = abs(mpq(repr(nearest)) - value) * 10**100 <= abs(value)
    return bool(printed or abs(mpq(nearest) - value) <= tolerance)
