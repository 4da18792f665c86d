"""An estimate together with what must be said beside it, so that it is not taken for more."""

from dataclasses import dataclass

from retrobench._analysis.scoring import Metric
from retrobench._analysis.standings import Group, Standings
from retrobench._table import number_text


@dataclass(frozen=True)
class Reading:
    """One entrant's mean in one group, or the reason why none is shown."""

    value: float | None
    low: float | None = None
    high: float | None = None
    at_least: bool = False
    skipped: int = 0
    failed: int = 0
    absence: str = ""
    """`skipped` or `failed` if the method answered no problem of the group, or `flagged`."""

    @property
    def is_partial(self) -> bool:
        """Whether the mean counts some problems that the method did not answer."""
        return self.value is not None and bool(self.skipped or self.failed)

    @property
    def is_qualified(self) -> bool:
        """Whether the value is anything but a plain measurement."""
        return self.is_partial or (self.value is not None and self.at_least)

    def text(self, style: str) -> str:
        if self.value is None:
            return self.absence or number_text(None)
        return number_text(self.value, style) + "+" * self.at_least + "!" * self.is_partial


def readings(
    standings: Standings,
    metric: Metric,
    group: Group,
    *,
    intervals: bool = True,
    flagged: bool = False,
) -> list[Reading]:
    """A reading for each entrant. A flagged method has a value only if `flagged` asks for it."""
    skips, failures = standings.failures(group, ["skipped"]), standings.failures(group)
    found = []
    for column, estimate in enumerate(standings.estimates(metric, group, intervals=intervals)):
        skipped, failed = (skips[column], failures[column]) if column < len(skips) else (0, 0)
        if not flagged and standings.entrants[column] in standings.flags:
            found.append(Reading(None, absence="flagged"))
        elif skipped + failed == len(group.problems):
            absence = "failed" if failed else "skipped"
            found.append(Reading(None, skipped=skipped, failed=failed, absence=absence))
        else:
            numbers = estimate.value, estimate.low, estimate.high
            found.append(Reading(*numbers, estimate.at_least, skipped, failed))
    return found
