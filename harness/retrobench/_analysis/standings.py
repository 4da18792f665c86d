"""The leaderboard as numbers."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.flags import flags
from retrobench._analysis.leads import Lead, leads_over
from retrobench._analysis.means import Averager, Means
from retrobench._analysis.scoring import Metric, Scoring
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
    withheld: str = ""
    """Why a method's value has no interval, if one was asked for."""


@dataclass(frozen=True)
class Group:
    key: dict[str, Any]
    cells: tuple[str, ...]
    problems: NDArray[np.intp]


def check_view(view: View, scoring: Scoring, further: Sequence[str] = ()) -> None:
    """`further` names the metrics that the suite's plugins add."""
    for name in filter(None, [*(view.metrics or ()), view.detail]):
        if name not in further:
            scoring.metric(name)
    scoring.check_keys(view.by)


class Standings:
    """Estimates for the *entrants*, which are the methods and then the baselines.

    If `results` are a selection, flags come from the `whole` of which they are a part.
    """

    def __init__(
        self,
        results: Results[Any, Any],
        scoring: Scoring,
        metrics: Sequence[str] = (),
        by: Sequence[str] | None = None,
        whole: Results[Any, Any] | None = None,
    ) -> None:
        self.results, self._whole = results, whole or results
        self.scoring = scoring = scoring.extended(self._whole)
        view = validated(View, results.header.runs[0].suite.get("leaderboard", {}))
        self.layout = layout = scoring.layout(results)
        usual = view.metrics or layout.metrics
        self.detail = scoring.metric(metrics[0] if metrics else view.detail or layout.detail)
        self.by = list(view.by if by is None else by)
        scoring.check_keys(self.by)
        baselines = scoring.baselines(results)
        self.entrants = [*results.methods, *baselines]
        self._averager = Averager(results, scoring, list(baselines.values()))
        self._overall_means: dict[str, Means] = {}
        self._overall_leads: dict[int, list[Lead | None]] = {}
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
    def flags(self) -> dict[str, list[str]]:
        """For each method that beat a control or the floor beyond luck, sentences that say so."""
        return flags(self._whole, self.scoring)

    @cached_property
    def order(self) -> list[int]:
        """The methods' columns, best first and flagged ones last, and then the baselines'."""
        count = len(self.results.methods)
        return [
            *sorted(range(count), key=self._merit.__getitem__),
            *range(count, len(self.entrants)),
        ]

    def place(self, column: int) -> int | None:
        """Equal methods share a place. A baseline has none, and nor has a flagged method."""
        if column >= len(self._merit) or self.entrants[column] in self.flags:
            return None
        return 1 + sum(merit < self._merit[column] for merit in self._merit)

    @cached_property
    def placed(self) -> list[int]:
        """The columns of the methods that have a place, best first."""
        return [i for i in self.order[: len(self._merit)] if self.entrants[i] not in self.flags]

    @cached_property
    def controls(self) -> set[str]:
        """The cells in which nothing can beat chance."""
        if not self.scoring.controls:
            return set()
        marks = self.scoring.controls(self._averager.columns)
        return {cell for cell, members in self._averager.members.items() if marks[members].all()}

    def cells_with(self, metric: Metric, group: Group) -> list[str]:
        """The group's cells in which the metric has a meaning; controls only if no others are."""
        defined = self._averager.evaluated(metric).cells
        cells = [cell for cell in group.cells if cell in defined]
        return [cell for cell in cells if cell not in self.controls] or cells

    def values(self, metric: Metric) -> NDArray[Any]:
        """Problems × entrants."""
        return self._averager.evaluated(metric).values[:, : len(self.entrants)]

    def estimates(self, metric: Metric, group: Group, *, intervals: bool = True) -> list[Estimate]:
        """For each entrant, over `cells_with` the metric. Baselines have no interval."""
        if (means := self.means(metric, group, intervals=intervals)) is None:
            return [Estimate(None)] * len(self.entrants)
        fields = np.array([means.value, *means.interval(), means.sd])
        fields[1:3, len(self.results.methods) :] = np.nan
        capped, estimates = self._capped(metric, group), []
        for column, shift in enumerate(means.shifts):
            value, low, high, sd = (_number(field, shift) for field in fields[:, column].tolist())
            withheld = ""
            if intervals and column < len(self.results.methods) and value is not None:
                withheld = means.withheld or "a value is infinite" * (low is None or high is None)
            low, high = (None, None) if withheld else (low, high)
            estimates.append(Estimate(value, low, high, sd, capped[column], withheld))
        return estimates

    def means(self, metric: Metric, group: Group, *, intervals: bool = True) -> Means | None:
        """The numbers behind `estimates`; None if the metric has no meaning in the group."""
        if not (cells := self.cells_with(metric, group)):
            return None
        if not intervals or group is not self.overall:
            return self._averager.means(metric, cells, intervals=intervals)
        if metric.name not in self._overall_means:
            self._overall_means[metric.name] = self._averager.means(metric, cells, intervals=True)
        return self._overall_means[metric.name]

    def failures(self, group: Group, statuses: Sequence[str] = FAILURES) -> list[int]:
        """For each method."""
        return np.isin(self.results.column("status")[group.problems], statuses).sum(0).tolist()

    def leads(
        self, over: int, group: Group, metric: Metric | None = None, *, tests: int = 1
    ) -> list[Lead | None]:
        """Each entrant's lead over the one in column `over`; None without two finite values.

        The metric is by default the first. `tests` is the number of such comparisons that share
        the 5% chance of an error.
        """
        metric = metric or self.metrics[0]
        means = self.means(metric, group)
        if means is None or any(means.shifts[: len(self.results.methods)]):
            return [None] * len(self.entrants)
        hidden = np.zeros((2, len(self.entrants)))
        if any(self._capped(metric, group)):
            hidden = self._averager.hidden(metric, self.cells_with(metric, group), over)
        return leads_over(over, means, hidden, metric.higher_is_better, tests)

    def lead(self, column: int, other: int) -> Lead | None:
        """Overall, in the metric that orders the leaderboard."""
        if other not in self._overall_leads:
            self._overall_leads[other] = self.leads(other, self.overall)
        return self._overall_leads[other][column]

    def beaten_by(self, column: int) -> list[int]:
        """The placed methods over which this one has a significant lead."""
        leads = {other: self.lead(other, column) for other in self.placed}
        return [i for i, lead in leads.items() if lead and lead.significant and lead.value < 0]

    @cached_property
    def winner(self) -> int | None:
        """The first method, if it has a significant lead over every other that has a place."""
        first, *others = self.placed or [0]
        return first if others and self.beaten_by(first) == others else None

    @cached_property
    def mean_ranks(self) -> dict[int, float]:
        """Each placed method's place by the first metric in a cell, averaged over the cells."""
        metric, ranks = self.metrics[0], []
        for cell in self.cells_with(metric, self.overall):
            means = self._averager.means(metric, [cell], intervals=False)
            own = np.ldexp(means.value, np.minimum(means.shifts, 600))[self.placed]
            costs = np.nan_to_num(-own if metric.higher_is_better else own, nan=np.inf)
            ordered = np.sort(costs)
            ranks.append(
                (ordered.searchsorted(costs) + ordered.searchsorted(costs, "right") + 1) / 2
            )
        return dict(zip(self.placed, np.mean(ranks, axis=0).tolist(), strict=True)) if ranks else {}

    @cached_property
    def fitted_once(self) -> list[str]:
        """The methods whose intervals cannot show the luck of their own random numbers."""
        random, once = self.results.column("random"), np.zeros(len(self.results.methods), bool)
        for name, members in self._averager.members.items():
            if self.scoring.gate.unit_is_fit and len(self._averager.cells[name].streams) == 1:
                once |= random[members].any(axis=0)
        described = zip(self.results.header.methods, once, strict=True)
        return [method.label for method, single in described if single or method.fit == "random"]

    @cached_property
    def _merit(self) -> list[tuple[object, ...]]:
        """Lower is better, no value is worst, and the metric that is gated on breaks a tie."""

        def merits(metric: Metric) -> list[tuple[bool, float]]:
            sign = -1 if metric.higher_is_better else 1
            own = self.estimates(metric, self.overall, intervals=False)[: len(self.results.methods)]
            return [(each.value is None, sign * round(each.value or 0, 12)) for each in own]

        flagged = [label in self.flags for label in self.results.methods]
        gated = self.scoring.metric(self.scoring.gate.metric)
        return list(zip(flagged, merits(self.metrics[0]), merits(gated), strict=True))

    def _capped(self, metric: Metric, group: Group) -> list[bool]:
        """For each entrant, whether its figure is only a lower bound."""
        if (marks := self._averager.evaluated(metric).at_least) is None:
            return [False] * len(self.entrants)
        members = [self._averager.members[cell] for cell in self.cells_with(metric, group)]
        return [bool(own.any()) for own in marks[np.concatenate(members), : len(self.entrants)].T]


def _number(value: float, shift: int = 0) -> Any:
    if math.isnan(value):
        return None
    numerator, denominator = value.as_integer_ratio() if shift else (0, 1)
    return (numerator << shift) // denominator if shift else value
