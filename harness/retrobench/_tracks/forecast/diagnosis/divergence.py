"""How fast near states part: from the map if it is known, or else from the data alone."""

import numpy as np

from retrobench._maps.dynamics import Dynamics
from retrobench._maps.true_orbit import continuations
from retrobench._numbers.types import Floats
from retrobench._tracks.forecast.diagnosis.embedding import Paced
from retrobench._tracks.forecast.diagnosis.surrogates import typical

_PAIRS = 200
_STATE_SIZE = 4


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


def gaps_between_neighbours(paced: Paced) -> tuple[Floats, Floats]:
    """Steps, and the typical distance between what follows near states, in standard deviations."""
    steps = min(40 * paced.delay, len(paced.values) // 4)
    times, states = paced.states(-(-_STATE_SIZE // paced.values.shape[1]))
    times, states = times[:-steps], states[:-steps]
    asked = np.arange(0, len(times), len(times) // (10 * _PAIRS) + 1)
    own, other = times[asked], times[paced.neighbours(states, asked, 1)[:, 0]]
    gaps = [typical(paced.values[own + step] - paced.values[other + step]) for step in range(steps)]
    return np.arange(float(steps)) * paced.stride, np.array(gaps)
