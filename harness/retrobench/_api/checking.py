"""Helping a contributor: writing a new plugin's package, and checking a plugin."""

import inspect
import re
from pathlib import Path
from typing import Any

from retrobench._api.arguments import PluginFiles, listed
from retrobench._conformance.checks import Finding, findings
from retrobench._conformance.maps import map_checks
from retrobench._conformance.methods import forecaster_checks, ranker_checks
from retrobench._conformance.metrics import metric_checks
from retrobench._conformance.sources import series_checks, start_checks
from retrobench._contract.kinds import REQUIRED
from retrobench._errors import InputError, unknown
from retrobench._plugins import registry
from retrobench._plugins.hooks import kind_named
from retrobench._plugins.resolving import as_table, spec_from
from retrobench._plugins.spec import conforms
from retrobench._render.printable import Printable
from retrobench._scaffold.package import write_package
from retrobench._scaffold.source import installed_from
from retrobench._table import Table

_CHECKS = {
    "map": map_checks,
    "start": start_checks,
    "ranker": ranker_checks,
    "series": series_checks,
    "forecaster": forecaster_checks,
    "metric": metric_checks,
}


class Conformance(Printable):
    """The outcome of `check`.

    Attributes:
        findings: The result of each check.
        failures: The findings of the checks that failed.
    """

    def __init__(self, found: dict[str, list[Finding]]) -> None:
        self._found = found
        self.findings = [finding for each in found.values() for finding in each]
        self.failures = [finding for finding in self.findings if finding.status == "failed"]

    def tables(self) -> list[Table]:
        return [
            Table(
                title, ["check", "result", ""], [list(vars(f).values()) for f in each], prose=True
            )
            for title, each in self._found.items()
        ]


def check(plugin: object, *, kind: str | None = None, plugins: PluginFiles = ()) -> Conformance:
    """Runs the conformance checks on a plugin, in this process.

    Args:
        plugin: A plugin's name, a table with `use`, a class or a function.
        kind: The kind of plugin, if plugins of several kinds have this name.
        plugins: Python files that offer plugins which are not installed.
    """
    with registry.with_files(listed(plugins)) as known:
        kinds = [_checkable(kind)] if kind else _kinds_of(as_table(plugin)["use"], known)
        specs = [spec_from(each, plugin) for each in kinds]
        return Conformance(
            {f"The {s.kind} {s.label}": list(findings(_CHECKS[s.kind](s))) for s in specs}
        )


def new(
    kind: str, name: str, folder: Path | str | None = None, *, source: str | None = None
) -> Path:
    """Writes an installable package for a new plugin, and returns its folder.

    Args:
        kind: The kind of plugin, such as `ranker`.
        name: The plugin's name, in lower-case words joined by hyphens.
        folder: Where to write the package. By default it is a new folder with the plugin's name.
        source: The address that the package installs retrobench from, as pip takes it. By default
            it is the one that the running copy came from.
    """
    kind = _checkable(kind)
    if claims := registry.Registry().entries(kind).get(name):
        raise InputError(f"{claims[0].origin.title} already has a {kind} named {name!r}")
    address = source or installed_from()
    if not address or not re.fullmatch(r"[a-z+]+://\S+", address):
        raise InputError(
            "give --source the address to install retrobench from, "
            "such as git+https://HOST/OWNER/retrobench@COMMIT"
        )
    return write_package(kind, name, Path(folder or name), address)


def _checkable(kind: str) -> str:
    if (named := kind_named(kind)) not in _CHECKS:
        raise unknown("kind", kind, _CHECKS)
    return named


def _kinds_of(use: Any, known: registry.Registry) -> list[str]:
    if isinstance(use, str):
        if kinds := [kind for kind in _CHECKS if use in known.entries(kind)]:
            return kinds
        error = unknown("plugin", use, {name for kind in _CHECKS for name in known.entries(kind)})
        raise InputError("; ".join([str(error), *known.broken]))
    kinds = [kind for kind in REQUIRED if conforms(kind, use)]
    if not kinds and not inspect.isfunction(use):
        raise InputError(f"{use!r} has the methods of no kind of plugin")
    return kinds or ["ranker"]
