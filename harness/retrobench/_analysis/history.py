"""Each method followed over commits, with the gate's verdict on each step (docs/reports.md)."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from retrobench._analysis.charts import Panel, Trace, axis_label
from retrobench._analysis.comparison import compare
from retrobench._analysis.judging import Change
from retrobench._analysis.readings import Reading, readings
from retrobench._analysis.scoring import Metric, Scoring
from retrobench._analysis.standings import Standings
from retrobench._errors import InputError
from retrobench._results.results import Results
from retrobench._table import counted

Against = Literal["previous", "first"]
Gate = Literal["first", "pass", "fail", "undecided", "not comparable"]
_UNDATED = datetime.datetime.min.replace(tzinfo=datetime.UTC)


@dataclass(frozen=True)
class Step:
    """One method at one version of the code.

    Attributes:
        method: The method's label.
        version: The short commit, with `+` if the tree had other changes, or else the file's name.
        date: The day of the commit, or else of the run.
        source: The results file.
        reading: The method's mean over all cells.
        change: Since the version that it is judged against, if both have the same problems.
        gate: What `compare` says of this method between those two versions.
        reason: Why the gate failed or could not decide.
        position: The version's place in time, from 0.
    """

    method: str
    version: str
    date: str
    source: str
    reading: Reading
    change: float | None
    gate: Gate
    reason: str
    position: int


@dataclass(frozen=True)
class Timeline:
    """The history of one suite."""

    suite: str
    metric: Metric
    versions: list[str]
    steps: list[Step]

    def panel(self) -> Panel:
        """A line for each method, broken where the problems changed or the method is missing."""
        by_method = defaultdict(list)
        for step in self.steps:
            by_method[step.method].append(step)
        traces = []
        for method, steps in by_method.items():
            points = []
            for step in steps:
                if step.gate != "first" and step.change is None:
                    points.append((step.position, Reading(None)))
                points.append((step.position, step.reading))
            traces.append(Trace.through("line", method, *zip(*points, strict=True)))
        if failed := [s for s in self.steps if s.gate == "fail" and s.reading.value is not None]:
            x, y = [step.position for step in failed], [step.reading.value for step in failed]
            traces.append(Trace("marked", "the gate fails", x, y))
        return Panel(self.suite, "commit", axis_label(self.metric), traces, x_names=self.versions)


def moment(results: Results) -> tuple[datetime.datetime, datetime.datetime]:
    """When the code was committed, and then when it ran. Undated results come first."""
    run = results.header.runs[-1]
    return _parsed(run.commit_date or run.date), _parsed(run.date)


def timeline(
    parts: Sequence[Results],
    scoring: Scoring,
    metric: Sequence[str] = (),
    tolerance: float | None = None,
    against: Against = "previous",
) -> Timeline:
    """Of results of one suite. Results of the same moment stay in the order given."""
    parts = sorted(parts, key=moment)
    shown = Standings(parts[-1], scoring, metric).metrics[0]
    means = {part: _means(part, scoring, shown) for part in parts}

    @cache
    def changes(old: Results, new: Results) -> list[Change] | str:
        try:
            return compare(old, new, scoring, tolerance).changes
        except InputError as error:
            return str(error).replace(f"{old.source} and {new.source}", "the two")

    versions, steps = _versions(parts), []
    baselines: dict[str, Results] = {}
    for position, files in enumerate(versions):
        present = {method: part for part in files for method in part.methods}
        for method, part, old in list(_to_judge(present, baselines)):
            reading = means[part].get(method, Reading(None, absence="missing"))
            gate, reason = _gate(method, changes(old, part)) if old else ("first", "")
            change = None
            if old and _problems(old) == _problems(part):
                before = means[old][method].value
                if before is not None and reading.value is not None:
                    change = reading.value - before
            facts = _version(part), _day(part), part.source
            steps.append(Step(method, *facts, reading, change, gate, reason, position))
            if method not in present:
                del baselines[method]
            elif against == "previous" or not old:
                baselines[method] = part
    latest = {step.method: step.reading.value for step in steps}
    sign = -1 if shown.higher_is_better else 1
    steps.sort(key=lambda s: (latest[s.method] is None, sign * (latest[s.method] or 0), s.method))
    return Timeline(parts[-1].name, shown, [_version(files[0]) for files in versions], steps)


def _means(part: Results, scoring: Scoring, metric: Metric) -> dict[str, Reading]:
    standings = Standings(part, scoring, [metric.name])
    found = readings(standings, standings.metrics[0], standings.overall)
    return dict(zip(part.methods, found, strict=False))


def _versions(parts: Sequence[Results]) -> list[list[Results]]:
    """Files of one commit are one version, unless they both have some method."""
    versions: list[list[Results]] = []
    for part in parts:
        last = versions[-1] if versions else []
        taken = {method for each in last for method in each.methods}
        if last and _version(last[0]) == _version(part) and taken.isdisjoint(part.methods):
            last.append(part)
        else:
            versions.append([part])
    return versions


def _to_judge(
    present: dict[str, Results], baselines: dict[str, Results]
) -> Iterator[tuple[str, Results, Results | None]]:
    """Each method with its new and old results. One that was dropped from its file is too."""
    successors = {baselines[m]: part for m, part in present.items() if m in baselines}
    for method, part in present.items():
        yield method, part, baselines.get(method)
    for method, old in baselines.items():
        if method not in present and old in successors:
            yield method, successors[old], old


def _gate(method: str, changes: list[Change] | str) -> tuple[Gate, str]:
    if isinstance(changes, str):
        return "not comparable", changes
    outcomes: dict[str, Gate] = {"regression": "fail", "undecided": "undecided"}
    for verdict, gate in outcomes.items():
        if found := [c for c in changes if c.method == method and c.verdict == verdict]:
            more = f" and {counted(len(found) - 1, 'more cell')}" * (len(found) > 1)
            return gate, f"{found[0].reason} ({found[0].cell}{more})"
    return "pass", ""


def _problems(results: Results) -> set[str]:
    return {problem.problem for problem in results.problems}


def _version(results: Results) -> str:
    run = results.header.runs[-1]
    return run.commit[:7] + "+" * bool(run.dirty) if run.commit else Path(results.source).name


def _day(results: Results) -> str:
    when = moment(results)[0]
    return "" if when == _UNDATED else when.date().isoformat()


def _parsed(text: str | None) -> datetime.datetime:
    try:
        when = datetime.datetime.fromisoformat(text or "")
    except ValueError:
        return _UNDATED
    return when if when.tzinfo else when.replace(tzinfo=datetime.UTC)
