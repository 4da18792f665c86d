"""The optional part of a ranker that gives `retrodict` its prior over starts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from retrobench._contract.rankers import Problem
from retrobench._maps.domain import Domain
from retrobench._numbers.number import Number
from retrobench._numbers.types import Floats, Indices


@dataclass(frozen=True)
class Described:
    """A block of starts that have short descriptions. Only their floats are computed at first.

    Args:
        values: Starts × d, each coordinate the nearest float.
        bits: The length of each description, which is −log₂ of its prior.
        point: Gives the start at an index as exact numbers.
        precise: Gives the starts at some indices, correct to some number of bits, in any form
            that `dynamics.land` takes. It can be much faster than `point`.
        remainders: Gives the starts at some indices less their `values`, as floats.
        computed: The floats that a program gets by evaluating each description, such as
            `math.pi / 7`. They can differ from `values` in the last bit.
    """

    values: Floats
    bits: Floats
    point: Callable[[int], Sequence[Number]]
    precise: Callable[[Indices, int], Sequence[object]]
    remainders: Callable[[Indices], Floats]
    computed: Floats

    def __len__(self) -> int:
        return len(self.bits)


@runtime_checkable
class Language(Protocol):
    """Descriptions of starts, with priors that sum to less than 1 over the domain.

    The prior that is left over belongs to starts with no description, spread evenly.
    """

    def listed(self, domain: Domain, count: int, /) -> Iterable[Described]:
        """Descriptions, shortest first. None may be over one bit shorter than an earlier one.

        Args:
            domain: The domain that the starts lie in.
            count: How many descriptions to list.
        """

    def prior(self, domain: Domain, point: Sequence[Number], /) -> float:
        """The prior of a start: the sum over its descriptions, or 0 if it has none.

        Args:
            domain: The domain that the start lies in.
            point: The start, as `domain.point` returns it.
        """

    def near(self, domain: Domain, values: Floats, /) -> Described:
        """The shortest description of each of these points that has one, to within 1e-12.

        Args:
            domain: The domain that the points lie in.
            values: Points × d.
        """

    def traced(self, problem: Problem, /) -> Iterable[Sequence[Number]]:
        """Starts that can be found by working back from y, shortest first. There may be none.

        Args:
            problem: The map, n and y. The uncertainty of y is in `observation_noise`.
        """
