import base64
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import retrobench
from support import HOSTILE, made_up, run

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def field(count):
    rng = np.random.default_rng(0)
    names = [*HOSTILE, *(f"method-{k}" for k in range(count))][:count]
    ranks = {
        name: {n: rng.integers(1, 20 * 2 ** min(k, 5), 30) for n in (5, 6)}
        for k, name in enumerate(names)
    }
    return made_up(ranks, fields={names[-1]: {"status": "error", "message": HOSTILE[0]}})


def headline(results):
    retrobench.report(results, out="r.html")
    return re.search(r"<h1>(.*?)</h1>\s*<p>(.*?)</p>", Path("r.html").read_text("utf-8")).groups()


def test_the_headline_says_who_wins_and_whether_it_is_significant():
    title, detail = headline(made_up({"slow": {5: [8, 16, 8, 32]}, "fast": {5: [2, 2, 4, 8]}}))
    assert title == "fast wins"
    assert "leads slow by 2.00" in detail
    assert "is significant" in detail
    title, detail = headline(made_up({"a": {5: [1, 9, 1, 9]}, "b": {5: [8, 1, 8, 1]}}))
    assert title.startswith("No clear winner")
    assert "not significant" in detail


def test_figures_follow_from_what_varies(cli):
    def figures(*results, format="svg"):
        for index, each in enumerate(results):
            retrobench.save(each, f"{index}.jsonl")
        shutil.rmtree("figures", ignore_errors=True)
        files = [f"{index}.jsonl" for index in range(len(results))]
        cli(
            "report",
            *files,
            "--baseline",
            files[0],
            "--figures",
            "figures",
            "--figure-format",
            format,
        )
        return {path.stem.partition("-")[2] for path in Path("figures").glob(f"*.{format}")}

    always = {"score-against-seconds", "mean-rank"}
    assert figures(run(["bdm", "random"], map="tent", n=4, starts=[0.3]), format="pdf") == always
    varied = run(
        ["density"],
        map=["tent", "julia"],
        n=[3, 4],
        noise=[0, 1e-3],
        starts={"use": "uniform", "count": 20},
    )
    forecast = run(
        ["mean", "persistence"], series={"use": "henon", "length": 300}, steps=9, origins=20
    )
    assert figures(varied, forecast) == always | {
        "log2-rank-against-n",
        "rank-against-noise",
        "code-length-against-start",
        "horizons",
        "error-against-lead",
        "sample-forecasts",
    }
    assert "No regression" in Path("report.html").read_text("utf-8")


def test_the_deepest_results_can_be_drawn():
    results = run(
        ["levin(tries=99)", "random"], map="chebyshev", n=[20, 1000], starts=[0.3, 0.1234]
    )
    assert "levin" in headline(results)[0]


def test_a_method_has_one_colour_and_its_name_stays_text_in_figures():
    retrobench.report(field(6), out="r.html")
    page = Path("r.html").read_text("utf-8")
    images = [base64.b64decode(data).decode() for data in re.findall(r"base64,([\w+/=]+)", page)]
    dots = set(re.findall(r'<i style="background:(#\w+)"></i>&lt;script', page))
    assert len(dots) == 1
    assert all(min(dots).lower() in image for image in images)
    assert not any(
        tag.tag.endswith("script")
        for image in images
        for tag in ElementTree.fromstring(image).iter()
    )


@pytest.mark.skipif(not CHROMIUM, reason="it needs Chromium")
@pytest.mark.parametrize("count", [3, 40])
def test_the_page_in_a_browser(count):
    from playwright.sync_api import sync_playwright

    retrobench.report(field(count), out="r.html", baseline=field(count))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        fetched, errors = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address := Path("r.html").resolve().as_uri())
        assert ([url for url in fetched if not url.startswith("data:")], errors) == ([address], [])
        assert page.title() != "run"
        assert HOSTILE[0] in page.inner_text("h1")
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        for width in (1280, 375):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        table = page.locator("table").first
        for descending in (False, True):
            table.get_by_role("button", name="mean rank").click()
            ranks = list(map(float, table.locator("tbody td:nth-child(4)").all_inner_texts()))
            assert ranks == sorted(ranks, reverse=descending)
