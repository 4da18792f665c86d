"""The user's own map, n and y in; the likeliest starts out."""

import itertools
import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench._analysis.charts import Chart, Panel, Trace
from retrobench._api.arguments import PluginFiles, listed
from retrobench._contract.language import Language
from retrobench._contract.parts import offers
from retrobench._errors import InputError, summary
from retrobench._numbers.types import Floats
from retrobench._plugins import registry
from retrobench._plugins.resolving import spec_from
from retrobench._render.printable import Plottable
from retrobench._run.progress import progress_bar
from retrobench._table import Table, number_text
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS, Depth
from retrobench._tracks.retrodiction.inference.answering import Inference, NoPreimage
from retrobench._tracks.retrodiction.inference.notes import MOST_TRIES, notes
from retrobench._tracks.retrodiction.inference.reading import read
from retrobench._tracks.retrodiction.inference.rows import Likely
from retrobench._tracks.retrodiction.inference.sweep import DEFAULT_TRIES
from retrobench._tracks.retrodiction.question import Setting, dynamics_of
from retrobench._validation import Deviation, Settings, Whole, validated

_ORBIT_SHOWN = 4
_TWINS_SHOWN = 31
_MILLION = 10**6
_NONE = "none of these"


class _Options(Settings):
    n: Depth
    noise: Deviation
    tolerance: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
    top: Annotated[Whole, Field(ge=1, le=10_000)]
    tries: Annotated[Whole, Field(ge=1, le=MOST_TRIES)] | None


class Retrodiction(Plottable):
    """The answer of `retrodict`.

    Attributes:
        starts: The likeliest starts, best first. Twins are next to each other.
        none_of_these: The probability that the start is not among them.
        tried: How many descriptions were tried in each arithmetic.
        notes: Sentences on what was searched, and on how to search further.
    """

    def __init__(self, inference: Inference, ranker: str, starts: list[Likely], top: int) -> None:
        self._inference, self._top, self.starts = inference, top, starts
        self.none_of_these = max(0.0, 1 - math.fsum(each.probability for each in starts))
        self.tried = {way.name: way.tried for way in inference.posterior.ways}
        self.notes = notes(inference, ranker)
        setting, y = inference.setting, inference.reading.text
        y = y if len(y) <= 70 else f"{y[:40]}...{y[-20:]}"
        self._title = (
            f"{setting.map.label}, n = {setting.n}, y = {y}: the likeliest starts, by {ranker}"
        )

    def tables(self) -> list[Table]:
        headers = ["#", "start", "probability", "matched in", "twins", "orbit"]
        rows = [_row(list(row)) for _, row in itertools.groupby(self.starts, lambda s: s.row)]
        rows.append(["", _NONE, _probability_text(self.none_of_these), "", "", ""])
        used = [column < 3 or any(row[column] for row in rows) for column in range(len(headers))]
        headers, *rows = (list(itertools.compress(row, used)) for row in [headers, *rows])
        return [Table(self._title, headers, rows, 3, self.notes, prose=True)]

    def records(self) -> list[dict[str, object]]:
        """One for each start, and a last one for "none of these". The first `top` have orbits."""
        keys = ("rank", "start", "described", "probability", "arithmetic")
        keys_of_row = ("row", "twins", "row_probability")
        records = [
            {key: getattr(each, key) for key in (*keys, *keys_of_row)}
            | {"orbit": _orbit_list(each.orbit) if place < self._top else []}
            for place, each in enumerate(self.starts)
        ]
        rest = {"start": _NONE, "described": False, "probability": self.none_of_these, "orbit": []}
        return [
            *records,
            dict.fromkeys(keys + keys_of_row) | rest | {"notes": " ".join(self.notes)},
        ]

    def chart(self) -> Chart:
        if not self._inference.setting.enumerable:
            raise InputError("there are too many candidates to plot")
        candidates = self._inference.preimages.candidates.values
        if not len(candidates):
            raise InputError("there are no candidates to plot")
        starts = self.starts[: max(self._top, 64)]
        shown = np.array([each.orbit[0] for each in starts]).reshape(-1, candidates.shape[1])
        first = sum(each.rank == 1 for each in starts)
        points = {"candidates": candidates, "likeliest": shown[:first], "next": shown[first:]}
        if on_a_line := candidates.shape[1] == 1:
            line = candidates[:, 0]
            points = {
                name: np.c_[x, np.interp(x[:, 0], line, np.arange(len(line)) + 1)]
                for name, x in points.items()
            }
        traces = [
            Trace("points" if name == "candidates" else "marked", name, *each.T[:2])
            for name, each in points.items()
            if len(each)
        ]
        labels = (
            ("start", "place in ascending order")
            if on_a_line
            else ("first coordinate", "second coordinate")
        )
        return Chart(
            "candidates", self._title, "", [Panel("", *labels, traces, square=not on_a_line)]
        )


def retrodict(
    map: object,
    n: int,
    y: object,
    *,
    exact: bool = False,
    tolerance: float | None = None,
    noise: float = 0,
    ranker: object = None,
    top: int = 10,
    tries: int | None = None,
    plugins: PluginFiles = (),
    progress: bool = True,
) -> Retrodiction:
    """The likeliest starts of an orbit that is at y after n steps, each with its probability.

    The orbit may have been computed exactly or in float64; both are tried.

    Args:
        map: A map's name, a call such as "logistic(mu=3.9)", or a class or instance.
        n: How many steps led to y, up to 1000.
        y: The observed value, or a sequence of its coordinates. A decimal stands for all that
            rounds to it, so give it as text to keep its trailing zeros.
        exact: Whether y is exact, and not rounded to its last place.
        tolerance: How far y may be from the end of the orbit, in place of half its last place.
        noise: The deviation of the Gaussian noise that was added after each step.
        ranker: A ranker or searcher. The default is `mdl`, or `levin` past 2^24 candidates.
        top: How many starts to list. The twins of the last are listed too.
        tries: The most descriptions to try: 10 million by default, and up to 10^10.
        plugins: Files that offer plugins.
        progress: Whether to show a progress bar when stderr is a terminal.
    """
    given = {"n": n, "noise": noise, "tolerance": tolerance, "top": top, "tries": tries}
    options = validated(_Options, given)
    if exact and tolerance:
        raise InputError("y cannot both be exact and have a tolerance")
    with registry.with_files(listed(plugins)):
        spec = spec_from("map", map)
        dynamics = dynamics_of(spec)
        setting = Setting(spec, options.n, options.noise, 0, DEFAULT_DIGITS, dynamics.branch_count)
        reading = read(dynamics.domain, y, 0 if exact else options.tolerance)
        chosen = spec_from("ranker", ranker or ("mdl" if setting.enumerable else "levin"))
        try:
            method, most = chosen.build(), options.tries or DEFAULT_TRIES
            if not offers(method, Language):
                language = spec_from("ranker", "levin").build()
            else:
                language = method
                if not options.tries and "tries" in chosen.written:
                    most = chosen.arguments["tries"]
            with progress_bar("millions of descriptions", -(-most // _MILLION), progress) as tick:
                inference = Inference(
                    setting, dynamics, reading, language, most, _by_millions(tick)
                )
                starts = inference.likeliest(method, options.top)
        except NoPreimage:
            raise
        except Exception as error:
            raise InputError(f"{chosen.label} on {spec.label}: {summary(error)}") from error
    return Retrodiction(inference, chosen.label, starts, options.top)


def _by_millions(tick: Callable[[], None]) -> Callable[[int], None]:
    ticks = 0

    def advance(tried: int) -> None:
        nonlocal ticks
        while ticks < tried // _MILLION:
            ticks += 1
            tick()

    return advance


def _row(starts: list[Likely]) -> list[str]:
    first, *twins = starts
    listed = "; ".join(each.start for each in twins[:_TWINS_SHOWN])
    if len(twins) > _TWINS_SHOWN:
        listed += f" and {len(twins) - _TWINS_SHOWN:,} more (see --format csv)"
    start = "about " * (not first.described) + first.start.replace(",", ", ")
    chance = _probability_text(first.row_probability)
    return [str(first.rank), start, chance, first.arithmetic, listed, _orbit_text(first.orbit)]


def _probability_text(probability: float) -> str:
    """Never 0 or 1, since neither is known."""
    if probability > 0.999:
        return "> 0.999"
    if probability < 1e-9:
        return "< 1e-9"
    return f"{probability:.3f}" if probability > 0.99 else number_text(probability, "small")


def _orbit_list(orbit: Floats) -> object:
    return (orbit[:, 0] if orbit.shape[1] == 1 else orbit).tolist()


def _orbit_text(orbit: Floats) -> str:
    points = [",".join(f"{value:.5g}" for value in point) for point in orbit]
    if len(points) > _ORBIT_SHOWN:
        points[_ORBIT_SHOWN - 2 : -1] = ["..."]
    return " > ".join(points)
