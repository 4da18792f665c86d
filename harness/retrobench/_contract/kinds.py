"""The kinds of plugin, and how each is recognised."""

from retrobench._contract.forecasters import Forecaster
from retrobench._contract.metrics import Metric
from retrobench._contract.rankers import Ranker, Searcher
from retrobench._contract.series import SeriesSource
from retrobench._contract.starts import DrawnFamily, ListedFamily
from retrobench._maps.contract import Map

REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "map": [("step",)],
    "start": [("members",), ("draw",)],
    "ranker": [("score",), ("search",)],
    "series": [("generate",)],
    "forecaster": [("predict",)],
    "metric": [("measure",)],
}
"""For each kind, the sets of methods of which a plugin needs one."""

KIND_OF_ANNOTATION: dict[object, str] = {
    Map: "map",
    Ranker: "ranker",
    Searcher: "ranker",
    ListedFamily: "start",
    DrawnFamily: "start",
    SeriesSource: "series",
    Forecaster: "forecaster",
    Metric: "metric",
}
"""A parameter with one of these annotations is another plugin."""
