"""From a case's `starts` to exact points."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np

from retrobench import _limits
from retrobench._contract.parts import offers
from retrobench._contract.starts import AnyCandidate, AnyOf, GivesWeights
from retrobench._errors import InputError, summary
from retrobench._maps.domain import Domain, Point, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import Precise
from retrobench._numbers.number import Number
from retrobench._numbers.types import Floats
from retrobench._plugins import registry
from retrobench._plugins.resolving import as_table, specs_from
from retrobench._plugins.spec import Spec
from retrobench._seeds import generator
from retrobench._suite.suite import Suite
from retrobench._tracks.retrodiction.priors import Atoms

T = TypeVar("T")

DEFAULT_COUNT = 100
"""Starts drawn from a family that has no list of members, if the suite does not say."""


@dataclass(frozen=True)
class Start:
    draw: str
    """Names the start in every cell that it is used in."""
    point: Point
    pick: int | None = None
    """If the true start is any candidate of this point's y: which, as a fraction of 2¹²⁸."""
    among: Atoms | None = field(default=None, compare=False)
    """The few points that it was drawn from, if its family returned `AnyOf`."""


@dataclass(frozen=True)
class Family:
    """A start plugin with a count, or listed values."""

    label: str
    spec: Spec | None = None
    count: int | None = None
    listed: Sequence[object] = ()

    @cached_property
    def is_whole(self) -> bool:
        """Whether the case holds every member. Members with weights are always drawn."""
        if self.spec is None:
            return True
        return self.count is None and self.is_finite and not offers(self.spec.build(), GivesWeights)

    @property
    def is_finite(self) -> bool:
        return self.spec is None or self.spec.offers("members")

    def size(self, dynamics: Dynamics) -> int:
        return size_of(self._members(dynamics)) if self.is_whole else self.count or DEFAULT_COUNT

    def starts(self, dynamics: Dynamics, seed: tuple[object, ...]) -> list[Start]:
        """Drawn by seed, family and index, so a larger count extends a smaller one."""
        domain = dynamics.domain
        if self.spec is None:
            starts = _listed([domain.point(value) for value in self.listed])
        elif self.is_whole:
            points = map(domain.point, self._members(dynamics))
            starts = [Start(f"{self.label}#{index}", point) for index, point in enumerate(points)]
        else:
            draw, starts = self._sampler(self.spec, dynamics), []
            for index in range(self.size(dynamics)):
                rng = generator(*seed, self.spec.identity, index)
                starts.append(_drawn(f"{self.label}#{index}", draw(rng), domain, rng))
        groups = (start.among.points if start.among else [start.point] for start in starts)
        _check_inside([point for group in groups for point in group], dynamics)
        return starts

    def _sampler(self, spec: Spec, dynamics: Dynamics) -> Callable[[np.random.Generator], object]:
        family = spec.build()
        if not self.is_finite:
            return lambda rng: _asked(self.label, family.draw, dynamics, rng)
        members = self._members(dynamics)
        if (weights := _asked(self.label, weights_of, family, dynamics.domain)) is None:
            return lambda rng: members[_below(size_of(members), rng)]
        totals = np.cumsum(weights / weights.max())
        return lambda rng: members[int(totals.searchsorted(rng.random() * totals[-1]))]

    def _members(self, dynamics: Dynamics) -> Sequence[object]:
        if self.spec is None:
            return self.listed
        members = _asked(self.label, self.spec.build().members, dynamics.domain)
        if not size_of(members):
            raise InputError(f"{self.label} has no member in {dynamics.domain}")
        return members


def families_from(written: Sequence[object], suite: Suite) -> list[Family]:
    """Each plugin among a case's starts, and one family for the values listed beside them."""
    families = []
    for value in filter(_names_a_plugin, written):
        table = as_table(value)
        count = table.pop("count", None)
        if count is not None and (type(count) is not int or not 1 <= count <= _limits.PROBLEMS):
            raise InputError(
                f"count must be a whole number from 1 to {_limits.PROBLEMS:,}, not {count!r}"
            )
        specs = specs_from("start", table, suite.document.base, own_keys=("count",))
        families += [Family(spec.label, spec, count) for spec in map(suite.distinguished, specs)]
    if listed := [value for value in written if not _names_a_plugin(value)]:
        families.append(Family("listed", listed=listed))
    return families


def weights_of(family: object, domain: Domain) -> Floats | None:
    """The checked weights of a finite family's members, if it gives any."""
    if not offers(family, GivesWeights):
        return None
    weights = np.asarray(family.weights(domain), dtype=float)
    size = size_of(family.members(domain))  # type: ignore[attr-defined]
    if weights.shape != (size,) or not ((weights > 0) & (weights < np.inf)).all():
        raise InputError(f"weights must give a positive number for each of the {size:,} members")
    return weights


def size_of(members: Sequence[object]) -> int:
    return members.__len__()  # len() stops at 2⁶³


def _listed(points: list[Point]) -> list[Start]:
    seen: Counter[str] = Counter()
    starts = []
    for point in points:
        seen[text := point_text(point)] += 1
        starts.append(Start(f"{text[:80]}#{seen[text]}", point))
    return starts


def _drawn(name: str, value: object, domain: Domain, rng: np.random.Generator) -> Start:
    """The start that a family's draw stands for. What is left to chance is settled here."""
    if isinstance(value, AnyCandidate):
        return Start(name, domain.point(value.source), pick=int.from_bytes(rng.bytes(16)))
    if not isinstance(value, AnyOf):
        return Start(name, domain.point(value))
    if isinstance(value.points, str) or not (points := list(map(domain.point, value.points))):
        raise InputError(f"{name}: AnyOf needs a list of one point or more")
    return Start(name, points[rng.integers(len(points))], among=Atoms(points))


def _names_a_plugin(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, Mapping) or callable(value)
    name = value.partition("(")[0].strip()
    if name in registry.current().entries("start"):
        return True
    try:
        Number(value)
    except InputError:
        return bool(re.fullmatch(r"[a-z][a-z_-]{2,}(\(.*=.*\))?", value))  # a misspelt name
    return False


def _asked(label: str, method: Callable[..., T], *arguments: object) -> T:
    try:
        return method(*arguments)
    except Exception as error:
        raise InputError(f"{label}: {summary(error)}") from None


def _below(size: int, rng: np.random.Generator) -> int:
    return int.from_bytes(rng.bytes(size.bit_length() // 8 + 9)) % size


def _check_inside(points: list[Point], dynamics: Dynamics) -> None:
    xp = Precise(1024)
    with xp.active():
        values = np.array([[part.value() for part in point] for point in points], dtype=object)
        inside = dynamics.domain.contains(values.T)
    if not inside.all():
        outside = point_text(points[inside.argmin()])
        raise InputError(f"the start {outside} is outside the map's domain, {dynamics.domain}")
