"""The static site: an index, and for each suite a page that is its report with more."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from retrobench._analysis.submissions import Board, Entry, SubmissionProblem
from retrobench._render.history import History
from retrobench._render.pages import filled
from retrobench._render.report import Section
from retrobench._render.sheets import Sheet
from retrobench._table import Styled, Table, number_text

MARK = b'<meta name="retrobench" content="site">'
"""What tells a page of a site from a report that was saved in the same folder."""
_WEB_ADDRESS = re.compile(r"https?://(?:[^/?#\\\s]*@)?([^/?#\\\s@]+)(?:[/?#]\S*)?", re.IGNORECASE)
_LONGEST_TEXT = 80


@dataclass(frozen=True)
class BoardPage:
    file: str
    section: Section
    board: Board
    history: History

    @property
    def problems(self) -> list[SubmissionProblem]:
        return self.board.problems

    @cached_property
    def unverified_leader(self) -> str:
        standings = self.section.standings
        first = [standings.entrants[i] for i in standings.placed if standings.place(i) == 1]
        return next((name for name in first if not self._entries[name].verified), "")

    @cached_property
    def leaderboard(self) -> Sheet:
        """The report's leaderboard, with the mark beside the score and the maker at the end."""
        sheet = self.section.sheets["leaderboard"]
        table, costs = sheet.table, self._costs()
        has_cost = any(metric.name == "seconds" for metric in self.section.standings.metrics)
        headers = [*table.headers[:3], "verified", *table.headers[3:]]
        headers += [*["seconds\na call"] * (not has_cost), "author", "source"]
        rows = []
        for row in table.rows:
            mark, author, source = self._credentials(row[1])
            cost = [costs.get(row[1], "")] * (not has_cost)
            rows.append([*row[:3], mark, *row[3:], *cost, author, source])
        records = [
            record | {"verified": e.verified, "author": e.method.author, "url": e.method.url}
            if (e := self._entries.get(record["method"]))
            else record
            for record in sheet.records()
        ]
        return Sheet(replace(table, headers=headers, rows=rows), records)

    @cached_property
    def brief(self) -> Sheet:
        """For the index: the score, the mark, the cost and the maker."""
        whole, costs = self.leaderboard.table, self._costs()
        rows = [[*row[:4], costs[row[1]], *row[-2:]] for row in whole.rows if row[1] in costs]
        headers = [*whole.headers[:4], "seconds\na call", *whole.headers[-2:]]
        metric = self.section.standings.metrics[0]
        notes = [f"{metric.label}: {self.section.terms()[metric.label]}", *whole.notes]
        return Sheet(Table(whole.title, headers, rows, 2, notes), self.leaderboard.records())

    @property
    def history_sheet(self) -> Sheet:
        return Sheet(self.history.tables()[0], self.history.records())

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.method.label: entry for entry in self.board.entries}

    def _costs(self) -> dict[str, str]:
        standings = self.section.standings
        seconds = standings.scoring.metric("seconds")
        means = standings.estimates(seconds, standings.overall, intervals=False)
        texts = (number_text(mean.value, seconds.style) for mean in means)
        return dict(zip(standings.results.methods, texts, strict=False))

    def _credentials(self, label: str) -> tuple[str, str, str]:
        """The verified mark, the author and the link. A baseline has none of them."""
        if not (entry := self._entries.get(label)):
            return "", "", ""
        if label in self.section.board.flags:
            mark = Styled("flagged", kind="doubted")
        elif entry.verified:
            mark = Styled("✓ yes", kind="verified")
        else:
            mark = Styled("no", kind="doubted")
        address = entry.method.url or ""
        web = _WEB_ADDRESS.fullmatch(address) if address.isprintable() else None
        source = Styled(_cut(web[1] if web else address), kind="words", link=address * bool(web))
        return mark, Styled(_cut(entry.method.author or ""), kind="words"), source


def board_html(page: BoardPage, title: str) -> str:
    return filled("site-board.html", page=page, title=title)


def index_html(
    pages: Sequence[BoardPage], problems: Sequence[SubmissionProblem], title: str
) -> str:
    return filled("site-index.html", pages=pages, problems=problems, title=title)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT - 1]}…"
