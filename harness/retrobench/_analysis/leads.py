"""How much better one method is than another on the same problems."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from retrobench._analysis.means import Means
from retrobench._numbers.types import Floats


@dataclass(frozen=True)
class Lead:
    """A paired difference, positive if the first method is the better, with its 95% interval."""

    value: float
    low: float | None
    high: float | None
    withheld: str = ""
    """Why there is no interval."""
    capped: bool = False
    """Whether the lead might not stand if the capped values of the method behind had run on."""

    @property
    def significant(self) -> bool:
        if self.capped or self.low is None or self.high is None:
            return False
        return self.low > 0 or self.high < 0


def leads_over(
    other: int, means: Means, hidden: Floats, higher_is_better: bool, tests: int
) -> list[Lead | None]:
    """`hidden` is what a cap may hide of each entrant's figure, and of the other's."""
    gaps, stretch = means.less(np.array([other])), ndtri(0.025 / tests) / ndtri(0.025)
    with np.errstate(invalid="ignore"):
        ends = [gaps.value + (end - gaps.value) * stretch for end in gaps.interval()]
    table = (
        np.array([gaps.value, *ends]) if higher_is_better else -np.array([gaps.value, *ends[::-1]])
    )
    leads: list[Lead | None] = []
    for column, (value, low, high) in enumerate(table.T.tolist()):
        if not math.isfinite(value) or means.shifts[column]:
            leads.append(None)
            continue
        margin = low if low > 0 else -high if high < 0 else abs(value)
        behind = hidden[int(value > 0), column]
        capped = column != other and bool(behind > 0 and behind >= margin)
        if math.isfinite(low + high):
            leads.append(Lead(value, low, high, capped=capped))
        else:
            leads.append(Lead(value, None, None, means.withheld or "a value is infinite", capped))
    return leads
