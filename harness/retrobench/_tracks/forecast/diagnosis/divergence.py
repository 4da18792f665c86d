"""How fast near states part: from the map if it is known, or else from the data alone."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from retrobench._maps.dynamics import Dynamics, Floats
from retrobench._maps.tree import Indices
from retrobench._maps.true_orbit import continuations

_PAIRS = 200
_SAMPLES = 20_000
_LAGS = 6
_PREDICTABLE = 0.5
"""The most that a neighbour may miss the next sample by, as a share of what a stranger does."""


def gaps_between_orbits(dynamics: Dynamics, orbit: Floats, offset: float, steps: int) -> Floats:
    """The median distance, at step 0, 1, …, between true orbits that begin `offset` apart."""
    starts = orbit[np.linspace(0, len(orbit) - 1, _PAIRS).astype(int)]
    nudge = offset * np.eye(dynamics.dimension)[0]
    others = np.where(dynamics.contains(starts + nudge)[:, None], starts + nudge, starts - nudge)
    with np.errstate(all="ignore"):
        apart = continuations(dynamics, starts, steps) - continuations(dynamics, others, steps)
        return np.r_[
            offset, np.median(np.nan_to_num(np.linalg.norm(apart, axis=2), nan=np.inf), axis=0)
        ]


@dataclass(frozen=True)
class NeighbourDivergence:
    gaps: Floats
    """The geometric mean distance between what follows near states, at step 0, 1, …"""
    miss: float
    """How far a state's neighbour misses its next sample, as a share of a stranger's miss."""
    exponent: float | None
    """The slope of ln(gaps) where it is straight; None if neighbours part at once."""


def neighbour_divergence(values: Floats, delay: int) -> NeighbourDivergence:
    """The method of Rosenstein and Kantz, in the delay embedding that predicts best."""
    values = values[-_SAMPLES:]
    values = values / np.where(values.std(axis=0) > 0, values.std(axis=0), 1)
    delay = max(1, min(delay, len(values) // (8 * _LAGS)))
    steps = min(max(30, 60 * delay), len(values) // 4)
    # Equal values count as half a step of the scale apart, as they may just be rounded alike.
    resolution = np.diff(np.unique(values[:, 0])).min(initial=1) / 2

    def mean_log(differences: Floats) -> float:
        return float(np.log(np.maximum(np.linalg.norm(differences, axis=1), resolution)).mean())

    stranger = mean_log(values - np.random.default_rng(0).permutation(values))
    pairs = [_neighbours(values, lags, delay, steps) for lags in range(1, _LAGS + 1)]
    own, other = min(
        pairs, key=lambda pair: mean_log(values[pair[0] + delay] - values[pair[1] + delay])
    )
    curve = np.array([mean_log(values[own + step] - values[other + step]) for step in range(steps)])
    miss = float(np.exp(curve[delay] - stranger))
    rise = (curve - curve[1]) / max(stranger - curve[1], 1e-9)
    first = max(1, int(np.argmax(rise >= 0.15))) if rise.max() >= 0.6 else 1
    last = int(np.argmax(rise >= 0.6)) if rise.max() >= 0.6 else steps - 1
    exponent = None
    if miss < _PREDICTABLE:
        straight = np.arange(min(first, last - 1), last + 1)
        exponent = float(np.polyfit(straight, curve[straight], 1)[0])
    return NeighbourDivergence(np.exp(curve), miss, exponent)


def _neighbours(values: Floats, lags: int, delay: int, steps: int) -> tuple[Indices, Indices]:
    """Times, and for each the time of the nearest state that is not on the same pass."""
    times = np.arange((_LAGS - 1) * delay, len(values) - steps)
    states = np.hstack([values[times - lag * delay] for lag in range(lags)])
    # Among equal states any may be the nearest, so a trace of noise picks one at random.
    states += np.random.default_rng(0).normal(0, 1e-12, states.shape)
    asked = np.arange(0, len(times), len(times) // 4000 + 1)
    _, near = KDTree(states).query(states[asked], k=min(4 * delay + 2, len(times)))
    apart = abs(near - asked[:, None]) > 2 * delay
    return times[asked], times[near[np.arange(len(asked)), apart.argmax(axis=1)]]
