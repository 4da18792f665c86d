"""Number expressions such as `1/3` and `sqrt(2)-1`: parsed and walked, never eval'd."""

import ast
import hashlib
import math
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from types import EllipsisType

import gmpy2
from gmpy2 import mpc, mpfr, mpq

from retrobench import _limits
from retrobench._errors import InputError, unknown
from retrobench._numbers.types import BigNumber, Rational

_MAX_BITS = math.ceil(_limits.EXPRESSION_DIGITS * math.log2(10))
_TOO_LARGE = f"it needs more than {_limits.EXPRESSION_DIGITS:,} digits"
_HOW = "write it like 0.35, 1/3, sqrt(2)-1 or 0.1+0.2j"
_SEED = re.compile(r"(?<=\brandom)\(([1-9][0-9]{0,30})\)")

_Evaluate = Callable[[Iterator[int]], BigNumber]
"""Gives a value, taking the next seed for each `...` that it meets."""


def random_real(seed: int) -> BigNumber:
    """The uniform real in [0, 1) that `seed` names, to the current precision.

    Its bits never run out, so no method can recognise it by their number.
    """
    size = gmpy2.get_context().precision // 8 + 1
    stream = hashlib.shake_128(str(seed).encode()).digest(size)
    return gmpy2.div_2exp(mpfr(int.from_bytes(stream)), 8 * size)


def _power(base: BigNumber, exponent: BigNumber) -> BigNumber:
    size = _size(base) if isinstance(base, mpq) else abs(gmpy2.log2(abs(base) or 1))
    if max(size, 1) * abs(exponent) > _MAX_BITS:
        raise InputError(_TOO_LARGE)
    whole = isinstance(exponent, mpq) and exponent.denominator == 1
    return base ** (int(exponent) if whole else exponent * mpfr(1))


def _size(value: BigNumber) -> int:
    if isinstance(value, mpq):
        return max(value.numerator.bit_length(), value.denominator.bit_length())
    return abs(gmpy2.get_exp(abs(value)))


_CONSTANTS: dict[str, Callable[[], BigNumber]] = {
    "pi": gmpy2.const_pi,
    "e": lambda: gmpy2.exp(1),
    "phi": lambda: (1 + gmpy2.sqrt(5)) / 2,
}
_FUNCTIONS: dict[str, Callable[[BigNumber], BigNumber]] = {
    "sqrt": gmpy2.sqrt,
    "cbrt": gmpy2.cbrt,
    "log": gmpy2.log,
    "exp": gmpy2.exp,
    "sin": gmpy2.sin,
    "cos": gmpy2.cos,
    "frac": lambda x: x % 1,
    "random": lambda seed: random_real(int(seed)),
}
_OPERATORS: dict[type[ast.AST], Callable[..., BigNumber]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def compile_expression(text: str) -> Callable[[], BigNumber]:
    """A function that gives the value: an mpq if it is rational, else at current precision."""
    if len(text) > _limits.EXPRESSION_LENGTH:
        raise InputError(f"it is longer than {_limits.EXPRESSION_LENGTH:,} characters")
    if "..." in text:
        raise InputError(_HOW)
    # Random starts differ only in their seeds, so each seed becomes `...` and one parse serves all.
    shape, seeds = _SEED.sub("(...)", text), list(map(int, _SEED.findall(text)))
    evaluate = _parse(shape)
    return lambda: evaluate(iter(seeds))


@lru_cache(maxsize=256)
def _parse(text: str) -> _Evaluate:
    source = re.sub(r"(?<=[\d.])i\b", "j", text.strip().replace("^", "**").replace("−", "-"))
    if not source.isascii() or "\n" in source or "#" in source:
        raise InputError("it has a character that no number has")
    try:
        return _compile(ast.parse(source, mode="eval").body, source, 0)
    except (SyntaxError, RecursionError, MemoryError):
        raise InputError(_HOW) from None


def _compile(node: ast.AST, source: str, depth: int) -> _Evaluate:
    if depth > _limits.EXPRESSION_DEPTH:
        raise InputError(f"it nests deeper than {_limits.EXPRESSION_DEPTH} levels")
    operands: list[ast.expr]
    match node:
        case ast.Call(func=ast.Name(id="random"), args=[ast.Constant(value=EllipsisType())]):
            return lambda seeds: random_real(next(seeds))
        case ast.Constant(value=int() | float() | complex() as value) if type(value) is not bool:
            return _literal(source[node.col_offset : node.end_col_offset])
        case ast.Name(id=name):
            if name not in _CONSTANTS:
                raise unknown("constant", name, _CONSTANTS)
            return lambda _: _CONSTANTS[name]()
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            if name not in _FUNCTIONS:
                raise unknown("function", name, _FUNCTIONS)
            function, operands = _FUNCTIONS[name], [argument]
        case ast.BinOp() if type(node.op) in _OPERATORS:
            function, operands = _OPERATORS[type(node.op)], [node.left, node.right]
        case ast.UnaryOp() if type(node.op) in _OPERATORS:
            function, operands = _OPERATORS[type(node.op)], [node.operand]
        case ast.Tuple():
            raise InputError("it has a comma; write decimals with a point")
        case _:
            raise SyntaxError
    return _applied(function, [_compile(operand, source, depth + 1) for operand in operands])


@dataclass(frozen=True)
class _Known:
    """A part whose value is rational, and so the same at every precision."""

    value: Rational

    def __call__(self, seeds: Iterator[int]) -> Rational:
        return self.value


def _applied(function: Callable[..., BigNumber], parts: list[_Evaluate]) -> _Evaluate:
    """`function` of the parts, with all that can be worked out once already done."""
    known = [part.value for part in parts if isinstance(part, _Known)]
    if len(known) == len(parts) and isinstance(value := _checked(function, known), mpq):
        return _Known(value)
    if (function, parts[0]) in ((operator.add, _Known(0)), (operator.mul, _Known(1))):
        return parts[1]
    return lambda seeds: _checked(function, [part(seeds) for part in parts])


def _literal(text: str) -> _Evaluate:
    try:
        written = Decimal(text.rstrip("jJ"))
    except ArithmeticError:
        raise SyntaxError from None
    if abs(written.adjusted()) > _limits.EXPRESSION_DIGITS:
        raise InputError(_TOO_LARGE)
    value = mpq(*written.as_integer_ratio())
    return (lambda _: mpc(0, value)) if text[-1] in "jJ" else _Known(value)


def _checked(function: Callable[..., BigNumber], operands: list[BigNumber]) -> BigNumber:
    try:
        value = function(*operands)
    except (ZeroDivisionError, TypeError):
        raise InputError("it is undefined") from None
    if not gmpy2.is_finite(value):
        raise InputError("it is undefined")
    if _size(value) > _MAX_BITS:
        raise InputError(_TOO_LARGE)
    return value
