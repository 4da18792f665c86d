"""Running a suite."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from retrobench._analysis.standings import check_view
from retrobench._api.arguments import PluginFiles, listed, names
from retrobench._files import check_writable
from retrobench._plugins import registry
from retrobench._plugins.call_syntax import value_text
from retrobench._plugins.spec import name_of
from retrobench._results import file
from retrobench._results.assemble import assemble
from retrobench._results.results import Results
from retrobench._run.cache import DEFAULT_FOLDER
from retrobench._run.runner import Resources, execute
from retrobench._suite.plan import Plan
from retrobench._suite.suite import Document, Suite, SuiteSource
from retrobench._tracks.track import Track, track_named
from retrobench._validation import Settings, Whole, at, validated, within


class _Options(Settings):
    seed: Annotated[Whole, Field(ge=0)] | None
    jobs: Annotated[Whole, Field(ge=1, le=1024)] | None
    timeout: Annotated[float, Field(gt=0, le=1e6)] | None


def run(
    suite: SuiteSource,
    *,
    add: object = (),
    only: str | Iterable[str] = (),
    seed: int | None = None,
    plugins: PluginFiles = (),
    out: Path | str | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    cache: bool | Path | str = True,
    scheduler: str | None = None,
    progress: bool = True,
) -> Results:
    """Runs a suite, given as a name, a TOML file or a dict, and returns its results.

    `add` takes more methods: names, tables, classes or functions. `only` keeps just these of
    the suite's own. A method that fails does not raise: see `Results.failures`.
    """
    validated(_Options, {"seed": seed, "jobs": jobs, "timeout": timeout})
    if out is not None:
        check_writable(Path(out), *file.SUFFIXES)
    added, kept, files = listed(add), names(only), list(map(str, listed(plugins)))
    folder = DEFAULT_FOLDER if cache is True else Path(cache) if cache else None
    with registry.with_files(files):
        document = Document.read(suite)
        if seed is not None:
            document = replace(document, table=document.table | {"seed": seed})
        track, resolved, plan = planned(document, added, kept)
        outcomes = execute(resolved, plan, Resources(jobs, timeout, folder, scheduler, progress))
        options = {
            "--plugin": files,
            "--add": added,
            "--only": kept,
            "--seed": seed,
            "--timeout": timeout,
        }
        provenance = {
            "source": document.source,
            "plugins": files,
            "command": _command(document, options),
        }
        rules = {"track": track.name, "scoring_version": track.scoring_version}
        results = assemble(resolved, plan, outcomes, track.score_fields, provenance, rules)
    if out is not None:
        file.save(results, Path(out))
    return results


def planned(
    document: Document, add: Sequence[object] = (), only: Sequence[str] = ()
) -> tuple[Track, Suite, Plan]:
    """Checks all of a suite, and works out its questions."""
    with within(document.source), at("track"):
        track = track_named(document.table.get("track", "retrodiction"))
    suite = Suite.resolve(document, track.method_kind, track.keys, add, only)
    with within(document.source):
        with at("leaderboard"):
            check_view(suite.view, track.scoring)
        return track, suite, track.plan(suite)


def _command(document: Document, options: Mapping[str, object]) -> str:
    """The command that gives the same rows."""
    words = ["retrobench", "run", document.source]
    for option, values in options.items():
        for value in listed(values):
            words += [option, value_text(name_of(value) if callable(value) else value)]
    return shlex.join(words)
