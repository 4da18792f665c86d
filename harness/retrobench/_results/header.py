"""The header of a result: which runs made it, with which methods, on which cells."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Annotated, Any

from msgspec import Meta, Struct

from retrobench._results.records import ProblemRecord
from retrobench._seeds import digest
from retrobench._suite.plan import Fit

FORMAT_VERSION = 2


class Run(Struct, kw_only=True, frozen=True):
    """One run of a suite."""

    name: str
    seed: Annotated[int, Meta(ge=0)]
    source: str = ""
    """The suite's name or file, as it was given."""
    plugins: list[str] = []
    command: str
    """The command that gives the same rows."""
    suite: dict[str, Any]
    """The suite as it was written, without its methods."""
    environment: dict[str, str]
    date: str | None = None
    """When the run ended, in ISO 8601 and UTC."""
    commit: str | None = None
    """The git commit that was checked out in the working folder."""
    commit_date: str | None = None
    dirty: bool | None = None
    """Whether tracked files differed from that commit."""


class Method(Struct, kw_only=True, frozen=True):
    """A method, with enough about it to build it again."""

    label: str
    use: dict[str, Any] = {}
    """The method as a suite would write it."""
    parameters: dict[str, Any] = {}
    distribution: str | None = None
    version: str | None = None
    source_digest: str | None = None
    libraries: dict[str, str] = {}
    """The version of each library that was loaded in the method's worker."""
    fit: Fit = "none"
    author: str | None = None
    url: str | None = None
    added: bool = False
    """Whether the run added it to the suite, so that its paths are relative to the run's folder."""


class Cell(Struct, frozen=True):
    """A cell's count of problems, and a fingerprint of them and of the scoring rules."""

    cell: str
    problems: int
    fingerprint: str


class Header(Struct, kw_only=True, frozen=True):
    """Line 1 of a results file."""

    format: str = "retrobench"
    format_version: int = FORMAT_VERSION
    track: str
    scoring_version: int
    runs: Annotated[list[Run], Meta(min_length=1)]
    methods: Annotated[list[Method], Meta(min_length=1)]
    cells: list[Cell]
    notes: list[str] = []


def describe_cells(problems: Iterable[ProblemRecord]) -> list[Cell]:
    prints = defaultdict(list)
    for problem in problems:
        prints[problem.cell].append(problem.fingerprint)
    return [Cell(cell, len(each), digest(sorted(each), length=16)) for cell, each in prints.items()]
