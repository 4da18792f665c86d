"""Checking what a ranker returns."""

import itertools
import numbers
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import numpy as np
from gmpy2 import mpfr, mpq, mpz
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._contract.rankers import Problem
from retrobench._errors import InputError
from retrobench._maps.domain import Point
from retrobench._suite.plan import Invalid

_REAL = (numbers.Real, Decimal, mpz, mpq, mpfr)


def checked_scores(returned: object, m: int, source: str = "score") -> NDArray[Any]:
    """One real number a candidate. Whole numbers and fractions stay exact."""
    wanted = f"{source} must return one number for each of the {m} candidates"
    try:
        scores = np.asarray(returned)
    except ValueError:
        raise Invalid(f"{wanted}, not a ragged sequence") from None
    if scores.shape != (m,):
        got = f"shape {scores.shape}" if scores.ndim else type(returned).__name__
        raise Invalid(f"{wanted}, not {got}")
    exact = scores.dtype == object and all(isinstance(score, _REAL) for score in scores)
    if not exact and scores.dtype.kind not in "biuf":
        raise Invalid(f"{wanted}, not values such as {scores[0]!r}")
    if (scores != scores).any() or np.ma.is_masked(returned):
        raise Invalid(f"{source} returned NaN; use inf for a candidate that is ruled out")
    return scores


def checked_log_probabilities(returned: object, m: int) -> NDArray[np.float64]:
    """Natural logarithms, normalised here so that no ranker can claim more than 1 in all."""
    logs = checked_scores(returned, m, "log_probabilities").astype(float)
    if not np.isfinite(top := logs.max()):
        raise Invalid("log_probabilities must have a finite value, and none that is +inf")
    return logs - top - np.log(np.exp(logs - top).sum())


def guesses(method: Any, problem: Problem) -> Iterator[Point]:
    """A searcher's guesses as exact points, read lazily and no further than the budget."""
    returned = method.search(problem)
    if not hasattr(returned, "__iter__") or isinstance(returned, str):
        raise Invalid(f"search must yield guesses, not return {type(returned).__name__}")
    for guess in itertools.islice(returned, _limits.GUESSES):
        try:
            point = problem.dynamics.domain.point(guess)
        except InputError as error:
            raise Invalid(f"search yielded a guess that is no point: {error}") from None
        yield point
