"""The pluggy hooks. Each returns `{name: class}`; a class may be given as "module:Class"."""

from collections.abc import Mapping
from pathlib import Path

import pluggy

from retrobench._errors import unknown

GROUP = "retrobench"
hookimpl = pluggy.HookimplMarker(GROUP)
_hookspec = pluggy.HookspecMarker(GROUP)


class Hooks:
    @_hookspec
    def retrobench_maps(self) -> Mapping[str, object] | None: ...
    @_hookspec
    def retrobench_starts(self) -> Mapping[str, object] | None: ...
    @_hookspec
    def retrobench_rankers(self) -> Mapping[str, object] | None: ...
    @_hookspec
    def retrobench_series(self) -> Mapping[str, object] | None: ...
    @_hookspec
    def retrobench_forecasters(self) -> Mapping[str, object] | None: ...
    @_hookspec
    def retrobench_metrics(self) -> Mapping[str, object] | None: ...
    @_hookspec
    def retrobench_suites(self) -> Mapping[str, Path | str] | None: ...


KINDS = {
    "map": "retrobench_maps",
    "start": "retrobench_starts",
    "ranker": "retrobench_rankers",
    "series": "retrobench_series",
    "forecaster": "retrobench_forecasters",
    "metric": "retrobench_metrics",
    "suite": "retrobench_suites",
}
"""Each kind of plugin, and its hook."""


def kind_named(text: str) -> str:
    """A kind, from its singular or its plural."""
    for kind, hook in KINDS.items():
        if text in (kind, hook.partition("_")[2]):
            return kind
    raise unknown("kind", text, KINDS)
