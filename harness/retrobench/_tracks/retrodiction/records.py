"""What the results say of a retrodiction problem, and of a ranker's score on it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from msgspec import Meta

from retrobench import _limits
from retrobench._contract.rankers import ArithmeticName
from retrobench._results.records import (
    Amount,
    Positive,
    ProblemRecord,
    Schema,
    ScoreRecord,
    nearly_equal,
)
from retrobench._suite.plan import Outcome
from retrobench._tracks.retrodiction.ranks import Placing, mean_log2_rank, mean_rank

_ROUNDING = 1e-9


class RetrodictionProblem(ProblemRecord, kw_only=True):
    question: str
    ladder: str = ""
    map: str
    n: Annotated[int, Meta(ge=0, le=_limits.DEPTH)]
    noise: Amount
    observation_noise: Amount
    arithmetic: ArithmeticName = "exact"
    digits: Annotated[int, Meta(ge=1, le=_limits.DIGITS)]
    family: str
    branches: Annotated[int, Meta(ge=1, le=_limits.CANDIDATES)]
    start: str
    start_values: list[float | None]
    control: bool = False
    """Whether the start was drawn evenly from the candidates, so that nothing can beat chance."""
    distance: Amount
    m: Positive
    floor_lo: Positive | None = None
    floor_hi: Positive | None = None
    """With `floor_lo`, the ranks over which the oracle tied the start. Format 1 lacks them."""
    floor: float | int | None
    floor_log2_rank: Amount | None

    refined_facts: ClassVar[tuple[str, ...]] = (
        "draw",
        "control",
        "floor_lo",
        "floor_hi",
        "floor",
        "floor_log2_rank",
    )

    @property
    def description(self) -> str:
        return f"start {self.start}"

    @property
    def floor_span(self) -> tuple[int, int] | None:
        """The first and last rank of the oracle's tie. In format 1 every floor is a tie from 1."""
        if self.floor_lo is not None and self.floor_hi is not None:
            return self.floor_lo, self.floor_hi
        return None if self.floor is None else (1, int(2 * self.floor - 1))

    def contradiction(self) -> str | None:
        if math.log2(self.m) > self.n * math.log2(self.branches) + _ROUNDING:
            return "'m' is more than 'branches' to the power 'n'"
        if (span := self.floor_span) is None or self.floor_log2_rank is None:
            given = (self.floor_lo, self.floor_hi, self.floor, self.floor_log2_rank)
            return None if given == (None,) * 4 else "only some of the floor's fields are given"
        if not 1 <= span[0] <= span[1] <= self.m or not _follow(
            span, self.floor, self.floor_log2_rank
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
    hit: bool | None = None
    """Whether a guess found the start. None if the method made no search."""

    def settle(self, problem: RetrodictionProblem) -> str | None:
        low, high, m = self.rank_lo, self.rank_hi, problem.m
        if not low <= high <= m:
            return "'rank_lo' and 'rank_hi' are not in order between 1 and 'm'"
        measures = _measures(low, high, m)
        if (self.rank, self.log2_rank, self.bits) != measures:
            if not _follow((low, high), self.rank, self.log2_rank):
                return "'rank' or 'log2_rank' does not follow from 'rank_lo' and 'rank_hi'"
            if self.bits is not None and abs(self.bits - measures[2]) > _ROUNDING:
                return "'bits' does not follow from the rank"
        self.rank, self.log2_rank, self.bits = measures  # Rows of equal rank share these floats.
        if self.status != "ok" and (low, high) != _unanswered_span(self.failed, m):
            return f"a row whose status is {self.status!r} cannot have this rank"
        if self.hit is None:
            if m > _limits.CANDIDATES and self.status == "ok":
                self.hit = low == high
        elif self.status != "ok" or high != (low if self.hit else m):
            return "'hit' does not fit the status and the rank"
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
        low, high, code_bits, hit = Placing(*outcome.scores[position])
    else:
        (low, high), code_bits, hit = _unanswered_span(outcome.failed, problem.m), None, None
    rank, log2_rank, bits = _measures(low, high, problem.m)
    return {
        "rank_lo": low,
        "rank_hi": high,
        "rank": rank,
        "log2_rank": log2_rank,
        "bits": bits,
        "code_bits": code_bits,
        "hit": hit,
    }


@lru_cache(maxsize=2**16)
def _measures(low: int, high: int, m: int) -> tuple[float, float, float]:
    """The mean rank of a tie, its mean log₂ rank and its bits over chance."""
    log2_rank = mean_log2_rank(low, high)
    return mean_rank(low, high), log2_rank, mean_log2_rank(1, m) - log2_rank


def _follow(span: tuple[int, int], rank: float | None, log2_rank: float) -> bool:
    """Whether these are the mean rank and the mean log₂ rank of a tie."""
    return rank == mean_rank(*span) and abs(log2_rank - mean_log2_rank(*span)) <= _ROUNDING


def _unanswered_span(failed: bool, m: int) -> tuple[int, int]:
    """A failure gets the worst rank, and a skip gets chance."""
    return (m if failed else 1), m
