"""The oracle where the candidates cannot be listed: it ranks the members that may lead to y."""

import math
from dataclasses import replace

import numpy as np

from retrobench._contract.starts import Progression
from retrobench._maps.domain import Point
from retrobench._maps.forest import Observation
from retrobench._maps.locate import grow_and_locate
from retrobench._numbers.arithmetic import Precise, bits_for
from retrobench._numbers.types import Floats, Values
from retrobench._tracks.retrodiction.floor.in_tree import offsets_to_members, with_ties
from retrobench._tracks.retrodiction.floor.members import FLOAT_STEP, leading_to, observed, resolved
from retrobench._tracks.retrodiction.priors import Atoms, WholeFamily
from retrobench._tracks.retrodiction.question import Question, Setting, Target
from retrobench._tracks.retrodiction.ranks import tie_spans
from retrobench._tracks.retrodiction.remembering import remembered

_TWIN_TREES = (2**4, 2**8, 2**12, 2**16)
"""The sizes of the trees in which the members whose orbits join the start's are looked for."""
_SENTINELS = 64
_NOISY_STEPS = 2 * 10**7
"""Members times n, past which the orbits that a floor under noise needs cost too much."""


Shortlist = dict[Point, tuple[int, int]]
"""The members that the oracle would guess, each with the first and last rank of its tie."""


def shortlist_for(target: Target, question: Question) -> Shortlist | None:
    """What an oracle that knows this target's prior would guess. None if it cannot be told."""
    setting = question.setting
    if isinstance(target.prior, WholeFamily):
        points = [each.point for each in question.targets if each.prior == target.prior]
        return _ranked(points, np.zeros(len(points)))
    prior = target.prior and resolved(target.prior, setting)
    if isinstance(prior, Progression) and not setting.noisy:
        prior = _twins(target.point, prior, question)
    if not isinstance(prior, Atoms):
        return None
    if not setting.noisy:
        kept = leading_to(question.observation, prior, setting)
        return _ranked([prior.points[position] for position in kept], prior.log_weights[kept])
    if setting.dynamics.dimension > 1 or len(prior.points) * setting.n > _NOISY_STEPS:
        return None
    logs = prior.log_weights + _log_likelihoods(prior, question.observation, setting)
    return _ranked(list(prior.points), logs)


def _ranked(points: list[Point], logs: Floats) -> Shortlist:
    """Ranks the points by their log weights, which add up for a point that is listed twice."""
    totals: dict[Point, float] = {}
    for point, log in zip(points, logs.tolist(), strict=True):
        totals[point] = np.logaddexp(totals[point], log) if point in totals else log
    scores = -with_ties(np.array(list(totals.values())))
    return dict(zip(totals, tie_spans(scores, range(len(scores))), strict=True))


def _twins(start: Point, members: Progression, question: Question) -> Atoms | None:
    """The members whose exact orbits join the start's within a few steps.

    The trees grow until a larger one holds no more of them. None if that never happens, or if
    orbits run together so freely that one of a few other members has this y too.
    """
    setting, found = question.setting, list[Point]()
    if setting.dynamics.dimension > 1 or (
        setting.arithmetic != "exact" and members.step < FLOAT_STEP
    ):
        return None
    for size in _TWIN_TREES:
        depth = int(math.log2(size) / math.log2(setting.branches))
        earlier, found = found, _joining(start, members, replace(setting, n=depth))
        if len(found) == len(earlier):
            break
    else:
        return None
    key = ("sentinels", members, setting.key)
    sentinels = remembered(key, lambda: _sentinels(members, setting))
    strangers = set(sentinels.get(question.observation, [])) - set(found)
    return None if strangers else Atoms(found)


def _joining(start: Point, members: Progression, setting: Setting) -> list[Point]:
    exact = replace(setting, arithmetic="exact", digits=max(setting.digits, 30))
    dynamics, digits = exact.dynamics, exact.digits
    (located,) = grow_and_locate(dynamics, exact.n, digits, observed([start], exact), [[]])
    indices = np.flatnonzero(abs(offsets_to_members(members, located)) <= 2 * 10.0**-digits)
    with located.tree.arithmetic.active():
        values = located.tree.precise(located.tree.leaves[indices])[0]
        places = [round((value - members.first) / members.step) for value in values]
    return [dynamics.domain.point(members[place]) for place in places]


def _sentinels(members: Progression, setting: Setting) -> dict[Observation, list[Point]]:
    """The y of a few members that are scattered over the family."""
    shares = np.arange(1, _SENTINELS + 1) * math.sqrt(2) % 1
    places = [int(share * 2**53) * members.size >> 53 for share in shares]
    points = [setting.dynamics.domain.point(members[place]) for place in places]
    table: dict[Observation, list[Point]] = {}
    for point, observation in zip(points, observed(points, setting), strict=True):
        table.setdefault(observation, []).append(point)
    return table


def _log_likelihoods(atoms: Atoms, observation: Observation, setting: Setting) -> Floats:
    """ln p(y | member): a bell curve round the end of its orbit, folded at the domain's ends."""
    key = ("noisy ends", atoms.key, setting.key)
    ends, spread = remembered(key, lambda: _carried_forward(atoms, observation.places, setting))
    (side,), (y,) = setting.dynamics.image.sides, observation.y
    with Precise(bits_for(observation.places)).active(), np.errstate(over="ignore"):
        images = (y, 2 * side.low - y, 2 * side.high - y)
        misses = np.array([(ends - image).astype(float) for image in images]) / spread
        return np.logaddexp.reduce(-np.minimum(misses**2, 1e300) / 2) - np.log(spread)


def _carried_forward(atoms: Atoms, places: int, setting: Setting) -> tuple[Values, Floats]:
    """Where each orbit ends without noise, and how far the noise moves that end."""
    dynamics, points = setting.dynamics, list(atoms.points)
    xp = dynamics.arithmetic(bits_for(places) + dynamics.bits_lost(setting.n), points)
    state, spread = dynamics.domain.state(points, xp), np.zeros(len(points))
    for _ in range(setting.n):
        slopes = dynamics.jacobian(dynamics.domain.floats(state).T)[:, 0, 0]
        state, spread = dynamics.forward(state, xp), np.hypot(slopes * spread, setting.noise)
    return state[0], np.hypot(spread, setting.observation_noise).clip(1e-300, 1e300)
