"""Kernel ridge regression, to the precision that the data allow."""

from typing import ClassVar

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from retrobench_plugins.forecasters._climb import Ladders, Setting
from retrobench_plugins.forecasters._ridge import ridge_solution
from retrobench_plugins.forecasters._series import Array, Count
from retrobench_plugins.forecasters._smooth_forecaster import Function, SmoothForecaster

MAX_CENTRES = 7000  # whose kernel matrix takes 400 MB
BLOCK = 32  # rows of Matérn kernels at a time, which stay in the processor's cache


class KernelRidge(SmoothForecaster):
    """A sum of kernels, centred on the delay vectors of the training part, for the next increment.

    Args:
        lags: The samples in a delay vector. By default they are chosen.
        delay: The steps between those samples. By default it is chosen.
        centres: How many delay vectors are centres, if fewer are wanted for quicker forecasts. By
            default each of the latest 7,000 is one.
    """

    cacheable = True

    LADDERS: ClassVar[Ladders] = {
        "width": (0.125, 0.25, 0.5, 1, 2, 4, 8),
        "ridge": (1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10),
        "fading": (0.01, 0.1, 1),
        "whitening": (0, 0.3, 0.6),
        "rough": (False, True),
    }
    SCREENED = ((2, 1e-11), (1, 1e-7), (1, 1e-4), (0.5, 1e-2))
    TRIALS = 20

    def __init__(
        self, lags: Count | None = None, delay: Count | None = None, centres: Count | None = None
    ) -> None:
        super().__init__(lags, delay)
        self.centres = centres

    def _regression(self, points: Array, targets: Array, setting: Setting) -> Function:
        if not self.centres or len(points) <= self.centres:
            points, targets = points[-MAX_CENTRES:], targets[-MAX_CENTRES:]
            kernels = _kernels(points, setting.rough)
            weights = cho_solve(
                (_root(kernels, points, setting.ridge), False), targets, check_finite=False
            )
        else:
            centres = _far_apart(points, self.centres)
            kernels = _kernels(centres, setting.rough)
            penalty = np.sqrt(setting.ridge) * np.triu(_root(kernels, centres, 1e-13))
            weights = ridge_solution(kernels(points), targets, penalty)
        return lambda batch: kernels(batch) @ weights


def _kernels(centres: Array, rough: bool) -> Function:
    """From points to point × centre values: Matérn's 5/2 kernel if rough, or else 1 / (1 + r²)."""
    # One product of matrices gives every squared distance.
    right = np.vstack(
        [-2 * centres.T, np.ones(len(centres)), (centres**2).sum(axis=1) + (not rough)]
    )

    def kernels(points: Array) -> Array:
        left = np.ones((len(points), len(right)))
        left[:, :-2], left[:, -2] = points, (points**2).sum(axis=1)
        values = left @ right
        if not rough:
            return np.reciprocal(values, out=values)
        for first in range(0, len(values), BLOCK):
            block = values[first : first + BLOCK]
            distances = np.sqrt(abs(block))
            block[:] = (1 + distances + block / 3) * np.exp(-distances)
        return values

    return kernels


def _root(kernels: Function, centres: Array, ridge: float) -> Array:
    """In its upper triangle, the Cholesky factor of the kernel matrix plus the ridge.

    Rounding can make a tiny ridge too small for a factor to exist, and then it is raised.
    """
    while True:
        matrix = kernels(centres)
        matrix.flat[:: len(matrix) + 1] += ridge
        try:
            return cho_factor(matrix.T, overwrite_a=True, check_finite=False)[0]
        except np.linalg.LinAlgError:
            ridge *= 10


def _far_apart(points: Array, count: int) -> Array:
    """Each next point is the farthest from those before, so that rare excursions get centres."""
    squares, nearest = (points**2).sum(axis=1), np.full(len(points), np.inf)
    chosen = [0]
    while len(chosen) < count:
        last = chosen[-1]
        np.minimum(nearest, squares - 2 * (points @ points[last]) + squares[last], out=nearest)
        if nearest.max() < 1e-12:  # the series repeats, and every point has a centre
            break
        chosen.append(int(nearest.argmax()))
    return points[chosen]
