"""Listing, writing and checking plugins."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import Exit, plugins_silenced, show
from retrobench._cli.options import Format, Plugins

app = typer.Typer()


@app.command("list")
def list_(
    kind: Annotated[
        str | None, Argument(help="maps, starts, rankers, series, forecasters or suites.")
    ] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """List the plugins; for one kind, with their parameters."""
    with plugins_silenced():
        listing = retrobench.catalogue(kind, plugins=plugins or [])
    show(listing.render(format))


@app.command()
def new(
    kind: Annotated[str, Argument(help="ranker, map, start, series, forecaster or metric.")],
    name: Annotated[str, Argument(help="The plugin's name, such as my-ranker.")],
    folder: Annotated[Path | None, Option("--dir", metavar="DIR", help="[default: ./NAME]")] = None,
    source: Annotated[
        str | None,
        Option(metavar="URL", help="Where pip finds retrobench. [default: as for this copy]"),
    ] = None,
) -> None:
    """Write an installable package for a new plugin."""
    with plugins_silenced():
        written = retrobench.new(kind, name, folder, source=source)
    show(f"Wrote {written}. Next:\n\n" + f'  cd {written}\n  pip install -e ".[test]"\n  pytest')


@app.command()
def check(
    name: Annotated[str, Argument(help="A plugin, as NAME or NAME(key=value).")],
    kind: Annotated[str | None, Option(help="If plugins of several kinds have this name.")] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """Run the conformance checks on a plugin; exit 1 if one fails."""
    with plugins_silenced():
        findings = retrobench.check(name, kind=kind, plugins=plugins or [])
    show(findings.render(format))
    if findings.failures:
        sys.exit(Exit.CHECK_FAILED)
