"""Running a suite, and running it again to explain or verify its results."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import Exit, log, plugins_silenced, show
from retrobench._cli.options import Force, Format, Jobs, Only, Plugins, Timeout
from retrobench._errors import one_line
from retrobench._files import check_writable, unused_path

app = typer.Typer()
_RESULTS = Path("results")


@app.command()
def run(
    suite: Annotated[str, Argument(help="A suite's name, or a TOML file.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .jsonl or .jsonl.gz file. [default: a new one in results/]"),
    ] = None,
    save_forecasts: Annotated[
        Path | None, Option(metavar="FILE", help="Keep every forecast in this .npz file.")
    ] = None,
    force: Force = False,
    add: Annotated[
        list[str] | None,
        Option(metavar="METHOD", help="One more method, as NAME or NAME(key=value). Repeatable."),
    ] = None,
    only: Only = None,
    plugins: Plugins = None,
    seed: Annotated[int | None, Option(help="Instead of the suite's.")] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    cache_dir: Annotated[
        Path | None, Option(metavar="DIR", help="[default: .retrobench-cache]")
    ] = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor write the cache.")
    ] = False,
    resume: Annotated[
        bool, Option("--resume", help="Reuse the last run's answers, even of uncacheable plugins.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    author: Annotated[str | None, Option(help="Who wrote the added methods.")] = None,
    url: Annotated[str | None, Option(help="Where the added methods' source is.")] = None,
    traceback: Annotated[bool, Option("--traceback", help="Show where methods raised.")] = False,
    format: Format = "terminal",
) -> None:
    """Run a suite, save its results and print the leaderboard."""
    if no_cache and cache_dir:
        raise retrobench.InputError("give --cache-dir or --no-cache, not both")
    check_writable(
        out or unused_path(_RESULTS, "run", ".jsonl"), ".jsonl", ".jsonl.gz", force=force
    )
    with plugins_silenced():
        results = retrobench.run(
            suite,
            add=add or [],
            only=only or [],
            seed=seed,
            plugins=plugins or [],
            jobs=jobs,
            timeout=timeout,
            save_forecasts=save_forecasts,
            force=force,
            cache=cache_dir or not no_cache,
            resume=resume,
            scheduler=scheduler,
            author=author,
            url=url,
        )
    try:
        out = out or unused_path(_RESULTS, results.name, ".jsonl")
        retrobench.save(results, out, force=force)
    finally:
        board = retrobench.leaderboard(results)
        show(board.brief() if format == "terminal" else board.render(format))
    log.info("saved %s; `retrobench leaderboard %s --by cell` shows each cell", out, out)
    if results.failed:
        _report_failures(results, traceback)
        sys.exit(Exit.METHOD_FAILED)


def _report_failures(results: "retrobench.Results", traceback: bool) -> None:
    kinds = defaultdict(list)
    for _, score in results.failed:
        kinds[score.method, score.status].append(score)
    for (method, status), (first, *others) in kinds.items():
        log.error(
            "%s", one_line(f"{method}: {status} in {len(others) + 1} row(s): {first.message}")
        )
        if traceback and first.traceback:
            print(*map(one_line, first.traceback.splitlines()), sep="\n", file=sys.stderr)
    if not traceback:
        log.info("--traceback shows where a method raised; `retrobench explain` replays it")


@app.command()
def explain(
    results: Annotated[Path, Argument(help="A results file.")],
    method: Annotated[str, Option(help="A method's label.")],
    worst: Annotated[int, Option(metavar="K", help="How many problems to replay.")] = 3,
    problem: Annotated[
        str | None, Option(metavar="ID", help="Replay this problem instead.")
    ] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """Replay a method's worst problems in this process."""
    explained = retrobench.explain(
        results, method, worst=worst, problem=problem, plugins=plugins or [], catch=True
    )
    show(explained.render(format))


@app.command()
def verify(
    results: Annotated[Path, Argument(help="A results file.")],
    plugins: Plugins = None,
    suite: Annotated[
        str | None, Option(help="What they must be results of. [default: the suite of their name]")
    ] = None,
    sample: Annotated[float, Option(metavar="SHARE", help="Of the questions to replay.")] = 0.25,
    record: Annotated[
        bool, Option("--record", help="If they pass, leave a record beside them for `site`.")
    ] = False,
    jobs: Jobs = None,
    timeout: Timeout = None,
    format: Format = "terminal",
) -> None:
    """Check somebody's results by running them again; exit 1 if they do not hold."""
    with plugins_silenced():
        verification = retrobench.verify(
            results,
            plugins=plugins or [],
            suite=suite,
            sample=sample,
            record=record,
            jobs=jobs,
            timeout=timeout,
        )
    show(verification.render(format))
    if verification.failures:
        sys.exit(Exit.CHECK_FAILED)
