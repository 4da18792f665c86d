"""Names for the types of numbers. gmpy2 ships no type information, so each stands for `Any`."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rational: TypeAlias = Any
"""A gmpy2 mpq."""
Whole: TypeAlias = Any
"""A gmpy2 mpz."""
BigNumber: TypeAlias = Any
"""A gmpy2 number of any length: an mpq, an mpfr or an mpc."""
Values: TypeAlias = Any
"""What a map computes with: an array of floats or of gmpy2 numbers, or one such number."""

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]
