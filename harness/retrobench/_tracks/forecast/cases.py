"""A forecast case as a suite writes it (docs/forecasting.md)."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from retrobench import _limits
from retrobench._errors import InputError
from retrobench._tracks.forecast.question import SHORTEST_HISTORY
from retrobench._validation import Deviation, OneOrMore, Settings, Whole, validated

_Steps = Annotated[Whole, Field(ge=1, le=_limits.STEPS)]
_Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
DEFAULT_TRAIN = 0.67


class LyapunovTimes(Settings):
    """A length of forecast that each series turns into steps by its own exponent."""

    lyapunov_times: _Positive


def _length(value: object) -> object:
    """Reads a table here, so that a mistake in it is not reported as a bad whole number."""
    try:
        return validated(LyapunovTimes, value) if isinstance(value, dict) else value
    except InputError as error:
        raise ValueError(str(error)) from None


class Case(Settings):
    """The lists are crossed."""

    series: OneOrMore[Any]
    train: OneOrMore[_Positive] = Field(default=[DEFAULT_TRAIN])
    """Shares of the series, or numbers of samples. All end where the longest does."""
    context: OneOrMore[Annotated[Whole, Field(ge=SHORTEST_HISTORY)]] | None = None
    """The most samples of history that `predict` is given."""
    origins: Annotated[Whole, Field(ge=1, le=_limits.ORIGINS)] | None = None
    steps: Annotated[_Steps | LyapunovTimes, BeforeValidator(_length)] = 80
    lyapunov: _Positive | None = None
    """The largest Lyapunov exponent in nats a sample, in place of what the series states."""
    noise: OneOrMore[Deviation] = Field(default=[0.0])
    tolerance: _Positive = 0.1
    correct_every: OneOrMore[_Steps] | None = None
    """Tracking: the forecast runs on, and is given the observations every so many steps."""
    test: OneOrMore[Any] | None = None
    """Other series to forecast, with what was learnt on `series`."""
    repeats: Annotated[Whole, Field(ge=1, le=1000)] = 1
    """Times to run it, each with other noise and other random numbers for the methods."""
    metrics: OneOrMore[Any] | None = None
    """Metric plugins to measure each forecast with."""
