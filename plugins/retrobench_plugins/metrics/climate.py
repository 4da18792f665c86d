"""Metrics of whether a forecast behaves like the truth, even once it has lost track of it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Background

Floats = NDArray[np.float64]


class KlDivergence:
    """The Kullback-Leibler divergence of the forecast's attractor from the true one, in nats.

    Each attractor is a mixture with a Gaussian on every step.

    Args:
        width: The Gaussians' deviation, in standard deviations of the training part.
        samples: The number of points of the true mixture over which the divergence is averaged.
    """

    cacheable = True

    def __init__(
        self,
        width: Annotated[float, Field(gt=0)] = 1.0,
        samples: Annotated[int, Field(ge=2, le=20_000)] = 512,
    ) -> None:
        self.width, self.samples = width, samples

    def measure(self, forecast: Floats, truth: Floats, background: Background) -> float:
        """The points are the same for every forecast, so differences between methods are paired."""
        mean, unit = background.train.mean(axis=0), self.width * background.train.std(axis=0)
        forecast, truth, pairs = (forecast - mean) / unit, (truth - mean) / unit, self.samples // 2
        centres = truth[((np.arange(pairs) + 0.5) * len(truth) / pairs).astype(int)]
        offsets = np.random.default_rng(0).standard_normal(centres.shape)
        offsets /= np.sqrt((offsets**2).mean(axis=0))
        points = np.vstack([centres + offsets, centres - offsets])
        divergence = np.mean(_log_density(points, truth) - _log_density(points, forecast))
        return float(np.maximum(divergence, 0)) if np.isfinite(forecast).all() else np.inf

    def bounds(self, background: Background) -> tuple[float, None]:
        """From 0 up."""
        return 0, None


class Hellinger:
    """The Hellinger distance between the power spectra, from 0 to 1, averaged over the columns.

    Args:
        bins: How many of the lowest frequencies of the Fourier transform are compared.
    """

    cacheable = True

    def __init__(self, bins: Annotated[int, Field(ge=2)] = 100) -> None:
        self.bins = bins

    def measure(self, forecast: Floats, truth: Floats, background: Background) -> float:
        """Both are taken about the mean of the training part, so that an offset changes nothing."""
        ours, theirs = (
            abs(np.fft.fft(each - background.train.mean(axis=0), axis=0)[: self.bins])
            for each in (forecast, truth)
        )
        overlap = (ours * theirs).sum(axis=0) / np.sqrt(
            (ours**2).sum(axis=0) * (theirs**2).sum(axis=0)
        )
        return float(np.sqrt(1 - np.nan_to_num(overlap).clip(0, 1)).mean())

    def bounds(self, background: Background) -> tuple[float, float]:
        """From 0 to 1."""
        return 0, 1


def _log_density(points: Floats, centres: Floats) -> Floats:
    """Of a mixture of unit Gaussians, less terms that are the same for every such mixture."""
    exponents = points @ centres.T
    exponents -= (centres**2).sum(axis=1) / 2
    peaks = exponents.max(axis=1)
    exponents -= peaks[:, None]
    return peaks + np.log(np.exp(exponents, out=exponents).mean(axis=1))
