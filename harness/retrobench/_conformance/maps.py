"""Checks that a map's step, branches and derivative describe one and the same map."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from gmpy2 import mpfr

from retrobench._conformance.checks import Check, Failed
from retrobench._errors import InputError
from retrobench._maps.contract import MapWithBranches, MapWithDerivative
from retrobench._maps.domain import Interval, State
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import FLOATS, Arithmetic, Precise, elementwise
from retrobench._numbers.types import Floats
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
        floats = self.dynamics.domain.floats
        for name, apply in self._statements().items():
            precise, rough = apply(self.x.copy(), self.xp), apply(floats(self.x), FLOATS)
            if not np.isclose(precise.astype(rough.dtype), rough, 1e-7, 1e-7, equal_nan=True).all():
                raise Failed(f"{name} gives other values in floats than in high precision")
        _ = self.dynamics.is_rational

    def has_preimages(self) -> None:
        if isinstance(self.dynamics.map, MapWithBranches):
            return
        if not isinstance(self.dynamics.domain, Interval):
            raise Skipped("it states no branches, so it serves only as a series")
        _ = self.dynamics.inverse

    def inputs_kept(self) -> None:
        for name, apply in self._statements().items():
            x = self.dynamics.domain.floats(self.x)
            first = apply(handed := x.copy(), FLOATS)
            if not np.array_equal(handed, x):
                raise Failed(f"{name} changes the array that it is handed")
            if not np.array_equal(first, apply(x, FLOATS), equal_nan=True):
                raise Failed(f"{name} gives another answer the second time")

    def branches_undo_step(self) -> None:
        self._skip_without_preimages()
        dynamics, y = self.dynamics, self.x
        for index, branch in enumerate(np.moveaxis(dynamics.backward(y, self.xp), -1, 0)):
            inside = dynamics.domain.contains(branch)
            gaps = self._gaps(dynamics.forward(branch[:, inside], self.xp), y[:, inside])
            self._check(gaps, y[:, inside], f"step(branch {index} of y) misses y", "y")

    def no_missing_branch(self) -> None:
        self._skip_without_preimages()
        preimages = self.dynamics.backward(self.dynamics.forward(self.x, self.xp), self.xp)
        gaps = self._gaps(preimages, self.x[:, :, None]).min(axis=1, initial=np.inf)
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

    def _skip_without_preimages(self) -> None:
        try:
            self.has_preimages()
        except InputError:
            raise Skipped("its preimages cannot be listed") from None

    def _statements(self) -> dict[str, Callable[[State, Arithmetic], State]]:
        """The methods that the map states, by name."""
        dynamics = self.dynamics
        statements: dict[str, Callable[[State, Arithmetic], State]] = {"step": dynamics.forward}
        if isinstance(dynamics.map, MapWithBranches):
            statements["branches"] = dynamics.backward
        if isinstance(dynamics.map, MapWithDerivative):
            statements["derivative"] = dynamics.derivative
        return statements

    def _gaps(self, one: State, other: State) -> Floats:
        """The distance between the points of two states; infinite where one is NaN."""
        with self.xp.active():
            gaps = abs(one - other).astype(float).max(axis=0)
        return np.where(np.isnan(gaps), np.inf, gaps)

    def _check(
        self, gaps: Floats, points: State, what: str, name: str, allowed: float = _CLOSE
    ) -> None:
        if not (gaps <= allowed).all():
            worst = gaps.argmax()  # a NaN counts as the greatest
            where = ", ".join(
                f"{part:.6g}" for part in self.dynamics.domain.floats(points)[:, worst]
            )
            raise Failed(f"at {name} = {where}, {what} {_amount(float(gaps[worst]))}")


def _amount(gap: float) -> str:
    if not np.isfinite(gap):
        return "altogether: it is undefined there"
    if gap < 1e-12:
        return f"by {gap:.2g} (as if a constant were a rounded float, or an iteration too short)"
    return f"by {gap:.2g}"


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
            "preimages can be listed",
            trial.has_preimages,
            "narrow the domain to a few pieces, none of them constant, or state branches",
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
