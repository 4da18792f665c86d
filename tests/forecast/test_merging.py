from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

import retrobench
from simulated import forecasts
from support import run

VALUES = np.sin(np.arange(300) / 7).round(6)


def on_file(folder, method, factor=1, newline="\n"):
    Path(folder).mkdir()
    path = Path(folder, "data.csv")
    path.write_text("".join(f"{factor * value:.12g}\n" for value in VALUES), newline=newline)
    return run([method], series={"use": "file", "path": str(path), "label": "data"}, steps=5)


def test_a_file_merges_whatever_its_line_ends_but_not_in_other_units():
    plain = on_file("lf", "mean")
    merged = retrobench.leaderboard(plain, on_file("crlf", "persistence", newline="\r\n"))
    assert merged.standings.results.methods == ["mean", "persistence"]
    with pytest.raises(retrobench.InputError, match="'magnitude'"):
        retrobench.leaderboard(plain, on_file("large", "persistence", factor=1000))


def test_rows_from_two_processors_merge_but_other_horizons_do_not():
    horizons = np.random.default_rng(0).integers(40, 60, (1, 50, 1))
    ours, jitter = forecasts([horizons]), np.random.default_rng(1).integers(-3, 4, horizons.shape)
    assert retrobench.leaderboard(ours, forecasts([horizons + jitter])).records()
    failed = [structs.replace(ours.scores[0], status="error"), *ours.scores[1:]]
    for other in (forecasts([horizons + 10]), replace(ours, scores=failed)):
        with pytest.raises(retrobench.InputError, match="conflicting rows"):
            retrobench.leaderboard(ours, other)
