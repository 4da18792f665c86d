"""A forecast question: a series with all its origins."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from retrobench._contract.metrics import Background
from retrobench._contract.series import Series
from retrobench._maps.lyapunov import lyapunov_spectrum
from retrobench._numbers.types import Floats
from retrobench._plugins.spec import Spec
from retrobench._seeds import digest, generator

SHORTEST_HISTORY = 16
"""No forecaster is asked to go on from fewer samples than this."""
_PERIOD_PROBES = 64
"""A period must fit so many of the last samples before it is tried on all of them."""


@dataclass(frozen=True)
class Record:
    """A series, and the noise that it is observed with."""

    spec: Spec
    series: Series
    seed: int

    def observed(self, noise: float, repeat: int) -> Floats:
        values = self.series.values
        if not noise:
            return values
        rng = generator(self.seed, "noise", self.rough_digest, repeat)
        return values + noise * rng.standard_normal(values.shape)

    @cached_property
    def rough_digest(self) -> str:
        """Blind to the last bits of the values, which may differ from machine to machine."""
        return _rough_digest(self.series.values)

    @cached_property
    def trajectory(self) -> str:
        """The same for a series and for its first column alone, whose scores share their luck."""
        return _rough_digest(self.series.values[:, :1])

    @cached_property
    def lyapunov(self) -> float | None:
        """The largest exponent, as the series states it or its map gives it, if it is positive."""
        series, exponent = self.series, self.series.lyapunov
        if exponent is None and series.dynamics:
            exponent = round(float(lyapunov_spectrum(series.dynamics, series.values)[0]), 9)
        return float(exponent) if exponent and 0 < exponent < np.inf else None

    @cached_property
    def is_periodic(self) -> bool:
        """Whether the second half repeats itself, up to rounding, at least twice."""
        values = self.series.values[len(self.series.values) // 2 :]
        slack = 1e-9 * np.ptp(self.series.values, axis=0)
        periods = np.arange(1, len(values) // 2)
        for back in range(1, min(_PERIOD_PROBES, len(values) // 2)):
            periods = periods[(abs(values[-back - periods] - values[-back]) <= slack).all(axis=1)]
        return any((abs(values[p:] - values[:-p]) <= slack).all() for p in periods[:_PERIOD_PROBES])

    @cached_property
    def exact_digest(self) -> str:
        return _digest(self.series.values)


@dataclass(frozen=True)
class Question:
    taught: Record
    tested: Record
    split: int
    """Where the training part ends."""
    origins: NDArray[np.intp]
    steps: int
    noise: float
    tolerance: float
    repeat: int
    taught_from: int = 0
    """Where the training part begins, which is past 0 for the shorter ones of a list."""
    tested_from: int = 0
    """The same for the history that `predict` is given."""
    context: int | None = None
    stated_lyapunov: float | None = None
    metrics: Sequence[Spec] = ()
    keeps_forecasts: bool = False

    def __str__(self) -> str:
        return self.tested.spec.label

    def truth(self) -> Floats:
        """Origins × steps × d."""
        return self.tested.series.values[self.origins[:, None] + np.arange(self.steps)]

    @property
    def lyapunov(self) -> float | None:
        return self.stated_lyapunov or self.tested.lyapunov

    def background(self) -> Background:
        train = self.taught.series.values[: self.split].copy()
        train.flags.writeable = False
        return Background(train, self.steps, self.lyapunov)

    @cached_property
    def identity(self) -> str:
        data = (self.taught.rough_digest, self.tested.rough_digest, self.taught.series.alphabet)
        noise = self.noise and (self.noise, self.taught.seed)
        seen = (data, self.split, self.origins.tolist(), self.steps, noise, self.repeat)
        cuts = (self.taught_from, self.tested_from, self.context)
        return digest(*seen, *(cuts if any(cuts) else ()))

    @cached_property
    def magnitude(self) -> str:
        """The largest values, which `identity` divides out. Six digits hide their last bits."""
        records = (self.taught, self.tested)
        # The factor keeps a short decimal, such as 1.234565, off the edge of the rounding.
        sizes = (abs(record.series.values).max() * (1 + 1e-9) for record in records)
        return " ".join(dict.fromkeys(f"{size:.6g}" for size in sizes))

    @property
    def key(self) -> str:
        data = (self.taught.exact_digest, self.tested.exact_digest, self.tested.spec.identity)
        metrics = [(spec.label, spec.key) for spec in self.metrics]
        scoring = (self.tolerance, self.stated_lyapunov, metrics, self.keeps_forecasts)
        return digest(self.identity, data, scoring)

    @property
    def plugins(self) -> Sequence[Spec]:
        return [self.taught.spec, self.tested.spec, *self.metrics]

    @property
    def time_limit(self) -> float:
        return round(300 + 1e-3 * len(self.origins) * self.steps, -1)

    @property
    def memory(self) -> int:
        return 10 * (self.taught.series.values.nbytes + self.tested.series.values.nbytes)

    def allowance(self, method: Spec) -> float:
        copied = len(self.origins) * self.memory / 10
        measuring = len(self.metrics) * len(self.origins) * (0.1 + 1e-3 * self.steps)
        return 1 + copied / 5e8 + 1e-4 * len(self.origins) + measuring


def _rough_digest(values: Floats) -> str:
    return _digest(np.rint(values / (abs(values).max() or 1) * 2**20 + 0.1).astype("<i4"))


def _digest(values: NDArray[np.generic]) -> str:
    return digest(values.shape, hashlib.sha256(values.tobytes()).hexdigest())
