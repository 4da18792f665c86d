"""Describing a series."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from retrobench._analysis.charts import Chart
from retrobench._api.arguments import PluginFiles, listed
from retrobench._contract.series import Series
from retrobench._errors import InputError
from retrobench._plugins import registry
from retrobench._plugins.series import checked_series, generated
from retrobench._plugins.spec import spec_from
from retrobench._render.printable import Plottable
from retrobench._table import Table
from retrobench._tracks.forecast.diagnosis.diagnosis import Measurements


class Diagnosis(Plottable):
    def __init__(self, label: str, series: Series) -> None:
        self._measurements = Measurements(label, series)
        self._findings, self._notes = list(self._measurements.findings()), series.notes
        self.period: int | None = self._measurements.period
        self.exponents: list[float] = self._measurements.exponents

    def tables(self) -> list[Table]:
        rows = [[quantity, words] for quantity, _, words in self._findings]
        notes = [f"Note: {note}" for note in self._notes]
        return [
            Table(self._measurements.label, ["quantity", "value"], rows, notes=notes, prose=True)
        ]

    def records(self) -> list[dict[str, Any]]:
        return [
            dict(zip(("quantity", "value", "text"), each, strict=True)) for each in self._findings
        ]

    def chart(self) -> Chart:
        return self._measurements.chart()


def diagnose(
    series: object, *, column: int | str | Sequence[int | str] = (), plugins: PluginFiles = ()
) -> Diagnosis:
    """Of a series plugin, a map's orbit, a data file (and its `column`) or an array."""
    if isinstance(series, np.ndarray | list | Series):
        return Diagnosis("series", checked_series(series))
    with registry.with_files(listed(plugins)) as known:
        name = series.partition("(")[0] if isinstance(series, str) else None
        is_plugin = name in known.entries("series") or name in known.entries("map")
        label = str(series) if isinstance(series, str | Path) else None
        if label and not is_plugin and (Path(label).suffix or Path(label).exists()):
            series = {"use": "file", "path": label, "column": listed(column) or None}
        elif listed(column):
            raise InputError("`column` is for a data file")
        elif (is_plugin and name not in known.entries("series")) or hasattr(series, "branches"):
            series = {"use": "orbit", "map": series}
        spec = spec_from(
            "series", {"label": label} | series if isinstance(series, dict) else series
        )
        return Diagnosis(spec.label, generated(spec, seed=0))
