"""A family's prior in a form that an oracle can work with, and which members lead to a y."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np

from retrobench._contract.parts import offers
from retrobench._contract.starts import GivesDensity, ListedFamily, Progression
from retrobench._maps.domain import Point
from retrobench._maps.forest import Observation
from retrobench._numbers.arithmetic import Precise
from retrobench._numbers.types import BigNumber, Floats
from retrobench._plugins.spec import Spec
from retrobench._tracks.retrodiction.families import size_of, weights_of
from retrobench._tracks.retrodiction.priors import Atoms
from retrobench._tracks.retrodiction.question import Setting
from retrobench._tracks.retrodiction.remembering import remembered

LISTED = 200_000
"""A family with more members than this has a floor only if it is an unweighted progression."""
FLOAT_STEP = 1e-15
"""Members closer than this may round to one float64, and then have no floor in that arithmetic."""
_FEW = 8
_SIEVE_PLACES = 30


def resolved(prior: Atoms | Spec, setting: Setting) -> Atoms | Progression | GivesDensity | None:
    """The prior's points, progression or density. None if it has too many members to list."""
    if isinstance(prior, Atoms):
        return prior
    return remembered(("prior", prior.key, setting.map.key), lambda: _asked(prior, setting))


def _asked(spec: Spec, setting: Setting) -> Atoms | Progression | GivesDensity | None:
    family, domain = spec.build(), setting.dynamics.domain
    if not offers(family, ListedFamily):
        return family if offers(family, GivesDensity) else None
    members, weights = family.members(domain), weights_of(family, domain)
    if size_of(members) <= LISTED:
        return Atoms([domain.point(member) for member in members], weights)
    return members if isinstance(members, Progression) and weights is None else None


def observed(points: Sequence[Point], setting: Setting) -> list[Observation]:
    """The y of each point in a setting without noise, made just as a question's y is."""
    return setting.experiment.observe(points, [""] * len(points))


def leading_to(observation: Observation, atoms: Atoms, setting: Setting) -> list[int]:
    """The positions of the atoms whose y is this one, in a setting without noise."""
    key, everyone = (atoms.key, setting.key), range(len(atoms.points))
    if setting.arithmetic == "float64":
        compute = partial(_float_ends, atoms, setting)
        ends = remembered(("floats", *key), compute) if len(everyone) > _FEW else compute()
        return np.flatnonzero((ends == list(map(float, observation.y))).all(axis=1)).tolist()
    if len(everyone) <= _FEW:
        return _by_observation(everyone, atoms, setting).get(observation, [])
    sieve, coarse = (
        remembered(("sieve", *key), lambda: _sieved(atoms, setting)),
        _coarse(observation.y),
    )
    if len(close := sieve.get(coarse, [])) <= 1:
        return close
    table = remembered(("ends", *key, coarse), lambda: _by_observation(close, atoms, setting))
    return table.get(observation, [])


def _float_ends(atoms: Atoms, setting: Setting) -> Floats:
    dynamics = setting.dynamics
    return dynamics.iterate(dynamics.domain.rounded(list(atoms.points)), setting.n)


def _by_observation(
    positions: Sequence[int], atoms: Atoms, setting: Setting
) -> dict[Observation, list[int]]:
    table = defaultdict(list)
    ends = observed([atoms.points[position] for position in positions], setting)
    for position, end in zip(positions, ends, strict=True):
        table[end].append(position)
    return table


def _sieved(atoms: Atoms, setting: Setting) -> dict[Hashable, list[int]]:
    """The atoms, grouped by the first places of their y."""
    table = defaultdict(list)
    for position, end in enumerate(
        setting.dynamics.land(atoms.points, setting.n, _SIEVE_PLACES + 10)
    ):
        table[_coarse(end)].append(position)
    return dict(table)


def _coarse(y: Sequence[BigNumber]) -> Hashable:
    with Precise(256).active():
        return tuple(round(value * 10**_SIEVE_PLACES) if abs(value) < 1e9 else None for value in y)
