"""Commands for a user's own series."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import log, plugins_silenced, show
from retrobench._cli.options import Force, Format, Plugins
from retrobench._files import check_writable

app = typer.Typer()

Series = Annotated[
    str, Argument(help="A data file; or a series or a map, as NAME or NAME(key=value).")
]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw the figure (.svg, .pdf or .png).")]

# The options of `ReadOptions`. A command takes them as parameters, and `_reading` collects them.
Column = Annotated[
    list[str] | None, Option(help="The series: a heading, or a position from 0. Repeatable.")
]
Time = Annotated[
    list[str] | None,
    Option(help="The column of times; 'order' to accept uneven ones; 'none' to ignore them."),
]
Missing = Annotated[
    str | None, Option(help="For missing samples: refuse, interpolate, previous, drop or none.")
]
MissingCode = Annotated[
    list[str] | None, Option(help="A number or a word that marks a missing sample. Repeatable.")
]
Header = Annotated[
    bool | None, Option("--header/--no-header", help="Whether the first line is a heading.")
]
Skip = Annotated[int | None, Option(help="Lines to pass over at the top.")]
LastLine = Annotated[int | None, Option(help="The number of the last line to read.")]
Separator = Annotated[
    str | None, Option(help="Between fields: a character, or comma, semicolon, tab or space.")
]
Decimal = Annotated[str | None, Option(help="The decimal mark: a point or a comma.")]
Thousands = Annotated[str | None, Option(help="The mark between thousands.")]
Encoding = Annotated[str | None, Option(help="The text's encoding, if it is not UTF-8.")]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook.")]


@app.command()
def diagnose(
    context: typer.Context,
    series: Series,
    plot: Plot = None,
    force: Force = False,
    plugins: Plugins = None,
    format: Format = "terminal",
    column: Column = None,
    time: Time = None,
    missing: Missing = None,
    missing_code: MissingCode = None,
    header: Header = None,
    skip: Skip = None,
    last_line: LastLine = None,
    separator: Separator = None,
    decimal: Decimal = None,
    thousands: Thousands = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Describe a series: period, spectrum, evidence of chaos, randomness."""
    _check_figure(plot, force)
    with plugins_silenced():
        found = retrobench.diagnose(series, plugins=plugins or [], **_reading(context))
    if plot:
        found.plot(plot, force=force)
    show(found.render(format))


@app.command()
def forecast(
    context: typer.Context,
    series: Series,
    steps: Annotated[int, Option(metavar="N", help="How many values to forecast.")],
    method: Annotated[str, Option(help="A forecaster, as NAME or NAME(key=value).")] = "auto",
    tolerance: Annotated[
        float, Option(help="The error that a trusted step may have, as a share of the range.")
    ] = 0.1,
    seed: Annotated[int, Option(help="The seed of the forecaster's random numbers.")] = 0,
    plot: Plot = None,
    force: Force = False,
    plugins: Plugins = None,
    format: Format = "terminal",
    column: Column = None,
    time: Time = None,
    missing: Missing = None,
    missing_code: MissingCode = None,
    header: Header = None,
    skip: Skip = None,
    last_line: LastLine = None,
    separator: Separator = None,
    decimal: Decimal = None,
    thousands: Thousands = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Forecast the next values of a series, and say how many to trust."""
    _check_figure(plot, force)
    with plugins_silenced():
        ahead = retrobench.forecast(
            series,
            steps,
            method=method,
            tolerance=tolerance,
            seed=seed,
            plugins=plugins or [],
            **_reading(context),
        )
    if plot:
        ahead.plot(plot, force=force)
    show(ahead.render(format))
    if format in ("csv", "json"):  # these have no place for a sentence
        log.info("%s", ahead.advice)


def _reading(context: typer.Context) -> dict[str, Any]:
    """The options for data that were given. A column that is all digits is a position."""
    given = {key: context.params[key] for key in retrobench.ReadOptions.model_fields}
    for key in ("column", "time"):
        given[key] = [int(text) if text.isdecimal() else text for text in given[key] or ()]
    return {key: value for key, value in given.items() if value not in (None, [], ())}


def _check_figure(path: Path | None, force: bool) -> None:
    """Before the work, which may be long."""
    if path:
        check_writable(path, force=force)
