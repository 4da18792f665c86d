"""The verdict on each method in each cell that two results share (docs/gate.md)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Literal

import numpy as np

from retrobench._analysis import chance
from retrobench._analysis.bootstrap import Grouping, numbered
from retrobench._analysis.scoring import Columns, Scoring
from retrobench._numbers.types import Floats, Indices
from retrobench._results.results import Results
from retrobench._suite.plan import FAILURES

FALSE_ALARMS = 0.01
"""The greatest chance that new random numbers alone fail a comparison."""
ALL_CELLS = "all cells with random numbers"
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Change:
    """What became of one method in one cell.

    Attributes:
        method: The method's label.
        cell: The cell's name.
        verdict: `undecided` is a loss for which there are too few fits or draws to rule out luck.
        reason: Why, and for an undecided loss what would tell.
        old: The cell's mean in the old results.
        new: The cell's mean in the new results.
        p_value: Corrected for the number of tests. None if no test was made.
    """

    method: str
    cell: str
    verdict: Literal["regression", "improvement", "unchanged", "undecided", "new"]
    reason: str = ""
    old: float | None = None
    new: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class _Pair:
    """One method's scores on the same problems, before and after."""

    change: Change
    problems: Indices
    """Their places in the old results."""
    before: Floats
    after: Floats
    random: bool
    one_random_fit: bool


class Judge:
    def __init__(self, old: Results, new: Results, scoring: Scoring, tolerance: float) -> None:
        self.tolerance = tolerance
        self._old, self._new, self._gate = old, new, scoring.gate
        metric = scoring.metric(scoring.gate.metric)
        self._before, self._after = (metric.values(Columns(each)) for each in (old, new))
        self._worse = -1 if metric.higher_is_better else 1
        self._tests = 1

    def verdicts(self, paired: dict[str, tuple[list[int], list[int]]]) -> list[Change]:
        """`paired` gives each cell's problems by their places in the old and in the new results."""
        places = {cell: tuple(map(np.array, both)) for cell, both in paired.items()}
        pairs = [
            [self._pair(method, cell, *both) for cell, both in places.items()]
            for method in self._old.methods
            if method in self._new.methods
        ]
        tested = [[p for p in own if p.random and not p.one_random_fit] for own in pairs]
        self._tests = max(1, sum(len(own) + (len(own) > 1) for own in tested))
        changes = []
        for own, random in zip(pairs, tested, strict=True):
            found = list(map(self._verdict, own))
            caught = any(change.verdict == "regression" for change in found)
            changes += [*found, *(self._together(random) if len(random) > 1 and not caught else ())]
        return changes

    def _pair(self, method: str, cell: str, olds: Indices, news: Indices) -> _Pair:
        old, new = self._old, self._new
        was, now = (olds, old.methods.index(method)), (news, new.methods.index(method))
        before, after = self._before[was], self._after[now]
        change = Change(method, cell, "unchanged", "", float(before.mean()), float(after.mean()))
        if (unanswered := np.flatnonzero(new.column("status")[now] != "ok")).size:
            then = old.column("status")[olds[unanswered], was[1]]
            failed = np.isin(new.column("status")[news[unanswered], now[1]], FAILURES)
            if (lost := unanswered[(then == "ok") | ((then == "skipped") & failed)]).size:
                row = new.score(news[lost[0]], now[1])
                reason = f"{lost.size} new {row.status}: {row.message}"
                change = replace(change, verdict="regression", reason=reason)
        # Format 1 guessed which methods are random, and later formats found out by a replay.
        guessed = old.header.format_version == 1 < new.header.format_version
        random = new.column("random")[now].any() or (
            not guessed and old.column("random")[was].any()
        )
        fits = (old.header.methods[was[1]].fit, new.header.methods[now[1]].fit)
        return _Pair(change, olds, before, after, bool(random), "random" in fits)

    def _verdict(self, pair: _Pair) -> Change:
        change, loss = pair.change, self._worse * float((pair.after - pair.before).mean())
        allowed = self.tolerance * (abs(pair.before.mean()) if self._gate.relative else 1)
        if change.verdict == "regression" or abs(loss) <= allowed + _ROUNDING:
            return change
        if pair.random:
            if advice := self._what_would_tell(pair):
                return replace(
                    change, verdict="undecided" if loss > 0 else "unchanged", reason=advice
                )
            p_value = min(1.0, self._tests * self._p_value(pair))
            change = replace(change, p_value=p_value)
            if p_value > FALSE_ALARMS:
                return replace(change, reason="within its noise")
        if loss < 0:
            return replace(change, verdict="improvement")
        return replace(change, verdict="regression", reason="worse by more than the tolerance")

    def _what_would_tell(self, pair: _Pair) -> str:
        """Empty if the cell has enough units for its test to find a loss."""
        if pair.one_random_fit:
            return "one random fit cannot tell; a fit with a fixed seed of its own would"
        needs = chance.sample_needed if self._gate.unit_is_fit else chance.signs_needed
        count, needed = (
            len(np.unique(self._units[pair.problems])),
            needs(FALSE_ALARMS / self._tests),
        )
        if count >= needed:
            return ""
        advice = self._gate.advice.format(needed=needed)
        return f"{count} {self._gate.unit}{'s' * (count > 1)} cannot tell; {advice} would"

    def _p_value(self, pair: _Pair) -> float:
        """One-sided, in the direction in which the cell's mean has moved."""
        units = Grouping(self._units[pair.problems])
        sign = np.sign((pair.after - pair.before).mean())
        before, after = (sign * units.sums(each) for each in (pair.before, pair.after))
        if self._gate.unit_is_fit:
            return chance.order_p_value(after, before)
        return chance.sign_p_value(after - before)

    def _together(self, pairs: list[_Pair]) -> Iterator[Change]:
        """A loss that no single cell can show, but that runs through them."""
        losses = []
        for pair in pairs:
            size = (pair.before + pair.after).mean() / 2 if self._gate.relative else 1
            losses.append(self._worse * (pair.after - pair.before) / (size or 1) / len(pair.after))
        units = self._units[np.concatenate([pair.problems for pair in pairs])]
        by_unit = Grouping(units).sums(np.concatenate(losses)) / len(pairs)
        p_value = self._tests * chance.sign_p_value(by_unit)
        if by_unit.sum() > self.tolerance + _ROUNDING and p_value <= FALSE_ALARMS:
            old, new = np.mean([(p.before.mean(), p.after.mean()) for p in pairs], axis=0).tolist()
            reason = f"worse by more than the tolerance, over {len(pairs)} cells"
            yield Change(pairs[0].change.method, ALL_CELLS, "regression", reason, old, new, p_value)

    @cached_property
    def _units(self) -> Indices:
        return numbered(map(attrgetter(self._gate.unit), self._old.problems))
