"""Whether data alone show chaos: nonlinear determinism, and an exponent clearly above zero."""

from dataclasses import dataclass

from retrobench._numbers.types import Floats
from retrobench._tracks.forecast.diagnosis.embedding import Paced, without_spikes
from retrobench._tracks.forecast.diagnosis.exponent import Estimate, largest_exponent
from retrobench._tracks.forecast.diagnosis.surrogates import SurrogateTest, surrogate_test

_LEAST_GROWTH = 5
"""Nats by which an error must grow over the record, even at the low end of the interval.

Errors grow on a trend or a chirp too, but only in proportion to time.
"""


@dataclass(frozen=True)
class Verdict:
    test: SurrogateTest
    estimate: Estimate | None = None
    """None if there is no evidence of chaos."""
    reason: str = ""
    """Why there is none."""


def verdict_on(values: Floats) -> Verdict:
    """No column may be constant."""
    paced = Paced.of(values)
    test = surrogate_test(paced)
    if not test.nonlinear:
        return Verdict(test, reason="the surrogate test finds no nonlinear determinism")
    estimate = largest_exponent(paced)
    if (calmed := without_spikes(values)) is not None:
        other = largest_exponent(Paced.of(calmed))
        estimate = min(estimate, other, key=lambda each: each.uncertainty)
    least = estimate.exponent - estimate.uncertainty
    if least <= 0:
        return Verdict(test, reason="the exponent is not clearly above zero")
    if least * estimate.span < _LEAST_GROWTH:
        return Verdict(test, reason="near states part too slowly for a record of this length")
    return Verdict(test, estimate)
