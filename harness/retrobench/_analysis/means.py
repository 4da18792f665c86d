"""A metric's mean over any cells of one result, for every entrant at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._analysis.bootstrap import REPLICATES, Cell, cells_of
from retrobench._analysis.intervals import Sample, reason_to_withhold, replicates
from retrobench._analysis.parts import Part, as_floats, deviation, restored
from retrobench._analysis.scoring import Columns, Fields, Metric, Scoring
from retrobench._numbers.types import Floats, Indices
from retrobench._results.results import Results

_TOO_LARGE = "the values can be too large for an interval to mean anything"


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

    def less(self, other: Indices) -> "Means":
        """Each entrant's figure less that of another, or of one for all, on the same draws."""
        with np.errstate(invalid="ignore"):
            value = self.value - self.value[other]
            if self.lower is None or self.upper is None:
                return Means(value, self.sd, self.shifts, withheld=self.withheld)
            lower, upper = self.lower - self.upper[:, other], self.upper - self.lower[:, other]
        return Means(value, self.sd, self.shifts, lower, upper)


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
            value, sd = restored(centre, parts)[:-2], deviation(parts)[:-2]
            if not intervals:
                return Means(value, sd, shifts[:-2])
            samples = list(map(self._sample, parts, cells))
            is_huge = any(shifts[: len(self._results.methods)]) or any(shifts[-2:])
            if withheld := _TOO_LARGE if is_huge else reason_to_withhold(samples):
                return Means(value, sd, shifts[:-2], withheld=withheld)
            lower, upper = replicates(samples, centre)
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
            more, less = (restored(np.mean(each, axis=0), parts) for each in (stretched, seen))
            return (more - less)[:, :-2]

    def _parts(self, metric: Metric, cells: Sequence[str]) -> tuple[list[Part], list[int]]:
        found, members = self.evaluated(metric), [self.members[cell] for cell in cells]
        rows, shifts = as_floats([found.values[each] for each in members])
        return [
            Part(
                metric,
                own,
                None if found.per is None else found.per[each],
                1 if found.step is None else float(found.step[each].mean()),
            )
            for own, each in zip(rows, members, strict=True)
        ], shifts

    def _sample(self, part: Part, cell: str) -> Sample:
        random = self._results.column("random")[self.members[cell]].any(axis=0)
        return Sample(part, self.cells[cell], np.flatnonzero(random))
