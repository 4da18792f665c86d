"""From a case's `starts` to exact points."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from retrobench import _limits
from retrobench._contract.starts import AnyCandidate
from retrobench._errors import InputError, summary
from retrobench._maps.domain import Point, point_text
from retrobench._maps.dynamics import Dynamics
from retrobench._numbers.arithmetic import Precise
from retrobench._numbers.number import Number
from retrobench._plugins import registry
from retrobench._plugins.spec import Spec, as_table, specs_from
from retrobench._seeds import generator

DEFAULT_COUNT = 100
"""Starts drawn from a family that has no list of members, if the suite does not say."""


@dataclass(frozen=True)
class Start:
    draw: str
    """Names the start in every cell that it is used in."""
    point: Point
    pick: int | None = None
    """If the true start is any candidate of this point's y: which, as a fraction of 2¹²⁸."""


@dataclass(frozen=True)
class Family:
    """A start plugin with a count, or listed values."""

    label: str
    spec: Spec | None = None
    count: int | None = None
    listed: Sequence[object] = ()

    @property
    def is_whole(self) -> bool:
        """Whether the case holds every member."""
        return self.spec is None or (self.count is None and self.is_finite)

    @property
    def is_finite(self) -> bool:
        return self.spec is None or self.spec.offers("members")

    def size(self, dynamics: Dynamics) -> int:
        return size_of(self._members(dynamics)) if self.is_whole else self.count or DEFAULT_COUNT

    def starts(self, dynamics: Dynamics, seed: tuple[object, ...]) -> list[Start]:
        """Drawn by seed, family and index, so a larger count extends a smaller one."""
        members = self._members(dynamics) if self.is_finite else None
        if self.spec is None:
            points = [dynamics.domain.point(value) for value in self.listed]
            seen: Counter[str] = Counter()
            starts = []
            for point in points:
                seen[text := point_text(point)] += 1
                starts.append(Start(f"{text[:80]}#{seen[text]}", point))
        else:
            family, starts = self.spec.build(), []
            for index in range(self.size(dynamics)):
                rng = None if self.is_whole else generator(*seed, self.spec.identity, index)
                if members is not None:
                    value = members[index if rng is None else _below(size_of(members), rng)]
                else:
                    value = _asked(self.label, family.draw, dynamics, rng)
                pick = None
                if isinstance(value, AnyCandidate) and rng is not None:
                    value, pick = value.source, int.from_bytes(rng.bytes(16))
                starts.append(Start(f"{self.label}#{index}", dynamics.domain.point(value), pick))
        _check_inside([start.point for start in starts], dynamics)
        return starts

    def _members(self, dynamics: Dynamics) -> Sequence[object]:
        if self.spec is None:
            return self.listed
        members = _asked(self.label, self.spec.build().members, dynamics.domain)
        if not size_of(members):
            raise InputError(f"{self.label} has no member in {dynamics.domain}")
        return members


def families_from(written: Sequence[object], base: Path) -> list[Family]:
    """Each plugin among a case's starts, and one family for the values listed beside them."""
    families = []
    for value in filter(_names_a_plugin, written):
        table = as_table(value)
        count = table.pop("count", None)
        if count is not None and (type(count) is not int or not 1 <= count <= _limits.PROBLEMS):
            raise InputError(
                f"count must be a whole number from 1 to {_limits.PROBLEMS:,}, not {count!r}"
            )
        specs = specs_from("start", table, base, own_keys=("count",))
        families += [Family(spec.label, spec, count) for spec in specs]
    if listed := [value for value in written if not _names_a_plugin(value)]:
        families.append(Family("listed", listed=listed))
    return families


def size_of(members: Sequence[object]) -> int:
    return members.__len__()  # len() stops at 2⁶³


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


def _asked(label: str, method: Any, *arguments: object) -> Any:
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
