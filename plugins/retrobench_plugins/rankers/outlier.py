"""The paper's second approach, with any measure of being an outlier."""

import warnings
from typing import Any

import numpy as np

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.estimators import NamedEstimator
from retrobench_plugins.rankers.common import Floats

_FEWEST = 4


class Outlier:
    """Strongest outlier first, by any scikit-learn detector fitted on the candidates."""

    cacheable = True

    def __init__(
        self, detector: str = "LocalOutlierFactor", params: dict[str, Any] | None = None
    ) -> None:
        self.detector = NamedEstimator("outlier detector", detector, params)

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        values = candidates.values
        if len(values) < _FEWEST:
            return np.zeros(len(values))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # on few candidates
            fitted = self.detector.build(problem.rng).fit(values)
        if hasattr(fitted, "negative_outlier_factor_"):
            return tie_close(fitted.negative_outlier_factor_, 1e-8)
        return tie_close(fitted.score_samples(values), 1e-8)
