"""Finding the start behind a user's own number."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import retrobench
from retrobench._cli.console import plugins_silenced, show
from retrobench._cli.options import Force, Format, Plugins
from retrobench._errors import InputError
from retrobench._files import check_writable

app = typer.Typer()


@app.command()
def retrodict(
    map: Annotated[str, Option(help="A map, as NAME or NAME(key=value).")],
    n: Annotated[int, Option(help="How many steps led to y.")],
    y: Annotated[str, Option(help="The observed value; coordinates joined by a comma.")],
    exact: Annotated[
        bool, Option("--exact", help="y is exact, not rounded to its last place.")
    ] = False,
    tolerance: Annotated[
        float | None, Option(metavar="T", help="y is within T of the end of the orbit.")
    ] = None,
    noise: Annotated[float, Option(metavar="S", help="Noise at each step.")] = 0,
    ranker: Annotated[
        str | None,
        Option(help="A ranker or searcher.", show_default="mdl, or levin past 2^24 candidates"),
    ] = None,
    top: Annotated[int, Option(metavar="K", help="How many starts to show.")] = 10,
    tries: Annotated[
        float | None,
        Option(metavar="N", help="The most descriptions to try, up to 1e10.", show_default="1e7"),
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the candidates (.svg, .pdf or .png).")
    ] = None,
    force: Force = False,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """List the likeliest starts of an orbit that ends at y, with their probabilities."""
    if tries is not None and not tries.is_integer():
        raise InputError(f"--tries takes a whole number, such as 1e8, not {tries}")
    if plot:
        check_writable(plot, force=force)
    with plugins_silenced():
        found = retrobench.retrodict(
            map,
            n,
            y,
            exact=exact,
            tolerance=tolerance,
            noise=noise,
            ranker=ranker,
            top=top,
            tries=None if tries is None else int(tries),
            plugins=plugins or [],
        )
        text = found.render(format)
    show(text)
    if plot:
        with plugins_silenced():
            found.plot(plot, force=force)
