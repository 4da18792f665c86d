"""Minimum description length: a candidate is as likely as the short descriptions that fit it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import gmpy2
import numpy as np
from numpy.typing import NDArray

from retrobench import Candidates, Number, Problem, tie_close
from retrobench_plugins.rankers.common import Floats, blocks, finite_stretch, neighbour_distances
from retrobench_plugins.rankers.evidence import Blur, Evidential, resolution
from retrobench_plugins.rankers.language.descriptions import Descriptions, Ints, whole_bits
from retrobench_plugins.rankers.language.forms import (
    BINARY,
    CLOSED_FORMS,
    DECIMALS,
    FORMS,
    FRACTIONS,
    UNDESCRIBED,
)
from retrobench_plugins.rankers.language.lengths import FLOAT_ERROR, near
from retrobench_plugins.rankers.language.plugin import ShortDescriptions

_DEVIATIONS = 4.5
_LN2 = math.log(2)


class Mdl(Evidential, ShortDescriptions):
    """Shortest description first: decimals, binary fractions, fractions and closed forms.

    For each coordinate, the evidence is the prior of every description that fits, times how
    well it fits, plus the chance of a number with no description. Stretch, noise and the
    rounding of float64 are carried back along the candidate's own branch.
    """

    cacheable = True

    def __init__(self) -> None:
        CLOSED_FORMS.table(math.inf)  # built once a process

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        reader = _Reader(problem, candidates)
        weights = np.zeros(len(candidates))
        for block in blocks(len(candidates)):
            for axis in range(problem.dynamics.dimension):
                evidence = reader.undescribed(block, axis)
                for fit in reader.fits(block, axis):
                    np.logaddexp.at(evidence, fit.index, fit.evidence)
                weights[block] += evidence
        return tie_close(weights, 1e-10)

    def describe(
        self, problem: Problem, candidates: Candidates, indices: Sequence[int]
    ) -> list[list[Number] | None]:
        """For each of these candidates, the description that explains it best, if one does."""
        reader = _Reader(problem, candidates)

        def best(index: int, axis: int) -> Number | None:
            block = slice(index, index + 1)
            most, number = reader.undescribed(block, axis)[0], None
            for fit in reader.fits(block, axis):
                if len(fit.index) and fit.evidence.max() > most:
                    most = fit.evidence.max()
                    found = fit.descriptions
                    written = candidates.decimal()[index].split(",")[axis]
                    number = found.number(int(fit.evidence.argmax())) if found else Number(written)
            return number

        points = [
            [best(index, axis) for axis in range(problem.dynamics.dimension)] for index in indices
        ]
        return [None if None in point else list(filter(None, point)) for point in points]


@dataclass(frozen=True)
class _Fit:
    index: Ints
    """Within the block."""
    evidence: Floats
    descriptions: Descriptions | None = None
    """None if the candidate's own digits are the description."""


class _Reader:
    """Finds the descriptions that fit one coordinate of a block of candidates."""

    def __init__(self, problem: Problem, candidates: Candidates) -> None:
        self._problem, self._candidates, self._values = problem, candidates, candidates.values
        noisy, in_floats = problem.noise or problem.observation_noise, problem.arithmetic != "exact"
        self._blurred, self._resolution = bool(noisy or in_floats), resolution(problem)
        self._repeatable = in_floats and not noisy and problem.dynamics.dimension == 1
        if self._blurred:
            blur = Blur.of(problem, candidates)
            self._spread, stretch = np.maximum(blur.spread, self._resolution), -blur.even_evidence
            self._spacing = np.maximum(neighbour_distances(self._values), self._resolution)
        else:
            stretch = finite_stretch(candidates)
        self._likelihood = (stretch.min() - stretch) / problem.dynamics.dimension

    def undescribed(self, block: slice, axis: int) -> Floats:
        side = self._problem.dynamics.domain.sides[axis]
        return self._likelihood[block] + math.log(UNDESCRIBED / (side.high - side.low))

    def fits(self, block: slice, axis: int) -> Iterator[_Fit]:
        values = self._values[block, axis]
        if self._blurred:
            reach = np.clip(_DEVIATIONS * self._spread[block], FLOAT_ERROR, 0.25)
            for form in FORMS:
                index, found = self._own(block, *near(form, values, reach))
                if self._repeatable:
                    yield self._repeated(index, found)
                else:
                    yield self._gaussian(block, axis, index, found)
            return
        # An exact description leads to y for certain, however much its orbit stretches.
        reach, certain = np.full(len(values), FLOAT_ERROR), -math.log(self._resolution)
        for form in (FRACTIONS, CLOSED_FORMS):
            index, found = near(form, values, reach)
            exact = abs(self._misses(block, axis, index, found)) <= 2.0**-96
            yield _Fit(index[exact], certain - _LN2 * found.bits[exact], found[exact])
        for positional, places in (
            (DECIMALS, self._decimal_places(block, axis)),
            (BINARY, self._binary_places(block, axis)),
        ):
            index = np.flatnonzero(places * math.log(positional.base) < certain - 5)
            bits = positional.bits(places[index]) + whole_bits(np.floor(abs(values[index])))
            yield _Fit(index, certain - _LN2 * bits)

    def _own(self, block: slice, index: Ints, found: Descriptions) -> tuple[Ints, Descriptions]:
        """On a line, a start counts only for the candidate that is nearest to it."""
        if self._values.shape[1] > 1:
            return index, found
        own = self._candidates.nearest(found.value)[1] == index + block.start
        return index[own], found[own]

    def _repeated(self, index: Ints, found: Descriptions) -> _Fit:
        """An orbit in floats can be run again, and then it ends at y or it does not."""
        problem = self._problem
        lands = problem.dynamics.iterate(found.rounded(), problem.n)[:, 0] == float(problem.y)
        certain = -math.log(self._spread.min())
        return _Fit(index[lands], certain - _LN2 * found.bits[lands], found[lands])

    def _gaussian(self, block: slice, axis: int, index: Ints, found: Descriptions) -> _Fit:
        spread = self._spread[block][index]
        misses = self._values[block, axis][index] - found.value
        if len(fine := np.flatnonzero(spread < 10 * FLOAT_ERROR)):
            misses[fine] = self._misses(block, axis, index[fine], found[fine])
        # Noise wider than the spacing lets the neighbours' branches lead here too.
        width = np.minimum(spread * math.sqrt(2 * math.pi), self._spacing[block][index])
        fit = -((misses / spread) ** 2) / 2 - np.log(width) + self._likelihood[block][index]
        return _Fit(index, fit - _LN2 * found.bits, found)

    def _misses(self, block: slice, axis: int, index: Ints, found: Descriptions) -> Floats:
        """Each candidate less its description, from all its digits."""
        if not len(index):
            return np.empty(0)
        points = self._candidates.exact()[block]
        chosen = [points[each] for each in index.tolist()]
        with gmpy2.context(precision=192):
            if self._problem.dynamics.domain.is_complex:
                chosen = [point.imag if axis else point.real for point in chosen]
            elif self._values.shape[1] > 1:
                chosen = [point[axis] for point in chosen]
            scaled = np.fromiter(chosen, object) * found.b.astype(object) - found.exact()
            return scaled.astype(float) / found.b

    def _decimal_places(self, block: slice, axis: int) -> Ints:
        texts = self._candidates.decimal()[block]
        if self._values.shape[1] > 1:
            texts = [text.split(",")[axis] for text in texts]
        return np.array([len(text.partition(".")[2]) for text in texts])

    def _binary_places(self, block: slice, axis: int) -> NDArray[Any]:
        bits = self._candidates.bits()[block][:, 96 * axis : 96 * (axis + 1)]
        last = 96 - np.ascontiguousarray(bits[:, ::-1]).argmax(axis=1)
        return np.where(bits[np.arange(len(bits)), last - 1], last, 0)
