"""The manual's code does what the manual says."""

import inspect
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import retrobench
from retrobench._api.running import planned
from retrobench._suite.suite import Document
from support import ROOT, overall

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.M | re.S)


def followed(page):
    """Saves each block that names its file, and runs the others. Gives each command's output."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    outputs = {}
    for language, code in blocks(page):
        if name := re.match(r"# (\w+\.\w+)\n", code):
            Path(name[1]).write_text(code, "utf-8")
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        else:
            for line in code.splitlines():
                done = subprocess.run(
                    line,
                    shell=True,
                    env=os.environ | {"PATH": path},
                    capture_output=True,
                    encoding="utf-8",
                )
                assert done.returncode == line.endswith("# exits 1"), done.stdout + done.stderr
                outputs[line] = done.stdout
    return outputs


def test_a_newcomer_gets_from_nothing_to_a_leaderboard_row():
    outputs = followed("CONTRIBUTING.md")
    assert overall(retrobench.leaderboard("old.jsonl"))["few-digits"]["bits"] > 4
    assert "least_stretched" in outputs["python script.py"]
    assert re.search(r"^1 +nearest", outputs["retrobench run mine.toml --plugin mine.py"], re.M)
    (starts,) = (text for line, text in outputs.items() if "retrodict" in line)
    assert re.search(r"^1 +-?0.3 ", starts, re.M)
    assert "regression(s)" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("page", "made"),
    [("commands", "quick.jsonl"), ("gate", "new.jsonl"), ("forecast-your-data", "sales.png")],
)
def test_the_examples_of_a_page_run(page, made):
    followed(f"docs/{page}.md")
    assert Path(made).stat().st_size


def test_the_readmes_worked_example_is_right():
    readme = (ROOT / "README.md").read_text("utf-8")
    (n, y), *_ = re.findall(r"retrodict --map logistic --n (\d+) --y ([\d.]+)", readme)
    assert {each.start for each in retrobench.retrodict("logistic", int(n), y).starts[:2]} == {
        "0.35",
        "0.65",
    }


@pytest.mark.parametrize(
    "name", [name for name in retrobench.__all__ if inspect.isfunction(getattr(retrobench, name))]
)
def test_a_public_function_explains_every_parameter(name):
    function = getattr(retrobench, name)
    explained = re.findall(r"^    \**(\w+):", inspect.getdoc(function), re.M)
    assert set(inspect.signature(function).parameters) <= set(explained)


def test_the_example_suites_are_valid(write):
    write("laser.csv", "time,intensity\n" + "".join(f"{t},{t * t % 17}\n" for t in range(400)))
    tracks = [
        planned(Document.read(write("s.toml", code)))[0].name
        for _, code in blocks("docs/suites.md")
    ]
    assert tracks == ["retrodiction", "forecast"]


def test_every_shipped_plugin_is_in_the_manual(cli):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    names = {each["name"] for each in json.loads(cli("list", "--format", "json").stdout)}
    assert {name for name in names if not re.search(rf"`{name}[` ]", manual)} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]
