"""The leaderboard as numbers."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.bootstrap import Bootstrap, Means
from retrobench._analysis.scoring import Columns, Metric, Scoring
from retrobench._results.results import Results
from retrobench._suite.plan import FAILURES
from retrobench._suite.suite import View
from retrobench._validation import validated


@dataclass(frozen=True)
class Estimate:
    """A mean, with None for what is not defined. Past the range of floats these are ints."""

    value: float | None
    low: float | None = None
    high: float | None = None
    sd: float | None = None
    at_least: bool = False


@dataclass(frozen=True)
class Group:
    key: dict[str, Any]
    cells: tuple[str, ...]
    problems: NDArray[np.intp]


@dataclass(frozen=True)
class Lead:
    """How much better one method is than another on the same problems."""

    value: float
    low: float | None
    high: float | None

    @property
    def significant(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


def check_view(view: View, scoring: Scoring) -> None:
    for name in filter(None, [*(view.metrics or ()), view.detail]):
        scoring.metric(name)
    scoring.check_keys(view.by)


class Standings:
    """Estimates for the *entrants*, which are the methods and then the baselines."""

    def __init__(
        self,
        results: Results[Any, Any],
        scoring: Scoring,
        metrics: Sequence[str] = (),
        by: Sequence[str] | None = None,
    ) -> None:
        self.results, self.scoring = results, scoring
        view = validated(View, results.header.runs[0].suite.get("leaderboard", {}))
        layout = scoring.layout(results)
        usual = view.metrics or layout.metrics
        self.detail = scoring.metric(metrics[0] if metrics else view.detail or layout.detail)
        self.by = list(view.by if by is None else by)
        scoring.check_keys(self.by)
        self._baselines = scoring.baselines(results)
        self.entrants = [*results.methods, *self._baselines]
        self.bootstrap = Bootstrap(results)
        self._values: dict[str, tuple[NDArray[Any], NDArray[np.bool_]]] = {}
        self._column = Columns(results, list(self._baselines.values()))
        asked = [scoring.metric(name) for name in metrics]
        shown = asked + [
            metric for metric in map(scoring.metric, usual) if self.cells_with(metric, self.overall)
        ]
        self.metrics = list({metric.name: metric for metric in shown}.values()) or [self.detail]

    @cached_property
    def overall(self) -> Group:
        return self.groups([])[0]

    def groups(self, by: Sequence[str], within: Group | None = None) -> list[Group]:
        keys = list(self.scoring.cell_keys) if "cell" in by else by
        cells = defaultdict(list)
        for cell in within.cells if within else self.results.cells:
            row = self.results.problems[self.results.cells[cell][0]]
            cells[tuple(getattr(row, key) for key in keys)].append(cell)
        return [
            Group(
                dict(zip(keys, key, strict=True)),
                tuple(names),
                np.concatenate([self.results.cells[name] for name in names]),
            )
            for key, names in cells.items()
        ]

    def names(self, groups: Sequence[Group]) -> tuple[list[str], list[list[str]]]:
        """The words that all groups share, and the words that tell each apart."""
        words = [self.scoring.describe(group.key) for group in groups]
        uses = Counter(word for each in words for word in set(each))
        shared = [word for word in words[0] if uses[word] == len(groups) > 1]
        return shared, [[word for word in each if word not in shared] or each for each in words]

    @cached_property
    def order(self) -> list[int]:
        """The methods' columns, best first, and then the baselines'."""
        count = len(self.results.methods)
        return [
            *sorted(range(count), key=self._merit.__getitem__),
            *range(count, len(self.entrants)),
        ]

    def place(self, column: int) -> int | None:
        """Equal methods share a place; a baseline has none."""
        if column >= len(self._merit):
            return None
        return 1 + sum(merit < self._merit[column] for merit in self._merit)

    def cells_with(self, metric: Metric, group: Group) -> list[str]:
        """The group's cells in which the metric has a meaning."""
        defined = self._evaluated(metric)[1]
        return [cell for cell in group.cells if defined[self.results.cells[cell][0]]]

    def values(self, metric: Metric) -> NDArray[Any]:
        """Problems × entrants."""
        return self._evaluated(metric)[0]

    def estimates(self, metric: Metric, group: Group, *, intervals: bool = True) -> list[Estimate]:
        """For each entrant, over the group's cells in which the metric has a meaning."""
        means, shifts = self._means(metric, group, intervals)
        if means is None:
            return [Estimate(None)] * len(self.entrants)
        fields = np.array([means.value, *means.interval(), means.sd])
        marks: Any = np.zeros(len(self.entrants), dtype=bool)
        if metric.at_least:
            marks = metric.at_least(self._column)[group.problems].any(axis=0)
        return [
            Estimate(*(_number(field, shift) for field in column), at_least=mark)  # type: ignore[misc]
            for column, shift, mark in zip(fields.T.tolist(), shifts, marks.tolist(), strict=True)
        ]

    def failures(self, group: Group, statuses: Sequence[str] = FAILURES) -> list[int]:
        """For each method."""
        return np.isin(self.results.column("status")[group.problems], statuses).sum(0).tolist()

    def lead(self, column: int, other: int) -> Lead | None:
        """In the metric that orders the leaderboard; None if either has no finite value."""
        means, shifts = self._headline
        if means is None or any(shifts) or not np.isfinite(means.value[[column, other]]).all():
            return None
        sign = np.zeros((len(self.entrants), 1))
        sign[[column, other], 0] = (1, -1) if self.metrics[0].higher_is_better else (-1, 1)
        used = [column, other]
        replicates = None if means.replicates is None else means.replicates[:, used] @ sign[used]
        gap = Means(means.value[used] @ sign[used], np.zeros(1), replicates)
        low, high = gap.interval()[:, 0].tolist()
        return Lead(float(gap.value[0]), _number(low), _number(high))

    @cached_property
    def _headline(self) -> tuple[Means | None, list[int]]:
        return self._means(self.metrics[0], self.overall, True)

    @cached_property
    def _merit(self) -> list[tuple[tuple[bool, float], ...]]:
        """Lower is better, no value is worst, and the metric that is gated on breaks a tie."""

        def merits(metric: Metric) -> list[tuple[bool, float]]:
            sign = -1 if metric.higher_is_better else 1
            own = self.estimates(metric, self.overall, intervals=False)[: len(self.results.methods)]
            return [(each.value is None, sign * round(each.value or 0, 12)) for each in own]

        gated = self.scoring.metric(self.scoring.gate.metric)
        return list(zip(merits(self.metrics[0]), merits(gated), strict=True))

    def _means(
        self, metric: Metric, group: Group, resample: bool
    ) -> tuple[Means | None, list[int]]:
        """The means, each column divided by 2^shift so that floats can hold it."""
        values, cells = self.values(metric), self.cells_with(metric, group)
        shifts = [0] * len(self.entrants)
        if not cells:
            return None, shifts
        if values.dtype == object:
            huge, values = values[group.problems], np.zeros(values.shape)
            for column, entries in enumerate(huge.T):
                largest = max((int(v) for v in entries if v == v), default=0)
                shift = shifts[column] = max(0, largest.bit_length() - 400)
                scaled = [int(v) / 2**shift if shift and v == v else v for v in entries]
                values[group.problems, column] = scaled
        means = self.bootstrap.means(values, cells, resample=resample)
        if metric.root:
            replicates = None if means.replicates is None else np.sqrt(means.replicates)
            sd = self.bootstrap.means(np.sqrt(values), cells, resample=False).sd
            means = Means(np.sqrt(means.value), sd, replicates)
        return means, shifts

    def _evaluated(self, metric: Metric) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        """The values, and the problems on which some method has one."""
        if metric.name not in self._values:
            with np.errstate(all="ignore"):
                values = metric.values(self._column)
            own = values[:, : len(self.results.methods)]
            self._values[metric.name] = values, (own == own).any(axis=1)
        return self._values[metric.name]


def _number(value: float, shift: int = 0) -> Any:
    if math.isnan(value):
        return None
    numerator, denominator = value.as_integer_ratio() if shift else (0, 1)
    return (numerator << shift) // denominator if shift else value
