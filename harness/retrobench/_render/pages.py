"""Filling the HTML templates. Every value is escaped, so users' text stays text."""

import base64
import functools
import html
import re

import jinja2
from markupsafe import Markup

from retrobench._errors import one_line
from retrobench._render.palette import Palette
from retrobench._render.tables import parts_within
from retrobench._table import Styled, Table

_PRINTED_WIDTH = 118
"""The characters of a table that fit across an A4 page."""
_FEW_COLUMNS = 8
_INTERVAL = re.compile(r"(?<=[\d+%f]) (\[[^\]]+\]!?)$")
_MARKERS = {
    "o": "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "s": "M-3-3h6v6h-6z",
    "D": "M0-4.5L4.5 0 0 4.5-4.5 0z",
    "^": "M0-4L4 4H-4z",
    "v": "M0 4L4-4H-4z",
    "P": "M-1.3-4h2.6v2.7H4v2.6H1.3V4h-2.6V1.3H-4v-2.6h2.7z",
    "<": "M-4 0L4-4V4z",
    "X": "M-2-4L0-2 2-4 4-2 2 0 4 2 2 4 0 2-2 4-4 2-2 0-4-2z",
    ">": "M4 0L-4-4V4z",
    "h": "M0-4L3.5-2V2L0 4-3.5 2V-2z",
}
_DASHES = {"--": "5 3", ":": "1.5 2.5", "-.": "7 2 1.5 2"}


def filled(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("retrobench._render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) in (str, Styled) else value,
    )
    environment.globals |= {
        "markers": _MARKERS,
        "dashes": _DASHES,
        "table_html": _table,
        "data_address": _data_address,
        "printed_parts": lambda table: parts_within(table, _PRINTED_WIDTH),
    }
    return environment


def _data_address(text: str, media_type: str) -> str:
    content = base64.b64encode(f"{text}\n".encode(errors="replace")).decode()
    return f"data:{media_type};charset=utf-8;base64,{content}"


def _table(table: Table, palette: Palette) -> Markup:
    """Written here because a template takes several times as long over a large table."""
    headings = "".join(
        f'<th scope="col"{_name_class(index, table)}{_method(header, palette)}>'
        f'<button type="button">{_breakable(header)}</button></th>'
        for index, header in enumerate(table.headers)
    )
    rows = []
    for row in table.rows:
        name = row[max(table.labels, 1) - 1]
        cells = [
            _row_name(cell, palette) if index == table.labels - 1 else _cell(cell)
            for index, cell in enumerate(row)
        ]
        rows.append(f"<tr{_method(name, palette)}>{''.join(cells)}</tr>\n")
    kind = ("prose" if table.prose else "numbers") + " few" * (len(table.headers) <= _FEW_COLUMNS)
    return Markup(
        f'<table class="{kind}">'
        f"<thead><tr>{headings}</tr></thead><tbody>\n{''.join(rows)}</tbody></table>"
    )


def _row_name(name: str, palette: Palette) -> str:
    dot = f'<i style="background:{palette[name].colour}"></i>' * (name in palette.places)
    return f'<th scope="row" class="name"><span>{dot}{_breakable(name)}</span></th>'


def _cell(cell: str) -> str:
    content = _INTERVAL.sub(r" <small>\1</small>", _content(cell))
    if not isinstance(cell, Styled):
        return f"<td>{content}</td>"
    shade = "" if abs(cell.tone) < 0.005 else "good" if cell.tone > 0 else "bad"
    tone = f' style="--tone:{abs(cell.tone):.2f}"' * bool(shade)
    return f'<td class="{f"{shade} {cell.kind}".strip()}"{tone}>{content}</td>'


def _content(cell: str) -> str:
    if isinstance(cell, Styled) and cell.link:
        return f'<a href="{_text(cell.link)}" rel="nofollow noreferrer ugc">{_text(cell)}</a>'
    return _text(cell)


def _name_class(index: int, table: Table) -> str:
    return ' class="name"' * (index == table.labels - 1)


def _method(name: str, palette: Palette) -> str:
    return f' data-method="{palette.places[name]}"' if name in palette.places else ""


def _breakable(name: str) -> str:
    """A long name may wrap after its bracket."""
    return _text(name).replace("(", "(<wbr>")


def _text(text: str) -> str:
    return html.escape(one_line(text))
