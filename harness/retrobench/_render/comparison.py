"""A comparison as tables, JSON and JUnit XML."""

from collections import Counter
from dataclasses import asdict
from typing import Any
from xml.etree import ElementTree

from retrobench._analysis.comparison import Comparison
from retrobench._analysis.judging import Change
from retrobench._errors import one_line
from retrobench._render.printable import Printable
from retrobench._table import Table, number_text

_SECTIONS = {
    "regression": "Regressions",
    "undecided": "Undecided",
    "improvement": "Improvements",
    "new": "New",
}


class Verdict(Printable):
    """The outcome of `compare`.

    Attributes:
        changes: What became of each method in each cell.
        regressions: The changes that fail the gate.
        undecided: The losses of random methods for which luck could not be ruled out or in.
    """

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self.undecided: list[Change] = comparison.undecided
        self.changes: list[Change] = comparison.changes
        self.regressions: list[Change] = comparison.regressions

    def tables(self) -> list[Table]:
        comparison = self._comparison
        counts = Counter(change.verdict for change in self.changes)
        tolerance = f"{comparison.tolerance:{'.1%' if comparison.relative else 'g'}}"
        notes = [
            f"Of {len(self.changes)} method-cells, {counts['regression']} regressed, "
            + f"{len(self.undecided)} could not be judged, " * bool(self.undecided)
            + f"{counts['improvement']} improved, {counts['unchanged']} held and {counts['new']} "
            f"are new. The metric is mean {comparison.metric}, with a tolerance of {tolerance}.",
            *(f"Changed: {change}" for change in comparison.environment),
        ]
        title = "PASS: no regression"
        if self.undecided:
            title = "UNDECIDED: a method with random numbers got worse, and that may be luck"
        tables = [Table("FAIL" if self.regressions else title, [], [], 0, notes)]
        for verdict, title in _SECTIONS.items():
            if changes := [change for change in self.changes if change.verdict == verdict]:
                rows = [[change.method, change.cell, _account(change)] for change in changes]
                tables.append(Table(title, ["method", "cell", "change"], rows, 2, prose=True))
        return tables

    def records(self) -> list[dict[str, Any]]:
        return list(map(asdict, self.changes))

    def junit(self) -> str:
        """A test case for each method and cell."""
        counts = {"tests": str(len(self.changes)), "failures": str(len(self.regressions))}
        counts["skipped"] = str(len(self.undecided))
        root = ElementTree.Element("testsuites", counts)
        suite = ElementTree.SubElement(root, "testsuite", counts, name="retrobench", errors="0")
        for change in self.changes:
            names = {"classname": one_line(change.method), "name": one_line(change.cell)}
            case = ElementTree.SubElement(suite, "testcase", names)
            if tag := {"regression": "failure", "undecided": "skipped"}.get(change.verdict):
                ElementTree.SubElement(case, tag, message=one_line(_account(change)))
        ElementTree.indent(root)
        return ElementTree.tostring(root, "utf-8", xml_declaration=True).decode() + "\n"

    def _document(self) -> object:
        outcome = {"regressed": bool(self.regressions), "undecided": bool(self.undecided)}
        return outcome | asdict(self._comparison)


def _account(change: Change) -> str:
    parts = [change.reason or ("not in the old results" if change.verdict == "new" else "")]
    if change.old is not None and change.new is not None:
        moved = f"{change.new - change.old:+.3f}"
        parts.insert(0, f"{number_text(change.old)} to {number_text(change.new)} ({moved})")
    if change.p_value is not None:
        parts.append(f"p = {change.p_value:.2g}")
    return "; ".join(filter(None, parts))
