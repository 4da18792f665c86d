"""Missing samples: codes that stand for them, and filling them in where the user asks."""

import re

import numpy as np
from numpy.typing import NDArray

from retrobench._numbers.types import Floats

_NINES = re.compile(r"-9|-?(9\.?){2,}0*(e\+\d+)?|-(888+|777+|999\.25)")
_OTHER_CODES = (-32768, -32767, 32767, 65535, -(2**31), 2**31 - 1)
_FEWEST = 8
"""Samples that it takes to tell a code from the rest."""


def suspected_codes(values: Floats) -> list[float]:
    """The values that lie so far outside the rest that they probably mark missing samples.

    The more a value looks like a code, the less far it need lie.
    """
    inside = np.isfinite(values)
    usual: list[float] = []
    while np.count_nonzero(inside) >= _FEWEST:
        ends = _ends(values, inside)
        if not (found := [end for end in ends if _is_usual_code(end)]) or len(usual) > 4:
            break
        usual += found
        inside &= (values != found[0]) & (values != found[-1])
    else:
        return []
    codes = [code for code in dict.fromkeys(usual) if _stands_apart(code, values, inside)]
    return codes + [end for end in ends if _stands_apart(end, values, inside & (values != end))]


def _ends(values: Floats, among: NDArray[np.bool_]) -> tuple[float, float]:
    low = values.min(where=among, initial=np.inf)
    return float(low), float(values.max(where=among, initial=-np.inf))


def _is_usual_code(value: float) -> bool:
    return value in _OTHER_CODES or bool(_NINES.fullmatch(f"{value:.6g}"))


def _stands_apart(value: float, values: Floats, rest: NDArray[np.bool_]) -> bool:
    low, high = _ends(values, rest)
    if not (rest & (values > low) & (values < high)).any():
        return False  # a few symbols may be any distance apart
    ranges = max(low - value, value - high) / (high - low)
    if _is_usual_code(value):
        return ranges > (0.5 if abs(value) >= 99 else 1) or (value <= -99 and low >= 0)
    if np.count_nonzero(values == value) > len(values) / 4:
        return False
    return ranges > {-1.0: 1, 0.0: 2}.get(value, 10 if value == round(value, 2) else 1000)


def filled(values: Floats, how: str) -> Floats:
    """Time × d, whose first and last rows are whole, with each NaN interpolated or repeated."""
    rows = np.arange(len(values))
    for column in values.T:
        known = np.isfinite(column)
        if how == "interpolate":
            column[~known] = np.interp(rows[~known], rows[known], column[known])
        else:
            column[:] = column[np.maximum.accumulate(np.where(known, rows, 0))]
    return values
