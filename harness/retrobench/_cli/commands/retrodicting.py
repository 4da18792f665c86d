"""Finding the start behind a user's own number."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import retrobench
from retrobench._cli.console import plugins_silenced, show
from retrobench._cli.options import Format, Plugins

app = typer.Typer()


@app.command()
def retrodict(
    map: Annotated[str, Option(help="A map, as NAME or NAME(key=value).")],
    n: Annotated[int, Option(help="How many steps led to y.")],
    y: Annotated[str, Option(help="The observed value; coordinates joined by a comma.")],
    exact: Annotated[
        bool, Option("--exact", help="y is exact, not rounded to its last place.")
    ] = False,
    noise: Annotated[float, Option(metavar="S", help="Noise at each step.")] = 0,
    ranker: Annotated[
        str | None, Option(help="[default: mdl, or levin past 2^24 candidates]")
    ] = None,
    top: Annotated[int, Option(metavar="K", help="How many starts to show.")] = 10,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the candidates (.svg, .pdf or .png).")
    ] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """List the likeliest starts of an orbit that ends at y."""
    with plugins_silenced():
        found = retrobench.retrodict(
            map, n, y, exact=exact, noise=noise, ranker=ranker, top=top, plugins=plugins or []
        )
    if plot:
        found.plot(plot)
    show(found.render(format))
