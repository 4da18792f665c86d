import json
import math
import subprocess
import sys
from pathlib import Path

import pytest

import retrobench
from support import SMALL, rows_of

PLUGIN = """
import os
import retrobench

print("loading", flush=True)
os.write(1, b"loading, from below\\n")

class Few:
    '''Fewer digits first.'''
    def __init__(self, cap: int = 40, inner=None):
        print("building")
        self.cap, self.inner = cap, inner
    def score(self, problem, candidates):
        print("scoring")
        os.write(1, b"scoring, from below\\n")
        if self.inner:
            return self.inner.score(problem, candidates)
        return [min(len(text), self.cap) for text in candidates.decimal()]

@retrobench.hookimpl
def retrobench_rankers():
    return {"few": Few, "lazy": "no_such_module:Ranker"}
"""


@pytest.fixture
def install(write, monkeypatch, tmp_path):
    """Makes a module look installed, with an entry point, to the commands that a test starts."""
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    def install(name, source, metadata=""):
        write(f"site/{name}.py", source)
        write(f"site/{name}-1.0.dist-info/METADATA", f"Name: {name}\nVersion: 1.0\n{metadata}")
        write(f"site/{name}-1.0.dist-info/entry_points.txt", f"[retrobench]\nplugin = {name}\n")

    return install


def test_a_plugin_file_needs_no_packaging_and_what_it_prints_stays_out_of_the_table(cli, write):
    added = ["--add", "few", "--add", "few(cap=1)", "--add", "few(inner={use: bdm})"]
    done = cli(
        "run",
        write("s.toml", SMALL),
        "--plugin",
        write("lab/my.py", PLUGIN),
        *added,
        "--format",
        "json",
    )
    ranks = {each["method"]: each["rank"] for each in json.loads(done.stdout)}
    assert (ranks["few"], ranks["few(cap=1)"]) == (1.5, 8.5)
    assert ranks["few(inner=bdm)"] < 3
    assert all(
        word in done.stderr for word in ("loading, from below", "building", "scoring, from below")
    )


def test_a_script_with_no_main_guard_can_hand_over_classes_functions_and_instances(write):
    script = """
    import retrobench
    print("once")
    class Signed:
        def __init__(self, sign=1): self.sign = sign
        def score(self, problem, candidates): return self.sign * candidates.values[:, 0]
    def shortest(problem, candidates): return [len(text) for text in candidates.decimal()]
    suite = {"methods": [Signed, shortest], "cases": [{"map": "logistic", "n": 3, "starts": [0.35]}]}
    print([row["rank"] for row in retrobench.run(suite, add={"use": Signed(-1), "label": "down"}).rows])
    """
    for command in ([str(write("script.py", script))], ["-c", Path("script.py").read_text()]):
        done = subprocess.run(
            [sys.executable, *command], capture_output=True, text=True, check=True
        )
        assert done.stdout == "once\n[4.0, 1.5, 5.0]\n"


def test_a_broken_plugin_is_named_and_breaks_only_the_runs_that_use_it(cli, write, install):
    install("aaa_broken", "raise SystemExit('no licence')")
    install("misspelt", PLUGIN.replace("retrobench_rankers", "retrobench_ranker"))
    install("zzz_sound", PLUGIN)
    done = cli("run", write("s.toml", SMALL), "--add", "few")
    assert "aaa_broken" in done.stderr
    assert "did you mean 'retrobench_rankers'" in done.stderr
    assert (
        "No module named 'no_such_module'" in cli("run", "s.toml", "--add", "lazy", status=2).stderr
    )
    listing = cli("list", "rankers", "--format", "csv").stdout
    assert all(
        text in listing for text in ("Fewer digits first. (cap=40", "no licence", "Unavailable")
    )


def test_two_plugins_with_one_name_are_both_named(cli, write, install):
    install("first", PLUGIN)
    arguments = ["run", write("s.toml", SMALL), "--plugin", write("second.py", PLUGIN)]
    message = cli(*arguments, "--add", "few", status=2).stderr
    assert "first (plugin = first)" in message
    assert "second.py" in message
    cli(*arguments)


def test_a_missing_extra_gives_the_install_command(cli, write, install):
    install("heavy", PLUGIN, 'Requires-Dist: no-such-module>=1; extra == "big"')
    assert (
        'pip install "heavy[big]"'
        in cli("run", write("s.toml", SMALL), "--add", "lazy", status=2).stderr
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def (", "SyntaxError"),
        ("class Few: pass", "offers no plugin"),
        (
            "import retrobench\n@retrobench.hookimpl\ndef retrobench_rankers(): return [int]",
            "must return",
        ),
        (
            "import retrobench\n@retrobench.hookimpl\ndef retrobench_rankers(): return {'few': object}",
            "not a ranker",
        ),
    ],
)
def test_a_bad_plugin_file_is_refused(write, source, message):
    with pytest.raises(retrobench.InputError, match=message):
        retrobench.run(write("s.toml", SMALL), plugins=write("my.py", source), add="few")


def test_a_strangers_map_gets_the_fast_path_and_is_a_series_at_once():
    class Gauss3:
        """Three rational branches that are not straight."""

        domain = retrobench.Interval(0, 1, open_high=True)

        def step(self, x, xp):
            t = 6 * x / (1 + x)
            return t - xp.floor(t)

        def branches(self, y, xp):
            return [(y + k) / (6 - y - k) for k in range(3)]

        def derivative(self, x, xp):
            return 6 / (1 + x) ** 2

    suite = {
        "methods": ["mdl", "levin"],
        "cases": [{"map": Gauss3, "n": [5, 50], "starts": [0.2, 0.37]}],
    }
    results = retrobench.run(suite)
    assert [row["m"] for row in rows_of(results, "mdl")[:2]] == [3**5] * 2
    assert all(row["rank_lo"] == row["rank_hi"] < 100 for row in rows_of(results, "levin"))
    x, slopes = 0.3, []
    for _ in range(50_000):
        slopes.append(math.log(6 / (1 + x) ** 2))
        x = 6 * x / (1 + x) % 1
    diagnosis = retrobench.diagnose({"use": "orbit", "map": Gauss3, "length": 2000})
    assert diagnosis.exponents == pytest.approx([sum(slopes) / len(slopes)], abs=0.05)


def test_asking_for_help_imports_no_numerical_library():
    code = "import sys, retrobench._cli; print({'numpy', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_listing_every_kind_imports_no_heavy_library():
    code = "import sys, retrobench; print(retrobench.catalogue()); print({'sklearn', 'jax', 'statsmodels'} & set(sys.modules))"
    listing = subprocess.check_output([sys.executable, "-X", "utf8", "-c", code], encoding="utf-8")
    assert listing.endswith("set()\n")
    assert retrobench.plugin("ranker", "outlier").__doc__[:20] in listing
