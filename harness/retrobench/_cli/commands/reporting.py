"""Pages and histories that are made from results."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import Exit, log, show
from retrobench._cli.options import Force, Format, Only, ResultsFiles, conditions

app = typer.Typer()

Where = Annotated[
    list[str] | None, Option(metavar="KEY=VALUE", help="Keep just these cells. Repeatable.")
]
Tolerance = Annotated[float | None, Option(help="The loss that a cell may show, as in compare.")]


@app.command()
def report(
    results: ResultsFiles,
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")] = Path(
        "report.html"
    ),
    baseline: Annotated[
        list[Path] | None, Option(metavar="OLD", help="Show what changed since these results.")
    ] = None,
    tolerance: Tolerance = None,
    only: Only = None,
    where: Where = None,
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
        tolerance=tolerance,
        only=only or [],
        where=conditions(where),
        figures=figures,
        figure_format=figure_format,
        force=force,
    )
    log.info("saved %s", out)


@app.command()
def history(
    results: ResultsFiles,
    metric: Annotated[
        str | None, Option(metavar="M", help="Follow this, not the leaderboard's first metric.")
    ] = None,
    only: Only = None,
    where: Where = None,
    tolerance: Tolerance = None,
    against: Annotated[
        Literal["previous", "first"], Option(help="The version that the gate compares with.")
    ] = "previous",
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Also draw it, as .svg, .pdf or .png.")
    ] = None,
    format: Format = "terminal",
    force: Force = False,
) -> None:
    """Follow each method over commits, and mark where the gate fails."""
    followed = retrobench.history(
        *results,
        metric=metric,
        only=only or [],
        where=conditions(where),
        tolerance=tolerance,
        against=against,
    )
    if plot:
        followed.plot(plot, force=force)
    show(followed.render(format))


@app.command()
def site(
    folder: Annotated[Path, Argument(help="Holds results files, at any depth.")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write.")],
    title: Annotated[str, Option(help="The heading of the index.")] = "retrobench leaderboards",
    strict: Annotated[
        bool, Option("--strict", help="Exit 1 if a submission is left out or renamed.")
    ] = False,
    force: Force = False,
) -> None:
    """Build a static site, with a board for each suite."""
    built = retrobench.site(folder, out=out, title=title, force=force)
    for problem in built.problems:
        log.warning("warning: %s %s", problem.file, problem.account)
    log.info("saved %s", built.pages[-1])
    if strict and built.problems:
        sys.exit(Exit.CHECK_FAILED)
