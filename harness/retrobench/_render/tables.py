"""Laying a table out for a terminal, Markdown, LaTeX or a notebook."""

import html
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import replace

from tabulate import tabulate

from retrobench._errors import one_line
from retrobench._render import escape
from retrobench._table import Table

_GAP = 2
_HEADER_WIDTH = 14
_LATEX_WIDTH = 84
_BARE_LATEX_WIDTH = 74
_MARKDOWN_WIDTH = 140


def terminal(table: Table, width: int) -> str:
    """Never wider than `width`: long names wrap, and columns that do not fit go below."""
    rows = [list(map(one_line, row)) for row in table.rows]
    limits = _limits(replace(table, rows=rows), width)

    def wrapped(lines: list[str], limit: int) -> str:
        return "\n".join(part for line in lines for part in _wrap(line, limit))

    fitted = replace(
        table,
        headers=[
            wrapped(h.split("\n"), limit) for h, limit in zip(table.headers, limits, strict=True)
        ],
        rows=[
            [wrapped([cell], limit) for cell, limit in zip(row, limits, strict=True)]
            for row in rows
        ],
    )
    parts = [_tabulated(part, "simple") for part in _split(fitted, width)] if rows else []
    text = wrapped([table.title], width) + "\n\n" * bool(table.title and parts) + "\n\n".join(parts)
    return "\n\n".join([text, wrapped(table.notes, width)] if table.notes else [text])


def markdown(table: Table) -> str:
    parts = [
        _tabulated(_escaped(p, escape.markdown), "pipe") for p in _split(table, _MARKDOWN_WIDTH)
    ]
    title = [f"### {escape.markdown(table.title)}"] if table.title else []
    notes = [f"> {escape.markdown_paragraph(note)}" for note in table.notes]
    return "\n\n".join([*title, *(parts if table.rows else []), *notes])


def latex(table: Table) -> str:
    """Plain `tabular`s, which need no package, with the title and the notes."""
    parts = _tabulars(table, _LATEX_WIDTH)
    body = [f"\\textbf{{{escape.latex(table.title)}}}", *parts, *map(escape.latex, table.notes)]
    return "\\begin{center}\\small\n" + "\n\n\\medskip\n".join(body) + "\n\\end{center}"


def bare_latex(table: Table) -> str:
    """The `tabular`s alone, for an author's own `table` and caption. The words are comments."""
    comments = [f"% {one_line(line)}" for line in (table.title, *table.notes) if line]
    return "\n".join([*comments, "\n\n\\medskip\n".join(_tabulars(table, _BARE_LATEX_WIDTH))])


def notebook(table: Table) -> str:
    """HTML that takes its style from the notebook. No dollar sign starts mathematics in it."""
    rows = [list(map(one_line, row)) for row in table.rows]
    headers = list(map(one_line, table.headers))
    parts = [
        f"<p><b>{html.escape(one_line(table.title))}</b></p>" * bool(table.title),
        _tabulated(replace(table, headers=headers, rows=rows), "html") if rows else "",
        *(f"<p><small>{html.escape(one_line(note))}</small></p>" for note in table.notes),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def parts_within(table: Table, width: int) -> list[Table]:
    """The table in parts of at most `width` characters, once its names and headers wrap."""
    words = (max(map(len, re.split(r"[\s(-]", header))) + 1 for header in table.headers)
    widths = [
        max(c, min(w, _HEADER_WIDTH)) for c, w in zip(_cell_widths(table), words, strict=True)
    ]
    widths[: table.labels] = [min(each, width // 3) for each in widths[: table.labels]]
    return list(_split(table, width, widths))


def _tabulars(table: Table, width: int) -> list[str]:
    parts = []
    for part in _split(table, width) if table.rows else []:
        lines = (map(escape.latex, header.split("\n")) for header in part.headers)
        headers = ["\\shortstack{" + " \\\\ ".join(each) + "}" for each in lines]
        rows = [list(map(escape.latex, row)) for row in part.rows]
        parts.append(_tabulated(replace(part, headers=headers, rows=rows), "latex_raw"))
    return parts


def _tabulated(table: Table, style: str) -> str:
    count = len(table.headers)
    text = tabulate(
        table.rows,
        table.headers,
        style,
        disable_numparse=True,
        colalign=["left" if i < table.labels or table.prose else "right" for i in range(count)],
    )
    return "\n".join(line.rstrip() for line in text.splitlines())


def _escaped(table: Table, escaped: Callable[[str], str]) -> Table:
    """Columns of numbers are the harness's own text, and stay readable as they are."""
    words = len(table.headers) if table.prose else table.labels
    rows = [[*map(escaped, row[:words]), *row[words:]] for row in table.rows]
    return replace(table, headers=list(map(escaped, table.headers)), rows=rows)


def _wrap(text: str, limit: int) -> list[str]:
    text = one_line(text)
    if len(text) <= limit:
        return [text]
    # A name may break after its bracket; the marker that allows it is then taken out.
    lines = textwrap.wrap(
        text.replace("(", "(\t"),
        limit + 1,
        expand_tabs=False,
        replace_whitespace=False,
        break_on_hyphens=False,
    )
    lines = [line.replace("\t", "") for line in lines]
    return lines if max(map(len, lines), default=0) <= limit else textwrap.wrap(text, limit)


def _cell_widths(table: Table) -> list[int]:
    columns = zip(*table.rows, strict=True) if table.rows else [[]] * len(table.headers)
    return [max(map(_width, column), default=0) for column in columns]


def _width(text: str) -> int:
    return max(map(len, text.split("\n")))


def _widths(table: Table) -> list[int]:
    """As tabulate will draw them: it pads a header by two."""
    cells = _cell_widths(table)
    return [max(cell, _width(h) + 2) for cell, h in zip(cells, table.headers, strict=True)]


def _limits(table: Table, width: int) -> list[int]:
    """The width at which each column wraps."""
    limits = [max(cell, _HEADER_WIDTH) for cell in _cell_widths(table)]
    wrapping = range(len(limits) if table.prose else table.labels)
    room = width if table.prose else width // 2
    actual = _widths(table)
    while sum(min(actual[i], limits[i]) + _GAP for i in wrapping) - _GAP > room:
        widest = max(wrapping, key=limits.__getitem__)
        if limits[widest] <= _HEADER_WIDTH:
            break
        limits[widest] -= 1
    return limits


def _split(table: Table, width: int, widths: list[int] | None = None) -> Iterator[Table]:
    """The table in parts that fit, each with the label columns."""
    widths, labels = widths or _widths(table), list(range(table.labels))
    room = width - sum(widths[i] + _GAP for i in labels) + _GAP
    parts: list[list[int]] = [[]]
    for column in range(table.labels, len(widths)):
        if (
            parts[-1]
            and not table.prose
            and sum(widths[i] + _GAP for i in [*parts[-1], column]) > room
        ):
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        kept = labels + part
        rows = [[row[i] for i in kept] for row in table.rows]
        yield replace(table, headers=[table.headers[i] for i in kept], rows=rows)
