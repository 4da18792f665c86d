"""The measurements as the rows of a table."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from retrobench._tracks.forecast.diagnosis.measurements import LARGE_ERROR, OFFSETS, Measurements
from retrobench._tracks.forecast.diagnosis.randomness import frequency_p_value, serial_p_value
from retrobench._tracks.forecast.diagnosis.surrogates import SURROGATES

_SIGNIFICANT = 0.005
_PEAK = 0.5


class Finding(NamedTuple):
    quantity: str
    value: object
    """For a program."""
    text: str
    """The same in words."""


def findings(measured: Measurements) -> Iterator[Finding]:
    length, columns = measured.series.values.shape
    yield Finding("samples", length, f"{length:,} in {columns} column(s)")
    period = str(measured.period or "none") + " (the series is constant)" * measured.constant
    yield Finding("period", measured.period, period)
    if not measured.constant:
        yield from _rhythm(measured)
    if not measured.period:
        words = f"near states miss each other's next value by {measured.miss:.2g} of chance"
        yield Finding("return map", measured.miss, words)
    yield from _exponents(measured)
    if measured.chaotic:
        yield from _horizons(measured)
    if not measured.constant:
        yield from _randomness(measured)


def _rhythm(measured: Measurements) -> Iterator[Finding]:
    (frequencies, power), correlation = measured.spectrum, measured.correlation
    peak, share = float(frequencies[power.argmax()]), power.max() / power.sum()
    yield Finding("strongest frequency", peak, f"{peak:.4g} a step, with {share:.1%} of the power")
    yield Finding("autocorrelation at lag 1", float(correlation[1]), f"{correlation[1]:z.3f}")
    fallen = int(np.argmax(correlation < 0))  # the peak is the highest past the first fall
    lag = fallen + int(correlation[fallen:].argmax())
    if not fallen or correlation[lag] < _PEAK:
        yield Finding("autocorrelation peak", None, f"none above {_PEAK}")
    else:
        yield Finding("autocorrelation peak", lag, f"{correlation[lag]:.3f} at lag {lag}")


def _exponents(measured: Measurements) -> Iterator[Finding]:
    exponents, verdict = measured.exponents, measured.verdict
    if verdict:
        beats = f"yes: more predictable than each of {SURROGATES} linear surrogates"
        nonlinear = verdict.test.nonlinear
        yield Finding("nonlinear determinism", nonlinear, beats if nonlinear else "not found")
    if measured.series.dynamics:
        words = f"{', '.join(f'{each:z.3f}' for each in exponents)} (from the derivative)"
        yield Finding("Lyapunov exponents", exponents, words)
    elif verdict and (estimate := verdict.estimate):
        exponent, margin = estimate.exponent, estimate.uncertainty
        words = f"{exponent:.3g} ± {margin:.2g} (the largest, from the data)"
        yield Finding("Lyapunov exponents", exponents, words)
        interval = f"{exponent - margin:.3g} to {exponent + margin:.3g} nats a sample"
        yield Finding("uncertainty of the exponent", margin, interval)
    else:
        reason = verdict.reason if verdict else "the series repeats"
        yield Finding("Lyapunov exponents", [], f"no evidence of chaos: {reason}")
    if (stated := measured.series.lyapunov) is not None:
        yield Finding("stated exponent", stated, f"{stated:.3g} (as the series gives it)")


def _horizons(measured: Measurements) -> Iterator[Finding]:
    time = 1 / measured.exponents[0]
    yield Finding("Lyapunov time", time, f"{time:,.0f} steps" if time > 99 else f"{time:.3g} steps")
    for name, offset in OFFSETS.items():
        steps, seen = measured.steps_to_error(offset), ""
        if measured.series.dynamics:
            beyond = measured.gaps[f"from {name}"][1] > LARGE_ERROR
            seen = f" (true orbits: {beyond.argmax()})" * bool(beyond.any())
        yield Finding(f"steps from {name} to an error of {LARGE_ERROR}", steps, f"{steps}{seen}")


def _randomness(measured: Measurements) -> Iterator[Finding]:
    line = measured.line
    if alphabet := measured.series.alphabet:
        symbols, size = np.searchsorted(alphabet, line), len(alphabet)
        coding = f"its {size} symbols"
    else:
        middle = (line.min() + line.max()) / 2
        symbols, size = (line > middle).astype(np.intp), 2
        coding = f"above or below {middle:z.3g}"
    frequency = frequency_p_value(symbols, size)
    serial, context = serial_p_value(symbols, size)
    passed = min(frequency, serial) > _SIGNIFICANT
    yield Finding("symbols look random", passed, f"{'yes' if passed else 'no'} ({coding})")
    yield Finding("frequency test", frequency, f"p = {frequency:.2g}")
    yield Finding("serial test", serial, f"p = {serial:.2g}, given the last {context}")
