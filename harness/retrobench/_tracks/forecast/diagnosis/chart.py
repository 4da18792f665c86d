"""The measurements as a figure."""

import numpy as np

from retrobench._analysis.charts import Chart, Panel, Trace
from retrobench._tracks.forecast.diagnosis.measurements import Measurements

_DRAWN = 1000
_POINTS = 4000


def chart_of(measured: Measurements) -> Chart:
    line, (frequencies, power) = measured.line, measured.spectrum
    # A series that changes slowly is shown for longer.
    slowness = max(1, int(np.argmax(measured.correlation < 0.7)))
    steps = np.arange(min(len(line), 150 * slowness))[:: slowness // 20 + 1]
    last_lag = max(200, 3 * (measured.period or 0), 30 * slowness)
    lags = np.arange(min(len(measured.correlation), last_lag))[:: slowness // 20 + 1]
    bins = np.array_split(np.arange(len(power)), min(_DRAWN, len(power)))
    strongest = [each[power[each].argmax()] for each in bins]
    spectrum = Trace("line", "", frequencies[strongest], np.maximum(power[strongest], 1e-12))
    correlation = Trace("line", "", lags, measured.correlation[lags])
    returns = Trace("points", "", line[:-1][:_POINTS], line[1:][:_POINTS])
    panels = [
        Panel("The series", "step", "value", [Trace("line", "", steps, line[steps])]),
        Panel("Spectrum", "frequency", "power", [spectrum], log_y=True),
        Panel("Autocorrelation", "lag", "correlation", [correlation]),
        Panel("Return map", "value", "next value", [returns]),
    ]
    gaps = [Trace("line", name, x, np.maximum(y, 1e-17)) for name, (x, y) in measured.gaps.items()]
    if gaps:
        panels.append(Panel("Divergence of near starts", "step", "distance", gaps, log_y=True))
    return Chart("diagnosis", measured.label, "", panels)
