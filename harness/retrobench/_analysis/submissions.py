"""Which of the submitted results a suite's board shows, and what is wrong with the others.

All that a results file says is its submitter's word. So wherever two files compete, the one that
a verification vouches for prevails, whatever its date or its place in the folder.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from msgspec import structs

from retrobench._analysis.history import moment
from retrobench._errors import InputError
from retrobench._results.header import Method
from retrobench._results.merge import merge
from retrobench._results.results import Results


@dataclass(frozen=True)
class Submission:
    """A results file, and the labels in it that a verification vouches for."""

    results: Results
    verified: frozenset[str]


@dataclass(frozen=True)
class SubmissionProblem:
    """What is wrong with a file of a site's folder.

    Attributes:
        file: Its path within the folder.
        account: What became of it and why, as the rest of a sentence that begins with the file.
    """

    file: str
    account: str


@dataclass(frozen=True)
class Entry:
    """One method of one submission."""

    results: Results
    verified: bool

    @property
    def method(self) -> Method:
        return self.results.header.methods[0]

    @property
    def maker(self) -> tuple[str | None, ...]:
        return self.method.author, self.method.distribution


@dataclass
class Board:
    """The entries that are shown, most trusted first; all their versions; and the problems."""

    entries: list[Entry] = field(default_factory=list)
    versions: list[Results] = field(default_factory=list)
    problems: list[SubmissionProblem] = field(default_factory=list)


def board(submissions: Sequence[Submission]) -> Board:
    """Of the submissions to one suite."""
    found, by_label = Board(), defaultdict(list)
    for submission in _with_the_same_problems(submissions, found.problems):
        for column, label in enumerate(submission.results.methods):
            alone = _alone(submission.results, column, label)
            by_label[label].append(Entry(alone, label in submission.verified))
    for label, entries in by_label.items():
        _settle(label, entries, found)
    found.entries.sort(key=lambda entry: not entry.verified)
    return found


def _with_the_same_problems(
    submissions: Sequence[Submission], problems: list[SubmissionProblem]
) -> list[Submission]:
    """Those of the problem set that has the most verified methods, or else the most methods."""
    sets: list[list[Submission]] = []
    for submission in submissions:
        own = next((each for each in sets if not _mismatch(each[0], submission)), None)
        if own is None:
            sets.append(own := [])
        own.append(submission)

    def weight(members: list[Submission]) -> tuple[int, int]:
        verified = {label for each in members for label in each.verified}
        return len(verified), len({label for each in members for label in each.results.methods})

    main = max(sets, key=weight)
    for stray in (each for members in sets if members is not main for each in members):
        account = f"is left out, as its problems are not the board's: {_mismatch(main[0], stray)}."
        problems.append(SubmissionProblem(stray.results.source, account))
    return main


def _mismatch(first: Submission, other: Submission) -> str:
    try:
        merge([_alone(first.results, 0, "first"), _alone(other.results, 0, "other")])
    except InputError as error:
        prefix = f"cannot merge {first.results.source} and {other.results.source}: "
        return str(error).removeprefix(prefix)
    return ""


def _settle(label: str, entries: list[Entry], found: Board) -> None:
    """One label's entries are copies, versions by one maker, or rivals for the name."""
    trusted = [entry for entry in entries if entry.verified] or entries
    newest = max(trusted, key=lambda entry: moment(entry.results))
    versions, rivals = {moment(newest.results): newest}, []
    for entry in (each for each in entries if each is not newest):
        when = moment(entry.results)
        if entry.verified == newest.verified and entry.maker == newest.maker:
            versions.setdefault(when, entry)
        if versions.get(when) is entry or _agree(entry, newest):
            continue
        if entry.verified == newest.verified:
            rivals.append(entry)
        else:
            account = (
                f"has scores for {label!r} that are left out: they are not verified, and differ "
                f"from the verified ones in {newest.results.source}."
            )
            found.problems.append(SubmissionProblem(entry.results.source, account))
    if not rivals:
        found.entries.append(newest)
        found.versions += [entry.results for entry in versions.values()]
        return
    for entry in (newest, *rivals):
        name = f"{label} ({entry.results.source})"
        found.entries.append(replace(entry, results=_alone(entry.results, 0, name)))
        found.versions.append(found.entries[-1].results)
        account = f"shares the label {label!r} with other scores, so it is shown as {name!r}."
        found.problems.append(SubmissionProblem(entry.results.source, account))


def _agree(first: Entry, other: Entry) -> bool:
    try:
        return len(merge([first.results, other.results]).methods) == 1
    except InputError:
        return False


def _alone(results: Results, column: int, label: str) -> Results:
    """One method's part of the results, under this label."""
    method, scores = results.header.methods[column], results.scores_of(column)
    if label != method.label:
        scores = [structs.replace(score, method=label) for score in scores]
    header = structs.replace(results.header, methods=[structs.replace(method, label=label)])
    return Results(header, results.problems, scores, results.source)
