"""Ridge regression without the normal equations."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dtpqrt

from retrobench_plugins.forecasters._series import Array


def ridge_solution(inputs: Array, targets: Array, penalty: Array) -> Array:
    """The w that minimizes |inputs w - targets|² + |penalty w|², for an upper triangular penalty.

    It takes one QR decomposition, and so keeps the digits that the normal equations would lose.
    """
    size = len(penalty)
    top = np.zeros((size + targets.shape[1],) * 2, order="F")
    top[:size, :size] = penalty
    rest = np.empty((len(inputs), len(top)), order="F")
    rest[:, :size], rest[:, size:] = inputs, targets
    triangle = dtpqrt(0, min(len(top), 48), top, rest, overwrite_a=True, overwrite_b=True)[0]
    return solve_triangular(triangle[:size, :size], triangle[:size, size:], check_finite=False)
