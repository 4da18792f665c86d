"""Checks of the plugins that make data: start families and series."""

from functools import cache
from pathlib import Path

import numpy as np

from retrobench._conformance.checks import SAME_SEED, SAME_SEED_ADVICE, Check, Failed
from retrobench._errors import InputError
from retrobench._maps.domain import point_text
from retrobench._plugins.series import generated
from retrobench._plugins.spec import Spec, spec_from
from retrobench._suite.plan import Skipped
from retrobench._tracks.retrodiction.families import Family, Start, size_of
from retrobench._tracks.retrodiction.question import dynamics_of

_MAPS = ("logistic", "julia", "coupled-logistic")
_LISTED = 5000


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
    ]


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
