"""A suite with a mistake is refused before any work, and one as people type it is read."""

import json
from pathlib import Path

import pytest

import retrobench
from retrobench._api.running import planned
from retrobench._suite.suite import Document
from support import ROOT, SMALL, timeless

STARTS = "starts = [0.11, 0.23, 0.35, 0.47, 0.59, 0.61]"
MISTAKES = [
    ("methods =", "method =", "unknown key 'method'; did you mean 'methods'"),
    ("map =", "mpa =", "cases[0]: unknown key 'mpa'; did you mean 'map'"),
    ('"logistic"', '"logistc"', "cases[0].map: unknown map 'logistc'; did you mean 'logistic'"),
    ('"random"', '"randon"', "methods[1]: unknown ranker 'randon'; did you mean 'random'"),
    ('"random"', '"persistence"', "it is a forecaster"),
    (
        '"random"',
        '{ use = "gp-beam", widht = 3 }',
        "unknown parameter 'widht'; did you mean 'width'",
    ),
    (
        '"random"',
        '{ use = "gp-beam", width = 0 }',
        "methods[1].width: should be greater than or equal to 1",
    ),
    (
        '"random"',
        '{ use = "gp-beam", width = "wide" }',
        "methods[1].width: should be a valid integer",
    ),
    ('"random"', '{ use = "gp-beam", sweep = { width = [] } }', "sweep.width needs a list"),
    ('"random"', '{ use = "gp-prior", prior = "zlib" }', "methods[1].prior: unknown ranker 'zlib'"),
    ('"random"', '{ uze = "bdm" }', "the key 'use' is missing"),
    (
        '"random"',
        '{ use = "bdm", label = "zlib-decimal" }',
        "two methods are labelled 'zlib-decimal'",
    ),
    ('"logistic"', '{ use = "logistic", mu = 4.5 }', "mu must be above 0 and at most 4"),
    ("0.61", "1.5", "cases[0].starts: the start 1.5 is outside the map's domain, [0, 1]"),
    ("0.61", '"0.1+0.2j"', "is complex"),
    ("0.61", '"sqrt(2"', "cannot read 'sqrt(2'"),
    ("0.61", "nan", "cases[0].starts"),
    (STARTS, "starts = []", "cases[0].starts: the list is empty"),
    (STARTS, 'starts = "unifrom"', "did you mean 'uniform'"),
    (STARTS, 'starts = { use = "decimal", cuont = 3 }', "did you mean 'count'"),
    (STARTS, 'starts = { use = "decimal", count = 0 }', "count must be"),
    (STARTS, 'starts = { use = "decimal", places = 9 }', "at most 1,000,000 problems"),
    (STARTS, "", "cases[0]: the key 'starts' is missing"),
    ("n = 4", "n = 25", "cases[0].n: n = 25 is past the limit of 2^24 candidates"),
    ("n = 4", "n = 1001", "cases[0].n: should be less than or equal to 1000"),
    ("n = 4", "n = [4, -1]", "cases[0].n[1]: should be greater than or equal to 0"),
    ("n = 4", "n = 4.5", "cases[0].n: should be a valid integer"),
    ("n = 4", "n = [4, 4]", "repeats a problem"),
    ("n = 4", "n = 4\nnoise = -1", "cases[0].noise"),
    ("n = 4", "n = 4\ndigits = 5000", "cases[0].digits"),
    ("n = 4", "n = ", "line 6"),
    (
        "methods =",
        'track = "forcast"\nmethods =',
        "track: unknown track 'forcast'; did you mean 'forecast'",
    ),
    ("methods =", 'leaderboard.detail = "rnak"\nmethods =', "did you mean 'rank'"),
    ('["zlib-decimal", "random"]', "[]", "methods: the list is empty"),
]


@pytest.mark.parametrize(
    ("right", "wrong", "message"), MISTAKES, ids=[each[1] for each in MISTAKES]
)
def test_a_mistake_is_named_with_its_file_and_key(write, right, wrong, message):
    with pytest.raises(retrobench.InputError) as refusal:
        retrobench.run(write("my.toml", SMALL.replace(right, wrong)))
    assert str(refusal.value).startswith("my.toml: ")
    assert message in str(refusal.value)


def test_a_refusal_exits_2_and_leaves_nothing_behind(cli, write):
    done = cli("run", write("my.toml", SMALL.replace("logistic", "logistc")), status=2)
    assert "did you mean 'logistic'" in done.stderr
    assert not done.stdout
    assert [path.name for path in Path().iterdir()] == ["my.toml"]
    assert "did you mean 'quick'" in cli("run", "quik", status=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "rendom"}, "did you mean 'random'"),
        ({"add": "gp-beam(8)"}, "write it like"),
        ({"jobs": 0}, "jobs"),
        ({"timeout": -1}, "timeout"),
        ({"plugins": "nowhere.py"}, "there is no plugin file"),
        ({"out": "my.toml"}, "not replacing it"),
        ({"out": "my.toml/results.jsonl"}, "cannot write"),
    ],
)
def test_a_bad_option_is_refused(write, options, message):
    with pytest.raises(retrobench.InputError, match=message):
        retrobench.run(write("my.toml", SMALL), **options)


def test_noise_that_has_wiped_out_the_start_is_refused():
    case = {"map": "tent", "n": 40, "noise": 1e-9, "starts": [0.3]}
    with pytest.raises(retrobench.InputError, match="says nothing about the start"):
        retrobench.run({"methods": ["levin"], "cases": [case]})


def test_a_suite_saved_on_windows_gives_the_same_rows(write):
    Path("windows.toml").write_bytes(SMALL.replace("\n", "\r\n").encode("utf-8-sig"))
    assert timeless(retrobench.run("windows.toml")) == timeless(
        retrobench.run(write("a.toml", SMALL))
    )
    Path("wide.toml").write_bytes(SMALL.encode("utf-16"))
    with pytest.raises(retrobench.InputError, match="save it as UTF-8"):
        retrobench.run("wide.toml")


def test_sweeps_labels_crossing_and_long_numbers(write):
    suite = """
    methods = [{ use = "stretch", label = "smooth", sweep = { epsilon = [0.1, 0.2] } }, "gp-beam(width=8)"]
    [[cases]]
    map = ["tent", { use = "logistic", sweep.mu = [3.8, 3.9] }]
    n = [2, 3]
    noise = [0, 1e-9]
    starts = [0.1234567890123456789012345]
    """
    results = retrobench.run(write("a.toml", suite), only="smooth", add="bdm")
    assert results.methods == ["smooth(epsilon=0.1)", "smooth(epsilon=0.2)", "bdm"]
    assert len(results.cells) == 12
    assert "logistic(mu=3.9) n=3 noise=1e-9 listed" in results.cells
    assert {row["start"] for row in results.rows} == {"0.1234567890123456789012345"}


@pytest.mark.parametrize("path", sorted(ROOT.glob("suites/*/*.toml")), ids=lambda path: path.stem)
def test_every_shipped_suite_is_valid(path):
    _, suite, plan = planned(Document.read(path.stem))
    sizes = {"paper-fig1": 15 * (300 + 256), "paper-fig2": 15 * 200, "standard": 54 * 32}
    assert len(plan.problems) == sizes.get(path.stem, len(plan.problems)) > 0
    assert suite.document.table["description"]


def test_quick_runs_from_the_command_line_and_fits_80_columns(cli):
    done = cli("run", "quick")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert cli("leaderboard", "results/quick-1.jsonl").stdout.startswith(done.stdout)
    header, *rows = map(json.loads, Path("results/quick-1.jsonl").read_text().splitlines())
    keys = "method problem map n noise family start m rank_lo rank_hi rank log2_rank status seconds"
    assert all(set(keys.split()) <= row.keys() and row["status"] == "ok" for row in rows)
    assert len(header["cells"]) == 8
    cli("run", "quick", "--only", "random")
    assert Path("results/quick-2.jsonl").exists()  # an earlier run is never overwritten unasked
