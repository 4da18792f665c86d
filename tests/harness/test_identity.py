"""Two plugins are the same exactly when they are, in every process."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import retrobench
from retrobench._plugins.call_syntax import parse_call
from support import SMALL, mean, run

MODEL = """
class Model:
    cacheable = True
    def __init__(self): self.sign = {sign}
    def score(self, problem, candidates): return self.sign * candidates.values[:, 0]
"""


def test_classes_of_one_name_and_instances_of_one_class_share_no_cached_scores(write):
    write("two_versions/__init__.py", "")
    write("two_versions/v1.py", MODEL.format(sign=1))
    write("two_versions/v2.py", MODEL.format(sign=-1))
    sys.path.append(str(Path.cwd()))
    from two_versions import v1, v2

    def rank(method):
        results = retrobench.run(write("s.toml", SMALL), add=method, only="Model", jobs=1)
        return mean(results, "Model", "rank")

    turned = v1.Model()
    turned.sign = -1
    up, *downs = map(rank, [v1.Model, v2.Model, turned])
    assert downs == [pytest.approx(17 - up)] * 2
    assert rank(v1.Model()) == up != 8.5


class Wave:
    def __init__(self, frequency=0.0):
        self.frequency = frequency

    def generate(self, rng):
        return np.sin(self.frequency * np.arange(3000))


class Doubled:
    def __init__(self, inner: retrobench.SeriesSource):
        self.inner = inner

    def generate(self, rng):
        return 2 * self.inner.generate(rng)


def closure(frequency):
    return lambda rng: Wave(frequency).generate(rng)


def subclass(frequency):
    return type("Wave", (), {"generate": lambda self, rng: Wave(frequency).generate(rng)})


@pytest.mark.parametrize(
    "make", [Wave, closure, subclass, lambda frequency: {"use": Doubled, "inner": Wave(frequency)}]
)
def test_two_series_that_go_by_one_name_get_a_cell_and_a_score_each(make):
    results = run(["persistence"], series=[make(0.01), make(2.0)], origins=5)
    slow, fast = (results.column("horizon")[cell].mean() for cell in results.cells.values())
    assert fast < 2 < 15 < slow
    assert "0x" not in "".join(results.cells)


def test_ids_are_the_same_in_every_process_whatever_the_parameters(write):
    script = """
    import dataclasses, enum, retrobench
    from retrobench._api.running import planned
    from retrobench._suite.suite import Document

    class Side(enum.Enum):
        LEFT = object()

    @dataclasses.dataclass(frozen=True)
    class Options:
        names: frozenset

    class Tagged(type(retrobench.plugin("map", "tent"))):
        def __init__(self, tags=frozenset("abcdefgh"), side=Side.LEFT, options=Options(frozenset("xyzw")), more=None):
            super().__init__()

    case = {"map": {"use": Tagged, "more": set("pqrstu")}, "n": 2, "starts": [0.3]}
    plan = planned(Document.read({"methods": "random", "cases": case}))[-1]
    print(plan.problems[0].row["problem"])
    """
    command = [sys.executable, write("script.py", script)]
    ids = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": s}) for s in "12"}
    assert len(ids) == 1


@pytest.mark.parametrize(
    "written",
    [
        "gp-beam(width=8)(samples=9)",
        "gp-beam(width=8).x(samples=9)",
        "gp-beam(width=8, width=9)",
        {"use": "gp-beam(width=8)", "width": 9},
        "outlier(params={a: 1, a: 2})",
    ],
)
def test_a_parameter_is_never_dropped(written):
    with pytest.raises(retrobench.InputError, match=r"cannot read|given twice"):
        run([written], map="tent", n=2, starts=[0.3])


@pytest.mark.parametrize("path", [r"data\new.csv", r"C:\Users\x\table.csv", r"\\host\a", "data\\"])
def test_a_backslash_stands_for_itself(path):
    assert parse_call(f"file(path='{path}', column=2)") == {
        "use": "file",
        "path": path,
        "column": 2,
    }
