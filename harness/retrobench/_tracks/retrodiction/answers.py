"""The one place where a ranker or searcher is called, and where its answer is checked."""

import itertools
import numbers
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from gmpy2 import mpfr, mpq, mpz
from numpy.typing import NDArray

from retrobench import _limits
from retrobench._clock import uncharged
from retrobench._contract.parts import offers
from retrobench._contract.rankers import (
    Describer,
    GivesProbabilities,
    Problem,
    Ranker,
    Searcher,
    Selective,
)
from retrobench._errors import InputError
from retrobench._maps.candidates import Candidates
from retrobench._maps.domain import Point
from retrobench._suite.plan import Invalid, Skipped

_REAL = (numbers.Real, Decimal, mpz, mpq, mpfr)


@dataclass(frozen=True)
class Scored:
    """A ranker's answer."""

    scores: NDArray[Any]
    """One for each candidate; lower is more likely."""
    log_probabilities: NDArray[np.float64] | None
    """Normalised natural logarithms, if the ranker gives them."""


@dataclass(frozen=True)
class Searched:
    """A searcher's answer. The searcher does its work as the guesses are read."""

    guesses: Iterator[Point]


def ask(method: object, problem: Problem, candidates: Candidates | None) -> Scored | Searched:
    """Has the method score the candidates if there are any and it can, and else search.

    Raises `Skipped` if it declines the problem or can do neither, and `Invalid` if what it
    returns is no answer.
    """
    if offers(method, Selective) and not method.applies(problem):
        raise Skipped("it does not apply to this problem")
    if candidates is not None and offers(method, Ranker):
        return _scored(method, problem, candidates)
    if offers(method, Searcher):
        return Searched(guesses(method, problem))
    raise Skipped("there are too many candidates to list, so only searchers run")


def descriptions(
    method: object, problem: Problem, candidates: Candidates, indices: Sequence[int]
) -> dict[int, Point]:
    """The short form of each of these candidates that the method has one for."""
    if not offers(method, Describer):
        return {}
    found = zip(indices, method.describe(problem, candidates, indices), strict=False)
    domain = problem.dynamics.domain
    return {index: domain.point(point) for index, point in found if point is not None}


def _scored(method: Ranker, problem: Problem, candidates: Candidates) -> Scored:
    returned = method.score(problem, candidates)
    with uncharged():
        scores = checked_scores(returned, len(candidates))
    if not offers(method, GivesProbabilities):
        return Scored(scores, None)
    logs = method.log_probabilities(problem, candidates)
    return Scored(scores, checked_log_probabilities(logs, len(candidates)))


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


def guesses(method: Searcher, problem: Problem) -> Iterator[Point]:
    """A searcher's guesses as exact points, read lazily and no further than the budget."""
    returned = method.search(problem)
    if not isinstance(returned, Iterable) or isinstance(returned, str):
        raise Invalid(f"search must yield guesses, not return {type(returned).__name__}")
    for guess in itertools.islice(returned, _limits.GUESSES):
        try:
            point = problem.dynamics.domain.point(guess)
        except InputError as error:
            raise Invalid(f"search yielded a guess that is no point: {error}") from None
        yield point
