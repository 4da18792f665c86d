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
from retrobench._errors import InputError, summary
from retrobench._files import check_writable, replacing, slug
from retrobench._render.history import History
from retrobench._render.site import MARK, BoardPage, board_html, index_html
from retrobench._results.file import SUFFIXES
from retrobench._results.verification import verified_methods
from retrobench._tracks.track import track_named

_UNUSABLE = (ValueError, TypeError, LookupError, ArithmeticError)
"""What an edited file can raise even though each of its rows is valid."""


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
    pages, files = [], dict[str, str]()
    for (name, _), submissions in sorted(suites.items()):
        if made := _drawn(_file_name(name, files), submissions, title, problems):
            pages.append(made[0])
            files[made[0].file] = made[1]
    if not pages:
        cause = f"; {problems[0].file} {problems[0].account}" if problems else ""
        raise InputError(f"{folder} has no results file that can be shown{cause}")
    files["index.html"] = index_html(pages, problems, title)
    for file in files:
        check_writable(out / file, ".html", force=force)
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
        except _UNUSABLE as error:
            cause = summary(error).removeprefix(f"{path}: ")
            problems.append(SubmissionProblem(file, f"is left out: {cause}."))
        else:
            verified = verified_methods(path).intersection(results.methods)
            suites[results.name, results.track].append(Submission(results, verified))
    return suites, problems


def _check_labels(standings: Standings) -> None:
    methods = standings.results.methods
    if taken := set(methods).intersection(standings.entrants[len(methods) :]):
        raise InputError(f"the label {min(taken)!r} is the name of a baseline")


def _drawn(
    file: str, submissions: list[Submission], title: str, problems: list[SubmissionProblem]
) -> tuple[BoardPage, str] | None:
    """A board and its HTML. If that fails, it is made again of the verified files alone."""
    left_out: list[SubmissionProblem] = []
    while submissions:
        try:
            page = _page(file, submissions, left_out)
            html = board_html(page, title)
        except _UNUSABLE as error:
            doubted = [each for each in submissions if not each.verified] or submissions
            account = f"is left out, as its board could not be drawn: {summary(error)}."
            left_out += [SubmissionProblem(each.results.source, account) for each in doubted]
            submissions = [each for each in submissions if each not in doubted]
        else:
            problems += page.problems
            return page, html
    problems += left_out
    return None


def _page(file: str, submissions: list[Submission], left_out: list[SubmissionProblem]) -> BoardPage:
    shown = board(submissions)
    shown.problems += left_out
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
