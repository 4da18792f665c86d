"""Running a suite."""

import datetime
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated

from pydantic import Field

from retrobench._analysis.standings import check_view
from retrobench._api.arguments import PluginFiles, listed, names
from retrobench._errors import InputError
from retrobench._files import check_writable
from retrobench._plugins import registry
from retrobench._plugins.call_syntax import value_text
from retrobench._plugins.resolving import name_of
from retrobench._results import assemble, file
from retrobench._results.environment import checkout, environment
from retrobench._results.header import Header, Run, describe_cells
from retrobench._results.results import Results
from retrobench._run.cache import DEFAULT_FOLDER
from retrobench._run.runner import Resources, execute
from retrobench._suite.plan import Answers, Plan
from retrobench._suite.suite import Document, Suite, SuiteSource
from retrobench._tracks.forecast import saving
from retrobench._tracks.track import Track, track_named
from retrobench._validation import Settings, TimeLimit, Whole, WorkerCount, at, validated, within


class _Options(Settings):
    seed: Annotated[Whole, Field(ge=0)] | None
    jobs: WorkerCount | None
    timeout: TimeLimit | None
    author: str | None
    url: str | None


@dataclass(frozen=True)
class Provenance:
    """What a result records of how it was asked for."""

    command: str = ""
    plugins: Sequence[str] = ()
    author: str | None = None
    url: str | None = None


def run(
    suite: SuiteSource,
    *,
    add: object = (),
    only: str | Iterable[str] = (),
    seed: int | None = None,
    plugins: PluginFiles = (),
    out: Path | str | None = None,
    save_forecasts: Path | str | None = None,
    force: bool = False,
    jobs: int | None = None,
    timeout: float | None = None,
    cache: bool | Path | str = True,
    resume: bool = False,
    scheduler: str | None = None,
    progress: bool = True,
    author: str | None = None,
    url: str | None = None,
) -> Results:
    """Runs a suite and returns its results.

    A method that fails does not raise an error here. It shows in `Results.failures`.

    Args:
        suite: The name of a suite, a TOML file, or a dict with the keys of such a file.
        add: One more method, or several: names, tables, classes, functions or instances.
        only: Which of the methods to run. Those in `add` always run.
        seed: A seed to use in place of the suite's.
        plugins: Python files that offer plugins which are not installed.
        out: A `.jsonl` or `.jsonl.gz` file to save the results in.
        save_forecasts: An `.npz` file to keep every forecast of a forecast suite in.
        force: Whether these may replace a file that retrobench did not write.
        jobs: The number of workers. By default there is one for each core, if memory allows.
        timeout: The seconds that one call may take, in place of the usual limit.
        cache: Whether to use the cache, or the folder to keep it in.
        resume: Whether to reuse the last run's answers from plugins that are not `cacheable`.
        scheduler: The address of a Dask scheduler to run on.
        progress: Whether to show progress on stderr.
        author: Who wrote the methods in `add`, unless their classes say so.
        url: Where the source of the methods in `add` is, unless their classes say so.
    """
    validated(_Options, dict(seed=seed, jobs=jobs, timeout=timeout, author=author, url=url))  # noqa: C408
    if resume and not cache:
        raise InputError("a run cannot be resumed without the cache")
    if out is not None:
        check_writable(Path(out), *file.SUFFIXES, force=force)
    if save_forecasts is not None:
        check_writable(Path(save_forecasts), ".npz", force=force)
    added, kept, files = listed(add), names(only), list(map(str, listed(plugins)))
    folder = DEFAULT_FOLDER if cache is True else Path(cache) if cache else None
    options = {"plugin": files, "add": added, "only": kept, "seed": seed, "timeout": timeout}
    with registry.with_files(files):
        document = Document.read(suite)
        if seed is not None:
            document = replace(document, table=document.table | {"seed": seed})
        track, resolved, plan = planned(document, added, kept)
        if save_forecasts is not None:
            plan = saving.keeping_forecasts(plan, len(resolved.methods))
        resources = Resources(jobs, timeout, folder, resume, scheduler, progress)
        provenance = Provenance(_command(document, options), files, author, url)
        answers = execute(resolved, plan, resources)
        results = results_of(track, resolved, plan, answers, provenance)
    if out is not None:
        file.save(results, Path(out))
    if save_forecasts is not None:
        saving.save_forecasts(plan, answers, Path(save_forecasts))
    return results


def planned(
    document: Document, add: Sequence[object] = (), only: Sequence[str] = ()
) -> tuple[Track, Suite, Plan]:
    """Checks all of a suite, and works out its questions."""
    with within(document.source), at("track"):
        track = track_named(document.table.get("track", "retrodiction"))
    suite = Suite.resolve(document, track.method_kind, track.keys, add, only)
    with within(document.source):
        plan = track.plan(suite)
        with at("leaderboard"):
            check_view(suite.view, track.scoring, track.further_metrics(plan))
        return track, suite, plan


def results_of(
    track: Track, suite: Suite, plan: Plan, answers: Answers, provenance: Provenance
) -> Results:
    problems, scores = assemble.tables(plan, answers, track.schema, track.score_fields)
    described = Run(
        name=suite.name,
        seed=suite.seed,
        source=suite.document.source,
        plugins=list(provenance.plugins),
        command=provenance.command,
        suite=assemble.as_json({k: v for k, v in suite.document.table.items() if k != "methods"}),
        environment=environment(),
        date=datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
        **asdict(checkout()),
    )
    credit = dict.fromkeys(suite.added, (provenance.author, provenance.url))
    header = Header(
        track=track.name,
        scoring_version=track.scoring_version,
        runs=[described],
        methods=[
            assemble.describe_method(
                spec, answers.traits[spec.label], *credit.get(spec.label, (None, None))
            )
            for spec in suite.methods
        ],
        cells=describe_cells(problems),
        notes=list(plan.notes),
    )
    return Results(header, problems, scores)


def _command(document: Document, options: Mapping[str, object]) -> str:
    """The command that gives the same rows."""
    words = ["retrobench", "run", document.source]
    for option, values in options.items():
        for value in listed(values):
            words += [f"--{option}", value_text(name_of(value) if callable(value) else value)]
    return shlex.join(words)
