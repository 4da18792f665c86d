"""Pages that are made from results."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

import retrobench
from retrobench._cli.console import log
from retrobench._cli.options import Force, ResultsFiles

app = typer.Typer()


@app.command()
def report(
    results: ResultsFiles,
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")] = Path(
        "report.html"
    ),
    baseline: Annotated[
        list[Path] | None, Option(metavar="OLD", help="Show what changed since these results.")
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also save each figure here.")
    ] = None,
    figure_format: Annotated[Literal["svg", "pdf", "png"], Option(help="For --figures.")] = "svg",
    force: Force = False,
) -> None:
    """Write a self-contained HTML report."""
    retrobench.report(
        *results,
        out=out,
        baseline=baseline or [],
        figures=figures,
        figure_format=figure_format,
        force=force,
    )
    log.info("saved %s", out)
