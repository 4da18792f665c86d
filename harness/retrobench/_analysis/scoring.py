"""How a track tells the analysis what its numbers mean."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._errors import unknown
from retrobench._results.results import Results

Fields = dict[str, NDArray[Any]]
"""Some fields of a score, each with a value for every problem."""


class Columns:
    """The fields of results as arrays, with a column for each method and then each baseline."""

    def __init__(
        self, results: Results[Any, Any], baselines: Sequence[Mapping[str, NDArray[Any]]] = ()
    ) -> None:
        self.results, self._baselines = results, baselines
        self._columns: dict[str, NDArray[Any]] = {}
        self.is_method = np.arange(len(results.methods) + len(baselines)) < len(results.methods)

    def __call__(self, key: str) -> NDArray[Any]:
        """A field of the scores, as problems × entrants."""
        if key not in self._columns:
            self._columns[key] = self.with_baselines(self.results.column(key), key)
        return self._columns[key]

    def with_baselines(self, own: NDArray[Any], key: str = "") -> NDArray[Any]:
        """The methods' columns, followed by the baselines' values of the field `key`."""
        blank = np.full(len(own), "ok" if key == "status" else np.nan)
        extra = [fields.get(key, blank) for fields in self._baselines]
        return np.column_stack([own, *extra]) if extra else own

    def fact(self, key: str) -> NDArray[Any]:
        """A field of the problems, as one column."""
        return self.results.fact(key)[:, None]


@dataclass(frozen=True)
class Metric:
    """A number for each problem, and the rule by which a cell's and a group's follow from it."""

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
    meaning: str = ""
    """One sentence that says what the metric is."""
    per: Callable[[Columns], NDArray[Any]] | None = None
    """If given, a cell's figure is its mean of `values` divided by its mean of this one column."""
    least_per: float = 0.0
    """A cell whose mean of `per` is no larger than this has no figure."""
    step: Callable[[Columns], NDArray[Any]] | None = None
    """If given, the mean over cells is geometric, and this is added first so that 0 can enter."""
    endless: Callable[[Columns], NDArray[Any]] | None = None
    """Where a value may have no end, so that two which are both only lower bounds are a tie."""
    bounds: tuple[float | None, float | None] = (None, None)
    """The least and the greatest value, where `Scoring.extremes` does not give them."""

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
    """What a method may lose by being trained on other data; relative like `tolerance`."""
    unit_is_fit: bool = False
    """Whether a unit is a fit, so that any old unit of a cell can be set against any new one."""
    advice: str = "a `count` of starts that gives {needed} questions"
    """How a cell comes by the `needed` number of units."""


@dataclass(frozen=True)
class Limit:
    """Something that an honest method beats only by luck, such as chance in a control."""

    name: str
    """It completes the sentence "The method beats …"."""
    gains: Callable[[Columns], Sequence[NDArray[Any]]]
    """Measures of how far each entrant beat the limit on each problem, NaN where there is none.

    No value may be under −1, and no honest method may expect more than 0.
    """
    unit: str = "draw"
    """The field that problems share if their luck is not independent."""


@dataclass(frozen=True)
class Layout:
    """A leaderboard's metrics: the first orders it, and `detail` is shown for each group."""

    metrics: Sequence[str]
    detail: str
    mean_ranks: bool = False
    """Whether to show each method's mean place over the cells, and which methods it beats."""


@dataclass(frozen=True)
class Scoring:
    cell_keys: Sequence[str]
    """The fields that make a cell. Leaderboards select and group by these."""
    defaults: Mapping[str, object]
    """Values of cell keys that go without saying."""
    metrics: Sequence[Metric]
    baselines: Callable[[Results[Any, Any]], dict[str, Fields]]
    """Rows to set beside the methods, such as chance: for each, some fields by problem."""
    layout: Callable[[Results[Any, Any]], Layout]
    gate: Gate
    extremes: Callable[[Results[Any, Any]], tuple[Fields, Fields]] = lambda _: ({}, {})
    """The best and the worst score that each problem allows. They bound every metric."""
    limits: Sequence[Limit] = ()
    controls: Callable[[Columns], NDArray[np.bool_]] | None = None
    """Which problems are controls. A cell of them is left out of every mean with other cells."""
    within_draw: str | None = None
    """The field that tells apart the problems of a draw, if a draw is a block of several."""
    further_metrics: Callable[[Results[Any, Any]], Sequence[Metric]] = lambda _: ()
    """The metrics that plugins added to these results."""

    def extended(self, results: Results[Any, Any]) -> "Scoring":
        """With the further metrics of these results."""
        metrics = {each.name: each for each in self.further_metrics(results)}
        metrics |= {each.name: each for each in self.metrics}
        return replace(self, metrics=list(metrics.values()))

    def metric(self, name: str) -> Metric:
        metrics = {metric.name: metric for metric in self.metrics}
        if (spelt := name if name in metrics else name.replace("-", "_")) not in metrics:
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


SECONDS = Metric(
    "seconds",
    "seconds\na call",
    lambda column: column("seconds"),
    style="small",
    meaning="The time of one call of the method, without the work that the harness does for it.",
    bounds=(0, None),
)
