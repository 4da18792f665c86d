"""Roots of many rising functions at once, in floats or at any precision."""

from collections.abc import Callable

import numpy as np

from retrobench._numbers.arithmetic import Arithmetic
from retrobench._numbers.types import Indices, Values

_PROGRESS = 8
"""A secant step must shrink the residual so many times, or a bisection follows."""
_LOPSIDED = 16


def find_roots(
    residual: Callable[[Values, Indices], Values],
    ends: tuple[Values, Values],
    guess: Values,
    xp: Arithmetic,
    *,
    resolution: Values,
    enough: Values = 0,
) -> Values:
    """Where each function passes from under 0 to over it. Call it inside `xp.active()`.

    Secant steps converge fast, and bisections between them make sure that they do. The ends
    themselves are never evaluated, so a function may jump there.

    Args:
        residual: The values at x of the functions with the given numbers.
        ends: Arrays of the lower and the upper end of the interval that holds each root.
        guess: A first point for each; the middle is taken if it is not inside.
        xp: The arithmetic.
        resolution: The distance at which two points near 0 count as one.
        enough: A residual that is as good as 0.
    """
    first, last = low, high = ends
    x = np.where((low < guess) & (guess < high), guess, (low + high) / 2)
    rows, roots = np.arange(len(x)), x.copy()
    best, least = x, residual(x, rows)
    miss, other, others, trusted = least, best, least, np.zeros(len(x), dtype=bool)
    ulp = xp.const(2) ** (2 - xp.bits)
    while True:
        low, high = np.where(miss < 0, x, low), np.where(miss < 0, high, x)
        smallest = abs(x) * ulp + resolution
        roots[rows] = np.minimum(np.maximum(best, low), high)
        going = ~((abs(least) <= enough) | (high - low <= 2 * smallest))
        if not going.any():
            return roots
        state = (rows, low, high, best, least, other, others, trusted, smallest)
        rows, low, high, best, least, other, others, trusted, smallest = (a[going] for a in state)
        # A step of at least `smallest` crosses a root that is nearer, which closes the interval.
        step = np.maximum(smallest, abs(least * (best - other) / (least - others)))
        x = best + np.where(least < 0, step, -step)
        secant = trusted & (low < x) & (x < high)
        if not secant.all():
            x = np.where(secant, x, _middle(low, high, first[rows], last[rows], smallest, xp))
        miss = residual(x, rows)
        trusted = ~secant | (_PROGRESS * abs(miss) <= abs(least))
        better = ~(abs(miss) > abs(least))
        other, others = np.where(better, best, x), np.where(better, least, miss)
        best, least = np.where(better, x, best), np.where(better, miss, least)


def _middle(
    low: Values, high: Values, first: Values, last: Values, smallest: Values, xp: Arithmetic
) -> Values:
    """Halfway, but on a scale of logarithms next to an end, where a root may be very close."""
    middle = (low + high) / 2
    for end, near, far, inward in ((first, low, high, 1), (last, high, low, -1)):
        short, long = abs(near - end) + smallest, abs(far - end)
        lopsided = (_LOPSIDED * short < long) & (_LOPSIDED * long < last - first)
        middle = np.where(lopsided, end + inward * xp.sqrt(short * long), middle)
    return middle
