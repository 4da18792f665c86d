"""A retrodiction case, as a suite writes it."""

from typing import Annotated, Any

from pydantic import Field

from retrobench import _limits
from retrobench._contract.rankers import ArithmeticName
from retrobench._validation import Deviation, OneOrMore, Settings, Whole

DEFAULT_DIGITS = 30
Depth = Annotated[Whole, Field(ge=0, le=_limits.DEPTH)]
Digits = Annotated[Whole, Field(ge=1, le=_limits.DIGITS)]


class Case(Settings):
    """The lists are crossed."""

    map: OneOrMore[Any]
    n: OneOrMore[Depth]
    starts: OneOrMore[Any]
    noise: OneOrMore[Deviation] = Field(default=[0.0])
    observation_noise: OneOrMore[Deviation] = Field(default=[0.0])
    arithmetic: OneOrMore[ArithmeticName] = Field(default=["exact"])
    digits: Digits = DEFAULT_DIGITS
    ladder: str = ""
    """A name that groups the case's cells on a leaderboard."""
