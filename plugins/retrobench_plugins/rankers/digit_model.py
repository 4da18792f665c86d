"""Adaptive models of a number's digits, as a text compressor would build them."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.rankers import fixed_point
from retrobench_plugins.rankers.common import Floats, blocks, log_total
from retrobench_plugins.rankers.evidence import Blur, Evidential, resolution

Digits = NDArray[np.uint8]
"""One place a row, and one number a column."""

Base = Annotated[int, Field(ge=2, le=36)]

_PATTERNLESS = 0.25
"""The prior that the digits are independent and even."""
_CONCENTRATIONS = np.array([0.125, 1.5])[:, None, None, None]
"""The total prior count of a context: low for a strict rule, and high for a loose one."""
_CONTEXT_BITS = 8
"""The longest context holds about this much."""
_MOST_PLACES = 100
_BLOCK = 1024


class DigitModel(Evidential):
    """Most predictable digits first, by a mixture of adaptive context models.

    Each model reads a candidate's digits in turn, and predicts the next from what followed the
    same context earlier in that candidate. Nothing is learned between candidates or problems.
    Digits that noise has reached are not counted.

    Args:
        bases: The bases in which the digits are read.
        lags: In bases above 3, further models read each digit less the one 1, 2, ... `lags`
            places before it, which is regular in a number that counts, such as 0.17181920...
    """

    cacheable = True

    def __init__(
        self,
        bases: Annotated[Sequence[Base], Field(min_length=1)] = (2, 3, 10),
        lags: Annotated[int, Field(ge=0, le=16)] = 4,
    ) -> None:
        self.bases, self.lags = bases, lags

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        blur = Blur.of(problem, candidates)
        spreads = np.stack([blur.spread, np.maximum(blur.spread, resolution(problem))])
        weights = np.tile(blur.even_evidence, (2, 1))
        for block in blocks(len(candidates), _BLOCK):
            for axis in range(problem.dynamics.dimension):
                odds = np.zeros_like(spreads[:, block])
                for base in self.bases:
                    digits = _digits(problem, candidates, block, axis, base)
                    curve = prefix_odds(digits, base, self.lags if base > 3 else 0)
                    odds += [_blurred(curve, base, spread) for spread in spreads[:, block]]
                weights[:, block] += np.log(
                    _PATTERNLESS + (1 - _PATTERNLESS) * odds / len(self.bases)
                )
        # Every digit orders the candidates, but their total is stated at the common resolution.
        every_digit, common = weights
        return tie_close(every_digit + log_total(common) - log_total(every_digit), 1e-9)


def prefix_odds(digits: Digits, base: int, lags: int) -> Floats:
    """Row t is the models' mean probability of the first t digits, over that of even digits."""
    views = np.stack([digits, *(_differences(digits, base, lag) for lag in range(1, lags + 1))], 1)
    longest = math.ceil(_CONTEXT_BITS / math.log2(base))
    totals = _CONCENTRATIONS.astype(np.float32)
    running = np.ones((len(totals), longest + 1, *views.shape[1:]))
    models = running.reshape(-1, digits.shape[1])
    shares = np.full(len(models), 1 / len(models))
    curve = np.ones((len(digits) + 1, digits.shape[1]))
    for place, (seen, followed) in enumerate(_counts(views, base, longest), 1):
        running *= (followed * np.float32(base) + totals) / (seen + totals)
        curve[place] = shares @ models
    return curve


def _counts(views: Digits, base: int, longest: int) -> Iterator[tuple[Digits, Digits]]:
    """For each place and length of context: how often the context came in the last 64 places,
    and how often this place's digit followed it.

    Sets of earlier places are bit masks, in which bit k stands for k + 1 places back.
    """
    shifts = np.arange((base - 1).bit_length(), dtype=np.uint8)[:, None, None]
    history = np.zeros((len(shifts), *views.shape[1:]), dtype=np.uint64)
    same_context = np.zeros((longest + 1, *views.shape[1:]), dtype=np.uint64)
    for place, digit in enumerate(views):
        planes = (digit >> shifts & 1).astype(np.uint64)
        same_digit = ~np.bitwise_or.reduce(history ^ -planes)
        same_context[0] = 2 ** min(place, 64) - 1
        same_both = same_context & same_digit
        yield np.bitwise_count(same_context), np.bitwise_count(same_both)
        same_context[1:] = same_both[:-1]
        history = history << 1 | planes


def _differences(digits: Digits, base: int, lag: int) -> Digits:
    changed = digits.copy()
    changed[lag:] = (digits[lag:] + base - digits[:-lag]) % base
    return changed


def _blurred(curve: Floats, base: int, spread: Floats) -> Floats:
    """The mean of the odds over the place at which noise first changes a digit."""
    if not spread.any():
        return curve[-1]
    scales = float(base) ** np.arange(1, len(curve))[:, None]
    intact = np.maximum(1 - spread * scales, 0)
    ending = -np.diff(intact, axis=0, prepend=1, append=0)
    return (ending * curve).sum(axis=0)


def _digits(problem: Problem, candidates: Candidates, block: slice, axis: int, base: int) -> Digits:
    """The places of one coordinate, without the last, which is rounded."""
    if base == 10:
        count = max(min(problem.digits - 1, _MOST_PLACES), 1)
        texts = candidates.decimal()[block]
        if problem.dynamics.dimension > 1:
            texts = [text.split(",")[axis] for text in texts]
        places = np.array([text.partition(".")[2] for text in texts], dtype=f"S{count}")
        # Short texts are padded with NUL, whose low bits are those of "0".
        return np.ascontiguousarray(places.view(np.uint8).reshape(-1, count).T & 15)
    bits = fixed_point.coordinate_bits(candidates, block, axis)
    count = max(int(math.log(resolution(problem), 1 / base)) - 1, 1)
    if base == 2:
        return np.ascontiguousarray(bits.T[:count])
    return fixed_point.digits(fixed_point.from_bits(bits), base, count)
