"""The commands. Each calls the function of the Python API that has its name."""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

import retrobench
from retrobench._cli.console import Exit, log, plugins_silenced, show
from retrobench._cli.options import Format, Only, Plugins, ResultsFiles, conditions
from retrobench._files import check_writable, replacing, unused_path

app = typer.Typer(
    help="Benchmarks for retrodiction and forecasting in chaotic systems.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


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


@app.command()
def run(
    suite: Annotated[str, Argument(help="A suite's name, or a TOML file.")],
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="A .jsonl or .jsonl.gz file. [default: a new one in results/]"),
    ] = None,
    add: Annotated[
        list[str] | None,
        Option(metavar="METHOD", help="One more method, as NAME or NAME(key=value). Repeatable."),
    ] = None,
    only: Only = None,
    plugins: Plugins = None,
    seed: Annotated[int | None, Option(help="Instead of the suite's.")] = None,
    jobs: Annotated[
        int | None, Option(help="Workers. [default: as cores and memory allow]")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="The limit for one call.")
    ] = None,
    cache_dir: Annotated[
        Path | None, Option(metavar="DIR", help="[default: .retrobench-cache]")
    ] = None,
    no_cache: Annotated[
        bool, Option("--no-cache", help="Neither read nor write the cache.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    traceback: Annotated[bool, Option("--traceback", help="Show where methods raised.")] = False,
    format: Format = "terminal",
) -> None:
    """Run a suite, save its results and print the leaderboard."""
    if no_cache and cache_dir:
        raise retrobench.InputError("give --cache-dir or --no-cache, not both")
    if out:
        check_writable(out, ".jsonl", ".jsonl.gz")
    with plugins_silenced():
        results = retrobench.run(
            suite,
            add=add or [],
            only=only or [],
            seed=seed,
            plugins=plugins or [],
            jobs=jobs,
            timeout=timeout,
            cache=cache_dir or not no_cache,
            scheduler=scheduler,
        )
    try:
        out = out or unused_path(Path("results"), results.name, ".jsonl")
        retrobench.save(results, out)
    finally:
        show(retrobench.leaderboard(results).render(format))
    log.info("saved %s", out)
    if results.failures:
        _report_failures(results, traceback)
        sys.exit(Exit.METHOD_FAILED)


def _report_failures(results: "retrobench.Results", traceback: bool) -> None:
    from retrobench._render.escape import one_line

    kinds = defaultdict(list)
    for row in results.failures:
        kinds[row["method"], row["status"]].append(row)
    for (method, status), rows in kinds.items():
        log.error("%s", one_line(f"{method}: {status} in {len(rows)} row(s): {rows[0]['message']}"))
        if traceback and "traceback" in rows[0]:
            print(*map(one_line, rows[0]["traceback"].splitlines()), sep="\n", file=sys.stderr)
    if not traceback:
        log.info("--traceback shows where a method raised; `retrobench explain` replays it")


@app.command()
def leaderboard(
    results: ResultsFiles,
    metric: Annotated[
        list[str] | None, Option(metavar="M", help="Order by this, and show it for each group.")
    ] = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="KEY", help="Group by map, n, noise, family, series, protocol, cell or none."
        ),
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="Keep just these cells. Repeatable.")
    ] = None,
    only: Only = None,
    spread: Annotated[
        Literal["ci", "sd"], Option(help="95% interval or standard deviation.")
    ] = "ci",
    format: Format = "terminal",
) -> None:
    """Print the leaderboard of one or more results files."""
    board = retrobench.leaderboard(
        *results,
        metric=metric or [],
        by=by or None,
        where=conditions(where),
        only=only or [],
        spread=spread,
    )
    show(board.render(format))


@app.command()
def compare(
    old: Annotated[Path, Argument(help="The baseline's results.")],
    new: Annotated[Path, Argument(help="The results to judge.")],
    tolerance: Annotated[
        float | None,
        Option(
            help="Bits of log2 rank [default: 0.05], or a share of the horizon [default: 0.02]."
        ),
    ] = None,
    only: Only = None,
    format: Format = "terminal",
    junit: Annotated[Path | None, Option(metavar="FILE", help="Also write JUnit XML.")] = None,
) -> None:
    """Compare two runs; exit 1 on a regression."""
    verdict = retrobench.compare(old, new, tolerance=tolerance, only=only or [])
    if junit:
        check_writable(junit, ".xml")
        with replacing(junit) as stream:
            stream.write(verdict.junit().encode())
    show(verdict.render(format))
    if verdict.regressions:
        sys.exit(Exit.CHECK_FAILED)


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
def report(
    results: ResultsFiles,
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")] = Path(
        "report.html"
    ),
    baseline: Annotated[
        list[Path] | None, Option(metavar="OLD", help="Show what changed since these results.")
    ] = None,
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Also save each figure here.")
    ] = None,
    figure_format: Annotated[Literal["svg", "pdf", "png"], Option(help="For --figures.")] = "svg",
) -> None:
    """Write a self-contained HTML report."""
    retrobench.report(
        *results, out=out, baseline=baseline or [], figures=figures, figure_format=figure_format
    )
    log.info("saved %s", out)


@app.command()
def retrodict(
    map: Annotated[str, Option(help="A map, as NAME or NAME(key=value).")],
    n: Annotated[int, Option(help="How many steps led to y.")],
    y: Annotated[str, Option(help="The observed value; coordinates joined by a comma.")],
    exact: Annotated[
        bool, Option("--exact", help="y is exact, not rounded to its last place.")
    ] = False,
    noise: Annotated[float, Option(metavar="S", help="Noise at each step.")] = 0,
    ranker: Annotated[
        str | None, Option(help="[default: mdl, or levin past 2^24 candidates]")
    ] = None,
    top: Annotated[int, Option(metavar="K", help="How many starts to show.")] = 10,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the candidates (.svg, .pdf or .png).")
    ] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """List the likeliest starts of an orbit that ends at y."""
    with plugins_silenced():
        found = retrobench.retrodict(
            map, n, y, exact=exact, noise=noise, ranker=ranker, top=top, plugins=plugins or []
        )
    if plot:
        found.plot(plot)
    show(found.render(format))


@app.command()
def diagnose(
    series: Annotated[
        str, Argument(help="A series or a map, as NAME or NAME(key=value), or a data file.")
    ],
    column: Annotated[
        list[str] | None, Option(help="Of a data file: a heading, or a position from 0.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the figure (.svg, .pdf or .png).")
    ] = None,
    plugins: Plugins = None,
    format: Format = "terminal",
) -> None:
    """Describe a series: period, spectrum, Lyapunov exponents, randomness."""
    with plugins_silenced():
        found = retrobench.diagnose(
            series,
            column=[int(c) if c.isdigit() else c for c in column or []],
            plugins=plugins or [],
        )
    if plot:
        found.plot(plot)
    show(found.render(format))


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
    kind: Annotated[str, Argument(help="ranker, map, start, series or forecaster.")],
    name: Annotated[str, Argument(help="The plugin's name, such as my-ranker.")],
    folder: Annotated[Path | None, Option("--dir", metavar="DIR", help="[default: ./NAME]")] = None,
) -> None:
    """Write an installable package for a new plugin."""
    with plugins_silenced():
        written = retrobench.new(kind, name, folder)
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
