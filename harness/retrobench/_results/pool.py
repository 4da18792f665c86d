"""Results of one suite at several seeds as one, so that nobody gains by leaving a seed out."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import structs

from retrobench._errors import InputError, unknown
from retrobench._results.header import describe_cells
from retrobench._results.merge import merge
from retrobench._results.records import ProblemRecord, ScoreRecord
from retrobench._results.results import Results
from retrobench._suite.suite import matching

_PRESENTATION = {"name", "description", "seed", "timeout", "leaderboard"}
"""The keys of a suite in which its runs may differ and still be pooled."""


def pool(parts: Sequence[Results], only: Sequence[str] = ()) -> Results:
    """Merges the results of each seed, and then sets the seeds' problems side by side.

    Every method, or every one of `only`, must have been run at every seed.
    """
    by_seed = defaultdict(list)
    for part in parts:
        by_seed[part.header.runs[0].seed].append(part)
    seeds = {seed: merge(by_seed[seed]) for seed in sorted(by_seed)}
    first, *others = seeds.values()
    if not others:
        return first.select(only=only)
    for other in others:
        counterparts(first, other)
    labels = _shared_labels(seeds, only)
    problems: list[ProblemRecord] = []
    scores: list[ScoreRecord] = []
    draws: dict[tuple[str, str], str] = {}
    for seed, results in seeds.items():
        columns = [results.methods.index(label) for label in labels]
        for index, problem in enumerate(_renamed(results, seed, draws)):
            problems.append(problem)
            own = (results.score(index, column) for column in columns)
            scores += [structs.replace(score, problem=problem.problem) for score in own]
    header = structs.replace(
        first.header,
        runs=[run for results in seeds.values() for run in results.header.runs],
        methods=[first.header.methods[first.methods.index(label)] for label in labels],
        cells=describe_cells(problems),
        notes=list(dict.fromkeys(note for each in seeds.values() for note in each.header.notes)),
    )
    return Results(header, problems, scores, " + ".join(part.source for part in parts))


def counterparts(first: Results, other: Results) -> list[int]:
    """For each problem of `first`, the one in its place in the same suite at another seed."""
    if cause := _difference(first, other):
        raise InputError(
            f"{first.source} and {other.source} are not one suite at two seeds: {cause}"
        )
    order = [0] * len(first.problems)
    for cell, members in first.cells.items():
        for ours, theirs in zip(members, other.cells[cell], strict=True):
            order[ours] = theirs
    return order


def _difference(first: Results, other: Results) -> str | None:
    ours, theirs = first.header, other.header
    if (ours.track, ours.scoring_version) != (theirs.track, theirs.scoring_version):
        return "their tracks or scoring versions differ"
    for cell in first.cells | other.cells:
        counts = [len(each.cells.get(cell, ())) for each in (first, other)]
        if counts[0] != counts[1]:
            return f"the cell {cell!r} has {counts[0]} problems in one and {counts[1]} in the other"
    written = [each.runs[0].suite for each in (ours, theirs)]
    for key in (written[0].keys() | written[1].keys()) - _PRESENTATION:
        if written[0].get(key) != written[1].get(key):
            return f"their suites differ in {key!r}"
    return None


def _shared_labels(seeds: dict[int, Results], only: Sequence[str]) -> list[str]:
    labels = list(dict.fromkeys(label for results in seeds.values() for label in results.methods))
    for name in only:
        if not matching(name, labels):
            raise unknown("method", name, labels)
    chosen = {label for name in only for label in matching(name, labels)}
    labels = [label for label in labels if not only or label in chosen]
    for seed, results in seeds.items():
        if absent := [label for label in labels if label not in results.methods]:
            raise InputError(
                f"cannot pool the seeds {', '.join(map(str, seeds))}: {absent[0]!r} was not run "
                f"at seed {seed}; run it with --seed {seed}, or leave it out with --only"
            )
    return labels


def _renamed(results: Results, seed: int, draws: dict[tuple[str, str], str]) -> list[ProblemRecord]:
    """The problems with ids of their own. A draw that an earlier seed had too keeps its name there.

    Listed starts and stored series are the same at every seed, and must not count twice.
    """
    names: dict[str, str] = {}
    for problem in results.problems:
        if problem.draw not in names:
            content = (problem.draw, problem.description)
            names[problem.draw] = draws.setdefault(content, f"{problem.draw}@{seed}")
    return [
        structs.replace(problem, problem=f"{problem.problem}@{seed}", draw=names[problem.draw])
        for problem in results.problems
    ]
