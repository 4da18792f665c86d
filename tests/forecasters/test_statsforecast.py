"""The manual's recipe for a statsforecast model, run as it is printed."""

import re

import pytest

import retrobench
from support import ROOT

pytest.importorskip("statsforecast")


def test_the_recipe_follows_a_season():
    page = (ROOT / "docs/forecasters.md").read_text("utf-8")
    (code,) = re.findall(r"^```python\n(# theta\.py\n.*?)^```", page, re.M | re.S)
    names = {}
    exec(code, names)
    methods = [{"use": names["Theta"], "sweep": {"season": [1, 25]}}]
    case = {"series": {"use": "sine", "length": 300}, "noise": 0.02, "steps": 30, "origins": 5}
    suite = {"track": "forecast", "methods": methods, "cases": [case]}
    results = retrobench.run(suite, jobs=1, cache=False)
    without_season, with_season = results.column("horizon").mean(axis=0)
    assert without_season < 5
    assert with_season == 30
