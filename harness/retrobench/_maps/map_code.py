"""Every call of a map plugin's own code, on states and within a time limit."""

from collections.abc import Callable, Sequence

import numpy as np

from retrobench._errors import InputError, summary
from retrobench._maps.contract import Map, MapWithBranches, MapWithDerivative, MapWithLeap
from retrobench._maps.deadline import in_time
from retrobench._maps.domain import Domain, State
from retrobench._numbers.arithmetic import Arithmetic, Exact
from retrobench._numbers.careful import carefully
from retrobench._numbers.duals import Dual, Tracing
from retrobench._numbers.python_floats import PYTHON_FLOATS
from retrobench._numbers.types import Values

_CACHED = 2**14
"""So many floats stay in the processor's cache from one step to the next."""


class MapCode:
    """What a map states, applied to the harness's states in any arithmetic."""

    def __init__(self, map: Map) -> None:
        if not isinstance(map, Map) or not isinstance(map.domain, Domain):
            raise InputError(
                "a map needs a `step`, and a `domain`: a retrobench.Interval, Box or Plane"
            )
        self.map = map
        self.domain: Domain = map.domain
        self._branches = map.branches if isinstance(map, MapWithBranches) else None
        self._derivative = map.derivative if isinstance(map, MapWithDerivative) else None
        self._leap = map.leap if isinstance(map, MapWithLeap) else None

    def forward(self, state: State, xp: Arithmetic) -> State:
        """One step."""
        return _run(lambda x: _stack(_call("step", self.map.step, x, xp), x), state, xp)

    def forward_as_python(self, state: State, n: int) -> State:
        """n steps of a float state, rounded as Python's own floats round."""
        state, xp = state.copy(), PYTHON_FLOATS
        with xp.active():
            for first in range(0, state.shape[1], _CACHED):
                block = state[:, first : first + _CACHED]
                x = _argument(xp.array(block))
                for _ in range(n):
                    x = in_time("step", block.size, xp.bits, self.map.step, x, xp)
                block[...] = _stack(x, block)
        return state

    def leap(self, state: State, n: int, xp: Arithmetic) -> State | None:
        """n steps at once, if the map has the algebra for it."""
        if (leap := self._leap) is None:
            return None
        with xp.active():
            landed = _call("leap", lambda x, xp: leap(x, n, xp), state, xp)
        return None if landed is None else _stack(landed, state)

    def derivative(self, state: State, xp: Arithmetic) -> State:
        """Outputs × components × points."""

        def matrix(x: State) -> State:
            if self._derivative is None:
                slopes = [self.trace(x, Tracing(xp), axis)[1] for axis in range(len(x))]
                return np.stack(slopes, axis=1)
            value = _call("derivative", self._derivative, x, xp)
            return np.stack([_stack(row, x) for row in _parts(value, x)])

        return _run(matrix, state, xp)

    def trace(self, state: State, xp: Tracing, axis: int = 0) -> tuple[State, State]:
        """One step, and its slopes along one component. Call it inside `xp.active()`."""
        duals = [Dual(xp, row, xp.const(int(index == axis))) for index, row in enumerate(state)]
        try:
            image = in_time("step", state.size, xp.bits, self.map.step, _argument(duals), xp)
        except (TypeError, AttributeError) as error:
            raise InputError(
                "`step` can be differentiated only if it treats x with operators and the "
                f"functions of xp alone ({summary(error)})"
            ) from error
        parts = list(map(xp.lift, _parts(image, state)))
        values, slopes = [part.value for part in parts], [part.slope for part in parts]
        return _stack(_argument(values), state), _stack(_argument(slopes), state)

    def _stated_preimages(self, state: State, xp: Arithmetic) -> State:
        def children(y: State) -> State:
            assert self._branches
            branches = _call("branches", self._branches, y, xp)
            found = np.empty((*y.shape, len(branches)), dtype=y.dtype)
            for index, branch in enumerate(branches):
                _fill(found[:, :, index], branch)
            return found

        return _run(children, state, xp)


def _run(function: Callable[[State], State], state: State, xp: Arithmetic) -> State:
    with xp.active():
        try:
            return function(state)
        except ZeroDivisionError:
            # Floats divide by 0 without a word, as the unused side of an `xp.where` often does.
            if not isinstance(xp, Exact):
                raise
            return carefully(function, state)


def _call(name: str, method: Callable[..., Values], state: State, xp: Arithmetic) -> Values:
    return in_time(name, state.size, xp.bits, method, _argument(state), xp)


def _argument(components: Sequence[Values] | State) -> Values:
    """A point as a map has it: its one component, or a tuple of them."""
    return components[0] if len(components) == 1 else tuple(components)


def _parts(value: Values, like: State) -> Sequence[Values]:
    return [value] if len(like) == 1 else value


def _fill(target: State, value: Values) -> None:
    for row, part in zip(target, _parts(value, target), strict=True):
        row[...] = part


def _stack(value: Values, like: State) -> State:
    state = np.empty(like.shape, dtype=like.dtype)
    _fill(state, value)
    return state
