"""The report and the history, from results alone."""

import math
import typing
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from retrobench._analysis.charts import sentences
from retrobench._analysis.history import Against, timeline
from retrobench._analysis.overview import cells_chart, cost_chart, summary_chart
from retrobench._analysis.standings import Standings
from retrobench._api.arguments import listed, names
from retrobench._api.reading import compare, standings_of
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError, unknown
from retrobench._files import check_writable, replacing
from retrobench._render.comparison import Verdict
from retrobench._render.figures import save_chart
from retrobench._render.history import History
from retrobench._render.report import Report, Section
from retrobench._results.merge import merge
from retrobench._results.results import Results
from retrobench._suite.suite import matching
from retrobench._tracks.track import track_named

Where = Mapping[str, object] | None


def report(
    *results: ResultsSource,
    out: Path | str | None = None,
    baseline: ResultsSource | Sequence[ResultsSource] = (),
    tolerance: float | None = None,
    only: str | Iterable[str] = (),
    where: Where = None,
    figures: Path | str | None = None,
    figure_format: Literal["svg", "pdf", "png"] = "svg",
    force: bool = False,
) -> Report:
    """The report on results of either track or both, with its tables and figures.

    Args:
        *results: Results or their files. Those of one seed are merged, and seeds are pooled.
        out: The page to write, if any. It needs no other file and no network.
        baseline: Earlier results, or their files. The report then shows what changed.
        tolerance: The loss since the baseline that a cell may show, as in `compare`.
        only: The methods to keep. A track that has none of them is left out.
        where: For some keys, the value or values that a cell must have in order to be kept.
            Each track is narrowed by the keys that it has.
        figures: A folder in which to save each figure too.
        figure_format: The format of those files.
        force: Whether to replace files that retrobench did not write.
    """
    if out is not None:
        check_writable(Path(out), ".html", ".htm", force=force)
    current, earlier = _by_track(results), _by_track(listed(baseline))
    if not current:
        raise InputError("a report needs results")
    if strays := [old[0].source for track, old in earlier.items() if track not in current]:
        raise InputError(f"the baseline {strays[0]} is of another track than the results")
    if tolerance is not None and not earlier:
        raise InputError("a tolerance needs a baseline to compare with")
    every = [part for parts in current.values() for part in parts]
    kept = _checked(every, only, where)
    sections = []
    for track, parts in current.items():
        own, conditions = _own_names(parts, kept), _own_conditions(parts[0], where)
        if own or not kept:
            standings = standings_of(parts, where=conditions, only=own)
            old = earlier.get(track)
            changes = _changes(old, parts, own, conditions, tolerance) if old else None
            sections.append(section_of(standings, changes))
    made = Report(sections)
    if figures is not None:
        _save_figures(sections, Path(figures), figure_format, force)
    if out is not None:
        page = made.html().encode()
        with replacing(Path(out)) as stream:
            stream.write(page)
    return made


def history(
    *results: ResultsSource,
    metric: str | None = None,
    only: str | Iterable[str] = (),
    where: Where = None,
    tolerance: float | None = None,
    against: Against = "previous",
) -> History:
    """Follows each method over commits, and marks those at which the gate would have failed.

    Args:
        *results: Results or their files, in any order. They are put in the order of their commits.
        metric: The metric to follow. By default it is the one that orders the leaderboard.
        only: The methods to follow.
        where: For some keys, the value or values that a cell must have in order to be kept.
        tolerance: The loss that a cell may show, as in `compare`.
        against: Whether each version is judged against the `previous` one or the `first`.
    """
    if against not in typing.get_args(Against):
        raise unknown("baseline", against, typing.get_args(Against))
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise InputError(f"the tolerance must be a number that is not negative, not {tolerance}")
    parts = list(map(load, results))
    if not parts:
        raise InputError("a history needs results")
    kept, suites = _checked(parts, only, where), defaultdict(list)
    for part in parts:
        if (own := _own_names([part], kept)) or not kept:
            suites[part.track, part.name].append(part.select(_own_conditions(part, where), own))
    return History(
        [
            timeline(each, track_named(track).scoring, names(metric), tolerance, against)
            for (track, _), each in suites.items()
        ]
    )


def section_of(standings: Standings, changes: Verdict | None = None) -> Section:
    shared = [summary_chart(standings), cost_chart(standings), cells_chart(standings)]
    charts = [*shared, *track_named(standings.results.track).charts(standings)]
    flagged = ", ".join(label for label in standings.results.methods if label in standings.flags)
    note = f"Flagged, and so not drawn: {flagged}." * bool(flagged)
    drawn = [replace(chart, note=sentences(chart.note, note)) for chart in charts if chart.panels]
    return Section(standings, drawn, changes)


def _by_track(sources: Iterable[ResultsSource]) -> dict[str, list[Results]]:
    parts = defaultdict(list)
    for results in map(load, sources):
        parts[results.track].append(results)
    return parts


def _checked(parts: Sequence[Results], only: str | Iterable[str], where: Where) -> list[str]:
    """The names in `only`. Each of them, and each key of `where`, must be known to some part."""
    labels = list({label: None for part in parts for label in part.methods})
    keys = {key for part in parts for key in _keys(part)}
    for name in (kept := names(only)):
        if not matching(name, labels):
            raise unknown("method", name, labels)
    for key in where or {}:
        if key not in keys:
            raise unknown("key", key, keys)
    return kept


def _keys(part: Results) -> list[str]:
    return [*track_named(part.track).scoring.cell_keys, "cell"]


def _own_names(parts: Sequence[Results], kept: Sequence[str]) -> list[str]:
    return [name for name in kept if any(matching(name, part.methods) for part in parts)]


def _own_conditions(part: Results, where: Where) -> dict[str, list[object]]:
    return {key: listed(value) for key, value in (where or {}).items() if key in _keys(part)}


def _changes(
    earlier: Sequence[Results],
    current: Sequence[Results],
    kept: Sequence[str],
    conditions: Mapping[str, Sequence[object]],
    tolerance: float | None,
) -> Verdict:
    """The gate takes one seed: the baseline's, which the results must have too."""
    old = merge(earlier)
    at_its_seed = [p for p in current if p.header.runs[0].seed == old.header.runs[0].seed]
    new = merge(at_its_seed or current[:1])
    if kept and not _own_names([old], kept):
        raise InputError(f"the baseline {old.source} has none of the methods {', '.join(kept)}")
    before, after = (each.select(conditions, _own_names([each], kept)) for each in (old, new))
    return compare(before, after, tolerance=tolerance)


def _save_figures(sections: Sequence[Section], folder: Path, format: str, force: bool) -> None:
    files = {
        folder / f"{section.named(chart.name)}.{format}": (chart, section.palette)
        for section in sections
        for chart in section.charts
    }
    for path in files:
        check_writable(path, force=force)
    for path, (chart, palette) in files.items():
        save_chart(chart, palette, path, force=force)
