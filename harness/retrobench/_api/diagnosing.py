"""Describing a series."""

from collections.abc import Sequence
from typing import Any

from retrobench._analysis.charts import Chart
from retrobench._api.arguments import PluginFiles, listed
from retrobench._api.sources import Given, given_series
from retrobench._plugins import registry
from retrobench._render.printable import Plottable
from retrobench._table import Table
from retrobench._tracks.forecast.diagnosis.chart import chart_of
from retrobench._tracks.forecast.diagnosis.findings import findings
from retrobench._tracks.forecast.diagnosis.measurements import Measurements


class Diagnosis(Plottable):
    """What `diagnose` found. Print it, `render` it, `plot` it or take its `records`.

    Attributes:
        period: The period with which the series ends, if it repeats exactly.
        chaotic: Whether there is evidence of chaos.
        exponents: Lyapunov exponents in nats a sample, largest first. A map gives all of them.
            Data gives the largest, or none if there is no evidence of chaos.
        uncertainty: Half the width of the interval around an exponent from data.
    """

    def __init__(self, given: Given) -> None:
        self._measured = measured = Measurements(given.label, given.series)
        self._findings = list(findings(measured))
        estimate = measured.verdict and measured.verdict.estimate
        self.period: int | None = measured.period
        self.chaotic: bool = measured.chaotic
        self.exponents: list[float] = measured.exponents
        self.uncertainty: float | None = estimate.uncertainty if estimate else None

    def tables(self) -> list[Table]:
        rows = [[finding.quantity, finding.text] for finding in self._findings]
        notes = [f"Note: {note}" for note in self._measured.notes]
        return [Table(self._measured.label, ["quantity", "value"], rows, notes=notes, prose=True)]

    def records(self) -> list[dict[str, Any]]:
        return [finding._asdict() for finding in self._findings]

    def chart(self) -> Chart:
        return chart_of(self._measured)


def diagnose(
    series: object,
    *,
    column: int | str | Sequence[int | str] | None = None,
    plugins: PluginFiles = (),
    **reading: object,
) -> Diagnosis:
    """Describes a series: its period, spectrum, evidence of chaos and randomness.

    Args:
        series: A series plugin, a map, the path of a data file, an array (time × d), or a pandas
            Series or DataFrame.
        column: Of data: a heading or a position from 0, or a list of them.
        plugins: Python files that offer plugins which are not installed.
        **reading: For data, any other of `ReadOptions`, such as `time` and `missing`.
    """
    with registry.with_files(listed(plugins)):
        return Diagnosis(given_series(series, reading | {"column": column}))
