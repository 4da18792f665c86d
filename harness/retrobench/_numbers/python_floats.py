"""Arrays that round exactly as a loop over Python's own floats does.

numpy's vector code for `exp`, `**` and complex products differs from Python's in the last bit,
and from one CPU to the next. After fifty steps of a chaotic map that bit is all there is.
"""

import cmath
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from retrobench._numbers.arithmetic import Arithmetic
from retrobench._numbers.types import Values

Operator = Callable[[Any, Any], Any]


def _as_python(function: Callable[..., Any], rough: Values, *operands: Values) -> Values:
    """Python's `function` of each element. Where Python would raise, numpy's `rough` stands."""
    result = np.array(rough)
    finite = np.isfinite(result)
    columns = [np.broadcast_to(each, result.shape)[finite].tolist() for each in operands]
    result[finite] = np.fromiter(map(function, *columns), result.dtype)
    return (
        result.view(_Reals if result.dtype == float else _Complexes) if result.ndim else result[()]
    )


def _both_ways(operation: Operator) -> tuple[Any, Any]:
    """An operator method and its reflection."""
    return operation, lambda right, left: operation(left, right)


def _real_power(base: Values, exponent: Values) -> Values:
    return np.float_power(base, exponent)  # unlike np.power, it always calls the C library


def _complex_product(left: Values, right: Values) -> Values:
    left, right = np.asarray(left), np.asarray(right)
    product = np.empty(np.broadcast_shapes(left.shape, right.shape), dtype=complex)
    product.real = left.real * right.real - left.imag * right.imag
    product.imag = left.real * right.imag + left.imag * right.real
    return product.view(_Complexes)


def _one_at_a_time(operation: Operator) -> Operator:
    return lambda left, right: _as_python(
        operation, operation(np.asarray(left), np.asarray(right)), left, right
    )


class _Reals(np.ndarray[Any, Any]):
    __pow__, __rpow__ = _both_ways(_real_power)


class _Complexes(np.ndarray[Any, Any]):
    __mul__, __rmul__ = _both_ways(_complex_product)
    __truediv__, __rtruediv__ = _both_ways(_one_at_a_time(operator.truediv))
    __pow__, __rpow__ = _both_ways(_one_at_a_time(operator.pow))


class PythonFloats(Arithmetic):
    """float64 and complex128, with the functions of `math` and `cmath`."""

    def array(self, values: Values) -> Values:
        return values.view(_Complexes if values.dtype == complex else _Reals)

    def where(self, condition: Values, yes: Values, no: Values) -> Values:
        return self.array(super().where(condition, yes, no))

    def _apply(self, name: str, x: Values) -> Values:
        rough = super()._apply(name, x)
        if np.iscomplexobj(x):
            return _as_python(getattr(cmath, name), rough, x)
        return rough if name == "sqrt" else _as_python(getattr(math, name), rough, x)


PYTHON_FLOATS = PythonFloats()
