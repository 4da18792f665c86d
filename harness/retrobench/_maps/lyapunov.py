"""Lyapunov exponents from a map's derivative."""

import numpy as np

from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.types import Floats

_MATRIX_STEPS = 20_000


def lyapunov_spectrum(dynamics: Dynamics, orbit: Floats) -> Floats:
    """All d exponents along an orbit (time × d), largest first, in nats a step."""
    with np.errstate(divide="ignore"):
        if dynamics.dimension == 1:
            return np.log(abs(dynamics.jacobian(orbit)[:, 0])).mean(axis=0)
        frame, growth = np.eye(dynamics.dimension), []
        for matrix in dynamics.jacobian(orbit[-_MATRIX_STEPS:]):
            frame, triangle = np.linalg.qr(matrix @ frame)
            growth.append(triangle.diagonal())
        return np.sort(np.log(np.abs(growth)).mean(axis=0))[::-1]
