"""What is measured of a series."""

import math
from functools import cached_property

import numpy as np
from scipy import fft

from retrobench._contract.series import Series
from retrobench._errors import InputError
from retrobench._maps.lyapunov import lyapunov_spectrum
from retrobench._numbers.periods import eventual_period
from retrobench._numbers.types import Floats
from retrobench._tracks.forecast.diagnosis.chaos import Verdict, verdict_on
from retrobench._tracks.forecast.diagnosis.divergence import (
    gaps_between_neighbours,
    gaps_between_orbits,
)
from retrobench._tracks.forecast.diagnosis.embedding import Paced, standardized
from retrobench._tracks.forecast.diagnosis.surrogates import neighbours_miss

OFFSETS = {"1e-3": 1e-3, "1e-12": 1e-12}
"""The small errors whose growth is followed."""
LARGE_ERROR = 0.1
_SHORTEST = 64
_LONGEST_DIVERGENCE = 300
_ROUNDING = 1e-13
"""A column that varies by less than this share of its size is constant."""


class Measurements:
    """The spectrum, autocorrelation and symbols are those of the first column that varies."""

    def __init__(self, label: str, series: Series) -> None:
        self.label, self.series, self.notes = label, series, list(series.notes)
        if len(series.values) < _SHORTEST:
            raise InputError(
                f"{label} has {len(series.values)} samples, and it takes at least {_SHORTEST}"
            )
        sizes = abs(series.values).max(axis=0)
        varying = np.ptp(series.values, axis=0) > _ROUNDING * sizes
        self.constant = not varying.any()
        self.values = series.values if self.constant else series.values[:, varying]
        if varying.any() and not varying.all():
            self.notes.append(f"{np.count_nonzero(~varying)} constant column(s) left out")
        if not (self.constant or series.dynamics or series.alphabet):
            self._leave_out_padding()
        self.line = self.values[:, 0]
        cycle = (1, 0) if self.constant else eventual_period(self.values / sizes[varying])
        self.period = cycle[0] if cycle else None

    def _leave_out_padding(self) -> None:
        first = max(_padding(column[::-1]) for column in self.values.T)
        last = max(_padding(column) for column in self.values.T)
        rest = self.values[first : len(self.values) - last]
        if first + last and len(rest) >= _SHORTEST and np.ptp(rest, axis=0).all():
            self.values = rest
            for count, end in ((first, "first"), (last, "last")):
                if count:
                    self.notes.append(f"the {end} {count:,} samples are constant, and left out")

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """Frequencies above zero, and the power at each."""
        power = abs(fft.rfft(self._centred))[1:] ** 2 / len(self.line)
        return fft.rfftfreq(len(self.line))[1:], power

    @cached_property
    def correlation(self) -> Floats:
        """At lag 0, 1, …, up to half the length."""
        size = fft.next_fast_len(2 * len(self.line), real=True)
        sums = fft.irfft(abs(fft.rfft(self._centred, size)) ** 2, size)
        return sums[: len(self.line) // 2] / len(self.line)

    @cached_property
    def verdict(self) -> Verdict | None:
        """What the data alone say of chaos. A series with a period or a known map needs none."""
        return None if self.period or self.series.dynamics else verdict_on(self.values)

    @cached_property
    def exponents(self) -> list[float]:
        """Largest first: all of them for a map; from data the largest, if there is chaos."""
        if self.series.dynamics:
            return lyapunov_spectrum(self.series.dynamics, self.series.values).tolist()
        return [self.verdict.estimate.exponent] if self.verdict and self.verdict.estimate else []

    @property
    def chaotic(self) -> bool:
        return bool(self.exponents and self.exponents[0] > (1e-6 if self.series.dynamics else 0))

    def steps_to_error(self, offset: float) -> int:
        return math.ceil(math.log(LARGE_ERROR / offset) / self.exponents[0])

    @cached_property
    def gaps(self) -> dict[str, tuple[Floats, Floats]]:
        """For each kind of near start: steps, and the typical distance after each."""
        if not (dynamics := self.series.dynamics):
            return {} if self.period else {"nearest states": gaps_between_neighbours(self._paced)}
        needed = self.steps_to_error(min(OFFSETS.values())) if self.chaotic else 40
        steps = min(_LONGEST_DIVERGENCE, int(1.5 * needed) + 5)
        return {
            f"from {name}": (
                np.arange(steps + 1.0),
                gaps_between_orbits(dynamics, self.series.values, offset, steps),
            )
            for name, offset in OFFSETS.items()
        }

    @cached_property
    def miss(self) -> float:
        """How far a state's neighbour misses its next value, as a share of a stranger's miss."""
        return self.verdict.test.miss if self.verdict else neighbours_miss(self._paced)

    @cached_property
    def _paced(self) -> Paced:
        return Paced.of(self.values)

    @cached_property
    def _centred(self) -> Floats:
        return np.zeros(len(self.line)) if self.constant else standardized(self.line)


def _padding(column: Floats) -> int:
    """The length of a run of equal values at the end, if the series does not settle into it."""
    ends = np.flatnonzero(np.diff(column))
    run, longest_inside = len(column) - 1 - int(ends[-1]), np.diff(ends).max(initial=1)
    sudden = abs(column[ends[-1]] - column[-1]) > 1e-6 * np.ptp(column)
    return run if sudden and len(ends) > 1 and run > 3 * longest_inside else 0
