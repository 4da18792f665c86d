"""All that the rest of the harness knows of a track."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from retrobench._analysis.charts import Chart
from retrobench._analysis.scoring import Scoring
from retrobench._analysis.standings import Standings
from retrobench._errors import unknown
from retrobench._results.assemble import ScoreFields
from retrobench._results.records import Schema
from retrobench._suite.plan import Plan
from retrobench._suite.suite import Suite

NAMES = ("retrodiction", "forecast")


@dataclass(frozen=True)
class Track:
    name: str
    method_kind: str
    scoring_version: int
    keys: Sequence[str]
    """The keys that it reads from the top of a suite."""
    plan: Callable[[Suite], Plan]
    score_fields: ScoreFields
    schema: Schema
    scoring: Scoring
    charts: Callable[[Standings], list[Chart]]
    further_metrics: Callable[[Plan], Sequence[str]] = lambda _: ()
    """The names of the metrics that a plan's plugins add."""


def track_named(name: object) -> Track:
    if name not in NAMES:
        raise unknown("track", name, NAMES)
    return importlib.import_module(f"retrobench._tracks.{name}.definition").TRACK
