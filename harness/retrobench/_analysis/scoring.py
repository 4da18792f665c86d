"""How a track tells the analysis what its numbers mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from numpy.typing import NDArray

from retrobench._errors import unknown
from retrobench._results.results import Results

Columns = Callable[[str], NDArray[Any]]
"""A field of the rows, as problems × entrants."""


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
    baselines: Callable[[Results], dict[str, dict[str, NDArray[Any]]]]
    """Rows to set beside the methods, such as chance: for each, some fields by problem."""
    layout: Callable[[Results], Layout]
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
