"""How likely a noisy y is from each start, on an interval.

Each candidate stands for the starts near it whose orbits the noise could have carried to y. They
form a bell curve, which is found by carrying the noise back along the candidate's own orbit.
"""

import math

import numpy as np

from retrobench._maps.blocks import BLOCK
from retrobench._maps.tree import Tree
from retrobench._numbers.types import Floats, Indices
from retrobench._tracks.retrodiction.question import Setting

_NEIGHBOURS = 8
"""The candidates on each side of a start whose bell curves are added up."""
_DEVIATIONS = 5
_NODES = 8
"""The starts at which the likelihood is taken, to sum it over a candidate's share of the line."""


class Likelihood:
    """A start is given as its nearest candidate and its offset from it, so none of it is lost."""

    def __init__(self, tree: Tree, values: Floats, setting: Setting) -> None:
        self._tree, self._setting, self._line = tree, setting, values[:, 0]
        (self._low,), (self._high,) = tree.dynamics.domain.bounds
        self._spread, self._log_mass = np.full((2, len(values)), np.nan)

    def spread(self, indices: Indices) -> Floats:
        """The deviations of these candidates' bell curves."""
        new = np.unique(indices[np.isnan(self._spread[indices])])
        for first in range(0, len(new), BLOCK):
            self._carry_back(new[first : first + BLOCK])
        return self._spread[indices]

    def at(self, indices: Indices, offsets: Floats) -> Floats:
        """ln p(y | start), for starts given as candidates × any number of offsets from each."""
        own = self.spread(indices)
        neighbours, gaps = self._around(indices, _NEIGHBOURS)
        within = abs(gaps) < 2 * _DEVIATIONS * own[:, None]
        reach = min(int(within.sum(axis=1).max()), _NEIGHBOURS)
        kept = slice(_NEIGHBOURS - reach, _NEIGHBOURS + reach + 1)
        neighbours, gaps = neighbours[:, None, kept], gaps[:, None, kept]
        spread = self.spread(neighbours)
        with np.errstate(over="ignore"):
            misses = np.minimum(((offsets[..., None] - gaps) / spread) ** 2, 1e300)
        logs = log_sum(self._log_mass[neighbours] - np.log(spread) - misses / 2)
        if not (crowded := within[:, 0] | within[:, -1]).any():
            return logs
        # Where the noise spans more candidates than were added up, these stand for the rest.
        ends = gaps[crowded][:, :, [0, -1]] * (1 + 0.5 / reach) - offsets[crowded, :, None]
        covered = np.diff(_normal_cdf(ends / own[crowded, None, None]))[..., 0]
        logs[crowded] -= np.log(np.maximum(covered, 1e-300))
        return logs

    def summed(self, indices: Indices, step: float = 0, offsets: Floats | None = None) -> Floats:
        """ln of the likelihood, summed over the starts to which each candidate is the nearest.

        They are all the reals or, given a `step`, the points so far apart that include `offsets`.
        """
        reach = _DEVIATIONS * self.spread(indices) + step
        gaps = self._around(indices, 1)[1]
        low, high = np.maximum(gaps[:, 0] / 2, -reach), np.minimum(gaps[:, 2] / 2, reach)
        sizes, used = high - low, np.full(len(indices), _NODES)
        if offsets is not None:
            first, last = np.ceil((low - offsets) / step), np.floor((high - offsets) / step)
            count = np.maximum(last - first + 1, 0)
            low, sizes, used = offsets + (first - 0.5) * step, count * step, count.clip(1, _NODES)
        widths, nodes = (sizes / used)[:, None], np.arange(_NODES)
        logs = self.at(
            indices, low[:, None] + widths * (np.minimum(nodes, used[:, None] - 1) + 0.5)
        )
        with np.errstate(divide="ignore"):
            return log_sum(np.where(nodes < used[:, None], logs, -np.inf)) + np.log(widths[:, 0])

    def _around(self, indices: Indices, reach: int) -> tuple[Indices, Floats]:
        """The candidates on each side of these, and how far off they are.

        Noise is folded back at the ends of the domain, so the line goes on in mirror image there.
        """
        m = len(self._line)
        turns, places = np.divmod(indices[:, None] + np.arange(-reach, reach + 1), m)
        mirrored = turns % 2 == 1
        neighbours = np.where(mirrored, m - 1 - places, places)
        values = self._line[neighbours]
        values = np.where(mirrored, self._low + self._high - values, values)
        return neighbours, values + turns * (self._high - self._low) - self._line[indices, None]

    def _carry_back(self, indices: Indices) -> None:
        setting, orbits = self._setting, self._tree.orbits(self._tree.leaves[indices])
        slopes = abs(self._tree.dynamics.jacobian(orbits[:, :-1].reshape(-1, 1)))
        spread, log_mass = np.full(len(indices), setting.observation_noise), np.zeros(len(indices))
        for slope in slopes.reshape(len(indices), -1).T[::-1]:
            spread = np.hypot(spread, setting.noise)
            # At a critical point the slope is 0, and an error e comes back as about √e.
            slope = np.fmax(slope, 2 * np.sqrt(spread / (self._high - self._low)))
            spread, log_mass = spread / slope, log_mass - np.log(slope)
        self._spread[indices], self._log_mass[indices] = np.maximum(spread, 1e-300), log_mass


def log_sum(logs: Floats) -> Floats:
    """ln Σ exp, along the last axis. One term at least must be finite."""
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))


def _normal_cdf(z: Floats) -> Floats:
    from scipy.special import erf

    return (1 + erf(z / math.sqrt(2))) / 2
