"""The measurements, and their table and figure."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import fft

from retrobench._analysis.charts import Chart, Panel, Trace
from retrobench._contract.series import Series
from retrobench._errors import InputError
from retrobench._maps.dynamics import Floats
from retrobench._maps.lyapunov import lyapunov_spectrum
from retrobench._numbers.periods import eventual_period
from retrobench._tracks.forecast.diagnosis.divergence import (
    NeighbourDivergence,
    gaps_between_orbits,
    neighbour_divergence,
)
from retrobench._tracks.forecast.diagnosis.randomness import frequency_p_value, serial_p_value

Finding = tuple[str, object, str]
"""A quantity, its value for a program, and the same in words."""

_SHORTEST = 64
_OFFSETS = (1e-3, 1e-12)
_ERROR = 0.1
_LONGEST_DIVERGENCE = 300
_SIGNIFICANT = 0.005
_PEAK = 0.5
_DRAWN = 1000


class Measurements:
    """Spectrum, autocorrelation, return map and symbols are those of the first column."""

    def __init__(self, label: str, series: Series) -> None:
        self.label, self._series, self._line = label, series, series.values[:, 0]
        if len(self._line) < _SHORTEST:
            raise InputError(
                f"{label} has {len(self._line)} samples, and it takes at least {_SHORTEST}"
            )
        cycle = eventual_period(series.values)
        self.period = cycle[0] if cycle else None
        centred = (self._line - self._line.mean()) / (self._line.std() or 1)
        self._power = abs(fft.rfft(centred))[1:] ** 2 / len(centred)
        self._frequencies = fft.rfftfreq(len(centred))[1:]
        size = fft.next_fast_len(2 * len(centred), real=True)
        lags = np.arange(len(centred) // 2)
        self._correlation = fft.irfft(abs(fft.rfft(centred, size)) ** 2, size)[lags] / len(centred)

    @cached_property
    def exponents(self) -> list[float]:
        """Largest first: all of them for a map, the largest from data, none if it cannot tell."""
        if self._series.dynamics:
            return lyapunov_spectrum(self._series.dynamics, self._series.values).tolist()
        exponent = 0.0 if self.period else self._neighbours.exponent
        return [] if exponent is None else [exponent]

    def findings(self) -> Iterator[Finding]:
        length, columns = self._series.values.shape
        yield "samples", length, f"{length:,} in {columns} column(s)"
        yield "period", self.period, str(self.period or "none")
        if self._line.std():
            peak = float(self._frequencies[self._power.argmax()])
            share = self._power.max() / self._power.sum()
            yield "strongest frequency", peak, f"{peak:.4g} a step, with {share:.1%} of the power"
            yield (
                "autocorrelation at lag 1",
                float(self._correlation[1]),
                f"{self._correlation[1]:z.3f}",
            )
            yield self._correlation_peak()
        if not self.period:
            miss = self._neighbours.miss
            yield (
                "return map",
                miss,
                f"near states miss each other's next value by {miss:.2g} of chance",
            )
        yield from self._sensitivity()
        if self._line.std():
            yield from self._randomness()

    def chart(self) -> Chart:
        line, lags = self._line, min(len(self._correlation), max(200, 3 * (self.period or 0)))
        bins = np.array_split(np.arange(len(self._power)), min(_DRAWN, len(self._power)))
        strongest = [each[self._power[each].argmax()] for each in bins]
        power = np.maximum(self._power[strongest], 1e-12)
        panels = [
            Panel(
                "The series",
                "step",
                "value",
                [Trace("line", "", np.arange(len(line))[:150], line[:150])],
            ),
            Panel(
                "Spectrum",
                "frequency",
                "power",
                [Trace("line", "", self._frequencies[strongest], power)],
                log_y=True,
            ),
            Panel(
                "Autocorrelation",
                "lag",
                "correlation",
                [Trace("line", "", np.arange(lags), self._correlation[:lags])],
            ),
            Panel(
                "Return map",
                "value",
                "next value",
                [Trace("points", "", line[:-1][:4000], line[1:][:4000])],
            ),
            Panel(
                "Divergence of near starts",
                "step",
                "distance",
                [
                    Trace("line", name, np.arange(len(gaps)), np.maximum(gaps, 1e-17))
                    for name, gaps in self._gaps.items()
                ],
                log_y=True,
            ),
        ]
        return Chart("diagnosis", self.label, "", panels)

    @cached_property
    def _neighbours(self) -> NeighbourDivergence:
        delay = int(np.argmax(self._correlation < 1 - 1 / math.e))
        return neighbour_divergence(self._series.values, delay)

    @cached_property
    def _gaps(self) -> dict[str, Floats]:
        if not self._series.dynamics:
            return {"nearest neighbours": self._neighbours.gaps}
        steps = min(_LONGEST_DIVERGENCE, int(1.5 * (self._steps_to_error(_OFFSETS[-1]) or 40)) + 5)
        return {
            f"from {_short(offset)}": gaps_between_orbits(
                self._series.dynamics, self._series.values, offset, steps
            )
            for offset in _OFFSETS
        }

    def _steps_to_error(self, offset: float) -> int | None:
        chaotic = self.exponents and self.exponents[0] > 1e-6
        return math.ceil(math.log(_ERROR / offset) / self.exponents[0]) if chaotic else None

    def _correlation_peak(self) -> Finding:
        """The highest peak past the first fall below zero."""
        fallen = int(np.argmax(self._correlation < 0))
        lag = fallen + int(self._correlation[fallen:].argmax())
        if not fallen or self._correlation[lag] < _PEAK:
            return "autocorrelation peak", None, f"none above {_PEAK}"
        return "autocorrelation peak", lag, f"{self._correlation[lag]:.3f} at lag {lag}"

    def _sensitivity(self) -> Iterator[Finding]:
        if not self.exponents:
            yield "Lyapunov exponents", [], "cannot be told: near states part at once, as in noise"
            return
        source = "from the derivative" if self._series.dynamics else "the largest, from the data"
        yield (
            "Lyapunov exponents",
            self.exponents,
            f"{', '.join(f'{e:z.3f}' for e in self.exponents)} ({source})",
        )
        if not self._steps_to_error(_OFFSETS[0]):
            return
        yield "Lyapunov time", 1 / self.exponents[0], f"{1 / self.exponents[0]:.3g} steps"
        for offset in _OFFSETS:
            steps, gaps = self._steps_to_error(offset), self._gaps.get(f"from {_short(offset)}")
            seen = (
                f" (true orbits: {np.argmax(gaps > _ERROR)})"
                if gaps is not None and gaps.max() > _ERROR
                else ""
            )
            yield f"steps from {_short(offset)} to an error of {_ERROR}", steps, f"{steps}{seen}"

    def _randomness(self) -> Iterator[Finding]:
        if alphabet := self._series.alphabet:
            symbols, size, coding = (
                np.searchsorted(alphabet, self._line),
                len(alphabet),
                f"its {len(alphabet)} symbols",
            )
        else:
            middle = (self._line.min() + self._line.max()) / 2
            symbols, size, coding = (
                (self._line > middle).astype(np.intp),
                2,
                f"above or below {middle:z.3g}",
            )
        frequency, (serial, context) = (
            frequency_p_value(symbols, size),
            serial_p_value(symbols, size),
        )
        passed = min(frequency, serial) > _SIGNIFICANT
        yield "symbols look random", passed, f"{'yes' if passed else 'no'} ({coding})"
        yield "frequency test", frequency, f"p = {frequency:.2g}"
        yield "serial test", serial, f"p = {serial:.2g}, given the last {context}"


def _short(offset: float) -> str:
    return f"1e{round(math.log10(offset))}"
