"""Who wins, in words that claim no more than the draws show."""

from retrobench._analysis.leads import Lead
from retrobench._analysis.standings import Standings
from retrobench._table import number_text


def headline(standings: Standings) -> tuple[str, str]:
    """A title, and a sentence or two on the size of the lead and whether it could be luck."""
    if not standings.placed:
        return "No winner", "Every method is flagged."
    metric, (first, *rest) = standings.metrics[0], standings.placed
    leader = standings.entrants[first]
    value = standings.estimates(metric, standings.overall, intervals=False)[first].value
    score = number_text(value, metric.style)
    if not rest:
        kind = "that is not flagged" if len(standings.results.methods) > 1 else "in these results"
        return f"{leader}: {metric.label} {score}", f"It is the only method {kind}."
    beaten = standings.beaten_by(first)
    second = next((column for column in rest if column not in beaten), rest[0])
    rival, lead = standings.entrants[second], standings.lead(first, second)
    if lead is None:
        return f"{leader} comes first", f"Its {metric.label} is {score}."
    if abs(lead.value) < 1e-11:
        title = f"No winner: {leader} and {rival} tie"
        return title, f"Both have {metric.label} {score}{', which is capped' * lead.capped}."
    account = f"{leader} leads {rival} by {_amount(lead.value, metric.style)} in {metric.label}"
    if lead.low is None:
        return "No winner: there are too few draws to say", f"{account}, but {lead.withheld}."
    account += f" (95% interval {_span(lead, metric.style)})"
    if lead.capped:
        advice = f"but some forecasts of {rival} were still right at their last step; raise `steps`"
        return "No winner: the cap could reverse the lead", f"{account}, {advice}."
    if standings.winner is None:
        return "No clear winner", f"{account}, which could be luck."
    return f"{leader} wins", f"{account}, which is significant."


def _amount(value: float, style: str) -> str:
    """Never "0.00" for something that is not 0."""
    text = number_text(value, style)
    return text if text.strip("0.%") else f"{value:.1g}"


def _span(lead: Lead, style: str) -> str:
    return f"{number_text(lead.low, style)} to {number_text(lead.high, style)}"
