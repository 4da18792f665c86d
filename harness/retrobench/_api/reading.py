"""Leaderboards and comparisons, from results alone."""

from collections.abc import Iterable, Mapping, Sequence

from retrobench._analysis import comparison
from retrobench._analysis.standings import Standings
from retrobench._api.arguments import listed, names
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError
from retrobench._render.comparison import Verdict
from retrobench._render.leaderboard import Leaderboard, Spread
from retrobench._results.merge import merge
from retrobench._tracks.track import track_named


def leaderboard(
    *results: ResultsSource,
    metric: str | Iterable[str] = (),
    by: str | Iterable[str] | None = None,
    where: Mapping[str, object] | None = None,
    only: str | Iterable[str] = (),
    spread: Spread = "ci",
) -> Leaderboard:
    """The leaderboard of one or more results, merged.

    The first `metric` orders it and is shown for each group of `by` ("none" for no groups).
    `where` keeps the cells whose key has the given value, or one of the given values.
    """
    if not results:
        raise InputError("a leaderboard needs results")
    merged = merge([load(source) for source in results])
    scoring = track_named(merged.track).scoring
    conditions: dict[str, Sequence[object]] = {k: listed(v) for k, v in (where or {}).items()}
    scoring.check_keys(list(conditions))
    keys = None if by is None else [key for key in names(by) if key != "none"]
    chosen = merged.select(conditions, names(only))
    return Leaderboard(Standings(chosen, scoring, names(metric), keys), spread)


def compare(
    old: ResultsSource,
    new: ResultsSource,
    *,
    tolerance: float | None = None,
    only: str | Iterable[str] = (),
) -> Verdict:
    """What changed for each method and cell; `regressions` is empty if nothing got worse.

    `tolerance` is in bits of mean log2 rank, or a share of the old horizon. `only` judges just
    these of the old methods.
    """
    before, after = load(old), load(new)
    if kept := names(only):
        before = before.select(only=kept)
        after = after.select(only=[label for label in before.methods if label in after.methods])
    return Verdict(comparison.compare(before, after, track_named(before.track).scoring, tolerance))
