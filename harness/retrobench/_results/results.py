"""Results in memory. They are always complete: every method has a score for every problem."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic

import msgspec
import numpy as np
from numpy.typing import NDArray

from retrobench._errors import InputError, unknown
from retrobench._results.header import Header, describe_cells
from retrobench._results.records import P, S
from retrobench._suite.plan import FAILURES
from retrobench._suite.suite import matching


@dataclass(frozen=True, eq=False, repr=False)
class Results(Generic[P, S]):
    """What `run` returns and a results file holds: a header and two tables.

    Attributes:
        header: The runs, methods and cells.
        problems: The facts of each problem.
        scores: For each problem in turn, a score for each method, in the order of `methods`.
        source: Where the results came from, for messages.
    """

    header: Header
    problems: Sequence[P]
    scores: Sequence[S]
    source: str = "the results"
    _columns: dict[str, NDArray[Any]] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return (
            f"<Results of {self.name}: {len(self.problems)} problems, {len(self.methods)} methods>"
        )

    @property
    def track(self) -> str:
        """`retrodiction` or `forecast`."""
        return self.header.track

    @property
    def name(self) -> str:
        """The name of the suite."""
        return " + ".join(dict.fromkeys(run.name for run in self.header.runs))

    @cached_property
    def methods(self) -> list[str]:
        """The methods' labels."""
        return [method.label for method in self.header.methods]

    @cached_property
    def cells(self) -> dict[str, list[int]]:
        """For each cell, the positions of its problems."""
        cells = defaultdict(list)
        for index, problem in enumerate(self.problems):
            cells[problem.cell].append(index)
        return dict(cells)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of the results file, as dicts that `pandas.DataFrame` takes."""
        return list(map(self._row, range(len(self.scores))))

    @cached_property
    def failures(self) -> list[dict[str, Any]]:
        """The rows in which a method raised, hung, died or gave an answer that is not valid."""
        return list(map(self._row, self._failed_positions))

    @property
    def failed(self) -> list[tuple[P, S]]:
        """The records behind `failures`."""
        return [(self._problem_at(place), self.scores[place]) for place in self._failed_positions]

    def score(self, problem: int, method: int) -> S:
        """One score, by the positions of its problem and its method."""
        return self.scores[problem * len(self.methods) + method]

    def scores_of(self, method: int) -> Sequence[S]:
        """The scores of the method at this position, problem by problem."""
        return self.scores[method :: len(self.methods)]

    def column(self, key: str) -> NDArray[Any]:
        """A field of the scores, as problems × methods, with NaN where there is no value."""
        return self._array(self.scores, key).reshape(-1, len(self.methods))

    def fact(self, key: str) -> NDArray[Any]:
        """A numeric field of the problems, with NaN where there is no value."""
        return self._array(self.problems, key)

    def select(
        self, where: Mapping[str, Sequence[object]] | None = None, only: Sequence[str] = ()
    ) -> "Results[P, S]":
        """A part of the results.

        Args:
            where: For some facts, the values that a problem may have in order to be kept.
            only: The methods to keep, or none to keep all.
        """
        if not where and not only:
            return self
        for name in only:
            if not matching(name, self.methods):
                raise unknown("method", name, self.methods)
        labels = {label for name in only for label in matching(name, self.methods)}
        methods = [i for i, label in enumerate(self.methods) if not only or label in labels]
        kept: Iterable[int] = range(len(self.problems))
        for key, wanted in (where or {}).items():
            values = list(map(attrgetter(key), self.problems))
            present = set(values)
            allowed = {value for each in wanted for value in _matching_values(key, each, present)}
            kept = [index for index in kept if values[index] in allowed]
        problems = [self.problems[index] for index in kept]
        if not problems:
            raise InputError("no problem meets all of the conditions")
        header = msgspec.structs.replace(
            self.header,
            methods=[self.header.methods[i] for i in methods],
            cells=describe_cells(problems),
        )
        scores = [self.score(index, method) for index in kept for method in methods]
        return Results(header, problems, scores, self.source)

    @cached_property
    def _failed_positions(self) -> list[int]:
        return np.flatnonzero(np.isin(self.column("status"), FAILURES)).tolist()

    def _problem_at(self, place: int) -> P:
        return self.problems[place // len(self.methods)]

    def _row(self, place: int) -> dict[str, Any]:
        score = self.scores[place]
        facts = msgspec.to_builtins(self._problem_at(place))
        return {"method": score.method} | facts | msgspec.to_builtins(score)

    def _array(self, records: Sequence[object], key: str) -> NDArray[Any]:
        if key not in self._columns:
            values = list(map(attrgetter(key), records))
            self._columns[key] = np.array(values, "U7") if key == "status" else numbers(values)
        return self._columns[key]


def numbers(values: list[Any]) -> NDArray[Any]:
    """Floats, or the values themselves if sums of their squares could overflow."""
    try:
        array = np.array(values, dtype=float)
        if not (np.isfinite(array) & (array > 2.0**400)).any():
            return array
    except OverflowError:
        pass
    return np.array([np.nan if value is None else value for value in values], dtype=object)


def _matching_values(key: str, wanted: object, present: set[Any]) -> list[Any]:
    found: list[Any]
    if all(isinstance(value, str) for value in present):
        found = matching(str(wanted), list(present))
    else:
        try:
            found = [value for value in present if value == float(str(wanted))]
        except ValueError:
            found = []
    if not found:
        raise unknown(key, wanted, map(str, present))
    return found
