"""Results to and from their files."""

from pathlib import Path

from retrobench._files import check_writable
from retrobench._results import file
from retrobench._results.results import Results
from retrobench._tracks.track import track_named

ResultsSource = Results | Path | str


def save(results: Results, path: Path | str, *, force: bool = False) -> None:
    """Writes a results file, whole or not at all.

    Args:
        results: What `run` or `load` returned.
        path: The file to write. A name that ends in `.gz` is compressed.
        force: Whether to replace a file that retrobench did not write.
    """
    check_writable(Path(path), *file.SUFFIXES, force=force)
    file.save(results, Path(path))


def load(source: ResultsSource) -> Results:
    """Reads a results file, and refuses one that is truncated, damaged or impossible.

    Args:
        source: A results file. Results that are already in memory are returned as they are.
    """
    if isinstance(source, Results):
        return source
    return file.load(Path(source), lambda track: track_named(track).schema)
