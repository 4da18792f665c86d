"""How likely a noisy y is from each start, in two dimensions or more.

The starts whose orbits the noise could have carried to y form an ellipsoid round each candidate.
That describes them well only while the ellipsoids keep apart.
"""

from dataclasses import dataclass

import numpy as np

from retrobench._maps.blocks import BLOCK
from retrobench._maps.locate import Located
from retrobench._numbers.types import Floats, Indices
from retrobench._tracks.retrodiction.question import Setting

_APART = 5
"""The deviations by which a candidate must stand clear of the nearest other one."""
_CROWDED_SHARE = 0.05
"""The share of the posterior that may lie on candidates that do not stand clear."""


@dataclass(frozen=True)
class Ellipsoids:
    shapes: Floats
    """m × d × d: each candidate's covariance, in units of `unit` squared."""
    unit: float
    log_mass: Floats

    def at(self, indices: Indices, offsets: Floats) -> Floats:
        """ln p(y | start), for starts given by their nearest candidates and offsets from them."""
        scaled = (offsets / self.unit).clip(-1e100, 1e100)
        misses = np.einsum("pi,pij,pj->p", scaled, np.linalg.inv(self.shapes)[indices], scaled)
        return (self.log_mass - np.linalg.slogdet(self.shapes)[1] / 2)[indices] - misses / 2


def ellipsoids(located: Located, setting: Setting) -> Ellipsoids | None:
    """The ellipsoid of each of two candidates or more. None if they run into one another."""
    from scipy.spatial import KDTree

    tree, values = located.tree, located.candidates.values
    unit = max(setting.noise, setting.observation_noise)
    blocks = (tree.leaves[first : first + BLOCK] for first in range(0, len(values), BLOCK))
    with np.errstate(all="ignore"):
        shapes = np.concatenate([_carried_back(tree.orbits(b), setting, unit) for b in blocks])
    log_mass = -located.candidates.log_stretch
    if not (np.isfinite(shapes).all() and np.isfinite(log_mass).all()):
        return None
    variances = np.linalg.eigvalsh(shapes)
    if not (variances[:, 0] > 1e-12 * variances[:, -1]).all():
        return None
    gaps, mass = KDTree(values).query(values, k=2)[0][:, 1], np.exp(log_mass - log_mass.max())
    crowded = gaps < _APART * unit * np.sqrt(variances[:, -1])
    if mass[crowded].sum() > _CROWDED_SHARE * mass.sum():
        return None
    return Ellipsoids(shapes, unit, log_mass)


def _carried_back(orbits: Floats, setting: Setting, unit: float) -> Floats:
    identity = np.eye(orbits.shape[-1])
    shapes = np.tile((setting.observation_noise / unit) ** 2 * identity, (len(orbits), 1, 1))
    for time in reversed(range(setting.n)):
        slopes = setting.dynamics.jacobian(orbits[:, time].clip(-1e100, 1e100))
        regular = abs(np.linalg.det(slopes))[:, None, None] > 0
        back = np.where(regular, np.linalg.inv(np.where(regular, slopes, identity)), np.nan)
        shapes = back @ (shapes + (setting.noise / unit) ** 2 * identity) @ back.swapaxes(1, 2)
    return shapes
