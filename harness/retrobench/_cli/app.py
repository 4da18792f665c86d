"""The `retrobench` program, put together from its commands."""

from typing import Annotated

import typer
from typer import Option

from retrobench._cli.commands import contributing, reading, reporting, retrodicting, running, series
from retrobench._cli.console import show

app = typer.Typer(
    help="Benchmarks for retrodiction and forecasting in chaotic systems.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (running, reading, reporting, retrodicting, series, contributing):
    app.add_typer(commands.app)


def _version(asked: bool) -> None:
    if asked:
        from importlib import metadata

        show(f"retrobench {metadata.version('retrobench')}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, Option("--version", help="Show the version.", is_eager=True, callback=_version)
    ] = False,
) -> None:
    pass
