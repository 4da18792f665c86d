"""A ranker that learns from labelled problems."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.ensemble import HistGradientBoostingClassifier

from retrobench import Candidates, Example, InputError, Problem
from retrobench_plugins.rankers.bdm import bdm
from retrobench_plugins.rankers.common import (
    Floats,
    Probabilistic,
    bit_blocks,
    finite_stretch,
    scattered,
)

_PLACES = (1, 2, 3, 4, 6, 8)
_RIVALS = 48
"""Each example gives this many of its shortest false candidates, and this many of the rest."""


class Learned(Probabilistic):
    """Gradient-boosted trees on a candidate's digits and stretch, fitted on `[[train]]` cases.

    Args:
        trees: The number of rounds of boosting.
    """

    cacheable = True

    def __init__(self, trees: Annotated[int, Field(ge=1, le=10_000)] = 60) -> None:
        self.model = HistGradientBoostingClassifier(
            max_iter=trees, max_depth=4, l2_regularization=1, early_stopping=False, random_state=0
        )

    def fit(self, examples: Sequence[Example]) -> None:
        tables, labels, weights = [], [], []
        for example in examples:
            table, m = _features(example.problem, example.candidates), len(example.candidates)
            shortest = np.argsort(table[:, 0], kind="stable")[:_RIVALS]
            rivals = np.setdiff1d([*shortest, *scattered(_RIVALS, m)], [example.target])
            tables.append(table[[example.target, *rivals]])
            labels += [1] + [0] * len(rivals)
            # Weighting the sampled rivals up to all that were left out keeps the odds unbiased.
            at_large = ~np.isin(rivals, shortest)
            each = max(m - _RIVALS, 1) / max(at_large.sum(), 1)
            weights += [1.0, *np.where(at_large, each, 1.0)]
        if 0 not in labels:
            raise InputError("it needs examples to learn from; add [[train]] cases to the suite")
        self.model.fit(np.concatenate(tables), labels, sample_weight=weights)

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        return self.model.decision_function(_features(problem, candidates))


def _features(problem: Problem, candidates: Candidates) -> Floats:
    """A row for each candidate, relative to the others so that a model carries to other depths."""
    m, values = len(candidates), candidates.values
    lengths = np.fromiter(map(len, candidates.decimal()), dtype=float, count=m)
    complexity = np.concatenate([bdm(bits) for bits in bit_blocks(candidates)])
    stretch = finite_stretch(candidates)
    misses = (abs(values - values.round(places)).max(axis=1) * 10**places for places in _PLACES)
    columns = [
        lengths - lengths.min(),
        lengths - np.median(lengths),
        complexity - complexity.min(),
        complexity - np.median(complexity),
        (stretch - stretch.min()).round(6),
        *(
            np.log10(np.maximum(miss, 1e-11 * 10**places) * m).round(3)
            for miss, places in zip(misses, _PLACES, strict=True)
        ),
        np.full(m, math.log2(m)),
        np.full(m, math.log10(problem.noise + problem.observation_noise + 1e-30)),
    ]
    return np.column_stack(columns).astype(np.float32)
