"""Polynomial maps, fitted by least squares."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from math import comb
from typing import Self

import numpy as np
from scipy.linalg import lstsq

from retrobench_plugins.forecasters._series import Array

RANK_TOLERANCE = 1e-11


def term_count(variables: int, degree: int) -> int:
    return comb(variables + degree, degree)


def monomials(vectors: Array, degree: int) -> Array:
    """All products of up to `degree` coordinates of each vector, in the vectors' number type."""
    count, variables = vectors.shape
    terms = np.empty((term_count(variables, degree), count), vectors.dtype)
    terms[0] = 1
    terms[1 : variables + 1] = vectors.T
    for rows, lower, variable in _recipe(variables, degree):
        terms[rows] = terms[lower] * terms[variable]
    return terms.T


def exponents(variables: int, degree: int) -> Array:
    """The power of each variable in each of the monomials: term × variable."""
    return np.log2(monomials(1 + np.eye(variables), degree).T).round()


@cache
def _recipe(variables: int, degree: int) -> list[tuple[slice, Array, Array]]:
    """For each power above 1: its rows, and the two earlier rows that each is the product of."""
    row_of: dict[tuple[int, ...], int] = {(): 0}
    recipe = []
    for power in range(1, degree + 1):
        terms = list(combinations_with_replacement(range(variables), power))
        rows = slice(len(row_of), len(row_of) + len(terms))
        row_of |= {term: row for row, term in enumerate(terms, rows.start)}
        lower, variable = np.array([(row_of[term[:-1]], row_of[term[-1:]]) for term in terms]).T
        recipe.append((rows, lower, variable))
    return recipe[1:]


@dataclass(frozen=True)
class PolynomialMap:
    """Takes a batch of vectors to a batch of samples."""

    degree: int
    coefficients: Array  # term × d

    @classmethod
    def fit(cls, vectors: Array, targets: Array, degree: int) -> Self:
        terms = monomials(vectors, degree)
        return cls(degree, lstsq(terms, targets, cond=RANK_TOLERANCE)[0])

    def __call__(self, vectors: Array) -> Array:
        return monomials(vectors, self.degree) @ self.coefficients

    def jacobians(self, vectors: Array) -> Array:
        """Batch × d × variable, by the complex step, which is exact to rounding."""
        count, variables = vectors.shape
        step = 1e-30
        nudged = vectors[:, None] + 1j * step * np.eye(variables)
        return self(nudged.reshape(-1, variables)).imag.reshape(count, variables, -1).mT / step
