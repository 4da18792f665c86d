"""Options and arguments that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from retrobench import _formats
from retrobench._errors import InputError

Format = Annotated[_formats.Format, Option(help="How to write the output.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE.py", help="A file that offers plugins. Repeatable."),
]
Force = Annotated[
    bool, Option("--force", help="Replace a file even if retrobench did not write it.")
]
Jobs = Annotated[int | None, Option(help="Workers. [default: as cores and memory allow]")]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="The limit for one call.")]
Only = Annotated[list[str] | None, Option(metavar="A,B", help="Keep just these methods.")]
ResultsFiles = Annotated[list[Path], Argument(metavar="RESULTS...", help="Results files.")]


def conditions(texts: list[str] | None) -> dict[str, list[str]]:
    """`KEY=VALUE` options. Several values for one key mean any of them."""
    from retrobench._plugins.call_syntax import split_list

    found: dict[str, list[str]] = {}
    for text in texts or []:
        key, _, values = text.partition("=")
        if not split_list(values):
            raise InputError(f"write --where as KEY=VALUE, not {text!r}")
        found.setdefault(key.strip(), []).extend(split_list(values))
    return found
