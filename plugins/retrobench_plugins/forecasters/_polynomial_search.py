"""Choosing the embedding and the degree of a polynomial model."""

from typing import NamedTuple

import numpy as np

from retrobench_plugins.forecasters._closed_loop import Autoregression
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._polynomial_map import PolynomialMap, monomials, term_count
from retrobench_plugins.forecasters._selection import EXACT
from retrobench_plugins.forecasters._series import Array, triangular_factor
from retrobench_plugins.forecasters._state_space_fit import Structure

MAX_DEGREE = 9
MAX_TERMS = 350
SAMPLES_PER_TERM = 4


class Shape(NamedTuple):
    terms: int  # first, so that shapes sort from the simplest
    embedding: Embedding
    degree: int
    residual: float

    @property
    def exact(self) -> bool:
        """Whether it leaves nothing but rounding unexplained."""
        return self.residual <= EXACT

    def fit(self, series: Array) -> Autoregression:
        examples = self.embedding.examples(series)
        return Autoregression(self.embedding, PolynomialMap.fit(*examples, self.degree))


def shapes(series: Array, candidates: list[Embedding], degree: int | None) -> list[Shape]:
    """Each embedding with its best degree, simplest first; only the simplest exact one, if any."""
    found: list[Shape] = []
    most = min(MAX_TERMS, len(series) // SAMPLES_PER_TERM)
    for embedding in candidates:
        variables = embedding.lags * series.shape[1]
        degrees = [degree] if degree else range(1, MAX_DEGREE + 1)
        affordable = [d for d in degrees if term_count(variables, d) <= most]
        if affordable or not found:
            found.append(_best_degree(series, embedding, affordable or [degrees[0]]))
            if found[-1].exact:
                most = found[-1].terms - 1
    return sorted([shape for shape in found if shape.exact])[:1] or sorted(found)


def _best_degree(series: Array, embedding: Embedding, degrees: list[int]) -> Shape:
    """By the Bayesian information criterion. The degrees are nested, so one QR serves all."""
    vectors, targets = embedding.examples(series)
    counts = np.array([term_count(vectors.shape[1], degree) for degree in degrees])
    if len(vectors) <= counts[-1]:
        raise ValueError(
            f"needs at least {SAMPLES_PER_TERM * counts[-1]} training samples"
            f" for a polynomial of {counts[-1]} terms"
        )
    triangle = triangular_factor(monomials(vectors, degrees[-1]), targets)
    squares = np.array([(triangle[count:, counts[-1] :] ** 2).sum(axis=0) for count in counts])
    residuals = np.sqrt(squares / len(vectors)).clip(EXACT)
    criterion = 2 * len(vectors) * np.log(residuals).mean(axis=1) + counts * np.log(len(vectors))
    best = criterion.argmin()
    return Shape(int(counts[best]), embedding, degrees[best], float(residuals[best].max()))


def structures(found: list[Shape], degree: int | None) -> list[Structure]:
    """The state-space models that the shapes suggest.

    A shape's degree is only an upper bound, since part of what it fitted was the effect of noise.
    """
    return [
        Structure(shape.embedding.lags, lower)
        for shape in found
        if shape.embedding.delay == 1
        for lower in range(degree or 1, shape.degree + 1)
    ]
