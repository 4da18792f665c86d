"""A ranker that looks for an equation with small whole coefficients that a candidate solves."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from retrobench import Candidates, InputError, Number, Problem, tie_close
from retrobench_plugins.rankers import fixed_point
from retrobench_plugins.rankers.common import Floats, blocks
from retrobench_plugins.rankers.evidence import Blur, Evidential, resolution
from retrobench_plugins.rankers.fixed_point import Limbs
from retrobench_plugins.rankers.lattice import near_relations, residuals

_UNRELATED = 0.25
"""The prior that a start solves no equation."""
_LOW_DEGREE = 3
_BITS_A_TERM = 12
"""A search with k terms uses 12·k bits, so it reaches coefficients of about 2¹²."""
_MOST_BITS = 84
_BLOCK = 1024


class _Term(NamedTuple):
    """A constant factor times a power of x."""

    power: int
    factor: Limbs


class IntegerRelation(Evidential):
    """Simplest equation first: algebraic numbers, and simple relations with constants.

    Lattice reduction looks for whole coefficients that make one of these sums 0, where x is the
    fractional part of a coordinate: the powers of x; 1, x and all the constants; and, for each
    constant k, the terms 1, x, x², k and k·x. A candidate's evidence is the prior of the best
    equation times how well it fits, allowing for noise.

    Args:
        degree: The highest power of x. The higher it is, the smaller the coefficients reached.
        constants: Real numbers or expressions, such as "pi" and "log(2)".
    """

    cacheable = True

    def __init__(
        self,
        degree: Annotated[int, Field(ge=1, le=12)] = 6,
        constants: Annotated[Sequence[Number], Field(max_length=8)] = (
            Number("pi"),
            Number("e"),
            Number("log(2)"),
        ),
    ) -> None:
        if any(each.is_complex for each in constants):
            raise InputError("the constants must be real")
        one, factors = fixed_point.one(), list(map(fixed_point.constant, constants))
        powers = [_Term(power, one) for power in range(max(degree, 2) + 1)]
        # A search with fewer terms reaches larger coefficients, so low degrees get their own.
        self._searches = [powers[: top + 1] for top in sorted({min(degree, _LOW_DEGREE), degree})]
        self._searches += [[*powers[:3], _Term(0, each), _Term(1, each)] for each in factors]
        if len(factors) > 1:
            self._searches.append([*powers[:2], *(_Term(0, each) for each in factors)])
        self._highest = len(powers) - 1

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        blur = Blur.of(problem, candidates)
        spread, weights = np.maximum(blur.spread, resolution(problem)), blur.even_evidence.copy()
        for block in blocks(len(candidates), _BLOCK):
            for axis in range(problem.dynamics.dimension):
                x = fixed_point.from_bits(fixed_point.coordinate_bits(candidates, block, axis))
                powers = [np.broadcast_to(fixed_point.one(), x.shape), x]
                while len(powers) <= self._highest:
                    powers.append(fixed_point.product(powers[-1], x))
                densities = [_density(terms, powers, spread[block]) for terms in self._searches]
                weights[block] += np.log(_UNRELATED + (1 - _UNRELATED) * np.mean(densities, axis=0))
        return tie_close(weights, 1e-9)


def _density(terms: list[_Term], powers: list[Limbs], spread: Floats) -> Floats:
    """The prior of each candidate's best equation, times the density of its root's distance."""
    limbs = np.array([fixed_point.product(powers[power], factor) for power, factor in terms])
    values = limbs * fixed_point.LIMB_VALUES[:, None]
    slopes = np.array(
        [
            power * fixed_point.floats(factor) * fixed_point.floats(powers[max(power - 1, 0)])
            for power, factor in terms
        ]
    )
    precision = np.clip(-np.log2(spread) - 1, 0, min(_BITS_A_TERM * len(terms), _MOST_BITS))
    relations = near_relations(values, precision)
    sizes = abs(relations)
    slope = abs(np.einsum("ikm,km->im", relations, slopes))
    rounding = np.maximum(sizes.sum(axis=1), 1) * 2.0**-fixed_point.PLACES
    deviation = np.hypot(slope * spread, rounding)
    misses = np.minimum(abs(residuals(relations, values)) / deviation, 30)
    fit = np.exp(-(misses**2) / 2) * slope / (deviation * math.sqrt(2 * math.pi))
    return (_prior(sizes) * fit).max(axis=0)


def _prior(sizes: Floats) -> Floats:
    """Any set of terms is as likely as another, and so is any equation of one height.

    The height, or largest coefficient, is h with probability 1/(h(h + 1)). An equation and its
    negative count as one.
    """
    height = np.maximum(sizes.max(axis=1), 1)
    used = np.maximum(np.count_nonzero(sizes, axis=1), 1)
    equations = ((2 * height) ** used - (2 * height - 2) ** used) / 2
    return 0.5 ** sizes.shape[1] / (height * (height + 1) * equations)
