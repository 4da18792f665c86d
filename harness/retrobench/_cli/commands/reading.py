"""Leaderboards and comparisons."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import Exit, show
from retrobench._cli.options import Force, Format, Only, ResultsFiles, conditions
from retrobench._files import check_writable, replacing

app = typer.Typer()


@app.command()
def leaderboard(
    results: ResultsFiles,
    metric: Annotated[
        list[str] | None, Option(metavar="M", help="Order by this, and show it for each group.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="KEY", help="Group by map, n, noise, family, series, protocol, cell or none."
        ),
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Keep just these cells. Repeatable.")
    ] = None,
    only: Only = None,
    spread: Annotated[
        Literal["ci", "sd"], Option(help="95% interval or standard deviation.")
    ] = "ci",
    format: Format = "terminal",
) -> None:
    """Print the leaderboard of one or more results files, at one seed or several."""
    board = retrobench.leaderboard(
        *results,
        metric=metric or [],
        by=by or None,
        where=conditions(where),
        only=only or [],
        spread=spread,
    )
    show(board.render(format))


@app.command()
def compare(
    old: Annotated[Path, Argument(help="The baseline's results.")],
    new: Annotated[Path, Argument(help="The results to judge.")],
    tolerance: Annotated[
        float | None,
        Option(
            help="Bits of log2 rank [default: 0.05], or a share of the horizon [default: 0.02]."
        ),
    ] = None,
    only: Only = None,
    format: Format = "terminal",
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    force: Force = False,
    strict: Annotated[
        bool, Option("--strict", help="Exit 1 also on a loss that is left undecided.")
    ] = False,
) -> None:
    """Compare two runs; exit 1 on a regression."""
    if junit:
        check_writable(junit, ".xml", force=force)
    verdict = retrobench.compare(old, new, tolerance=tolerance, only=only or [])
    if junit:
        with replacing(junit) as stream:
            stream.write(verdict.junit().encode())
    show(verdict.render(format))
    if verdict.regressions or (strict and verdict.undecided):
        sys.exit(Exit.CHECK_FAILED)
