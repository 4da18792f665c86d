"""The two tables of a result: the problems, which hold the facts, and the scores.

Each track extends both records with fields of its own. A line of a results file holds the fields
of one problem and of one score together.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self

from msgspec import Meta, Struct, structs
from typing_extensions import TypeVar

from retrobench._suite.plan import FAILURES, Status

Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
Amount = Annotated[float, Meta(ge=0)]
Share = Annotated[float, Meta(ge=0, le=1)]


class ProblemRecord(Struct, kw_only=True, gc=False):
    """What is true of a problem, whichever method answers it."""

    problem: str
    """The problem's id."""
    draw: str
    """Problems with the same draw share their luck, so intervals resample them together."""
    cell: str

    refined_facts: ClassVar[tuple[str, ...]] = ("draw",)
    """Facts that a newer format may state better, so that only equal formats must agree on them."""

    @property
    def fingerprint(self) -> str:
        """What this problem adds to the fingerprint of its cell."""
        return self.problem

    @property
    def description(self) -> str:
        """Words that tell this problem from the others in its cell."""
        return self.problem

    def contradiction(self) -> str | None:
        """Why these facts cannot all be true, if they cannot."""
        return None

    def disagreement(self, other: Self, ignored: Sequence[str] = ()) -> str | None:
        """The name of a fact that another record of this problem states otherwise."""
        if self == other:
            return None
        pairs = zip(structs.astuple(self), structs.astuple(other), strict=True)
        for name, (ours, theirs) in zip(self.__struct_fields__, pairs, strict=True):
            if name not in ignored and not nearly_equal(ours, theirs):
                return name
        return None


class ScoreRecord(Struct, kw_only=True, gc=False, omit_defaults=True):
    """How one method did on one problem."""

    method: str
    problem: str
    status: Status
    seconds: Amount
    random: bool
    """Whether other random numbers change the method's answers in this problem's cell."""
    message: str
    traceback: str = ""

    @property
    def failed(self) -> bool:
        return self.status in FAILURES

    def settle(self, problem: Any) -> str | None:
        """Fills in what an older format lacks, and says why the score is impossible, if it is."""
        return None

    @classmethod
    def agree(cls, ours: Sequence[Self], theirs: Sequence[Self]) -> bool:
        """Whether two runs of one method on one cell gave the same scores, time aside."""
        return list(map(cls._outcome, ours)) == list(map(cls._outcome, theirs))

    def _outcome(self) -> Self:
        return structs.replace(self, seconds=0.0, random=False, message="", traceback="")


P = TypeVar("P", bound=ProblemRecord, default=ProblemRecord, covariant=True)
S = TypeVar("S", bound=ScoreRecord, default=ScoreRecord, covariant=True)


@dataclass(frozen=True)
class Schema(Generic[P, S]):
    """The two kinds of record that one track keeps."""

    problem: type[P]
    score: type[S]


def nearly_equal(ours: object, theirs: object) -> bool:
    """Equality that allows for the last bits of floats, which differ between processors."""
    if isinstance(ours, float) and isinstance(theirs, float):
        return math.isclose(ours, theirs, rel_tol=1e-7, abs_tol=1e-9)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(nearly_equal, ours, theirs))
    return ours == theirs
