"""Putting together results from different people, so that nobody gains by leaving rows out."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec import structs

from retrobench._errors import InputError
from retrobench._results.header import Method
from retrobench._results.records import ProblemRecord, ScoreRecord
from retrobench._results.results import Results
from retrobench._validation import within


@dataclass(frozen=True)
class _Column:
    """One method's scores, in the order of the merged problems."""

    method: Method
    scores: Sequence[ScoreRecord]
    part: Results


def merge(parts: Sequence[Results]) -> Results:
    """Results of the same problems as one. The facts are those of the newest format."""
    if len(parts) == 1:
        return parts[0]
    base = max(parts, key=lambda part: part.header.format_version)
    columns: dict[str, _Column] = {}
    for part in parts:
        with within(f"cannot merge {base.source} and {part.source}"):
            order = _positions(base, part)
        for place, method in enumerate(part.header.methods):
            scores = part.scores_of(place)
            _add(columns, _Column(method, [scores[i] for i in order], part), base)
    header = structs.replace(
        base.header,
        runs=[run for part in parts for run in part.header.runs],
        methods=[column.method for column in columns.values()],
    )
    by_problem = zip(*(column.scores for column in columns.values()), strict=True)
    scores = [score for scores in by_problem for score in scores]
    return Results(header, base.problems, scores, " + ".join(part.source for part in parts))


def is_same_problem(
    first: Results, other: Results, ours: ProblemRecord, theirs: ProblemRecord
) -> bool:
    """Whether two records with one id ask the same of a method, whatever else they add."""
    if ours == theirs:
        return True
    if _same_format(first, other) and ours.fingerprint != theirs.fingerprint:
        return False
    return not ours.disagreement(theirs, ours.refined_facts)


def differences(first: Results, other: Results) -> list[str]:
    """Why two results are not of the same problems; empty if they are."""
    ours, theirs = (
        {cell: {each.problems[i].problem for i in members} for cell, members in each.cells.items()}
        for each in (first, other)
    )
    if ours == theirs:
        return []
    found = [
        f"the {what} is {a} in one and {b} in the other"
        for what, a, b in (
            ("track", first.track, other.track),
            ("scoring version", first.header.scoring_version, other.header.scoring_version),
            ("seed", first.header.runs[0].seed, other.header.runs[0].seed),
        )
        if a != b
    ]
    for cells, what in (
        ([cell for cell in ours if cell not in theirs], f"only {first.source} has"),
        ([cell for cell in theirs if cell not in ours], f"only {other.source} has"),
        ([c for c in ours if c in theirs and ours[c] != theirs[c]], "the problems differ in"),
    ):
        if cells:
            more = f" and {len(cells) - 3} more" if len(cells) > 3 else ""
            found.append(f"{what} {', '.join(map(repr, cells[:3]))}{more}")
    return found


def _positions(base: Results, part: Results) -> Sequence[int]:
    """Where `part` has each of the problems of `base`. Refuses other problems or other facts."""
    if part is base:
        return range(len(base.problems))
    if found := differences(base, part):
        raise InputError(f"their cells do not match: {'; '.join(found)}")
    place = {problem.problem: index for index, problem in enumerate(part.problems)}
    order = [place[problem.problem] for problem in base.problems]
    pairs = [(ours, part.problems[i]) for ours, i in zip(base.problems, order, strict=True)]
    same_format = _same_format(base, part)
    for ours, theirs in pairs:
        if fact := ours.disagreement(theirs, ("draw",) if same_format else ours.refined_facts):
            raise InputError(
                f"their facts differ: {fact!r} is {getattr(ours, fact)} in one and "
                f"{getattr(theirs, fact)} in the other, for problem {ours.problem} of the "
                f"cell {ours.cell!r}"
            )
    # Draws may go by other names, as long as they group the problems alike.
    draws = {(ours.draw, theirs.draw) for ours, theirs in pairs}
    if same_format and any(len(set(names)) < len(draws) for names in zip(*draws, strict=True)):
        raise InputError("their facts differ: they group their problems into other draws")
    return order


def _same_format(first: Results, other: Results) -> bool:
    return first.header.format_version == other.header.format_version


def _add(columns: dict[str, _Column], new: _Column, base: Results) -> None:
    """A method that is in several results is kept once, if its scores agree."""
    label = new.method.label
    known = columns.setdefault(label, new)
    if known is new or not (cell := _conflict(known, new, base)):
        return
    if known.method.version and new.method.version not in (None, known.method.version):
        # Two releases of one method may differ, and then both are shown.
        release = f"{label}@{new.method.version}"
        scores = [structs.replace(score, method=release) for score in new.scores]
        _add(columns, _Column(structs.replace(new.method, label=release), scores, new.part), base)
        return
    ours, theirs = (
        each.part.header.runs[0].environment.get("zlib_implementation") for each in (known, new)
    )
    zlibs = f" (they used different zlib implementations, {ours} and {theirs})" * (ours != theirs)
    raise InputError(
        f"cannot merge {known.part.source} and {new.part.source}: conflicting rows for {label!r} "
        f"in the cell {cell!r}{zlibs}; leave the method out of one run, or give it another label"
    )


def _conflict(known: _Column, new: _Column, base: Results) -> str | None:
    """The first cell in which the two columns disagree."""
    for cell, members in base.cells.items():
        ours, theirs = ([each.scores[i] for i in members] for each in (known, new))
        if not ours[0].agree(ours, theirs):
            return cell
    return None
