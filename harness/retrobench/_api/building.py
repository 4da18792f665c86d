"""Plugins and labelled problems, for use in other code."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from retrobench._api.arguments import PluginFiles, listed
from retrobench._contract.rankers import Example
from retrobench._errors import InputError
from retrobench._plugins import registry
from retrobench._plugins.call_syntax import format_call
from retrobench._plugins.hooks import KINDS, kind_named
from retrobench._plugins.parameters import Parameters
from retrobench._plugins.registry import Offer
from retrobench._render.printable import Printable, Tables
from retrobench._suite.suite import Document, Suite, SuiteSource, View
from retrobench._table import Table
from retrobench._tracks.retrodiction import planning
from retrobench._validation import within


def examples(
    cases: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    *,
    seed: int = 0,
    exclude: SuiteSource | None = None,
) -> list[Example]:
    """Labelled problems from cases written as in a suite, drawn as its `[[train]]` ones are.

    None shares its y with a test problem of the suite `exclude`.
    """
    tested = Document.read(exclude) if exclude is not None else Document({}, "", Path.cwd())
    suite = Suite(tested, "", tested.table.get("seed", 0), None, View(), [])
    with within(tested.source):
        held_out, _ = planning.test_questions(suite)
    own = Document({"train": listed(cases)}, "the cases", Path.cwd())
    return planning.training_set(replace(suite, document=own, seed=seed), held_out).examples(
        (seed,)
    )


def catalogue(kind: str | None = None, *, plugins: PluginFiles = ()) -> Printable:
    """The plugins of one kind, with their parameters, or of all kinds."""
    with registry.with_files(listed(plugins)) as known:
        tables = []
        for each in [kind_named(kind)] if kind else KINDS:
            rows = [_described(claims, bool(kind)) for claims in known.entries(each).values()]
            tables.append(
                Table(KINDS[each].partition("_")[2], ["name", "what it is"], rows, prose=True)
            )
        if known.broken:
            tables.append(
                Table("broken", ["what is wrong"], [[text] for text in known.broken], 0, prose=True)
            )
    return Tables(*tables)


def _described(claims: list[Offer], parameters: bool) -> list[str]:
    entry = claims[0]
    try:
        target = registry.current().find(entry.kind, entry.name).loaded
        if entry.kind == "suite":
            return [entry.name, str(Document.read(Path(target)).table.get("description", ""))]
        text = (inspect.getdoc(target) or "").partition("\n")[0]
        if parameters and (taken := Parameters(target)).annotations:
            values = {name: taken.defaults.get(name, "...") for name in taken.annotations}
            text += " " + format_call("", values)
    except InputError as error:
        text = f"Unavailable: {error}"
    return [entry.name, text]
