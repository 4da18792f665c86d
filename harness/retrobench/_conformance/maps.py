"""Checks that a map's step, branches and derivative describe one and the same map."""

from functools import cached_property
from typing import Any

import numpy as np
from gmpy2 import mpfr

from retrobench._conformance.checks import Check, Failed
from retrobench._maps.domain import State
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import FLOATS, Arithmetic, Precise, elementwise
from retrobench._plugins.spec import Spec
from retrobench._suite.plan import Skipped

_POINTS = 300
_CLOSE = 1e-50
_LEAP = 20


class _Trial:
    def __init__(self, spec: Spec) -> None:
        self._spec, self.xp = spec, Precise(400)

    @cached_property
    def dynamics(self) -> Dynamics:
        return Dynamics(self._spec.build())

    @cached_property
    def x(self) -> State:
        """Random points whose images are in the domain too."""
        domain = self.dynamics.domain
        with self.xp.active():
            x = domain.from_coordinates(
                elementwise(mpfr, self.dynamics.sample(np.random.default_rng(0), _POINTS).T)
            )
            kept = x[:, domain.contains(self.dynamics.forward(x.copy(), self.xp))]
        if not kept.size:
            raise Failed("its step takes every point out of its domain")
        return kept

    def every_arithmetic(self) -> None:
        dynamics, floats = self.dynamics, self.dynamics.domain.floats
        _ = dynamics.is_rational
        for name, apply in self._statements().items():
            precise, rough = apply(self.x.copy(), self.xp), apply(floats(self.x), FLOATS)
            if not np.isclose(precise.astype(rough.dtype), rough, 1e-7, 1e-7, equal_nan=True).all():
                raise Failed(f"{name} gives other values in floats than in high precision")

    def inputs_kept(self) -> None:
        for name, apply in self._statements().items():
            x = self.dynamics.domain.floats(self.x)
            first = apply(handed := x.copy(), FLOATS)
            if not np.array_equal(handed, x):
                raise Failed(f"{name} changes the array that it is handed")
            if not np.array_equal(first, apply(x, FLOATS), equal_nan=True):
                raise Failed(f"{name} gives another answer the second time")

    def branches_undo_step(self) -> None:
        dynamics, y = self.dynamics, self.x
        for index, branch in enumerate(np.moveaxis(dynamics.backward(y, self.xp), -1, 0)):
            inside = dynamics.domain.contains(branch)
            gaps = self._gaps(dynamics.forward(branch[:, inside], self.xp), y[:, inside])
            self._check(gaps, y[:, inside], f"step(branch {index} of y) misses y", "y")

    def no_missing_branch(self) -> None:
        preimages = self.dynamics.backward(self.dynamics.forward(self.x, self.xp), self.xp)
        gaps = self._gaps(preimages, self.x[:, :, None]).min(axis=1)
        self._check(gaps, self.x, "the nearest branch of step(x) misses x", "x")

    def derivative_matches(self) -> None:
        dynamics, domain = self.dynamics, self.dynamics.domain
        stated = dynamics.jacobian(domain.coordinates(domain.floats(self.x)).T)
        with self.xp.active():
            h = mpfr("1e-40")
            for axis, direction in enumerate(np.eye(dynamics.dimension)):
                nudge = domain.from_coordinates(elementwise(mpfr, direction[:, None]) * h)
                rise = dynamics.forward(self.x + nudge, self.xp) - dynamics.forward(
                    self.x - nudge, self.xp
                )
                slopes = (domain.coordinates(rise) / (2 * h)).astype(float).T
                gaps = abs(slopes - stated[:, :, axis]).max(axis=1)
                self._check(
                    gaps,
                    self.x,
                    "the derivative misses the slope of step",
                    "x",
                    1e-7 * (1 + abs(slopes).max()),
                )

    def leap_matches(self) -> None:
        leapt, stepped = self.dynamics.leap(self.x, _LEAP, self.xp), self.x
        if leapt is None:
            raise Skipped("it has no leap")
        for _ in range(_LEAP):
            stepped = self.dynamics.forward(stepped, self.xp)
        self._check(self._gaps(leapt, stepped), self.x, f"leap misses {_LEAP} steps", "x")

    def _statements(self) -> dict[str, Any]:
        def derivative(state: State, xp: Arithmetic) -> State:
            return np.array(self.dynamics.derivative(state, xp))

        return {
            "step": self.dynamics.forward,
            "branches": self.dynamics.backward,
            "derivative": derivative,
        }

    def _gaps(self, one: State, other: State) -> Any:
        with self.xp.active():
            return np.nan_to_num(abs(one - other).astype(float), nan=np.inf).max(axis=0)

    def _check(
        self, gaps: Any, points: State, what: str, name: str, allowed: float = _CLOSE
    ) -> None:
        if not (gaps <= allowed).all():
            worst = np.nan_to_num(gaps, nan=np.inf).argmax()
            where = ", ".join(
                f"{part:.6g}" for part in self.dynamics.domain.floats(points)[:, worst]
            )
            rounded = " (as if a constant were a rounded float)" * (gaps[worst] < 1e-12)
            raise Failed(f"at {name} = {where}, {what} by {gaps[worst]:.2g}{rounded}")


def map_checks(spec: Spec) -> list[Check]:
    trial = _Trial(spec)
    constants = 'write constants as xp.const("0.3")'
    return [
        Check(
            "runs in every arithmetic",
            trial.every_arithmetic,
            "x is an array: use operators, xp.sqrt, xp.where and so on, not math, numpy or `if`",
            vital=True,
        ),
        Check(
            "inputs left alone, same answer",
            trial.inputs_kept,
            "write x = x + 1, not x += 1, and keep no state",
            vital=True,
        ),
        Check(
            "f(branch(y)) = y",
            trial.branches_undo_step,
            f"solve step(x) = y again, give xp.nan for no branch, and {constants}",
        ),
        Check(
            "no missing branch",
            trial.no_missing_branch,
            f"return one branch for each solution of step(x) = y, and {constants}",
        ),
        Check(
            "derivative against differences",
            trial.derivative_matches,
            "differentiate step again; in a box, row i holds the slopes of output i",
        ),
        Check(
            "leap against steps",
            trial.leap_matches,
            "return None from leap where its formula does not hold",
        ),
    ]
