"""The leaderboard as tables and as records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, Literal

from retrobench._analysis.scoring import Metric
from retrobench._analysis.standings import Estimate, Group, Standings
from retrobench._errors import unknown
from retrobench._render.headline import headline
from retrobench._render.printable import Printable, Tables
from retrobench._table import NO_VALUE, Table, counted, number_text

Spread = Literal["ci", "sd"]
_SCREEN_LINES = 22
"""With the command above it and the saved file's name below, this fills a screen of 24."""
_UNANSWERED = "!"


class Leaderboard(Printable):
    """What `leaderboard` returns: print it, `render` it, or take its `records`."""

    def __init__(self, standings: Standings, spread: Spread = "ci") -> None:
        if spread not in ("ci", "sd"):
            raise unknown("spread", spread, ("ci", "sd"))
        self.standings, self._spread = standings, spread
        self._methods = standings.results.methods

    @property
    def winner(self) -> str | None:
        """The method with a significant lead over all others, if there is one."""
        return None if (column := self.standings.winner) is None else self._methods[column]

    @property
    def flags(self) -> dict[str, list[str]]:
        """For each method that beat a control or the floor beyond luck, where it did."""
        return {k: v for k, v in self.standings.flags.items() if k in self._methods}

    def headline(self) -> tuple[str, str]:
        """Who wins, as a title; and by how much, and whether that could be luck."""
        return headline(self.standings)

    def tables(self) -> list[Table]:
        """The overall table, and one for the groups if there are any."""
        return [self._judged(self.overall()), *([self.breakdown()] if self.standings.by else [])]

    def brief(self) -> str:
        """The text for one screen. It leaves out the groups, and then the last columns."""
        few_groups = len(self.standings.groups(self.standings.by)) < _SCREEN_LINES
        if few_groups and len((text := self.render()).splitlines()) <= _SCREEN_LINES:
            return text
        metrics = self.standings.metrics
        while True:
            table = self._judged(self._overall(metrics, every_baseline=False))
            lines = (text := Tables(table).render()).splitlines()
            is_whole = sum(line.startswith("---") for line in lines) == 1
            if is_whole or len(lines) <= _SCREEN_LINES or len(metrics) == 1:
                return text
            metrics = metrics[:-1]

    def overall(self, *, every_baseline: bool = False) -> Table:
        """The table of means over all cells.

        Args:
            every_baseline: Whether to show a baseline that has any metric, not only the first.
        """
        return self._overall(self.standings.metrics, every_baseline)

    def _overall(self, metrics: Sequence[Metric], every_baseline: bool) -> Table:
        standings, results = self.standings, self.standings.results
        group = standings.overall
        headers = [metric.title for metric in metrics]
        columns = [self._texts(metric, group, spread=metric is metrics[0]) for metric in metrics]
        judged = columns[: len(metrics) if every_baseline else 1]
        shown = [
            i
            for i in standings.order
            if i < len(self._methods) or any(column[i] != NO_VALUE for column in judged)
        ]
        further = self._ranks() | {
            title: dict(enumerate(map(str, counts)))
            for title, counts in self._counts(group).items()
            if any(counts)
        }
        rows = [
            [
                "flag" if standings.entrants[i] in self.flags else str(standings.place(i) or ""),
                standings.entrants[i],
                *(column[i] for column in columns),
                *(column.get(i, "") for column in further.values()),
            ]
            for i in shown
        ]
        problems, cells = len(results.problems), len(results.cells)
        title = f"{results.name}: {counted(problems, 'problem')} in {counted(cells, 'cell')}"
        if (seeds := len({run.seed for run in results.header.runs})) > 1:
            title += f", at {seeds} seeds"
        notes = [" ".join(self._reading_notes(metrics)), *self._marks(metrics[0], [group], columns)]
        notes += [f"Flagged: {each[0]}" for each in self.flags.values()]
        notes += [f"Note: {note}" for note in results.header.notes]
        return Table(title, ["#", "method", *headers, *further], rows, labels=2, notes=notes)

    def _judged(self, table: Table) -> Table:
        if len(self._methods) < 2:
            return table
        title, account = self.headline()
        return replace(table, notes=[f"{title}. {account}", *table.notes])

    def _ranks(self) -> dict[str, dict[int, str]]:
        """Each method's mean rank, and the places over which it has a significant lead."""
        standings = self.standings
        if not standings.layout.mean_ranks or len(standings.placed) < 2:
            return {}
        beaten = {i: map(standings.place, standings.beaten_by(i)) for i in standings.placed}
        return {
            "mean\nrank": {i: f"{rank:.1f}" for i, rank in standings.mean_ranks.items()},
            "beats": {i: _ranges(set(filter(None, places))) for i, places in beaten.items()},
        }

    def _reading_notes(self, metrics: Sequence[Metric]) -> Iterator[str]:
        standings, cells = self.standings, len(self.standings.results.cells)
        spread = "[95% interval]" if self._spread == "ci" else "± standard deviation"
        yield f"{'Geometric mean' if metrics[0].step else 'Mean'} over cells {spread}."
        if controls := len(standings.controls) * (len(standings.controls) < cells):
            yield f"{counted(controls, 'control cell')} left out."
        counts = {m.label: len(standings.cells_with(m, standings.overall)) for m in metrics}
        if fewer := [f"{k} in {v}" for k, v in counts.items() if v < cells - controls]:
            yield f"Defined in fewer cells: {', '.join(fewer)}."
        if self._spread == "ci" and (once := standings.fitted_once):
            yield f"Intervals leave out the luck of one random fit of {', '.join(once)}."

    def _marks(
        self, metric: Metric, groups: Sequence[Group], columns: Sequence[Sequence[str]]
    ) -> Iterator[str]:
        """What the marks in a table stand for, and why any interval is missing."""
        texts = [text for column in columns for text in column]
        if any("+" in text for text in texts):
            yield "+ marks a lower bound: a forecast was still right at its last step."
        if any(_UNANSWERED in text for text in texts):
            yield f"{_UNANSWERED} marks a mean that counts problems which failed or were skipped."
        if self._spread == "ci":
            bare = (g for g, column in zip(groups, columns, strict=False) if self._lacks(column))
            reasons = {e.withheld: None for g in bare for e in self.standings.estimates(metric, g)}
            if withheld := list(filter(None, reasons)):
                yield f"An interval is withheld where {', or where '.join(withheld)}."

    def _lacks(self, column: Sequence[str]) -> bool:
        return any("[" not in text for text in column[: len(self._methods)])

    def breakdown(self) -> Table:
        """The detail metric for each group. The longer side of the table runs down the page."""
        standings, metric = self.standings, self.standings.detail
        groups = standings.groups(standings.by)
        columns = [self._texts(metric, group, spread=True) for group in groups]
        shown = [
            i
            for i in standings.order
            if i < len(self._methods) or any(column[i] != NO_VALUE for column in columns)
        ]
        baselines = standings.entrants[len(self._methods) :]
        entrants = [*self._methods, *map(metric.baseline_name, baselines)]
        shared, names = standings.names(groups)
        direction = "higher" if metric.higher_is_better else "lower"
        title = f"{metric.label} by {' and '.join(standings.by)} ({direction} is better)"
        title = "; ".join([title, *([" ".join(shared)] if shared else [])])
        if len(groups) > len(shown) + 2:
            headers = [" ".join(standings.by), *(entrants[i] for i in shown)]
            rows = [
                [" ".join(name), *(column[i] for i in shown)]
                for name, column in zip(names, columns, strict=True)
            ]
        else:
            headers = ["method", *("\n".join(name) for name in names)]
            rows = [[entrants[i], *(column[i] for column in columns)] for i in shown]
        return Table(title, headers, rows, notes=list(self._marks(metric, groups, columns)))

    def records(self) -> list[dict[str, Any]]:
        """One for each entrant, overall and then in each group."""
        standings = self.standings
        metrics = {metric.name: metric for metric in [*standings.metrics, standings.detail]}
        groups = standings.groups(standings.by) if standings.by else []
        blank = dict.fromkeys(groups[0].key) if groups else {}
        records = []
        for group in [standings.overall, *groups]:
            estimates = {
                name: standings.estimates(metric, group) for name, metric in metrics.items()
            }
            counts = self._counts(group)
            for i in standings.order:
                is_method = i < len(self._methods)
                if is_method or any(each[i].value is not None for each in estimates.values()):
                    records.append(
                        {"scope": "group" if group.key else "overall", **blank, **group.key}
                        | {"method": standings.entrants[i], "baseline": not is_method}
                        | {"place": None if group.key else standings.place(i)}
                        | ({} if group.key else self._verdict_fields(i))
                        | {"problems": len(group.problems)}
                        | {title: each[i] if is_method else None for title, each in counts.items()}
                        | {
                            k: v
                            for name, each in estimates.items()
                            for k, v in self._fields(name, each[i]).items()
                        }
                    )
        return records

    def _verdict_fields(self, column: int) -> dict[str, Any]:
        standings = self.standings
        fields: dict[str, Any] = {
            "winner": column == standings.winner,
            "flag": " ".join(self.flags.get(standings.entrants[column], [])) or None,
        }
        if standings.layout.mean_ranks:
            fields["mean_rank"] = standings.mean_ranks.get(column)
        return fields

    def _counts(self, group: Group) -> dict[str, list[int]]:
        failures = self.standings.failures
        return {"failed": failures(group), "skipped": failures(group, ["skipped"])}

    def _fields(self, name: str, estimate: Estimate) -> dict[str, Any]:
        fields: dict[str, Any] = {name: estimate.value}
        if self._spread == "ci":
            fields |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
            fields[f"{name}_withheld"] = estimate.withheld or None
        else:
            fields[f"{name}_sd"] = estimate.sd
        if self.standings.scoring.metric(name).at_least:
            fields[f"{name}_at_least"] = estimate.at_least
        return fields

    def _texts(self, metric: Metric, group: Group, *, spread: bool) -> list[str]:
        texts = []
        estimates = self.standings.estimates(
            metric, group, intervals=spread and self._spread == "ci"
        )
        counts = self._counts(group)
        for column, estimate in enumerate(estimates):
            text = number_text(estimate.value, metric.style)
            text += "+" * (estimate.at_least and text != NO_VALUE)
            if spread and column < len(self._methods):
                text += self._spread_text(estimate, metric.style)
            if column < len(self._methods):
                own = {word: each[column] for word, each in counts.items() if each[column]}
                if sum(own.values()) == len(group.problems):
                    text = " or ".join(own) if spread else NO_VALUE
                elif own and spread and text != NO_VALUE:
                    text += _UNANSWERED
            texts.append(text)
        return texts

    def _spread_text(self, estimate: Estimate, style: str) -> str:
        if self._spread == "sd":
            return "" if estimate.sd is None else f" ± {number_text(estimate.sd, style)}"
        if estimate.low is None:
            return ""
        return f" [{number_text(estimate.low, style)}, {number_text(estimate.high, style)}]"


def _ranges(numbers: set[int]) -> str:
    """Such as "2, 4-7"."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([str(number) for _, number in run] for _, run in runs)
    return ", ".join("-".join(dict.fromkeys([span[0], span[-1]])) for span in spans) or NO_VALUE
