"""Delay embeddings, and those worth trying on a series."""

from dataclasses import dataclass

import numpy as np

from retrobench_plugins.forecasters._series import Array, lagged_products, windows

LAGS = (1, 2, 3, 4, 6, 8, 12)


@dataclass(frozen=True, order=True)
class Embedding:
    """`lags` samples, `delay` steps apart, ending at the present."""

    lags: int
    delay: int = 1

    @property
    def span(self) -> int:
        return (self.lags - 1) * self.delay + 1

    def vectors(self, pasts: Array) -> Array:
        """One flat vector, oldest sample first, from each past (batch × time × d)."""
        return pasts[:, -self.span :: self.delay].reshape(len(pasts), -1)

    def examples(self, series: Array) -> tuple[Array, Array]:
        """Every delay vector of a series, and the sample that followed it."""
        return self.vectors(windows(series[:-1], self.span)), series[self.span :]


def correlation_time(series: Array) -> int:
    """The first lag at which the autocorrelation, summed over columns, has fallen by half."""
    covariance = lagged_products(series - series.mean(axis=0))
    return max(1, int(np.argmax(covariance <= covariance[0] / 2)))


def embeddings(series: Array, lags: int | None, delay: int | None) -> list[Embedding]:
    """The candidates that agree with what the user fixed, simplest first.

    Besides consecutive samples, they spread over one and two correlation times, which is what a
    finely sampled flow needs.
    """
    memory = correlation_time(series)
    found = set()
    for count in [lags] if lags else LAGS:
        spreads = [memory, 2 * memory] if count > 2 else []
        delays = [delay] if delay else [1, *(max(1, round(s / (count - 1))) for s in spreads)]
        found |= {Embedding(count, gap) for gap in delays}
    simplest, *others = sorted(found)
    return [simplest, *(other for other in others if other.span <= len(series) // 8)]
