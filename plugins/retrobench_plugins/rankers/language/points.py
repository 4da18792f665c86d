"""The points of a domain, shortest description first."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from retrobench import Domain, Number
from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language.descriptions import Descriptions, Ints, whole_bits
from retrobench_plugins.rankers.language.forms import FORMS

_LONGEST = 27


@dataclass(frozen=True)
class Points:
    axes: tuple[Descriptions, ...]
    choices: Ints
    """Points × d: the description of each coordinate, on its axis."""
    values: Floats

    def __len__(self) -> int:
        return len(self.choices)

    def exact(self, index: int) -> list[Number]:
        return [
            axis.number(each)
            for axis, each in zip(self.axes, self.choices[index].tolist(), strict=True)
        ]


def simplest_points(domain: Domain, count: int) -> Points:
    """A point's length is the sum of its coordinates'. On the plane, they lie in its window."""
    return _simplest(tuple((side.low, side.high, side.open_high) for side in domain.sides), count)


@lru_cache(maxsize=8)
def _simplest(sides: tuple[tuple[float, float, bool], ...], count: int) -> Points:
    axes = tuple(_axis(float(low), float(high), open_high, count) for low, high, open_high in sides)
    choices, bits = np.arange(len(axes[0]))[:, None], axes[0].bits
    for axis in axes[1:]:
        # The pair (i, j) comes after (i + 1)(j + 1) − 1 others, which bounds those worth sorting.
        partners = np.minimum(count // np.arange(1, len(bits) + 1), len(axis))
        left = np.repeat(np.arange(len(bits)), partners)
        right = np.arange(len(left)) - (np.cumsum(partners) - partners)[left]
        bits = bits[left] + axis.bits[right]
        best = np.argsort(bits, kind="stable")[:count]
        choices, bits = np.column_stack([choices[left[best]], right[best]]), bits[best]
    values = np.column_stack([axis.value[each] for axis, each in zip(axes, choices.T, strict=True)])
    return Points(axes, choices, values)


@lru_cache(maxsize=8)
def _axis(low: float, high: float, open_high: bool, count: int) -> Descriptions:
    wholes = range(math.floor(max(0, low, -high)), math.floor(max(high, -low)) + 1)[:1000]
    for limit in range(min(int(math.log2(count)) + 4, _LONGEST), _LONGEST + 1):
        parts = Descriptions.joined([form.shortest(limit) for form in FORMS])
        placed = Descriptions.joined(
            [
                parts[parts.bits + whole_bits(whole) - whole_bits(wholes[0]) <= limit].placed(
                    sign, whole
                )
                for whole in wholes
                for sign in ((1, -1) if low < 0 else (1,))
            ]
        )
        placed = placed[
            (placed.value >= low) & (placed.value < high if open_high else placed.value <= high)
        ]
        placed = placed[np.lexsort([placed.value, placed.bits.round(9)])]
        placed = placed[np.sort(np.unique(placed.value, return_index=True)[1])]
        if len(placed) >= count:
            break
    return placed[:count]
