"""What the results say of a forecast problem, and of a forecaster's score on it."""

from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Any, ClassVar, Literal, Self

from msgspec import Meta, Struct

from retrobench import _limits
from retrobench._results.records import (
    Amount,
    Count,
    ProblemRecord,
    Schema,
    ScoreRecord,
    Share,
)
from retrobench._suite.plan import Outcome

_Length = Annotated[int, Meta(ge=1, le=_limits.SERIES_VALUES)]
_FIELDS = ("horizon", "tracked", "error", "correct", "train_error", "train_correct")
_PROCESSOR_SPREAD = 0.05
"""The share by which two processors' mean horizons in a cell may differ, besides one step."""


class Scale(Struct, frozen=True, array_like=True):
    """All that a reader needs to know of a plugin's metric, without the plugin."""

    higher_is_better: bool
    least: float | None
    greatest: float | None
    is_duration: bool

    def admits(self, value: float | None) -> bool:
        ends = [end for end in (self.least, value, self.greatest) if end is not None]
        return ends == sorted(ends)


class ForecastProblem(ProblemRecord, kw_only=True):
    series: str
    noise: Amount
    protocol: str
    repeat: Count
    origin: _Length
    steps: _Length
    symbols: _Length | None
    lyapunov: Amount | None
    reference: Count | None
    magnitude: str | None = None
    """The size of the series' values, to which the problem's id is blind. Format 1 lacks it."""
    control: bool = False
    """Whether every symbol is equally likely, whatever came before."""
    periodic: bool = False
    """Whether the series repeats itself exactly, so that a forecast can be right for ever."""
    scales: dict[str, Scale] = {}  # noqa: RUF012 - msgspec copies it
    """The further metrics that were measured on this problem."""

    refined_facts: ClassVar[tuple[str, ...]] = (
        "draw",
        "magnitude",
        "lyapunov",
        "control",
        "periodic",
        "scales",
    )

    @property
    def fit(self) -> tuple[str, float, int]:
        """Problems that share this may have been answered by the same fit of a forecaster."""
        return self.series, self.noise, self.repeat

    @property
    def fingerprint(self) -> str:
        return self.problem + (self.magnitude or "")

    @property
    def description(self) -> str:
        return f"origin {self.origin}"

    def contradiction(self) -> str | None:
        return "'reference' is more than 'steps'" if (self.reference or 0) > self.steps else None


class ForecastScore(ScoreRecord, kw_only=True):
    horizon: Count
    tracked: Share
    error: Amount | None
    """None stands for an infinite error."""
    correct: Literal[0, 1] | None
    train_error: Amount | None
    train_correct: Literal[0, 1] | None
    metrics: dict[str, float | None] | None = None
    """The further metrics. None stands for the worst value that a metric can take."""
    sample: dict[str, list[float | None]] | None = None

    def settle(self, problem: ForecastProblem) -> str | None:
        right = round(self.tracked * problem.steps)
        if self.horizon > right or (right == problem.steps) != (self.horizon == problem.steps):
            return "'horizon' does not agree with 'tracked' and 'steps'"
        if self.correct is not None and self.correct != (self.horizon > 0):
            return "'correct' does not agree with 'horizon'"
        if self.status != "ok" and (right or self.error is not None):
            return f"a row whose status is {self.status!r} cannot have a score"
        if (metrics := self.metrics or {}).keys() != problem.scales.keys():
            return "'metrics' does not have the names in 'scales'"
        for name, value in metrics.items():
            if not problem.scales[name].admits(value) or (
                self.status != "ok" and value is not None
            ):
                return f"the metric {name!r} cannot have this value"
        return None

    @classmethod
    def agree(cls, ours: Sequence[Self], theirs: Sequence[Self]) -> bool:
        """Chaos blows up the last bits in which processors differ, so only the means must agree."""
        if [score.status for score in ours] != [score.status for score in theirs]:
            return False
        low, high = sorted(fmean(score.horizon for score in each) for each in (ours, theirs))
        return high - low <= _PROCESSOR_SPREAD * high + 1 / len(ours)


SCHEMA = Schema(ForecastProblem, ForecastScore)


def score_fields(problem: ForecastProblem, outcome: Outcome, position: int) -> dict[str, Any]:
    """The track's own fields of a score. A failure or a skip is worst in every metric."""
    if outcome.status != "ok":
        wrong = 0 if problem.symbols else None
        worst = dict(zip(_FIELDS, (0, 0.0, None, wrong, None, wrong), strict=True))
        return worst | {"metrics": dict.fromkeys(problem.scales) or None}
    fields = {key: outcome.scores[key][position] for key in _FIELDS}
    if problem.scales:
        fields["metrics"] = {k: each[position] for k, each in outcome.scores["metrics"].items()}
    return fields if position else fields | {"sample": outcome.scores["sample"]}
