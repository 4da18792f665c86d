"""The cells in which a method is behind the leader by more than luck explains."""

from dataclasses import dataclass

from retrobench._analysis.leads import Lead
from retrobench._analysis.readings import readings
from retrobench._analysis.standings import Group, Standings


@dataclass(frozen=True)
class Losses:
    """One method against its rival: the leader or, for the leader itself, the runner-up."""

    rival: int
    lost: list[tuple[Group, Lead]]
    """The largest loss first."""
    unanswered: list[Group]
    """The cells in which it answered no problem and its rival did. They need no test."""
    won: int
    untested: int
    """The number of cells that have too few draws for a test."""
    cells: int


def losses(standings: Standings) -> dict[int, Losses]:
    """By the method's column. All the cells together have a 5% chance of a false finding."""
    metric, methods = standings.metrics[0], standings.placed
    counted = set(standings.cells_with(metric, standings.overall))
    cells = [cell for cell in standings.groups(["cell"]) if cell.cells[0] in counted]
    if len(methods) < 2:
        return {}
    leader, runner_up = methods[:2]
    leads = [standings.leads(leader, cell, tests=len(cells)) for cell in cells]
    means = [readings(standings, metric, cell, intervals=False) for cell in cells]
    found = {}
    for column in methods:
        rival = runner_up if column == leader else leader
        lost, unanswered, won, untested = [], [], 0, 0
        for cell, row, mean in zip(cells, leads, means, strict=True):
            lead = _reversed(row[runner_up]) if column == leader else row[column]
            if mean[column].absence and not mean[rival].absence:
                unanswered.append(cell)
            elif lead is None or lead.low is None:
                untested += 1
            elif lead.significant and lead.value < 0:
                lost.append((cell, lead))
            else:
                won += lead.significant
        lost.sort(key=lambda pair: pair[1].value)
        found[column] = Losses(rival, lost, unanswered, won, untested, len(cells))
    return found


def _reversed(lead: Lead | None) -> Lead | None:
    if lead is None:
        return None
    low, high = (None if end is None else -end for end in (lead.high, lead.low))
    return Lead(-lead.value, low, high, lead.withheld, lead.capped)
