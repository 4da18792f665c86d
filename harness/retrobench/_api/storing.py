"""Results to and from their files."""

from pathlib import Path

from retrobench._results import file
from retrobench._results.results import Results
from retrobench._results.rows import check_rows
from retrobench._tracks.track import track_named
from retrobench._validation import within

ResultsSource = Results | Path | str


def save(results: Results, path: Path | str) -> None:
    """Writes a results file, whole or not at all. A name that ends in .gz is compressed."""
    file.save(results, Path(path))


def load(source: ResultsSource) -> Results:
    """Reads a results file, and refuses one that is truncated or damaged."""
    if isinstance(source, Results):
        return source
    results = file.load(Path(source))
    with within(source):
        schema = track_named(results.track).row
    check_rows(results, schema)
    return results
