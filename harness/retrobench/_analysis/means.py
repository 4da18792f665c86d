"""A metric's mean over cells, with an interval that holds at any size (docs/scoring.md).

A bootstrap knows only the values that were seen, so it is too sure of a method that fails once in
fifty draws and has not yet done so. Each end of an interval therefore allows for one *unseen
draw*, with the most extreme value that the metric can take. For a share this comes close to the
interval of Clopper and Pearson.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

from retrobench._analysis.bootstrap import REPLICATES, Cell, Floats, Indices, cells_of
from retrobench._analysis.scoring import Columns, Fields, Metric, Scoring
from retrobench._results.results import Results

_UNSEEN_WEIGHT = 2 / 3
"""The weight of the unseen draw, where a draw that was seen has 1."""
_UNBOUNDED_DRAWS = 8
"""The fewest draws for an interval of a metric that lacks a bound."""
_UNBOUNDED_REACH = 3
"""Without a bound, the unseen draw lies so many times as far from the mean as any value seen."""
_LARGEST_BITS = 400


@dataclass(frozen=True)
class Means:
    """A figure for each entrant, NaN where it has no meaning."""

    value: Floats
    sd: Floats
    shifts: Sequence[int]
    """Each column is divided by 2 to this power, so that floats can hold it."""
    lower: Floats | None = None
    """Replicates × entrants, with an unseen draw at the bottom. None if there is no interval."""
    upper: Floats | None = None
    withheld: str = ""
    """Why there is no interval."""

    def interval(self) -> tuple[Floats, Floats]:
        """The 95% interval, as lows and highs."""
        if self.lower is None or self.upper is None:
            return (np.full(len(self.value), np.nan),) * 2
        tail = REPLICATES // 40
        low, high = np.sort(self.lower, axis=0)[tail], np.sort(self.upper, axis=0)[-tail - 1]
        return np.minimum(low, self.value), np.maximum(high, self.value)

    def less(self, other: int) -> "Means":
        """Each entrant's figure less that of one of them, on the same draws."""
        with np.errstate(invalid="ignore"):
            value = self.value - self.value[other]
            if self.lower is None or self.upper is None:
                return Means(value, self.sd, self.shifts, withheld=self.withheld)
            lower, upper = self.lower - self.upper[:, [other]], self.upper - self.lower[:, [other]]
        return Means(value, self.sd, self.shifts, lower, upper)


@dataclass(frozen=True)
class _Part:
    """A metric in one cell."""

    metric: Metric
    rows: Floats
    """Problems × entrants, and then two columns for the best and the worst possible."""
    per: Floats | None
    step: float

    def figure(self, means: Floats, per: Floats | None = None) -> Floats:
        """From the cell's means to the scale on which cells are averaged."""
        if self.per is not None:
            return means / (self.per.mean() if per is None else per.clip(self.metric.least_per))
        return np.log1p(means.clip(0) / self.step) if self.metric.step else means

    @cached_property
    def bounds(self) -> tuple[float, float]:
        """The least and the greatest mean that the cell allows, NaN if there is none."""
        ends = self.rows[:, -2:].mean(axis=0).tolist()
        low, high = ends[::-1] if self.metric.higher_is_better else ends
        least, greatest = self.metric.bounds
        return (low if least is None else least), (high if greatest is None else greatest)

    def unseen(self, side: int, block: float) -> Floats:
        """The value of an unseen draw at the bottom (side 0) or the top (side 1)."""
        seen: Floats = self.rows.max(axis=0) if side else self.rows.min(axis=0)
        if not np.isfinite(bound := self.bounds[side]):
            return seen + (_UNBOUNDED_REACH - 1) * (seen - self.rows.mean(axis=0))
        # A method can fail on a whole block, but it is not presumed to be perfect on one.
        is_better = side == self.metric.higher_is_better
        return seen + (bound - seen) / (block if is_better else 1)


@dataclass
class Evaluated:
    """A metric on every problem."""

    values: NDArray[Any]
    per: Floats | None
    step: Floats | None
    at_least: NDArray[np.bool_] | None
    cells: set[str] = field(default_factory=set)
    """The cells in which some method has a figure."""


class Averager:
    """Takes the means of any metric over any cells of one result."""

    def __init__(self, results: Results, scoring: Scoring, baselines: Sequence[Fields]) -> None:
        self._results, self._scoring = results, scoring
        self.columns = Columns(results, [*baselines, *scoring.extremes(results)])
        self.members: dict[str, Indices] = {k: np.array(v) for k, v in results.cells.items()}
        self._evaluated: dict[str, Evaluated] = {}

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return cells_of(self._results, self._scoring)

    def evaluated(self, metric: Metric) -> Evaluated:
        if metric.name not in self._evaluated:
            with np.errstate(all="ignore"):
                found = Evaluated(
                    metric.values(self.columns),
                    metric.per(self.columns) if metric.per else None,
                    metric.step(self.columns) if metric.step else None,
                    metric.at_least(self.columns) if metric.at_least else None,
                )
            own = found.values[:, : len(self._results.methods)]
            known = own == own
            for name, members in self.members.items():
                divides = found.per is None or found.per[members].mean() > metric.least_per
                if divides and known[members].all(axis=0).any():
                    found.cells.add(name)
            self._evaluated[metric.name] = found
        return self._evaluated[metric.name]

    def means(self, metric: Metric, cells: Sequence[str], *, intervals: bool) -> Means:
        """Over cells in which the metric has a figure."""
        parts, shifts = self._parts(metric, cells)
        with np.errstate(all="ignore"):
            centre = np.mean([part.figure(part.rows.mean(axis=0)) for part in parts], axis=0)
            value, sd = _restored(centre, parts)[:-2], _deviation(parts)[:-2]
            if not intervals or (withheld := self._reason_to_withhold(parts, cells, shifts)):
                return Means(value, sd, shifts[:-2], withheld=withheld if intervals else "")
            lower, upper = self._replicates(parts, cells, centre)
        return Means(value, sd, shifts[:-2], lower[:, :-2], upper[:, :-2])

    def hidden(self, metric: Metric, cells: Sequence[str], other: int) -> Floats:
        """What the cap may hide of each entrant's figure, and of that of `other` set against it.

        A capped value is presumed to go on ending at the rate at which its cell's values end.
        """
        parts, capped = self._parts(metric, cells)[0], self.evaluated(metric).at_least
        assert capped is not None
        endless = metric.endless(self.columns) if metric.endless else np.zeros(len(capped), bool)
        seen, stretched = [], []
        with np.errstate(all="ignore"):
            for part, cell in zip(parts, cells, strict=True):
                members = self.members[cell]
                means, shares = (
                    np.array([each, np.full_like(each, each[other])])
                    for each in (part.rows.mean(axis=0), capped[members].mean(axis=0))
                )
                tied = (shares == 1).all(axis=0) & endless[members].all()
                seen.append(part.figure(means))
                stretched.append(part.figure(means / np.where(tied, 1, 1 - shares)))
            more, less = (_restored(np.mean(each, axis=0), parts) for each in (stretched, seen))
            return (more - less)[:, :-2]

    def _parts(self, metric: Metric, cells: Sequence[str]) -> tuple[list[_Part], list[int]]:
        found, members = self.evaluated(metric), [self.members[cell] for cell in cells]
        rows, shifts = _as_floats([found.values[each] for each in members])
        return [
            _Part(
                metric,
                own,
                None if found.per is None else found.per[each],
                1 if found.step is None else float(found.step[each].mean()),
            )
            for own, each in zip(rows, members, strict=True)
        ], shifts

    def _reason_to_withhold(
        self, parts: Sequence[_Part], cells: Sequence[str], shifts: Sequence[int]
    ) -> str:
        if any(shifts[: len(self._results.methods)]) or any(shifts[-2:]):
            return "the values can be too large for an interval to mean anything"
        fewest = min(self.cells[cell].draw_count for cell in cells)
        if fewest < 2:
            return "a cell has a single draw"
        if fewest < _UNBOUNDED_DRAWS and not all(np.isfinite(part.bounds).all() for part in parts):
            return f"the metric has no bound, and a cell has fewer than {_UNBOUNDED_DRAWS} draws"
        return ""

    def _replicates(
        self, parts: Sequence[_Part], names: Sequence[str], centre: Floats
    ) -> tuple[Floats, Floats]:
        """With the unseen draw at the bottom and at the top, each where it counts for most."""
        families = defaultdict(list)
        for part, name in zip(parts, names, strict=True):
            families[self.cells[name].family].append((part, name))
        total = np.zeros((REPLICATES, len(centre)))
        pulls = np.zeros((2, *total.shape))
        for family in families.values():
            together = sum(self._resampled(part, name) for part, name in family) / len(parts)
            assert isinstance(together, np.ndarray)
            total += together[0]
            pull = together[1:] - together[0]
            stronger = abs(pull.mean(axis=1)) > abs(pulls.mean(axis=1))
            pulls = np.where(stronger[:, None], pull, pulls)
        # A ratio or a logarithm biases the figure, and its replicates as much again.
        total -= 2 * (total.mean(axis=0) - centre)
        limits = np.mean([part.figure(np.array(part.bounds)) for part in parts], axis=0)
        if parts[0].per is None:
            moved = (total + pulls).clip(*np.where(np.isnan(limits), [-np.inf, np.inf], limits))
        else:
            moved = total + pulls
        return _restored(moved[0], parts), _restored(moved[1], parts)

    def _resampled(self, part: _Part, name: str) -> Floats:
        """A cell's figures as they were seen, with the bottom draw, and with the top one."""
        cell, count = self.cells[name], np.full(part.rows.shape[1], self.cells[name].draw_count)
        if cell.has_crossed_streams:
            random = self._results.column("random")[self.members[name]].any(axis=0)
            count[np.flatnonzero(random)] = min(len(cell.streams), cell.draw_count)
        share = _unseen_weights() / (_unseen_weights() + count)
        means = cell.replicates(part.rows)
        pulled = [means + share * (part.unseen(side, cell.block) - means) for side in (0, 1)]
        per = None if part.per is None else cell.replicates(part.per)
        return part.figure(np.array([means, *pulled]), per)


@cache
def _unseen_weights() -> Floats:
    """Evenly spaced quantiles stand for random weights, since the others are in random order."""
    return gammaincinv(_UNSEEN_WEIGHT, (np.arange(REPLICATES)[:, None] + 0.5) / REPLICATES)


def _restored(average: Floats, parts: Sequence[_Part]) -> Floats:
    """From the scale on which cells are averaged to the one that is reported."""
    if parts[0].metric.step:
        # Rounding undoes the error of the logarithm, so that a mean of 80 is 80.
        restored = np.expm1(average) * np.exp(np.mean(np.log([part.step for part in parts])))
        return restored.round(11) if restored.ndim == 1 else restored
    return np.sqrt(average) if parts[0].metric.root else average


def _deviation(parts: Sequence[_Part]) -> Floats:
    """The standard deviation of single problems, with cells weighted equally."""
    scaled = [part.rows if part.per is None else part.rows / part.per.mean() for part in parts]
    scaled = list(map(np.sqrt, scaled)) if parts[0].metric.root else scaled
    mean = np.mean([rows.mean(axis=0) for rows in scaled], axis=0)
    return np.sqrt(np.mean([((rows - mean) ** 2).mean(axis=0) for rows in scaled], axis=0))


def _as_floats(parts: Sequence[NDArray[Any]]) -> tuple[Sequence[Floats], list[int]]:
    """The arrays with each column divided by 2^shift, if its whole numbers outgrow floats."""
    if parts[0].dtype != object:
        return parts, [0] * parts[0].shape[1]
    joined, shifts = np.concatenate(parts), []
    for column in joined.T:
        largest = max((int(value) for value in column if value == value), default=0)
        shifts.append(shift := max(0, largest.bit_length() - _LARGEST_BITS))
        column[:] = [
            int(value) / 2**shift if shift and value == value else value for value in column
        ]
    return np.split(joined.astype(float), np.cumsum([len(part) for part in parts])[:-1]), shifts
