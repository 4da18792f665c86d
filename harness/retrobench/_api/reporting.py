"""The HTML report, from results alone."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from retrobench._analysis.charts import cost_chart
from retrobench._analysis.standings import Standings
from retrobench._api.arguments import listed
from retrobench._api.reading import compare
from retrobench._api.storing import ResultsSource, load
from retrobench._errors import InputError
from retrobench._files import check_writable, replacing
from retrobench._render.figures import save_chart
from retrobench._render.report import Section, page
from retrobench._results.merge import merge
from retrobench._results.results import Results
from retrobench._tracks.track import track_named


def report(
    *results: ResultsSource,
    out: Path | str,
    baseline: ResultsSource | Sequence[ResultsSource] = (),
    figures: Path | str | None = None,
    figure_format: Literal["svg", "pdf", "png"] = "svg",
    force: bool = False,
) -> None:
    """Writes one self-contained page, for either track or both.

    With a `baseline` it shows what changed. `figures` is a folder to save each figure in too.
    """
    check_writable(Path(out), ".html", ".htm", force=force)
    current, earlier = _by_track(results), _by_track(listed(baseline))
    if not current:
        raise InputError("a report needs results")
    if strays := [old.source for name, old in earlier.items() if name not in current]:
        raise InputError(f"the baseline {strays[0]} is of another track than the results")
    sections = []
    for name, merged in current.items():
        track = track_named(name)
        standings = Standings(merged, track.scoring)
        changes = compare(earlier[name], merged) if name in earlier else None
        sections.append(
            Section(standings, [cost_chart(standings), *track.charts(standings)], changes)
        )
    html = page(sections)
    with replacing(Path(out)) as stream:
        stream.write(html.encode())
    for section in sections if figures is not None else ():
        for chart in section.charts:
            name = f"{section.standings.results.track}-{chart.name}.{figure_format}"
            save_chart(chart, section.palette, Path(figures or ".") / name, force=force)


def _by_track(sources: Iterable[ResultsSource]) -> dict[str, Results]:
    parts = defaultdict(list)
    for results in map(load, sources):
        parts[results.track].append(results)
    return {track: merge(each) for track, each in parts.items()}
