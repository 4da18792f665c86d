"""Checks of the plugins that make data: start families and series."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from retrobench._conformance.checks import SAME_SEED, SAME_SEED_ADVICE, Check, Failed
from retrobench._errors import InputError
from retrobench._maps.domain import point_text
from retrobench._plugins.resolving import spec_from
from retrobench._plugins.series import generated
from retrobench._plugins.spec import Spec
from retrobench._suite.plan import Skipped
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS
from retrobench._tracks.retrodiction.families import Family, Start, size_of
from retrobench._tracks.retrodiction.floor.members import observed
from retrobench._tracks.retrodiction.question import Question, Setting, Target, dynamics_of
from retrobench._tracks.retrodiction.session.in_tree import tree_sessions

_MAPS = ("logistic", "julia", "coupled-logistic")
_LISTED = 5000
_DRAWS = 600
_FALSE_ALARMS = 1e-4


def start_checks(spec: Spec) -> list[Check]:
    family = Family(spec.label, spec, count=12)

    def draws() -> tuple[str, list[Start]]:
        """On the first of an interval, the plane and a box that it suits."""
        errors = []
        for name in _MAPS:
            try:
                return name, family.starts(dynamics_of(spec_from("map", name, Path.cwd())), (0,))
            except InputError as error:
                errors.append(f"on {name}, {error}")
        raise Failed(errors[0])

    def same_starts() -> None:
        if draws() != draws():
            raise Failed("one seed gave two different sets of starts")

    def distinct_members() -> None:
        if not family.is_finite:
            raise Skipped("it has no list of members")
        domain = dynamics_of(spec_from("map", draws()[0])).domain
        members = spec.build().members(domain)
        texts = [
            point_text(domain.point(members[i])) for i in range(min(size_of(members), _LISTED))
        ]
        if len(set(texts)) < len(texts):
            raise Failed("a member is listed twice, so the floor would be wrong")

    return [
        Check(
            "starts inside the domain",
            draws,
            "take the ends from domain.sides, and give a number for each",
            vital=True,
        ),
        Check(SAME_SEED, same_starts, SAME_SEED_ADVICE.format("rng")),
        Check("members are distinct", distinct_members, "list each value once"),
        Check(
            "density fits the draws",
            lambda: _density_fits(spec, spec_from("map", draws()[0])),
            "return the logarithm of the density that `draw` follows",
        ),
    ]


def _density_fits(family: Spec, map: Spec) -> None:
    """If the density is right, each start falls evenly within the posterior made from it."""
    if not family.offers("log_density") or family.offers("members"):
        raise Skipped("it gives no density")
    dynamics, rng = dynamics_of(map), np.random.default_rng(0)
    setting = Setting(map, 4, 0, 0, DEFAULT_DIGITS, dynamics.branch_count)
    points = [start.point for start in Family(family.label, family, _DRAWS).starts(dynamics, (0,))]
    questions = [
        Question(setting, observation, [Target(point, prior=family)])
        for point, observation in zip(points, observed(points, setting), strict=True)
    ]
    shares = []
    for session in tree_sessions(questions):
        if (scores := session.oracle_scores(session.question.targets[0])) is None:
            raise Skipped(f"it gives no density at {DEFAULT_DIGITS} digits")
        if scores[index := session.indices[0]] == np.inf:
            raise Failed("it drew a start where its density is 0")
        chances = np.exp(scores.min() - scores)
        # The share of the posterior to the start's left, and that which is likelier.
        before = [chances[:index].sum(), chances[scores < scores[index]].sum()]
        own = [chances[index], chances[scores == scores[index]].sum()]
        shares.append((before + rng.random() * np.array(own)) / chances.sum())
    even = (np.arange(_DRAWS)[:, None] + 0.5) / _DRAWS
    allowed = math.sqrt(math.log(4 / _FALSE_ALARMS) / (2 * _DRAWS))
    if abs(np.sort(shares, axis=0) - even).max() > allowed:
        raise Failed("its starts do not follow its density, so the floor would be wrong")


def series_checks(spec: Spec) -> list[Check]:
    series = cache(lambda: generated(spec, seed=0))

    def same_values() -> None:
        if not np.array_equal(series().values, generated(spec, seed=0).values):
            raise Failed("one seed gave two different series")

    def follows_its_map() -> None:
        if (dynamics := series().dynamics) is None:
            raise Skipped("it names no map")
        values = series().values
        # A value that was rounded across a break of the map may step elsewhere.
        if np.isclose(dynamics.step(values[:-1]), values[1:], 1e-9, 1e-9).mean() < 0.99:
            raise Failed("its `dynamics` do not take each row to the next")

    return [
        Check("shape, and no NaN", series, "return finite real values, time × d", vital=True),
        Check(SAME_SEED, same_values, SAME_SEED_ADVICE.format("rng")),
        Check(
            "follows its map",
            follows_its_map,
            "give `dynamics` only if the rows are the map's whole state",
        ),
    ]
