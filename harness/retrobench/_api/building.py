"""Plugins and labelled problems, for use in other code."""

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
from retrobench._plugins.summaries import summary_of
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
    """Builds labelled problems, for training a ranker outside a run.

    Args:
        cases: One case or several, with the keys of a suite's `[[train]]` table.
        seed: The seed of the starts and the noise.
        exclude: A suite. No example shares its y with one of that suite's test problems.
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
    """Lists the plugins that are available.

    Args:
        kind: One kind of plugin, such as `rankers`, to list with their parameters. By default
            every kind is listed, without parameters.
        plugins: Python files that offer plugins which are not installed.
    """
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


def _described(claims: list[Offer], with_parameters: bool) -> list[str]:
    kind, name = claims[0].kind, claims[0].name
    try:
        offer = registry.current().find(kind, name)
        if kind == "suite":
            return [name, str(Document.read(Path(offer.loaded)).table.get("description", ""))]
        text = summary_of(offer, imported=with_parameters)
        if with_parameters and (taken := Parameters(offer.loaded)).annotations:
            values = {key: taken.defaults.get(key, "...") for key in taken.annotations}
            text += " " + format_call("", values)
    except InputError as error:
        text = f"Unavailable: {error}"
    return [name, text]
