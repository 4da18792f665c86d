"""The language as `retrodict` reads it."""

from collections.abc import Iterator, Sequence

from retrobench import Described, Domain, Number, Problem
from retrobench_plugins.rankers.common import Floats
from retrobench_plugins.rankers.language import backward, lengths, points


class ShortDescriptions:
    """The methods of `retrobench.Language`, which `mdl` and `levin` both have."""

    def listed(self, domain: Domain, count: int) -> Iterator[Described]:
        return (block.described(domain) for block in points.listed(domain, count))

    def prior(self, domain: Domain, point: Sequence[Number]) -> float:
        return lengths.prior(domain, point)

    def near(self, domain: Domain, values: Floats) -> Described:
        return lengths.shortest_near(values).described(domain)

    def traced(self, problem: Problem) -> Iterator[list[Number]]:
        return backward.traced(problem) if backward.can_trace(problem) else iter(())
