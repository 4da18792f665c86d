"""Commands for a user's own series."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import plugins_silenced, show
from retrobench._cli.options import Format, Plugins

app = typer.Typer()


@app.command()
def diagnose(
    series: Annotated[
        str, Argument(help="A series or a map, as NAME or NAME(key=value), or a data file.")
    ],
    column: Annotated[
        list[str] | None, Option(help="Of a data file: a heading, or a position from 0.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the figure (.svg, .pdf or .png).")
    ] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """Describe a series: period, spectrum, Lyapunov exponents, randomness."""
    with plugins_silenced():
        found = retrobench.diagnose(
            series,
            column=[int(c) if c.isdigit() else c for c in column or []],
            plugins=plugins or [],
        )
    if plot:
        found.plot(plot)
    show(found.render(format))
