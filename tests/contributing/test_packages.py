import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import retrobench
from support import ROOT


def installed(package):
    """An environment in which pip has installed the package, with no network."""
    site = Path("site").resolve()
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "--target", site, package], check=True
    )
    return os.environ | {"PYTHONPATH": str(site)}


def test_the_example_package_is_found_by_its_entry_point(cli):
    assert "unknown suite" in cli("run", "fractions", status=2).stderr
    env = installed(ROOT / "examples/retrobench-example")
    records = json.loads(cli("run", "fractions", "--format", "json", env=env).stdout)
    board = {each["method"]: each for each in records if each["scope"] == "overall"}
    assert board["small-denominator"]["above_floor"] == pytest.approx(0, abs=0.1)
    assert board["zlib-decimal"]["bits"] < board["small-denominator"]["bits"] - 1
    for name in ("small-denominator", "sine-map"):
        cli("check", name, env=env)


@pytest.mark.parametrize("kind", ["ranker", "map", "start", "series", "forecaster"])
def test_a_new_package_installs_and_passes_its_own_test(kind, cli):
    cli("new", kind, "brand-new")
    env = installed(Path("brand-new").resolve())
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd="brand-new", env=env, capture_output=True, text=True
    )
    assert "1 passed" in done.stdout, done.stdout
    assert "failed" not in cli("check", "brand-new", env=env).stdout
    assert "retrobench check brand-new" in Path("brand-new/.github/workflows/ci.yml").read_text()


@pytest.mark.parametrize(
    ("kind", "name", "message"),
    [
        ("rankr", "mine", "did you mean 'ranker'"),
        ("ranker", "My Ranker", "lower-case words"),
        ("ranker", "../mine", "lower-case words"),
        ("ranker", "mdl", "already has a ranker"),
        ("ranker", "taken", "is not an empty folder"),
    ],
)
def test_new_refuses_and_writes_nothing(kind, name, message, write):
    write("taken/notes.txt", "mine")
    with pytest.raises(retrobench.InputError, match=message):
        retrobench.new(kind, name)
    assert sorted(map(str, Path().rglob("*"))) == ["taken", "taken/notes.txt"]
