"""Whether a series is more predictable than any linear noise that looks like it.

The surrogates are those of Schreiber and Schmitz: they have the series' values and spectrum, and
random phases. The statistic is how far a state's nearest neighbour misses its next value.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import fft

from retrobench._numbers.types import Floats
from retrobench._tracks.forecast.diagnosis.embedding import Paced

SURROGATES = 39
_SAMPLES = 3000
_ASKED = 300
_ROUNDS = 8
_PREDICTABLE = 0.5
"""The most that a neighbour may miss by, as a share of what a stranger does."""
_MARGIN = 0.9
"""Surrogates are never exact, so the series must miss by less than this share of their misses."""


@dataclass(frozen=True)
class SurrogateTest:
    miss: float
    """How far a state's neighbour misses its next value, as a share of a stranger's miss."""
    nonlinear: bool
    """Whether the series is predictable, and more so than every surrogate."""


def surrogate_test(paced: Paced) -> SurrogateTest:
    rng = np.random.default_rng(0)
    paced = replace(paced, values=_with_matching_ends(paced.values[-_SAMPLES:]))
    miss = neighbours_miss(paced)
    surrogates = (replace(paced, values=_surrogate(paced.values, rng)) for _ in range(SURROGATES))
    beaten = (miss < _MARGIN * neighbours_miss(surrogate) for surrogate in surrogates)
    return SurrogateTest(miss, miss < _PREDICTABLE and all(beaten))


def _with_matching_ends(values: Floats) -> Floats:
    """A jump from the last value to the first would spread over a surrogate as roughness."""
    length = fft.prev_fast_len(len(values) * 19 // 20, real=True)
    jumps = ((values[length:] - values[:-length]) ** 2).sum(axis=1)
    start = int((jumps[1:] + jumps[:-1]).argmin())
    return values[start : start + length]


def _surrogate(values: Floats, rng: np.random.Generator) -> Floats:
    """All columns turn by the same phases, which keeps their correlations."""
    spectrum, ascending = fft.rfft(values, axis=0), np.sort(values, axis=0)
    surrogate = rng.permutation(values)
    for _ in range(_ROUNDS):
        turn = np.angle((fft.rfft(surrogate, axis=0) * spectrum.conj()).sum(axis=1, keepdims=True))
        matched = fft.irfft(spectrum * np.exp(1j * turn), len(values), axis=0)
        np.put_along_axis(surrogate, matched.argsort(axis=0), ascending, axis=0)
    return surrogate


def neighbours_miss(paced: Paced) -> float:
    """As a share of a stranger's miss, with short states or long, whichever predict better."""
    misses = []
    for size in (2, 5):
        times, states = paced.states(-(-size // paced.values.shape[1]))
        asked = np.arange(0, len(times), len(times) // _ASKED + 1)
        nearest = paced.neighbours(states, asked, 1)[:, 0]
        following = paced.values[times + paced.delay]
        misses.append(typical(following[asked] - following[nearest]))
    return min(misses) / typical(paced.values - np.random.default_rng(0).permutation(paced.values))


def typical(differences: Floats) -> float:
    """The geometric mean length."""
    return float(np.exp(np.log(np.linalg.norm(differences, axis=1) + 1e-12).mean()))
