"""What the results say of a retrodiction problem, and of a ranker's score on it."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from retrobench._results.records import (
    Amount,
    Count,
    Positive,
    ProblemRecord,
    Schema,
    ScoreRecord,
    nearly_equal,
)
from retrobench._suite.plan import Outcome
from retrobench._tracks.retrodiction.ranks import mean_log2_rank, mean_rank

_ROUNDING = 1e-9


class RetrodictionProblem(ProblemRecord, kw_only=True):
    question: str
    map: str
    n: Count
    noise: Amount
    observation_noise: Amount
    digits: Positive
    family: str
    branches: Positive
    start: str
    start_values: list[float | None]
    distance: Amount
    m: Positive
    floor: float | None
    floor_log2_rank: Amount | None

    refined_facts: ClassVar[tuple[str, ...]] = ("draw", "floor", "floor_log2_rank")

    @property
    def description(self) -> str:
        return f"start {self.start}"

    def contradiction(self) -> str | None:
        if math.log2(self.m) > min(self.n, 10**6) * math.log2(self.branches) + _ROUNDING:
            return "'m' is more than 'branches' to the power 'n'"
        if self.floor is None or self.floor_log2_rank is None:
            both = self.floor is self.floor_log2_rank
            return None if both else "only one of 'floor' and 'floor_log2_rank' is given"
        if (
            not 1 <= self.floor <= self.m
            or self.floor_log2_rank > math.log2(self.floor) + _ROUNDING
        ):
            return "'floor' and 'floor_log2_rank' are not those of a rank from 1 to 'm'"
        return None


class RetrodictionScore(ScoreRecord, kw_only=True):
    rank_lo: Positive
    rank_hi: Positive
    rank: float | int
    log2_rank: float
    bits: float | None = None
    """Bits over chance. Format 1 lacks it, and loading fills it in."""
    code_bits: Amount | None

    def settle(self, problem: RetrodictionProblem) -> str | None:
        low, high, m = self.rank_lo, self.rank_hi, problem.m
        if not low <= high <= m:
            return "'rank_lo' and 'rank_hi' are not in order between 1 and 'm'"
        log2_rank = math.log2(low) if low == high else mean_log2_rank(low, high)
        if self.rank != mean_rank(low, high) or abs(self.log2_rank - log2_rank) > _ROUNDING:
            return "'rank' or 'log2_rank' does not follow from 'rank_lo' and 'rank_hi'"
        bits = mean_log2_rank(1, m) - log2_rank
        if self.bits is None:
            self.bits = bits
        elif abs(self.bits - bits) > _ROUNDING:
            return "'bits' does not follow from the rank"
        if self.status != "ok" and (low, high) != _unanswered_span(self.failed, m):
            return f"a row whose status is {self.status!r} cannot have this rank"
        return None

    @classmethod
    def agree(cls, ours: Sequence[Self], theirs: Sequence[Self]) -> bool:
        return all(
            (a.status, a.rank_lo, a.rank_hi) == (b.status, b.rank_lo, b.rank_hi)
            and nearly_equal(a.code_bits, b.code_bits)
            for a, b in zip(ours, theirs, strict=True)
        )


SCHEMA = Schema(RetrodictionProblem, RetrodictionScore)


def score_fields(problem: RetrodictionProblem, outcome: Outcome, position: int) -> dict[str, Any]:
    """The track's own fields of a score."""
    if outcome.status == "ok":
        low, high, code_bits = outcome.scores[position]
    else:
        (low, high), code_bits = _unanswered_span(outcome.failed, problem.m), None
    return {
        "rank_lo": low,
        "rank_hi": high,
        "rank": mean_rank(low, high),
        "log2_rank": mean_log2_rank(low, high),
        "bits": mean_log2_rank(1, problem.m) - mean_log2_rank(low, high),
        "code_bits": code_bits,
    }


def _unanswered_span(failed: bool, m: int) -> tuple[int, int]:
    """A failure gets the worst rank, and a skip gets chance."""
    return (m if failed else 1), m
