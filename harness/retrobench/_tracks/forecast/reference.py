"""The reference forecast: the true map, run exactly from the best guess at the last state."""

import numpy as np
from numpy.typing import NDArray

from retrobench._maps.dynamics import Dynamics
from retrobench._maps.true_orbit import continuations
from retrobench._numbers.types import Floats

_WINDOW = 64
"""Observations that the filter reads before each origin. Chaos has forgotten earlier ones."""
_FLOOR = 1e-3
"""Process variance, as a share of the noise's. It keeps the filter from growing too sure."""


def reference_forecasts(
    dynamics: Dynamics, observed: Floats, origins: NDArray[np.intp], steps: int, noise: float
) -> Floats:
    """Origins × steps × d."""
    states = _filtered(dynamics, observed, origins, noise) if noise else observed[origins - 1]
    return continuations(dynamics, states, steps)


def _filtered(
    dynamics: Dynamics, observed: Floats, origins: NDArray[np.intp], noise: float
) -> Floats:
    """An extended Kalman filter on the true map, run for all origins at once."""
    window = min(_WINDOW, int(origins.min()))
    identity = np.eye(dynamics.dimension)
    state = dynamics.clip(observed[origins - window])
    variance = np.tile(identity, (len(origins), 1, 1))  # in units of the noise's variance
    for lag in range(window - 1, 0, -1):
        slope, seen = dynamics.jacobian(state), observed[origins - lag]
        state = dynamics.step(state)
        variance = slope @ variance @ slope.mT + _FLOOR * identity
        gain = variance @ np.linalg.inv(variance + identity)
        surprise = seen - state
        # Across a break of the map the linear picture fails, and the filter starts again.
        spread = noise * np.sqrt(np.diagonal(variance, axis1=1, axis2=2) + 1)
        gain[(abs(surprise) > 6 * spread).any(axis=1)] = identity
        state = dynamics.clip(state + (gain @ surprise[:, :, None])[:, :, 0])
        variance = gain
    return state
