"""Leaderboards and comparisons, from results alone."""

from collections.abc import Iterable, Mapping, Sequence

from retrobench._analysis import comparison
from retrobench._analysis.standings import Standings
from retrobench._api.arguments import listed, names
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError
from retrobench._render.comparison import Verdict
from retrobench._render.leaderboard import Leaderboard, Spread
from retrobench._results.pool import pool
from retrobench._results.results import Results
from retrobench._tracks.track import track_named


def leaderboard(
    *results: ResultsSource,
    metric: str | Iterable[str] = (),
    by: str | Iterable[str] | None = None,
    where: Mapping[str, object] | None = None,
    only: str | Iterable[str] = (),
    spread: Spread = "ci",
) -> Leaderboard:
    """The leaderboard of one or more results of a suite.

    Args:
        *results: Results or their files. Those of one seed are merged, and seeds are pooled.
        metric: Metrics to show. The first orders the methods, and is shown for each group.
        by: The keys to group the cells by, `"cell"` for each alone, or `"none"` for no groups.
        where: For some keys, the value or values that a cell must have in order to be kept.
        only: The methods to keep.
        spread: `"ci"` for 95% intervals, or `"sd"` for standard deviations.
    """
    parts = [load(source) for source in results]
    return Leaderboard(standings_of(parts, metric=metric, by=by, where=where, only=only), spread)


def standings_of(
    parts: Sequence[Results],
    *,
    metric: str | Iterable[str] = (),
    by: str | Iterable[str] | None = None,
    where: Mapping[str, object] | None = None,
    only: str | Iterable[str] = (),
) -> Standings:
    """The numbers behind `leaderboard`, which has the same parameters."""
    if not parts:
        raise InputError("a leaderboard needs results")
    whole = pool(parts, names(only))
    scoring = track_named(whole.track).scoring
    conditions: dict[str, Sequence[object]] = {k: listed(v) for k, v in (where or {}).items()}
    scoring.check_keys(list(conditions))
    keys = None if by is None else [key for key in names(by) if key != "none"]
    return Standings(whole.select(conditions), scoring, names(metric), keys, whole)


def compare(
    old: ResultsSource,
    new: ResultsSource,
    *,
    tolerance: float | None = None,
    only: str | Iterable[str] = (),
) -> Verdict:
    """What changed for each method and cell; `regressions` is empty if nothing got worse.

    Args:
        old: The baseline's results, or their file.
        new: The results to judge, of the same suite and seed.
        tolerance: The loss that a cell may show, in bits of mean log2 rank or as a share of the
            old horizon. By default it is 0.05 bits or 2%.
        only: Which of the old methods to judge.
    """
    before, after = load(old), load(new)
    if kept := names(only):
        before = before.select(only=kept)
        after = after.select(only=[label for label in before.methods if label in after.methods])
    return Verdict(comparison.compare(before, after, track_named(before.track).scoring, tolerance))
