"""The leaderboard as tables and as records."""

from typing import Any, Literal

from retrobench._analysis.scoring import Metric
from retrobench._analysis.standings import Estimate, Group, Standings
from retrobench._errors import unknown
from retrobench._render.printable import Printable
from retrobench._table import NO_VALUE, Table, number_text

Spread = Literal["ci", "sd"]


class Leaderboard(Printable):
    def __init__(self, standings: Standings, spread: Spread = "ci") -> None:
        if spread not in ("ci", "sd"):
            raise unknown("spread", spread, ("ci", "sd"))
        self.standings, self._spread = standings, spread
        self._methods = standings.results.methods

    def tables(self) -> list[Table]:
        return [self.overall(), *([self.breakdown()] if self.standings.by else [])]

    def overall(self, *, every_baseline: bool = False) -> Table:
        """A baseline is shown if it has the first metric, or with `every_baseline` any."""
        standings, results = self.standings, self.standings.results
        group, metrics = standings.overall, standings.metrics
        headers = ["#", "method", *(metric.title for metric in metrics)]
        columns = [self._texts(metric, group, spread=metric is metrics[0]) for metric in metrics]
        for title, counts in self._counts(group).items():
            if any(counts):
                headers.append(title)
                columns.append([*map(str, counts), *[""] * len(standings.entrants)])
        rows = [
            [
                str(standings.place(i) or ""),
                standings.entrants[i],
                *(column[i] for column in columns),
            ]
            for i in standings.order
            if i < len(self._methods)
            or any(c[i] != NO_VALUE for c in columns[: len(metrics) if every_baseline else 1])
        ]
        problems, cells = len(results.problems), len(results.cells)
        sizes = f"{_counted(problems, 'problem')} in {_counted(cells, 'cell')}"
        spread = "[95% interval]" if self._spread == "ci" else "± standard deviation"
        notes = [f"Mean {spread}, with cells weighted equally."]
        notes += [
            f"{metric.label}: over the {_counted(count, 'cell')} where it is defined."
            for metric in metrics
            if (count := len(standings.cells_with(metric, group))) < cells
        ]
        if any("+" in text for column in columns for text in column):
            notes.append("+ marks a lower bound: a forecast was still right at its last step.")
        notes += [f"Note: {note}" for note in results.header.notes]
        return Table(f"{results.name}: {sizes}", headers, rows, labels=2, notes=notes)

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
        return Table(title, headers, rows)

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
                        | {"problems": len(group.problems)}
                        | {title: each[i] if is_method else None for title, each in counts.items()}
                        | {
                            k: v
                            for name, each in estimates.items()
                            for k, v in self._fields(name, each[i]).items()
                        }
                    )
        return records

    def _counts(self, group: Group) -> dict[str, list[int]]:
        failures = self.standings.failures
        return {"failed": failures(group), "skipped": failures(group, ["skipped"])}

    def _fields(self, name: str, estimate: Estimate) -> dict[str, Any]:
        fields: dict[str, Any] = {name: estimate.value}
        if self._spread == "ci":
            fields |= {f"{name}_low": estimate.low, f"{name}_high": estimate.high}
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
        for column, estimate in enumerate(estimates):
            text = number_text(estimate.value, metric.style)
            text += "+" * (estimate.at_least and text != NO_VALUE)
            if spread and column < len(self._methods):
                text += self._spread_text(estimate, metric.style)
            texts.append(text)
        return texts

    def _spread_text(self, estimate: Estimate, style: str) -> str:
        if self._spread == "sd":
            return "" if estimate.sd is None else f" ± {number_text(estimate.sd, style)}"
        if estimate.low is None:
            return ""
        return f" [{number_text(estimate.low, style)}, {number_text(estimate.high, style)}]"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
