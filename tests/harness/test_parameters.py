"""Whatever Python value a plugin is given, it is recorded, told apart and kept track of."""

import collections
import dataclasses
import datetime
import functools
import http
import importlib.util
import os
import pickle
import sys
import threading
import types
import uuid
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import retrobench
from retrobench._plugins import registry
from retrobench._plugins.resolving import spec_from
from retrobench._seeds import digest
from support import mean, run, timeless

CASE = {"map": "tent", "n": 3, "starts": [0.1, 0.3]}
Pair = collections.namedtuple("Pair", "first second")


@dataclasses.dataclass
class Options:
    value: object


class Takes:
    cacheable = True

    def __init__(self, anything=None, weights: Path = ""):
        self.anything, self.weights = anything, weights

    def score(self, problem, candidates):
        return candidates.values[:, 0]


def spec_of(anything):
    return spec_from("ranker", {"use": Takes, "anything": anything})


@pytest.fixture
def importable(write):
    """Writes a module that can be imported, and forgets it afterwards."""
    sys.path.append(str(Path.cwd()))
    before = set(sys.modules)

    def importable(file, text):
        write(file, text)
        importlib.invalidate_caches()
        return importlib.import_module(file.removesuffix(".py").replace("/", "."))

    yield importable
    for name in [name for name in sys.modules.keys() - before if name.startswith("lab")]:
        del sys.modules[name]


def test_results_with_unusual_parameters_are_saved_and_loaded():
    numpy = [np.float64(0.5), np.float32(0.5), np.int64(3), np.bool_(True), np.str_("a")]
    values = [
        *numpy,
        Pair(1, 2),
        Options(1),
        {(1, 2): 3},
        b"\xff",
        float("nan"),
        http.HTTPStatus.OK,
    ]
    methods = [{"use": Takes, "anything": each, "label": str(k)} for k, each in enumerate(values)]
    results = run(methods, options={"out": "r.jsonl"}, **CASE)
    assert not results.failures
    loaded = retrobench.load("r.jsonl")
    assert timeless(loaded) == timeless(results)
    assert [each.use["anything"] for each in loaded.header.methods[:5]] == [0.5, 0.5, 3, True, "a"]
    assert "NaN" not in Path("r.jsonl").read_text()


def test_a_parameter_that_cannot_travel_is_refused_by_name():
    circle = []
    circle.append(circle)
    for value in (threading.Lock(), circle, Options(x for x in "ab"), pickle.Pickler(sys.stdout)):
        with pytest.raises(retrobench.InputError, match="Takes"):
            run([{"use": Takes, "anything": value}], **CASE)


def test_a_huge_parameter_does_not_make_a_huge_label():
    first, second = (spec_of([*range(10**4), last]).label for last in (1, 2))
    assert first != second
    assert len(first) < 200


@pytest.mark.parametrize(
    "value",
    [
        np.sin,
        range(3),
        b"ab",
        types.SimpleNamespace(a=1),
        datetime.date(2020, 1, 1),
        uuid.SafeUUID.safe,
        {1, 2},
    ],
)
def test_a_value_that_always_pickled_alike_keeps_the_ids_of_format_1(value):
    assert spec_of(value).parameters["anything"] == digest(cloudpickle.dumps(value))


def test_a_plugin_file_has_the_same_ids_in_every_folder(write):
    source = """
    import dataclasses, enum, numpy, retrobench
    Side = enum.Enum("Side", "LEFT RIGHT")
    @dataclasses.dataclass(frozen=True)
    class Options:
        side: Side
    def shape(x): return abs(x)
    class Mine(type(retrobench.plugin("map", "tent"))):
        def __init__(self, a=Side.LEFT, b=frozenset(Side), c=Options(Side.RIGHT), d=shape,
                     e=lambda x: x, f=numpy.array([Side.LEFT])):
            super().__init__()
    @retrobench.hookimpl
    def retrobench_maps(): return {"mine": Mine}
    """
    seen = set()
    for folder in ("here", "there/too"):
        with registry.with_files([write(f"{folder}/my.py", source)]):
            seen.add(spec_from("map", "mine").identity)
    assert len(seen) == 1


class Driven:
    def __init__(self, by):
        self.by = by

    def generate(self, rng):
        frequency = self.by() if callable(self.by) else self.by[1000]
        return np.sin(frequency * np.arange(3000))


def array(frequency):
    return np.where(np.arange(2000) == 1000, frequency, 0)


@pytest.mark.parametrize("make", [lambda frequency: lambda: frequency, array])
def test_series_whose_parameters_only_look_alike_get_a_cell_each(make):
    series = [{"use": Driven, "by": make(frequency)} for frequency in (0.01, 2.0)]
    assert len(run(["persistence"], series=series, origins=5).cells) == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda: {"use": Takes, "anything": Options(Path("w.txt"))},
        lambda: Takes(Options([Path("w.txt")])),
        lambda: Takes(weights="w.txt"),
    ],
)
def test_a_file_is_in_the_key_wherever_its_path_is_held(make, write):
    keys = [write("w.txt", text) and spec_from("ranker", make()).key for text in "121"]
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize(
    "make",
    [
        lambda lab: {"use": Takes, "anything": lab.shape},
        lambda lab: Takes(Options(lab.Base())),
        lambda lab: type("Heir", (lab.Base, Takes), {"cacheable": True}),
        lambda lab: functools.partial(lab.shape),
    ],
)
def test_the_source_of_what_a_plugin_is_made_from_is_in_its_key(make, importable, write):
    source = "class Base: pass\ndef shape(*arguments): return %s"
    lab = importable("lab.py", source % 1)
    keys = [write("lab.py", source % k) and spec_from("ranker", make(lab)).key for k in "121"]
    assert keys[0] == keys[2] != keys[1]


def test_a_folder_without_an_init_file_is_a_package_too(importable, write):
    write("lab/sign.py", "SIGN = 1")
    model = importable("lab/model.py", "from lab.sign import SIGN\ndef score(*arguments): pass")
    before = spec_from("ranker", model.score).key
    write("lab/sign.py", "SIGN = -1")
    assert spec_from("ranker", model.score).key != before


def test_a_module_loaded_from_a_path_is_not_taken_for_its_namesake(importable, write):
    source = "def model(problem, candidates): return %s * candidates.values[:, 0]"
    up = mean(run([importable("lab.py", source % 1).model], **CASE), "model", "rank")
    found = importlib.util.spec_from_file_location("lab", write("v2/lab.py", source % -1))
    sys.modules["lab"] = other = importlib.util.module_from_spec(found)
    found.loader.exec_module(other)
    assert mean(run([other.model], **CASE), "model", "rank") == 9 - up != up


@pytest.mark.skipif(os.name != "posix", reason="it makes a named pipe")
def test_a_path_that_is_no_regular_file_is_not_read():
    os.mkfifo("pipe")
    assert spec_from("ranker", {"use": Takes, "weights": "pipe"}).key
