"""Results in memory. They are always complete: every method has a row for every problem."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from retrobench._errors import InputError, unknown
from retrobench._seeds import digest
from retrobench._suite.plan import Row
from retrobench._suite.suite import matching

FAILURES = ("error", "invalid", "timeout", "crash")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    header: dict[str, Any]
    rows: list[Row]
    """Problem by problem, and within a problem in the order of `methods`."""
    source: str = "the results"
    """Where they came from, for messages."""
    _columns: dict[str, NDArray[Any]] = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"<Results of {self.name}: {len(self.problems)} problems, {len(self.methods)} methods>"
        )

    @property
    def track(self) -> str:
        return self.header["track"]

    @property
    def name(self) -> str:
        return " + ".join(dict.fromkeys(run["name"] for run in self.header["runs"]))

    @property
    def methods(self) -> list[str]:
        return [method["label"] for method in self.header["methods"]]

    @cached_property
    def problems(self) -> list[Row]:
        """Each problem's first row, for the fields that are the same in all of them."""
        return self.rows[:: len(self.methods)]

    @cached_property
    def failures(self) -> list[Row]:
        return [row for row in self.rows if row["status"] in FAILURES]

    @cached_property
    def cells(self) -> dict[str, list[int]]:
        """The problems of each cell."""
        cells = defaultdict(list)
        for index, row in enumerate(self.problems):
            cells[row["cell"]].append(index)
        return dict(cells)

    def column(self, key: str) -> NDArray[Any]:
        """Problems × methods. Floats, with NaN for no value, unless a number is past 2⁴⁰⁰."""
        if key not in self._columns:
            values = list(map(itemgetter(key), self.rows))
            array = np.array(values) if key == "status" else numbers(values)
            self._columns[key] = array.reshape(-1, len(self.methods))
        return self._columns[key]

    def select(
        self, where: Mapping[str, Sequence[object]] | None = None, only: Sequence[str] = ()
    ) -> "Results":
        """The problems whose fields have one of the given values, and the named methods."""
        if not where and not only:
            return self
        for name in only:
            if not matching(name, self.methods):
                raise unknown("method", name, self.methods)
        labels = {label for name in only for label in matching(name, self.methods)}
        methods = [i for i, label in enumerate(self.methods) if not only or label in labels]
        kept: Iterable[int] = range(len(self.problems))
        for key, wanted in (where or {}).items():
            present = {row[key] for row in self.problems}
            allowed = {value for each in wanted for value in _matching_values(key, each, present)}
            kept = [index for index in kept if self.problems[index][key] in allowed]
        width = len(self.methods)
        rows = [self.rows[index * width + method] for index in kept for method in methods]
        if not rows:
            raise InputError("no problem meets all of the conditions")
        header = self.header | {
            "methods": [self.header["methods"][i] for i in methods],
            "cells": describe_cells(rows[:: len(methods)]),
        }
        return Results(header, rows, self.source)


def numbers(values: list[Any]) -> NDArray[Any]:
    """Floats, or the values themselves if sums of their squares could overflow."""
    try:
        array = np.array(values, dtype=float)
        if not (np.isfinite(array) & (array > 2.0**400)).any():
            return array
    except OverflowError:
        pass
    return np.array([np.nan if value is None else value for value in values], dtype=object)


def describe_cells(problems: Iterable[Row]) -> list[dict[str, Any]]:
    """Each cell's fingerprint. A problem's id covers its data and the scoring rules."""
    ids = defaultdict(list)
    for row in problems:
        ids[row["cell"]].append(row["problem"])
    return [
        {"cell": cell, "problems": len(each), "fingerprint": digest(sorted(each), length=16)}
        for cell, each in ids.items()
    ]


def completed(header: dict[str, Any], rows: Sequence[Row], source: str) -> Results:
    """Results from rows in any order; refuses them if one is missing, repeated or foreign."""
    labels = [method["label"] for method in header["methods"]]
    by_key = {(row["problem"], row["method"]): row for row in rows}
    if len(by_key) != len(rows):
        raise InputError("it has two rows for one problem and method")
    problems = {row["problem"]: row for row in rows}
    found = {cell["cell"]: cell for cell in describe_cells(problems.values())}
    for cell in header["cells"]:
        have = found.pop(cell["cell"], {"problems": 0})
        if have != cell:
            raise InputError(
                f"it is truncated or altered: the cell {cell['cell']!r} does not match its "
                f"fingerprint ({have['problems']} of {cell['problems']} problems)"
            )
    try:
        ordered = [by_key[problem, label] for problem in problems for label in labels]
    except KeyError as error:
        problem, label = error.args[0]
        raise InputError(
            f"rows are missing: {label!r} has none for problem {problem} "
            f"of the cell {problems[problem]['cell']!r}"
        ) from None
    if found or not ordered or len(ordered) != len(rows):
        raise InputError("its rows are not those that its header lists")
    return Results(header, ordered, source)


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
