"""A number that is exact as typed and can be had to any precision."""

import numbers
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import gmpy2
from gmpy2 import mpc, mpfr, mpq

from retrobench._errors import InputError
from retrobench._numbers.expression import compile_expression
from retrobench._numbers.text import rational_text
from retrobench._numbers.types import BigNumber, Rational

RATIONAL_TYPES = (numbers.Rational, mpq)


class Number:
    """`Number("0.35")` and `Number(0.35)` are both 35/100, never the nearest double.

    As the annotation of a plugin's parameter it accepts a number or an expression.

    Args:
        value: A number of any kind, or an expression such as `"sqrt(2)-1"`.
    """

    __slots__ = ("_evaluate", "_rounded", "_text", "is_complex", "rational")
    is_complex: bool
    rational: Rational
    """The value as an mpq if it is real and rational, else None."""

    def __init__(self, value: object) -> None:
        self._text: str | None = None
        self._evaluate: Callable[[], BigNumber] | None = None
        self._rounded: complex | None = None
        self.is_complex = False
        if isinstance(value, Number):
            self._text, self._evaluate, self._rounded = value._text, value._evaluate, value._rounded
            self.rational, self.is_complex = value.rational, value.is_complex
        elif isinstance(value, mpq):
            self.rational = value
        elif isinstance(value, RATIONAL_TYPES) and not isinstance(value, bool):
            self.rational = mpq(int(value.numerator), int(value.denominator))
        elif isinstance(value, mpfr) and gmpy2.is_finite(value):
            self.rational = mpq(value)
        elif isinstance(value, mpc):
            self._parse(complex_text(Number(value.real), Number(value.imag)))
        elif isinstance(value, str | Decimal | numbers.Complex) and not isinstance(value, bool):
            self._parse(str(value).strip())
        else:
            raise InputError(f"{value!r} is not a number")

    def _parse(self, text: str) -> None:
        try:
            evaluate = compile_expression(text)
            with gmpy2.context(precision=128):
                value = evaluate()
        except InputError as error:
            shown = text if len(text) <= 40 else text[:37] + "..."
            raise InputError(f"cannot read {shown!r} as a number: {error}") from None
        self.rational = value if isinstance(value, mpq) else None
        if self.rational is None:
            self._text, self._evaluate, self._rounded = text, evaluate, complex(value)
            self.is_complex = isinstance(value, mpc)

    def value(self) -> BigNumber:
        """An mpq if rational, else an mpfr or mpc at gmpy2's current precision."""
        return self._evaluate() if self._evaluate else self.rational

    def __complex__(self) -> complex:
        if self._rounded is not None:
            return self._rounded
        if abs(self.rational) < 1e300:
            return complex(float(self.rational))
        with gmpy2.context(precision=128):
            return complex(mpc(self.rational))

    def __float__(self) -> float:
        if self.is_complex:
            raise InputError(f"{self} is not a real number")
        return complex(self).real

    def __str__(self) -> str:
        return self._text or rational_text(self.rational)

    def __repr__(self) -> str:
        return f"Number({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Number):
            return self.rational is not None and self.rational == other
        return (self.rational, self._text) == (other.rational, other._text)

    def __hash__(self) -> int:
        return hash(self._text or self.rational)

    def __reduce__(self) -> tuple[Any, ...]:
        return Number, (self._text or self.rational,)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: object, handler: object) -> Any:
        from pydantic_core import core_schema

        return core_schema.no_info_plain_validator_function(cls)


def complex_text(real: Number, imaginary: Number) -> str:
    if imaginary.rational is None or "/" in (text := str(imaginary)):
        return f"{real}+({imaginary})*1j"
    return f"{real}{'+' * (imaginary.rational >= 0)}{text}j"
