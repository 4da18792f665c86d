"""The user's own map, n and y in; the likeliest starts out."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from retrobench._analysis.charts import Chart, Panel, Trace
from retrobench._api.arguments import PluginFiles, listed
from retrobench._errors import InputError, summary
from retrobench._maps.dynamics import Floats
from retrobench._plugins import registry
from retrobench._plugins.spec import spec_from
from retrobench._render.printable import Plottable
from retrobench._table import Table, number_text
from retrobench._tracks.retrodiction.cases import DEFAULT_DIGITS, Depth
from retrobench._tracks.retrodiction.inference import Inference, Likely
from retrobench._tracks.retrodiction.question import Setting, dynamics_of
from retrobench._validation import Deviation, Settings, Whole, validated

_ORBIT_SHOWN = 5


class _Options(Settings):
    n: Depth
    noise: Deviation
    top: Annotated[Whole, Field(ge=1, le=10_000)]


class Retrodiction(Plottable):
    """`starts` are the likeliest, best first."""

    def __init__(self, title: str, starts: list[Likely], candidates: Floats | None) -> None:
        self._title, self.starts, self._candidates = title, starts, candidates

    def tables(self) -> list[Table]:
        rows = [
            [
                str(each.rank),
                each.start.replace(",", ", "),
                number_text(each.probability, "small"),
                _orbit_text(each.orbit),
            ]
            for each in self.starts
        ]
        notes = [] if rows else ["The search found no start that leads there."]
        return [
            Table(self._title, ["#", "start", "probability", "orbit"], rows, 2, notes, prose=True)
        ]

    def records(self) -> list[dict[str, Any]]:
        return [
            {
                **vars(each),
                "orbit": (each.orbit[:, 0] if each.orbit.shape[1] == 1 else each.orbit).tolist(),
            }
            for each in self.starts
        ]

    def chart(self) -> Chart:
        if self._candidates is None:
            raise InputError("there are too many candidates to plot")
        shown = np.array([each.orbit[0] for each in self.starts]).reshape(
            -1, self._candidates.shape[1]
        )
        best = max((each.probability or 0 for each in self.starts), default=0)
        first = sum(each.rank == 1 or (each.probability or 0) > best / 2 for each in self.starts)
        points = {"candidates": self._candidates, "likeliest": shown[:first], "next": shown[first:]}
        on_a_line = self._candidates.shape[1] == 1
        if on_a_line:
            line = self._candidates[:, 0]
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
    noise: float = 0,
    ranker: object = None,
    top: int = 10,
    plugins: PluginFiles = (),
) -> Retrodiction:
    """The likeliest starts of an orbit of `map` that is at y after n steps.

    Unless `exact`, a decimal y means plus or minus half its last place; give it as text to keep
    trailing zeros. The ranker is `mdl`, or `levin` where there are too many candidates to list.
    """
    validated(_Options, {"n": n, "noise": noise, "top": top})
    with registry.with_files(listed(plugins)):
        spec = spec_from("map", map)
        setting = Setting(spec, n, noise, 0, DEFAULT_DIGITS, dynamics_of(spec).branch_count)
        if noise and not setting.enumerable:
            raise InputError("past 2^24 candidates there can be no noise; lower n")
        method = spec_from("ranker", ranker or ("mdl" if setting.enumerable else "levin"))
        inference = Inference(setting, y, exact)
        try:
            starts = inference.likeliest(method.build(), top)
        except Exception as error:
            raise InputError(f"{method.label}: {summary(error)}") from error
    session = inference.session
    count = f"{session.m:,}" if session else f"up to {setting.branches}^{n}"
    asked = f"{spec.label}, n = {n}, y = {inference.text}"
    title = f"{asked}: the likeliest of {count} starts, by {method.label}"
    return Retrodiction(title, starts, session.candidates.values if session else None)


def _orbit_text(orbit: Floats) -> str:
    points = [",".join(f"{value:.5g}" for value in point) for point in orbit]
    if len(points) > _ORBIT_SHOWN:
        points[_ORBIT_SHOWN - 2 : -1] = ["..."]
    return " > ".join(points)
