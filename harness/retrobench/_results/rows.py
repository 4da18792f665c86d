"""Between the two tables and the rows of a file, each of which repeats its problem's facts."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from retrobench._errors import InputError
from retrobench._results.header import Header, describe_cells
from retrobench._results.records import ProblemRecord, Schema, ScoreRecord
from retrobench._results.results import Results

_encode = msgspec.json.Encoder().encode


def row_lines(results: Results) -> Iterator[bytes]:
    """The rows of one problem at a time: in each, the method, the facts and then the score."""
    openings = [_encode({"method": label})[:-1] + b"," for label in results.methods]
    scores = iter(results.scores)
    for problem in results.problems:
        facts, shared = _text_of(problem), len(_encode({"problem": problem.problem})) - 1
        yield b"".join(
            b"%s%s%s\n" % (opening, facts, _encode(next(scores))[len(opening) + shared :])
            for opening in openings
        )


def _text_of(problem: ProblemRecord) -> bytes:
    return _encode(problem)[1:-1] + b","


@dataclass(slots=True)
class _Found:
    problem: ProblemRecord
    scores: list[ScoreRecord | None]


class RowReader:
    """Takes rows in any order, and refuses one that is impossible, repeated or foreign."""

    def __init__(self, header: Header, schema: Schema) -> None:
        self._header = header
        self._labels = [method.label for method in header.methods]
        self._places = {label: place for place, label in enumerate(self._labels)}
        if len(self._places) < len(self._labels):
            raise InputError("its header is damaged: two methods have one label")
        self._decode_problem = msgspec.json.Decoder(schema.problem).decode
        self._decode_score = msgspec.json.Decoder(schema.score).decode
        self._found: dict[str, _Found] = {}
        self._lines_read = 1

    def read(self, lines: list[bytes]) -> None:
        decode, places, labels = self._decode_score, self._places, self._labels
        number, facts = self._lines_read, b"\n\n"
        try:
            for line in lines:
                number += 1
                # Neighbouring rows repeat the same text, which need not be parsed again.
                if not line.startswith(facts, line.find(b'"problem"')):
                    if line.isspace():
                        continue
                    found = self._problem_in(line)
                    problem, scores, facts = found.problem, found.scores, _text_of(found.problem)
                score = decode(line)
                if (place := places.get(score.method)) is None:
                    raise InputError(f"the header does not list the method {score.method!r}")
                if scores[place] is not None:
                    raise InputError("there are two rows for one problem and method")
                if cause := score.settle(problem):
                    raise InputError(cause)
                # Sharing these strings saves a third of the memory.
                score.method, score.problem, scores[place] = labels[place], problem.problem, score
        except (InputError, msgspec.ValidationError, OverflowError) as error:
            raise InputError(f"it is damaged or altered: line {number}: {error}") from None
        except (ValueError, RecursionError):
            raise InputError(
                f"it is truncated or damaged: line {number} is not JSON in UTF-8"
            ) from None
        self._lines_read = number

    def results(self, source: str) -> Results:
        problems = [found.problem for found in self._found.values()]
        self._check_cells(problems)
        scores = [score for found in self._found.values() for score in found.scores if score]
        if len(scores) < len(problems) * len(self._labels):
            found = next(found for found in self._found.values() if None in found.scores)
            raise InputError(
                f"rows are missing: {self._labels[found.scores.index(None)]!r} has none for "
                f"problem {found.problem.problem} of the cell {found.problem.cell!r}"
            )
        return Results(self._header, problems, scores, source)

    def _problem_in(self, line: bytes) -> _Found:
        problem = self._decode_problem(line)
        if found := self._found.get(problem.problem):
            if fact := found.problem.disagreement(problem):
                raise InputError(f"an earlier row of this problem has another {fact!r}")
            return found
        if cause := problem.contradiction():
            raise InputError(cause)
        found = self._found[problem.problem] = _Found(problem, [None] * len(self._labels))
        return found

    def _check_cells(self, problems: list[ProblemRecord]) -> None:
        present = {cell.cell: cell for cell in describe_cells(problems)}
        for cell in self._header.cells:
            if (have := present.pop(cell.cell, None)) != cell:
                raise InputError(
                    f"it is truncated or altered: the cell {cell.cell!r} does not match its "
                    f"fingerprint ({have.problems if have else 0} of {cell.problems} problems)"
                )
        if present or not problems:
            raise InputError("its rows are not those that its header lists")
