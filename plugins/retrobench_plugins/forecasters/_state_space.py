"""A polynomial map seen through noise, and the estimation of its state."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from retrobench_plugins.forecasters._closed_loop import Autoregression
from retrobench_plugins.forecasters._embedding import Embedding
from retrobench_plugins.forecasters._polynomial_map import PolynomialMap
from retrobench_plugins.forecasters._series import Array, bounded

SETTLING = 12  # samples that a filter takes in before its estimate is used
BOUND = 1e6  # so that one filter that loses its way cannot overflow a whole batch


class Update(NamedTuple):
    """One step of a batch of filters."""

    before: Array
    after: Array
    innovation: Array
    innovation_covariance: Array
    gain: Array


@dataclass(frozen=True)
class StateSpace:
    """The state is the last `lags` clean samples, flat; the newest is observed with noise."""

    lags: int
    transition: PolynomialMap
    process_variance: Array
    observation_variance: Array

    @property
    def span(self) -> int:
        return self.lags + SETTLING

    def advance(self, states: Array) -> Array:
        """Each state, one step later."""
        following = self.transition(states)
        return np.hstack([states[:, following.shape[1] :], following])

    def run_from(self, states: Array) -> Iterator[Array]:
        """The noise-free continuation of each state."""
        pasts = states.reshape(len(states), self.lags, -1)
        return Autoregression(Embedding(self.lags), self.transition).run(pasts)

    def run(self, pasts: Array) -> Iterator[Array]:
        *_, last = self.filter(pasts)
        yield from self.run_from(last.after)

    def initial_covariance(self) -> Array:
        """That of a state read straight from the observations."""
        return np.diag(np.tile(self.observation_variance, self.lags))

    def process_covariance(self) -> Array:
        older = len(self.process_variance) * (self.lags - 1)
        return np.diag(np.pad(self.process_variance, (older, 0)))

    def filter(self, pasts: Array) -> Iterator[Update]:
        """An unscented filter on each past (batch × time × d), begun from its first `lags`.

        Unlike filterpy's, it takes a whole batch at once, and so is cheap enough to fit with.
        """
        batch, _, columns = pasts.shape
        mean = pasts[:, : self.lags].reshape(batch, -1)
        covariance = np.tile(self.initial_covariance(), (batch, 1, 1))
        process, observation = self.process_covariance(), np.diag(self.observation_variance)
        nodes, weights = _sigma_points(mean.shape[1])
        newest = slice(-columns, None)
        loading = 1 + 1e-9 * np.eye(columns)  # keeps dependent columns invertible
        for sample in pasts.swapaxes(0, 1)[self.lags :]:
            points = mean[:, None] + nodes @ _root(covariance).mT
            moved = self.advance(points.reshape(-1, mean.shape[1])).reshape(points.shape)
            moved = bounded(moved, BOUND)
            prior = weights @ moved
            moved -= prior[:, None]
            covariance = (moved.mT * weights) @ moved + process
            innovation = sample - prior[:, newest]
            spread = covariance[:, newest, newest] * loading + observation
            gain = np.linalg.solve(spread, covariance[:, newest]).mT
            before, mean = mean, prior + (gain @ innovation[..., None])[..., 0]
            covariance = covariance - gain @ covariance[:, newest]
            yield Update(before, mean, innovation, spread, gain)


def _sigma_points(size: int) -> tuple[Array, Array]:
    """Nodes and weights with a standard normal's mean and covariance; no weight is negative."""
    reach = max(size, 3)
    nodes = np.sqrt(reach) * np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
    return nodes, np.array([1 - size / reach, *[0.5 / reach] * (2 * size)])


def _root(covariances: Array) -> Array:
    try:
        return np.linalg.cholesky(covariances)
    except np.linalg.LinAlgError:  # singular to rounding
        values, vectors = np.linalg.eigh(covariances)
        return vectors * np.sqrt(values.clip(0))[:, None]
