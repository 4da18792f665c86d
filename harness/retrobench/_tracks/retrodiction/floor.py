"""How many members of a start's family share its y: even who knew the family must guess."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from gmpy2 import mpq

from retrobench._contract.starts import Progression
from retrobench._maps.blocks import BLOCK
from retrobench._maps.domain import Point
from retrobench._maps.dynamics import Dynamics, Floats
from retrobench._maps.locate import Locator
from retrobench._maps.tree import Observation, Tree
from retrobench._numbers.arithmetic import Precise, elementwise
from retrobench._plugins.spec import Spec
from retrobench._tracks.retrodiction.families import size_of
from retrobench._tracks.retrodiction.question import Setting

_LISTED = 200_000
"""A family with more members than this has a floor only if it is a progression."""
_PLACES = 30
_tables: dict[tuple[str, ...], Any] = {}
"""What a worker has worked out about each family."""


def rivals_in_tree(family: Spec, setting: Setting, tree: Tree, locator: Locator) -> int | None:
    key = (family.identity, setting.map.identity)
    if key not in _tables:
        _tables[key] = _searchable(family.build().members(tree.dynamics.domain), tree.dynamics)
    table = _tables[key]
    if table is None:
        return None
    if isinstance(table, Progression):
        return _count_in_progression(table, tree, locator.values[:, 0])
    points, floats = table
    near = [points[index] for index in np.flatnonzero(locator.could_match(floats))]
    indices = [locator.nearest(point) for point in near]
    gaps = locator.distances(near, indices)
    return len({index for index, gap in zip(indices, gaps, strict=True) if locator.matches(gap)})


def rivals_without_tree(
    family: Spec, setting: Setting, dynamics: Dynamics, observation: Observation
) -> int | None:
    key = (family.identity, setting.identity)
    if key not in _tables:
        members, _tables[key] = family.build().members(dynamics.domain), None
        if size_of(members) <= _LISTED:
            ends = dynamics.land(list(members), setting.n, _PLACES + 10)
            _tables[key] = Counter(map(_written, ends))
    return _tables[key] and (_tables[key][_written(observation.y)] or None)


def _written(y: Sequence[Any]) -> tuple[Any, ...]:
    with Precise(256).active():
        return tuple(round(value * 10**_PLACES) if abs(value) < 1e9 else None for value in y)


def _searchable(
    members: Sequence[object], dynamics: Dynamics
) -> Progression | tuple[list[Point], Floats] | None:
    if isinstance(members, Progression):
        return members
    if size_of(members) > _LISTED:
        return None
    points = [dynamics.domain.point(member) for member in members]
    return points, np.array([[complex(point[0]).real] for point in points])


def _count_in_progression(members: Progression, tree: Tree, values: Floats) -> int:
    blur = mpq(2, 10**tree.digits) / members.step
    places = (values - float(members.first)) / float(members.step)
    near = np.abs(places - np.rint(places)) <= 1e-12 / float(members.step) + float(blur)
    leaves, count = np.sort(tree.leaves[near]), 0
    for first in range(0, len(leaves), BLOCK):
        with tree.arithmetic.active():
            exact = tree.precise_ascending(leaves[first : first + BLOCK])[0]
            places = (exact - members.first) / members.step
            whole = elementwise(round, places)
            count += ((abs(places - whole) <= blur) & (whole >= 0) & (whole < members.size)).sum()
    return int(count)
