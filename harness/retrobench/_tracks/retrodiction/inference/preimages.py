"""The candidates of a y that is known only to within a tolerance."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

import numpy as np
from gmpy2 import mpq

from retrobench._contract.rankers import Problem
from retrobench._maps.candidates import Candidates
from retrobench._maps.dynamics import Dynamics
from retrobench._maps.forest import Observation, default_places
from retrobench._maps.observation import FLOAT_SLACK
from retrobench._maps.tree import Tree
from retrobench._numbers.types import Floats
from retrobench._seeds import generator
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS
from retrobench._tracks.retrodiction.inference.reading import Reading
from retrobench._tracks.retrodiction.question import Question, Setting

_ROUNDING_SHOWS = 1e-7
"""A y that is finer than this can show the rounding of the floats that led to it."""


def problem_for(setting: Setting, dynamics: Dynamics, observation: Observation) -> Problem:
    rng = generator("retrodict", Question(setting, observation, []).identity)
    return setting.problem(dynamics, observation, rng)


class Preimages:
    """The tree of y, and the problem that a ranker is given with it."""

    def __init__(self, setting: Setting, dynamics: Dynamics, reading: Reading) -> None:
        in_floats = reading.could_be_float and 0 < reading.tolerance < _ROUNDING_SHOWS
        self._blur = reading.tolerance + setting.noise
        trees = []
        # Some branches exist for only part of what rounds to y, so its ends are tried too.
        for shift in (0, -1, 1) if reading.deviation else (0,):
            y = tuple(
                a + shift * mpq(b) for a, b in zip(reading.y, reading.tolerances, strict=True)
            )
            seen = Observation(y, default_places(DEFAULT_DIGITS), FLOAT_SLACK * in_floats)
            trees.append((Tree(dynamics, seen, setting.n, setting.digits), seen, shift))
            trees = [max(trees, key=lambda each: len(each[0]))]
            if len(trees[0][0]) == setting.nominal:
                break
        ((self._tree, seen, shift),) = trees
        told = replace(
            setting,
            observation_noise=(1 + abs(shift)) * reading.deviation,
            arithmetic="float64" if in_floats else "exact",
        )
        self.problem = problem_for(told, dynamics, seen)
        self.candidates = Candidates(self._tree)

    def __len__(self) -> int:
        return len(self._tree)

    def shares(self) -> Floats:
        """Each candidate's share of the random starts that end at y: the less stretch, the more."""
        stretch = self.candidates.log_stretch
        finite = np.isfinite(stretch)
        least = stretch[finite].min() if finite.any() else 0
        weights = np.exp(least - np.where(finite, stretch, least - 1))
        return weights / weights.sum()

    def texts(self, indices: Sequence[int]) -> list[str]:
        """An inexact y leaves the later digits of a candidate without meaning."""
        texts = self._tree.texts(self._tree.precise(self._tree.leaves[list(indices)]))
        if not self._blur:
            return texts
        places = max(10, min(2 - math.floor(math.log10(self._blur)), DEFAULT_DIGITS))
        return [",".join(f"{Decimal(x):.{places}g}" for x in text.split(",")) for text in texts]

    def orbit(self, index: int) -> Floats:
        return self._tree.orbits(self._tree.leaves[[index]])[0]
