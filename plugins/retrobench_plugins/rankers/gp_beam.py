"""The paper's Gaussian-process beam search."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
import sklearn
from numpy.typing import NDArray
from pydantic import Field
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from retrobench import Candidates, Dynamics, Problem, tie_close
from retrobench_plugins.rankers.common import Floats

_NEWTON_STEPS = 8
_CONVERGED = 1e-9
_SMALLEST = 1e-12

Inverse = Callable[[Floats], tuple[Floats, Floats]]
"""From points to one predicted preimage of each, and its variance."""


class GpBeam:
    """A beam search back from y, on Gaussian processes fitted to the map's inverse branches.

    At each step every GP proposes a preimage and Newton's method refines it. A path scores
    −ln σ − `stability`·ln|det f′| at each step, where σ² is the GP variance accumulated so far,
    and the best `width` paths go on. Candidates that the beam does not reach tie for last.

    Args:
        width: The number of paths that are kept at each step.
        stability: How much a path is charged for a steep slope.
        samples: The number of points that each Gaussian process is fitted to.
    """

    cacheable = True

    def __init__(
        self,
        width: Annotated[int, Field(ge=1)] = 32,
        stability: Annotated[float, Field(allow_inf_nan=False)] = 1.0,
        samples: Annotated[int, Field(ge=2, le=5000)] = 64,
    ) -> None:
        self.width, self.stability, self.samples = width, stability, samples

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        scores = np.full(len(candidates), np.inf)
        with np.errstate(all="ignore"), sklearn.config_context(skip_parameter_validation=True):
            starts, merits = self._search(problem)
        if len(starts):
            np.minimum.at(scores, candidates.nearest(starts)[1], -merits)
        return tie_close(scores, 1e-9)

    def _search(self, problem: Problem) -> tuple[Floats, Floats]:
        dynamics = problem.dynamics
        inverses = self._fitted(dynamics, problem.rng)
        beam = np.array([[float(min(max(y, -1e300), 1e300)) for y in problem.y_coordinates]])
        variances, merits = np.zeros(1), np.zeros(1)
        for _ in range(problem.n):
            proposals, added = map(
                np.concatenate, zip(*(each(beam) for each in inverses), strict=True)
            )
            parents = np.tile(np.arange(len(beam)), len(inverses))
            points, found = _newton(dynamics, proposals, beam[parents])
            variances = variances[parents] + added
            slopes = np.maximum(abs(np.linalg.det(dynamics.jacobian(points))), _SMALLEST)
            merits = merits[parents] - np.log(variances) / 2 - self.stability * np.log(slopes)
            best = np.flatnonzero(found)[np.argsort(-merits[found], kind="stable")]
            _, distinct = np.unique(points[best].round(11), axis=0, return_index=True)
            best = best[np.sort(distinct)][: self.width]
            beam, variances, merits = points[best], variances[best], merits[best]
            if not len(beam):
                break
        return beam, merits

    def _fitted(self, dynamics: Dynamics, rng: np.random.Generator) -> list[Inverse]:
        """A GP for each branch, from pairs (f(x), x) with x drawn evenly from the domain."""
        images = dynamics.step(dynamics.sample(rng, self.samples))
        preimages = dynamics.preimages(images).swapaxes(0, 1)
        known = np.isfinite(preimages.sum(axis=2))
        return [
            _inverse(images[has], x[has])
            for x, has in zip(preimages, known, strict=True)
            if has.any()
        ]


def _inverse(images: Floats, preimages: Floats) -> Inverse:
    reach = float(np.ptp(images, axis=0).max()) or 1.0
    gp = GaussianProcessRegressor(
        Matern(reach / 2, nu=1.5), alpha=1e-8, optimizer=None, normalize_y=True
    )
    gp.fit(images, preimages)

    def predict(points: Floats) -> tuple[Floats, Floats]:
        mean, deviation = gp.predict(points.clip(-1e100, 1e100), return_std=True)
        variance = (deviation.reshape(points.shape) ** 2).sum(axis=1)
        return mean.reshape(points.shape), np.maximum(variance, _SMALLEST**2)

    return predict


def _newton(
    dynamics: Dynamics, guesses: Floats, targets: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """Solves f(x) = target from each guess, and says where it succeeded."""
    allowed = _CONVERGED * np.maximum(1, abs(targets).max(axis=1))
    points = guesses
    for _ in range(_NEWTON_STEPS + 1):
        misses = dynamics.step(points) - targets
        unsettled = ~(abs(misses).max(axis=1) <= allowed)
        if not unsettled.any():
            break
        slopes = dynamics.jacobian(points)
        solvable = unsettled & (abs(np.linalg.det(slopes)) > 0)
        points[solvable] -= np.linalg.solve(slopes[solvable], misses[solvable, :, None])[:, :, 0]
    return points, ~unsettled & dynamics.contains(points)
