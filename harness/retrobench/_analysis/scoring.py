"""How a track tells the analysis what its numbers mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._errors import unknown
from retrobench._results.results import Results


class Columns:
    """The fields of results as arrays, with a column for each method and then each baseline."""

    def __init__(
        self, results: Results, baselines: Sequence[Mapping[str, NDArray[Any]]] = ()
    ) -> None:
        self._results, self._baselines = results, baselines
        self._columns: dict[str, NDArray[Any]] = {}
        self.is_method = np.arange(len(results.methods) + len(baselines)) < len(results.methods)

    def __call__(self, key: str) -> NDArray[Any]:
        """A field of the scores, as problems × entrants."""
        if key not in self._columns:
            own = self._results.column(key)
            blank = np.full(len(own), "ok" if key == "status" else np.nan)
            extra = [fields.get(key, blank) for fields in self._baselines]
            self._columns[key] = np.column_stack([own, *extra]) if extra else own
        return self._columns[key]

    def fact(self, key: str) -> NDArray[Any]:
        """A field of the problems, as one column."""
        return self._results.fact(key)[:, None]


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    values: Callable[[Columns], NDArray[Any]]
    """For each problem and entrant; NaN where it has no meaning."""
    higher_is_better: bool = False
    style: str = "plain"
    root: bool = False
    """Whether the mean's square root is reported."""
    at_least: Callable[[Columns], NDArray[Any]] | None = None
    """Where a value is only a lower bound."""
    baseline_name: Callable[[str], str] = str
    """What a baseline is called beside this metric."""

    @property
    def label(self) -> str:
        """The title on one line."""
        return self.title.replace("\n", " ")


@dataclass(frozen=True)
class Gate:
    """What `compare` watches."""

    metric: str
    tolerance: float
    relative: bool
    unit: str
    """The field that rows share if one random stream moves them together."""
    luck: float
    """How far new random numbers are presumed to move one such draw; relative like `tolerance`."""
    luck_weight: int
    """The number of draws that this presumption is worth."""


@dataclass(frozen=True)
class Layout:
    """A leaderboard's metrics: the first orders it, and `detail` is shown for each group."""

    metrics: Sequence[str]
    detail: str


@dataclass(frozen=True)
class Scoring:
    cell_keys: Sequence[str]
    """The fields that make a cell. Leaderboards select and group by these."""
    defaults: Mapping[str, object]
    """Values of cell keys that go without saying."""
    metrics: Sequence[Metric]
    baselines: Callable[[Results[Any, Any]], dict[str, dict[str, NDArray[Any]]]]
    """Rows to set beside the methods, such as chance: for each, some fields by problem."""
    layout: Callable[[Results[Any, Any]], Layout]
    gate: Gate

    def metric(self, name: str) -> Metric:
        metrics = {metric.name: metric for metric in self.metrics}
        if (spelt := name.replace("-", "_")) not in metrics:
            raise unknown("metric", name, metrics)
        return metrics[spelt]

    def check_keys(self, keys: Sequence[str]) -> None:
        for key in keys:
            if key not in (*self.cell_keys, "cell"):
                raise unknown("key", key, [*self.cell_keys, "cell"])

    def describe(self, key: Mapping[str, object]) -> list[str]:
        """A cell or a group in words: `logistic`, `n=10`."""
        return [
            value if isinstance(value, str) else f"{name}={_short(value)}"
            for name, value in key.items()
            if value != self.defaults.get(name) or len(key) == 1
        ]


def _short(value: Any) -> str:
    return f"{Decimal(repr(value)):e}" if 0 < value < 0.001 else f"{value:.12g}"


SECONDS = Metric("seconds", "seconds\na call", lambda column: column("seconds"), style="small")
