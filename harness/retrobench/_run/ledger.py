"""What a run knows so far, and which calls it still has to make."""

from collections import defaultdict
from collections.abc import Sequence

from retrobench._suite.plan import Answers, Outcome, Plan, Row, Traits

STRIKES = 3
"""After this many time-outs in a row in a cell, a method is not tried on the rest of that cell."""
_GIVEN_UP = Outcome("timeout", message=f"not tried after {STRIKES} time-outs in a row in this cell")


class Ledger:
    """Questions go by their numbers in the plan. One question can serve several cells."""

    def __init__(self, plan: Plan, labels: Sequence[str]) -> None:
        self._plan = plan
        self.places: list[dict[str, int]] = [{} for _ in plan.questions]
        """For each question, its position among the questions of each cell that it serves."""
        self._cells: dict[str, list[int]] = defaultdict(list)
        for entry in plan.problems:
            cell, places = entry.row["cell"], self.places[entry.question]
            if cell not in places:
                places[cell] = len(self._cells[cell])
                self._cells[cell].append(entry.question)
        self.facts: dict[int, Sequence[Row]] = {}
        self.outcomes: dict[str, dict[int, Outcome]] = {label: {} for label in labels}
        self.traits = {label: Traits() for label in labels}
        self._last_tried: dict[str, dict[str, int]] = {label: {} for label in labels}
        """For each method, the position at which it was given up in a cell."""

    def is_probe(self, number: int, cacheable: bool) -> bool:
        """Whether a call is replayed: a cell's first, and its 2nd, 4th, 8th… if not cacheable."""
        places = self.places[number].values()
        return 0 in places if cacheable else any(place & (place + 1) == 0 for place in places)

    def is_due(self, label: str, number: int) -> bool:
        if number in self.outcomes[label]:
            return False
        limits = self._last_tried[label]
        return not limits or any(
            place <= limits.get(cell, place) for cell, place in self.places[number].items()
        )

    def record(self, label: str, number: int, outcome: Outcome) -> None:
        self.outcomes[label][number] = outcome
        if outcome.status == "timeout":
            for cell, place in self.places[number].items():
                self._count_strikes(label, cell, place)

    def answers(self) -> Answers:
        outcomes = {}
        for label, known in self.outcomes.items():
            limits = self._last_tried[label]
            # Calls past the strikes count for nothing, even those that another lane got to.
            outcomes[label] = [
                _GIVEN_UP
                if (cell := entry.row["cell"]) in limits
                and self.places[entry.question][cell] > limits[cell]
                else known[entry.question]
                for entry in self._plan.problems
            ]
        facts = [self.facts[number] for number in range(len(self.places))]
        return Answers(facts, outcomes, self.traits)

    def _count_strikes(self, label: str, cell: str, place: int) -> None:
        numbers, known, limits = self._cells[cell], self.outcomes[label], self._last_tried[label]
        for last in range(max(place, STRIKES - 1), min(place + STRIKES, len(numbers))):
            streak = map(known.get, numbers[last - STRIKES + 1 : last + 1])
            if all(outcome and outcome.status == "timeout" for outcome in streak):
                limits[cell] = min(limits.get(cell, last), last)
