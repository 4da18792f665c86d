"""The cells in which a method is behind the leader by more than luck explains."""

from dataclasses import dataclass

from retrobench._analysis.leads import Lead
from retrobench._analysis.standings import Group, Standings


@dataclass(frozen=True)
class Losses:
    """One method against its rival: the leader or, for the leader itself, the runner-up."""

    rival: int
    lost: list[tuple[Group, Lead]]
    """The largest loss first."""
    won: int
    untested: int
    """The number of cells that have too few draws for a test."""
    cells: int


def losses(standings: Standings) -> dict[int, Losses]:
    """By the method's column. All the cells together have a 5% chance of a false finding."""
    metric, methods = standings.metrics[0], standings.order[: len(standings.results.methods)]
    counted = set(standings.cells_with(metric, standings.overall))
    cells = [cell for cell in standings.groups(["cell"]) if cell.cells[0] in counted]
    if len(methods) < 2:
        return {}
    leader, runner_up = methods[:2]
    leads = [standings.leads(leader, cell, tests=len(cells)) for cell in cells]
    found = {}
    for column in methods:
        own = [row[column] if column != leader else _reversed(row[runner_up]) for row in leads]
        clear = [pair for cell, lead in zip(cells, own, strict=True) for pair in _clear(cell, lead)]
        lost = sorted((pair for pair in clear if pair[1].value < 0), key=lambda pair: pair[1].value)
        untested = sum(lead is None or lead.low is None for lead in own)
        rival = runner_up if column == leader else leader
        found[column] = Losses(rival, lost, len(clear) - len(lost), untested, len(cells))
    return found


def _clear(cell: Group, lead: Lead | None) -> list[tuple[Group, Lead]]:
    return [(cell, lead)] if lead and lead.significant else []


def _reversed(lead: Lead | None) -> Lead | None:
    if lead is None:
        return None
    low, high = (None if end is None else -end for end in (lead.high, lead.low))
    return Lead(-lead.value, low, high, lead.withheld, lead.capped)
