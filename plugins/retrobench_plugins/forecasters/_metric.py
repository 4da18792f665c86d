"""The coordinates in which a smooth model compares the recent pasts of a series."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from retrobench_plugins.forecasters._climb import Setting
from retrobench_plugins.forecasters._series import Array

FAINTEST = 1e-6  # whitening treats a direction with less than this share of the spread as having it


@dataclass(frozen=True)
class Metric:
    """A linear change of delay vectors, after which distances are in units of the model's width."""

    centre: Array
    matrix: Array

    @classmethod
    def of(cls, vectors: Array, setting: Setting) -> Self:
        """The metric that a setting asks for, on the delay vectors of the training part."""
        lags = setting.embedding.lags
        centre = vectors.mean(axis=0)
        weights = np.repeat(np.geomspace(1, setting.fading, lags)[::-1], vectors.shape[1] // lags)
        weighted = (vectors - centre) * weights
        variances, directions = np.linalg.eigh(weighted.T @ weighted / len(vectors))
        if variances[-1] <= 0:
            return cls(centre, np.diag(weights))
        gains = (variances / variances[-1]).clip(FAINTEST**2) ** (-setting.whitening / 2)
        gains /= setting.width * np.sqrt(variances.clip(0) @ gains**2)
        return cls(centre, weights[:, None] * directions * gains)

    def __call__(self, vectors: Array) -> Array:
        return (vectors - self.centre) @ self.matrix
