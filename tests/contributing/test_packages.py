import json
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

import retrobench
from retrobench._scaffold import source
from support import ROOT, git, installed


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


def requirement_when_installed_from(monkeypatch, recorded):
    distribution = SimpleNamespace(read_text=lambda name: recorded and json.dumps(recorded))
    monkeypatch.setattr(source, "metadata", SimpleNamespace(distribution=lambda name: distribution))
    folder = retrobench.new("ranker", "mine", f"package-{len(list(Path().iterdir()))}")
    assert "vars." not in (folder / ".github/workflows/ci.yml").read_text()
    return tomllib.loads((folder / "pyproject.toml").read_text())["project"]["dependencies"][-1]


def test_a_new_package_installs_retrobench_from_where_this_copy_came_from(monkeypatch):
    vcs = {"url": "https://example.org/r.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}
    assert (
        requirement_when_installed_from(monkeypatch, vcs)
        == "retrobench @ git+https://example.org/r.git@abc"
    )
    wheel = {"url": "file:///wheels/r.whl", "archive_info": {}}
    assert (
        requirement_when_installed_from(monkeypatch, wheel) == "retrobench @ file:///wheels/r.whl"
    )
    with pytest.raises(retrobench.InputError, match="--source"):
        requirement_when_installed_from(monkeypatch, None)


@pytest.mark.parametrize(
    "origin",
    [
        "https://me:token@example.org/o/r.git",
        "git@example.org:o/r.git",
        "ssh://git@example.org:22/o/r.git",
    ],
)
def test_a_clone_stands_for_its_origin_once_it_is_pushed(monkeypatch, write, origin):
    write("clone/file", "")
    for command in (
        ["init", "-q"],
        ["add", "."],
        ["commit", "-qm", "Begin"],
        ["remote", "add", "origin", origin],
    ):
        git(*command, cwd="clone")
    recorded = {"url": Path("clone").resolve().as_uri(), "dir_info": {}}
    assert (
        requirement_when_installed_from(monkeypatch, recorded) == f"retrobench @ {recorded['url']}"
    )
    git("update-ref", "refs/remotes/origin/main", "HEAD", cwd="clone")
    published = f"git+https://example.org/o/r.git@{git('rev-parse', 'HEAD', cwd='clone')}"
    assert requirement_when_installed_from(monkeypatch, recorded) == f"retrobench @ {published}"
