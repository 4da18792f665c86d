"""The report's own tables. Each has its numbers unrounded too, for its CSV file."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from retrobench._analysis.charts import LIMITS
from retrobench._analysis.losses import Losses
from retrobench._analysis.readings import Reading, readings
from retrobench._analysis.scoring import Metric
from retrobench._analysis.standings import Group, Standings
from retrobench._plugins.call_syntax import format_call
from retrobench._render.printable import Printable
from retrobench._table import Styled, Table, counted, number_text

_LISTED_FAILURES = 200
_HEAT_CELLS = 400
_LONG_SETTING = 24
"""Words that all cells share move to the title if they have more characters than this."""
_WORDS = {
    "skipped": "skipped: the method declined the cell, which counts as no better than chance.",
    "failed": "failed: the method gave no valid answer in the cell, which counts as worst.",
    "+": "+ marks a lower bound: a forecast was still right at its last step.",
    "!": "! marks a mean that counts problems which failed or were skipped.",
}


class Sheet(Printable):
    """One table of a report: print it, `render` it, or take its `tabular` or its `records`."""

    def __init__(self, table: Table, records: Sequence[Mapping[str, Any]] | None = None) -> None:
        self.table, self._records = table, records

    def tables(self) -> list[Table]:
        """The table, as text."""
        return [self.table]

    def records(self) -> list[dict[str, Any]]:
        """Flat rows, as in CSV, with numbers unrounded."""
        if self._records is not None:
            return list(map(dict, self._records))
        return [dict(zip(self.table.headers, map(str, r), strict=True)) for r in self.table.rows]


def heat_map(standings: Standings, metric: Metric, every: Sequence[Group]) -> Sheet:
    """Each entrant's mean in each of these cells."""
    cells, count = every[:_HEAT_CELLS], len(standings.results.methods)
    found = [readings(standings, metric, cell, intervals=False, flagged=True) for cell in cells]
    shown = [
        i
        for i in standings.order
        if i < count
        or (standings.entrants[i] in LIMITS and any(row[i].value is not None for row in found))
    ]
    doubted = {i for i in shown if standings.entrants[i] in standings.flags}
    shade = _shading([row[i].value for row in found for i in shown if i not in doubted], metric)
    grid = [
        [Styled(shade(row[i]), kind="doubted") if i in doubted else shade(row[i]) for i in shown]
        for row in found
    ]
    entrants = [standings.entrants[i] + " (flagged)" * (i in doubted) for i in shown]
    names = [cell.cells[0] for cell in cells]
    records = [
        {"cell": name, **cell.key, "method": standings.entrants[i], metric.name: row[i].value}
        | {"at_least": row[i].at_least, "skipped": row[i].skipped, "failed": row[i].failed}
        for name, cell, row in zip(names, cells, found, strict=True)
        for i in shown
    ]
    texts = {text for row in grid for text in row}
    notes = ["A stronger blue is better, on one scale for all cells."]
    notes += [words for mark, words in _WORDS.items() if any(t.endswith(mark) for t in texts)]
    if len(every) > len(cells):
        notes.append(f"The first {len(cells)} of {len(every)} cells; --where chooses others.")
    title = f"{metric.label} in each cell ({direction(metric)})"
    shared, distinct = standings.names(cells)
    if len(setting := " ".join(shared)) > _LONG_SETTING:
        title, names = f"{title}; {setting}", [" ".join(words) for words in distinct]
    rows: list[list[str]]
    if len(cells) > count:
        rows = [[name, *row] for name, row in zip(names, grid, strict=True)]
        return Sheet(Table(title, ["cell", *entrants], rows, notes=notes), records)
    rows = [list(row) for row in zip(entrants, *grid, strict=True)]
    return Sheet(Table(title, ["method", *names], rows, notes=notes), records)


def paired_leads(standings: Standings) -> Sheet:
    """The number, its star and its colour all come from one paired difference."""
    metric, ranked = standings.metrics[0], _ranked(standings)
    rows, records = [], []
    for row, name in ranked.items():
        texts = [name]
        for column, other in ranked.items():
            if row == column or (lead := standings.lead(row, column)) is None:
                texts.append("" if row == column else number_text(None))
                continue
            tone = math.copysign(0.5, lead.value) * lead.significant
            texts.append(
                Styled(number_text(lead.value, metric.style) + "*" * bool(tone), tone=tone)
            )
            interval = {"low": lead.low, "high": lead.high, "significant": lead.significant}
            records.append({"method": name, "over": other, "lead": lead.value} | interval)
        rows.append(texts)
    note = (
        "A positive number means that the row's method is the better. A star marks a lead whose "
        "paired 95% interval excludes 0, with no correction for the number of pairs."
    )
    note += " A lead that a cap could reverse has no star." * bool(metric.at_least)
    title = f"The row's lead over the column, in {metric.label}"
    return Sheet(Table(title, ["method", *ranked.values()], rows, notes=[note]), records)


def problems_won(standings: Standings) -> Sheet:
    metric, ranked = standings.scoring.metric(standings.scoring.gate.metric), _ranked(standings)
    merit = standings.values(metric)[:, list(ranked)] * (1 if metric.higher_is_better else -1)
    wins = np.array([(own[:, None] > merit).sum(axis=0) for own in merit.T])
    names = list(ranked.values())
    rows = [
        [name, *(f"{wins[i, j]}–{wins[j, i]}" * (i != j) for j in range(len(names)))]
        for i, name in enumerate(names)
    ]
    records = [
        {"method": names[i], "against": names[j], "won": int(won), "lost": int(wins[j, i])}
        for (i, j), won in np.ndenumerate(wins)
        if i != j
    ]
    title = f"Problems that the row won and lost against the column, by {metric.label}"
    note = "These are counts and no test. A method can lose most problems narrowly and still lead."
    return Sheet(Table(title, ["method", *names], rows, notes=[note]), records)


def lost_cells(standings: Standings, losses: Mapping[int, Losses]) -> dict[str, Sheet]:
    """For each method, the cells in which it is clearly behind. The title sums them up."""
    metric, sheets = standings.metrics[0], {}
    listed = {
        column: [*each.lost, *((cell, None) for cell in each.unanswered)]
        for column, each in losses.items()
    }
    cells = {cell.cells[0]: cell for pairs in listed.values() for cell, _ in pairs}
    found = {k: readings(standings, metric, cell, intervals=False) for k, cell in cells.items()}
    for column, each in losses.items():
        name, rival = standings.entrants[column], standings.entrants[each.rival]
        rows, records = [], []
        for cell, lead in listed[column]:
            own, theirs = (found[cell.cells[0]][i].text(metric.style) for i in (column, each.rival))
            gap = [-(end or 0) for end in (lead.value, lead.high, lead.low)] if lead else []
            ends = [number_text(end, metric.style) for end in gap]
            rows.append([cell.cells[0], "{} [{}, {}]".format(*ends) if ends else "", own, theirs])
            records.append(
                {"cell": cell.cells[0], "method": name, "rival": rival, "answered": bool(lead)}
                | dict(zip(("behind_by", "low", "high"), gap, strict=False))
            )
        title = (
            f"{name} is behind {rival} beyond noise in {len(each.lost)} of "
            f"{counted(each.cells, 'cell')}, and ahead in {each.won}"
        )
        title += f"; it gave no answer in {len(each.unanswered)} more" * bool(each.unanswered)
        notes = [f"In {metric.label}, paired, with intervals widened for the number of cells."]
        if each.untested:
            notes.append(f"{counted(each.untested, 'cell')} had too few draws for a test.")
        table = Table(title, ["cell", "behind by", name, rival], rows, notes=notes)
        sheets[name] = Sheet(table, records)
    return sheets


def failures(standings: Standings) -> Sheet:
    counts: Counter[tuple[str, str, str]] = Counter()
    messages = defaultdict(list)
    for problem, score in standings.results.failed:
        counts[key := (score.method, problem.cell, score.status)] += 1
        messages[key].append(score.message)
    rows = []
    for key, count in counts.most_common(_LISTED_FAILURES):
        commonest, *others = (message for message, _ in Counter(messages[key]).most_common())
        commonest += f" (and {counted(len(others), 'other message')})" * bool(others)
        rows.append([*key, f"{count} of {len(standings.results.cells[key[1]])}", commonest])
    notes = [f"The {len(rows)} largest of {len(counts)} groups."] * (len(counts) > len(rows))
    headers = ["method", "cell", "status", "problems", "message"]
    return Sheet(Table("Failures", headers, rows, notes=notes, prose=True))


def methods(standings: Standings) -> Sheet:
    rows = [
        [
            method.label,
            " ".join(filter(None, [method.distribution, method.version])),
            method.author or "",
            (method.source_digest or "")[:12],
            format_call("", method.parameters)[1:-1],
        ]
        for method in standings.results.header.methods
    ]
    headers = ["method", "from", "author", "source digest", "parameters"]
    return Sheet(Table("Methods", headers, rows, prose=True))


def direction(metric: Metric) -> str:
    return f"{'higher' if metric.higher_is_better else 'lower'} is better"


def _ranked(standings: Standings) -> dict[int, str]:
    return {i: standings.entrants[i] for i in standings.placed}


def _shading(values: list[float | None], metric: Metric) -> Callable[[Reading], Styled]:
    """One scale for all cells: from zero, or else the worst value, to the best."""
    finite = [value for value in values if value is not None and abs(value) != math.inf] or [0]
    worst, best = (0, max(finite)) if metric.higher_is_better else (max(finite), min(finite))

    def shade(reading: Reading) -> Styled:
        text, value = reading.text(metric.style), reading.value
        if value is None or abs(value) == math.inf or best == worst:
            return Styled(text, kind=reading.absence)
        tone = (value - worst) / abs(best - worst) * (1 if metric.higher_is_better else -1)
        return Styled(text, tone=min(max(tone, -1), 1), kind="qualified" * reading.is_qualified)

    return shade
