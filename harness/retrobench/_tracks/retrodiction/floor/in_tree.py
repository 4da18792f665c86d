"""The oracle where the candidates are listed: a ranker that scores by the posterior."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from retrobench._contract.rankers import Problem
from retrobench._contract.starts import GivesDensity, Progression
from retrobench._errors import HarnessError
from retrobench._maps.blocks import BLOCK
from retrobench._maps.candidates import Candidates
from retrobench._maps.float_level import FLOAT_ERROR
from retrobench._maps.locate import Located
from retrobench._numbers.arithmetic import elementwise
from retrobench._numbers.ties import tie_close
from retrobench._numbers.types import Floats, Indices
from retrobench._tracks.retrodiction.floor.ellipsoids import ellipsoids
from retrobench._tracks.retrodiction.floor.likelihood import Likelihood
from retrobench._tracks.retrodiction.floor.members import FLOAT_STEP, leading_to, resolved
from retrobench._tracks.retrodiction.priors import Atoms, WholeFamily
from retrobench._tracks.retrodiction.question import Question, Target
from retrobench._tracks.retrodiction.remembering import remembered

_SAFE_DIGITS = 20
"""With fewer digits, a member may be written like a candidate and yet lead to another y."""
_FINE = 1e-6
"""Floats are too coarse for a start's offset from its candidate when the noise is this narrow."""
_STARTS_AT_ONCE = 4096


@dataclass(frozen=True)
class Oracle:
    """A ranker that orders the candidates by their chance of being the target."""

    posterior: Floats
    """That chance, or its logarithm, up to a constant."""

    def score(self, problem: Problem, candidates: Candidates) -> Floats:
        return -self.posterior


def with_ties(logs: Floats) -> Floats:
    """The logarithms, with those made equal that only rounding tells apart."""
    return tie_close(logs, min(1e-6, 1e-3 / max(int((logs > -np.inf).sum()), 1)))


def oracle_for(target: Target, question: Question, located: Located) -> Oracle | None:
    """The oracle that knows this target's prior. None if its posterior cannot be worked out."""
    setting, m = question.setting, len(located.candidates)
    if target.pick is not None:
        return Oracle(np.zeros(m))
    if isinstance(target.prior, WholeFamily):
        placed = zip(question.targets, located.indices, strict=True)
        members = [index for each, index in placed if each.prior == target.prior]
        return Oracle(np.bincount(members, minlength=m).astype(float))
    if target.prior is None:
        return None
    match prior := resolved(target.prior, setting):
        case None:
            return None
        case _ if m == 1:
            return Oracle(np.zeros(m))
        case Atoms() if not setting.noisy:
            logs = _atoms(prior, question, located)
        case Atoms():
            on_a_line = setting.dynamics.dimension == 1
            logs = (_noisy_atoms if on_a_line else _noisy_atoms_in_space)(prior, question, located)
        case Progression():
            logs = _progression(prior, target, question, located)
        case _:
            logs = _density(prior, question, located)
    return None if logs is None else Oracle(with_ties(logs))


def _atoms(atoms: Atoms, question: Question, located: Located) -> Floats | None:
    """Each candidate has the weight of the members that are written like it and lead to y."""
    setting, locator = question.setting, located.locator
    if setting.arithmetic != "exact" or setting.digits < _SAFE_DIGITS:
        positions = leading_to(question.observation, atoms, setting)
        indices = [locator.nearest(atoms.points[position]) for position in positions]
    else:
        near = np.flatnonzero(locator.could_match(atoms.first_coordinates[:, None])).tolist()
        points = [atoms.points[position] for position in near]
        nearest = list(map(locator.nearest, points))
        same = list(map(locator.matches, locator.distances(points, nearest)))
        positions, indices = np.compress(same, near).tolist(), np.compress(same, nearest).tolist()
    return _totals(indices, atoms.log_weights[positions], len(located.candidates))


def _noisy_atoms(atoms: Atoms, question: Question, located: Located) -> Floats | None:
    """Each member adds its prior times its likelihood to the candidate that is nearest to it."""
    values, locator = located.candidates.values, located.locator
    line, starts = values[:, 0], atoms.first_coordinates
    middles, blur = (line[1:] + line[:-1]) / 2, 4 * FLOAT_ERROR
    indices = np.searchsorted(middles, starts - blur)
    for position in np.flatnonzero(indices != np.searchsorted(middles, starts + blur)).tolist():
        indices[position] = locator.nearest(atoms.points[position])
    likelihood, offsets = Likelihood(located.tree, values, question.setting), starts - line[indices]
    spread = likelihood.spread(indices)
    if len(fine := np.flatnonzero((spread < _FINE) & (abs(offsets) < 10 * spread + blur))):
        points = [atoms.points[position] for position in fine.tolist()]
        distances = np.array(locator.distances(points, indices[fine].tolist()), dtype=float)
        offsets[fine] = np.copysign(distances, offsets[fine])
    logs = [likelihood.at(indices[block], offsets[block, None]) for block in _blocks(len(starts))]
    return _totals(indices, atoms.log_weights + np.concatenate(logs)[:, 0], len(line))


def _noisy_atoms_in_space(atoms: Atoms, question: Question, located: Located) -> Floats | None:
    if (around := ellipsoids(located, question.setting)) is None:
        return None
    key = ("coordinates", atoms.key, question.setting.map.key)
    starts = remembered(key, lambda: question.setting.dynamics.domain.rounded(list(atoms.points)))
    lengths, indices = located.candidates.nearest(starts)
    offsets = starts - located.candidates.values[indices]
    if len(fine := np.flatnonzero(lengths < 4 * FLOAT_ERROR)):
        # Floats cannot tell the direction of so small an offset, but digits can tell its length.
        points = [atoms.points[position] for position in fine.tolist()]
        offsets[fine] = 0
        offsets[fine, 0] = located.locator.distances(points, indices[fine].tolist())
    logs = atoms.log_weights + around.at(indices, offsets)
    return _totals(indices, logs, len(located.candidates))


def _progression(
    members: Progression, target: Target, question: Question, located: Located
) -> Floats | None:
    setting, values, step = question.setting, located.candidates.values, float(members.step)
    if setting.dynamics.dimension > 1:
        return None
    offsets = offsets_to_members(members, located)
    if setting.arithmetic != "exact" and not setting.noisy:
        if step < FLOAT_STEP:
            return None
        # Rounding can leave a start near a critical point far from its candidate, so it is added.
        places = np.rint((values[:, 0] - float(members.first)) / step)[
            abs(offsets) < min(step, _FINE)
        ]
        nearby = [members[int(place)] for place in places.clip(0, members.size - 1)]
        points = {*map(setting.dynamics.domain.point, nearby), target.point}
        return _atoms(Atoms(list(points)), question, located)
    if not setting.noisy:
        return np.where(abs(offsets) <= 2 * 10.0**-setting.digits, 0, -np.inf)
    likelihood = Likelihood(located.tree, values, setting)
    blocks = _blocks(len(values))
    logs = np.concatenate([likelihood.summed(block, step, offsets[block]) for block in blocks])
    return np.where(abs(offsets) <= step + setting.noise, logs, -np.inf)


def offsets_to_members(members: Progression, located: Located) -> Floats:
    """From each candidate to the nearest member. Digits settle those too small for floats."""
    tree, line = located.tree, located.candidates.values[:, 0]
    first, step, last = float(members.first), float(members.step), members.size - 1
    offsets = first + np.rint((line - first) / step).clip(0, float(last)) * step - line
    near = np.flatnonzero(abs(offsets) <= 1e-11)
    near = near[np.argsort(tree.leaves[near])]
    for begin in range(0, len(near), BLOCK):
        block = near[begin : begin + BLOCK]
        with tree.arithmetic.active():
            exact = tree.precise_ascending(tree.leaves[block])[0]
            whole = elementwise(round, (exact - members.first) / members.step).clip(0, last)
            offsets[block] = members.first + whole * members.step - exact
    return offsets


def _density(family: GivesDensity, question: Question, located: Located) -> Floats | None:
    """The prior's density at each candidate, times the length of the starts that it stands for."""
    setting, candidates = question.setting, located.candidates
    if setting.arithmetic != "exact" and max(setting.noise, setting.observation_noise) < 1e-14:
        return None  # y also says which candidates have a float near them that leads to it
    blur = max(setting.noise, setting.observation_noise, 10.0**-setting.digits)
    if (returned := family.log_density(setting.dynamics.domain, candidates, blur)) is None:
        return None
    logs = np.asarray(returned, dtype=float)
    if logs.shape != (len(candidates),) or not (logs < np.inf).all():
        raise HarnessError("a family's log_density must give each candidate a number or -inf")
    if setting.noisy and setting.dynamics.dimension > 1:
        around = ellipsoids(located, setting)
        return None if around is None else logs + around.log_mass
    if setting.noisy:
        likelihood = Likelihood(located.tree, candidates.values, setting)
        return logs + np.concatenate([likelihood.summed(block) for block in _blocks(len(logs))])
    return logs - np.maximum(candidates.log_stretch, -1e300)


def _blocks(count: int) -> Iterator[Indices]:
    for first in range(0, count, _STARTS_AT_ONCE):
        yield np.arange(first, min(first + _STARTS_AT_ONCE, count))


def _totals(indices: Sequence[int] | Indices, logs: Floats, m: int) -> Floats:
    totals = np.full(m, -np.inf)
    np.logaddexp.at(totals, np.asarray(indices, dtype=np.intp), logs)
    return totals
