"""A static site, from a folder of submitted results."""

import itertools
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from retrobench._analysis.history import timeline
from retrobench._analysis.standings import Standings
from retrobench._analysis.submissions import Submission, SubmissionProblem, board
from retrobench._api.reading import standings_of
from retrobench._api.reporting import section_of
from retrobench._api.storing import load
from retrobench._errors import InputError
from retrobench._files import check_writable, replacing, slug
from retrobench._render.history import History
from retrobench._render.site import MARK, BoardPage, site_files
from retrobench._results.file import SUFFIXES
from retrobench._results.verification import verified_methods
from retrobench._tracks.track import track_named


@dataclass(frozen=True)
class Site:
    """What `site` wrote.

    Attributes:
        pages: The files, with the index last.
        problems: The submissions that were left out or renamed. The pages list them too.
    """

    pages: list[Path]
    problems: list[SubmissionProblem]


def site(
    folder: Path | str,
    *,
    out: Path | str,
    title: str = "retrobench leaderboards",
    force: bool = False,
) -> Site:
    """Builds a static site with a board for each suite. A bad submission is listed, not shown.

    Args:
        folder: Holds results files at any depth, and the records that `verify` left beside them.
        out: The folder to write. Pages of an earlier site that are no longer wanted are removed.
        title: The heading of the index.
        force: Whether to replace files that retrobench did not write.
    """
    folder, out = Path(folder), Path(out)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    suites, problems = _submissions(folder)
    if not suites:
        cause = f"; {problems[0].file} {problems[0].account}" if problems else ""
        raise InputError(f"{folder} has no results file that can be shown{cause}")
    pages: list[BoardPage] = []
    for (name, _), submissions in sorted(suites.items()):
        pages.append(_page(_file_name(name, [page.file for page in pages]), submissions))
        problems += pages[-1].problems
    for file in ["index.html", *(page.file for page in pages)]:
        check_writable(out / file, ".html", force=force)
    files = site_files(pages, problems, title)
    for file, text in files.items():
        with replacing(out / file) as stream:
            stream.write(text.encode())
    for path in out.glob("board-*.html"):
        if path.name not in files and _is_page_of_a_site(path):
            path.unlink()
    return Site([out / file for file in files], problems)


def _submissions(
    folder: Path,
) -> tuple[dict[tuple[str, str], list[Submission]], list[SubmissionProblem]]:
    """The files that can be read, by suite and track, and the problems of the others."""
    suites, problems = defaultdict(list), []
    for path in sorted(folder.rglob("*")):
        if not path.name.endswith(SUFFIXES) or not path.is_file():
            continue
        file = path.relative_to(folder).as_posix()
        try:
            results = replace(load(path), source=file)
            _check_labels(Standings(results, track_named(results.track).scoring))
        except InputError as error:
            cause = str(error).removeprefix(f"{path}: ")
            problems.append(SubmissionProblem(file, f"is left out: {cause}."))
        else:
            verified = verified_methods(path).intersection(results.methods)
            suites[results.name, results.track].append(Submission(results, verified))
    return suites, problems


def _check_labels(standings: Standings) -> None:
    methods = standings.results.methods
    if taken := set(methods).intersection(standings.entrants[len(methods) :]):
        raise InputError(f"the label {min(taken)!r} is the name of a baseline")


def _page(file: str, submissions: list[Submission]) -> BoardPage:
    shown = board(submissions)
    standings = standings_of([entry.results for entry in shown.entries])
    versions = timeline(shown.versions, standings.scoring, [standings.metrics[0].name])
    return BoardPage(file, section_of(standings), shown, History([versions]))


def _file_name(suite: str, taken: Collection[str]) -> str:
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    names = (f"board-{slug(suite).lower()[:50]}{ending}.html" for ending in endings)
    return next(name for name in names if name not in taken)


def _is_page_of_a_site(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return MARK in stream.read(300)
