"""The report says no more than the results show, and its tables and figures can be taken away."""

import base64
import csv
import html
import io
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from msgspec import structs

import retrobench
from retrobench._render.labels import shortened
from retrobench._render.printable import Tables
from retrobench._table import Table
from support import HOSTILE, made_up, ranked, run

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
    page = retrobench.report(results).html()
    return re.search(r"<h1>(.*?)</h1>\s*<p>(.*?)</p>", page).groups()


def texts(figure):
    return [
        " ".join(each.get_text().split())
        for each in figure.findobj(lambda a: hasattr(a, "get_text"))
    ]


def with_status(results, method, status, where):
    width = len(results.methods)
    scores = [
        structs.replace(score, status=status, message="no")
        if score.method == method and where(results.problems[place // width])
        else score
        for place, score in enumerate(results.scores)
    ]
    return replace(results, scores=scores)


@pytest.fixture(scope="module")
def varied():
    starts = {"use": "decimal", "places": 2, "count": 20}
    case = {"map": ["tent", "julia"], "n": [3, 4], "noise": [0, 1e-3], "starts": starts}
    return run(["zlib-decimal", "density"], **case)


@pytest.fixture(scope="module")
def forecasts():
    series = [{"use": "henon", "length": 300}, {"use": "sine", "length": 300}]
    return run(["mean", "analogue"], series=series, steps=9, origins=20)


def test_the_headline_claims_no_more_than_the_draws_show():
    wins = made_up({"slow": {5: [8, 16, 8, 32] * 10}, "fast": {5: [2, 2, 4, 8] * 10}})
    title, detail = headline(wins)
    assert title == "fast wins"
    assert "leads slow by 2.00" in detail
    assert "too few draws" in headline(made_up({"a": {5: [1]}, "b": {5: [181]}}))[0]
    assert "tie" in headline(made_up({"a": {5: [1, 9] * 10}, "b": {5: [9, 1] * 10}}))[0]


def test_figures_follow_from_what_varies(cli, varied, forecasts):
    always = {"summary", "score-against-seconds", "mean-rank"}
    simple = retrobench.report(made_up({"a": {5: [1, 2]}}), figures="f", figure_format="pdf")
    assert {path.stem for path in Path("f").glob("*.pdf")} == set(simple.figures)
    assert {name.partition("-")[2] for name in simple.figures} == always
    retrobench.save(varied, "r.jsonl")
    retrobench.save(forecasts, "f.jsonl")
    assert {name.partition("-")[2] for name in retrobench.report(varied, forecasts).figures} == {
        *always,
        "log2-rank-against-n",
        "rank-against-noise",
        "code-length-against-start",
        "horizons",
        "error-against-lead",
        "sample-forecasts",
    }
    options = ["--only", "density,mean", "--where", "map=tent", "--where", "n=3"]
    cli("report", "r.jsonl", "f.jsonl", "--baseline", "r.jsonl", "--tolerance", 0.5, *options)
    page = Path("report.html").read_text("utf-8")
    assert "No regression" in page
    assert "tolerance of 0.5" in page
    assert not re.search(r">(zlib-decimal|analogue)<|julia n=|tent n=4", page)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "densty"}, "did you mean 'density'"),
        ({"where": {"mapp": "tent"}}, "did you mean 'map'"),
        ({"tolerance": 1}, "needs a baseline"),
    ],
)
def test_bad_options_are_refused(varied, options, message):
    with pytest.raises(retrobench.InputError, match=message):
        retrobench.report(varied, **options)


def test_every_point_against_n_is_one_cell_and_the_summary_says_what_it_averages(varied):
    figures = retrobench.report(varied).figures
    against_n = figures["retrodiction-log2-rank-against-n"]
    assert isinstance(against_n, Figure)
    assert len(against_n.axes) == 4
    (axes,) = (a for a in against_n.axes if a.get_title() == "tent decimal(places=2)")
    rows = [r for r in varied.rows if (r["map"], r["noise"]) == ("tent", 0)]
    for method in varied.methods:
        own = [row for row in rows if row["method"] == method]
        means = [np.mean([row["log2_rank"] for row in own if row["n"] == n]) for n in (3, 4)]
        assert any(list(line.get_ydata()) == pytest.approx(means) for line in axes.lines)
    summary = texts(figures["retrodiction-summary"])
    assert any("average over map, n and noise" in text for text in summary)


def test_a_summary_of_many_cells_leaves_none_out():
    results = made_up({"a": {n: [2 ** (n % 4)] for n in range(10, 50)}})
    summary = retrobench.report(results).figures["retrodiction-summary"]
    bits, shares = summary.axes[1].lines[0].get_data()
    best = max(row["bits"] for row in results.rows)
    assert [max(shares[bits > best - lost - 0.5]) for lost in range(4)] == [25, 50, 75, 100]


def test_a_star_and_its_number_measure_the_same_thing():
    # `a` loses three problems in four narrowly, and wins the fourth by far.
    tables = retrobench.report(
        made_up({"a": {5: [9, 9, 9, 1] * 30}, "b": {5: [8, 8, 8, 900] * 30}})
    ).tables
    lead = (np.log2(900) - 3 * np.log2(9 / 8)) / 4
    assert tables["retrodiction-paired-leads"].table.rows[0] == ["a", "", f"{lead:.2f}*"]
    assert tables["retrodiction-problems-won"].table.rows[0] == ["a", "", "30–90"]


def test_what_was_not_measured_does_not_look_measured(forecasts):
    results = made_up({name: {n: range(1, 21) for n in (5, 6, 7)} for name in "ab"})
    results = with_status(results, "b", "skipped", lambda problem: problem.n == 7)
    results = with_status(results, "b", "error", lambda problem: problem.problem == "6-0")
    report = retrobench.report(results)
    row = {row[0]: row[2] for row in report.tables["retrodiction-cells"].table.rows}
    assert (row["tent n=7 listed"], row["tent n=6 listed"][-1]) == ("skipped", "!")
    assert report.sections[0].losses["b"].table.rows[-1][:3] == ["tent n=7 listed", "", "skipped"]
    assert report.tables["retrodiction-failures"].table.rows == [
        ["b", "tent n=6 listed", "error", "1 of 20", "no"]
    ]
    figure = report.figures["retrodiction-log2-rank-against-n"]
    own = [line for line in figure.axes[0].lines if (line.get_gid() or "").startswith("method-1")]
    assert np.isnan(own[0].get_ydata()).tolist() == [False, False, True]
    assert [list(m.get_xdata()) for m in own if m.get_markerfacecolor() == "white"] == [[6]]
    assert any("Hollow marks" in text for text in texts(figure))
    capped = retrobench.report(forecasts)
    assert "9.00+" in capped.tables["forecast-cells"].render()
    assert "9.00+" in texts(capped.figures["forecast-horizons"])


@pytest.mark.parametrize("methods", [["random"], ["random", "stretch", "density"]])
def test_a_flagged_method_is_not_drawn_as_the_best(methods):
    honest = run(methods, map="logistic", n=5, starts={"use": "control", "count": 40})
    scores = list(honest.scores)
    edited = zip(honest.scores_of(0), honest.problems, strict=True)
    scores[:: len(methods)] = [ranked(score, problem, 1) for score, problem in edited]
    report = retrobench.report(replace(honest, scores=scores))
    summary = report.figures["retrodiction-summary"]
    assert len(summary.axes[0].patches) == len(methods) - 1
    assert any("not drawn: random" in text for text in texts(summary))
    assert "random (flagged)" in report.tables["retrodiction-cells"].render()
    assert "Flagged, and given no place" in report.html()


def test_a_loss_is_listed_only_beyond_noise():
    rng = np.random.default_rng(1)
    best = {n: rng.integers(1, 30, 60) for n in (5, 6, 7)}
    other = {5: rng.permutation(best[5]), 6: best[6] * 8, 7: best[7]}
    (section,) = retrobench.report(made_up({"best": best, "other": other})).sections
    (lost,) = section.losses["other"].records()
    assert (lost["cell"], lost["behind_by"]) == ("tent n=6 listed", pytest.approx(3))
    assert "in 0 of 3 cells, and ahead in 1" in section.losses["best"].table.title


def test_the_deepest_results_can_be_drawn():
    results = run(
        ["levin(tries=99)", "random"], map="chebyshev", n=[20, 1000], starts=[0.3, 0.1234]
    )
    assert "levin" in "".join(headline(results))


def test_a_short_log_axis_has_numbers():
    ranks = {name: {5: [1, 2]} for name in "ab"}
    times = {"a": {"seconds": 0.0021}, "b": {"seconds": 0.0026}}
    figures = retrobench.report(made_up(ranks, fields=times)).figures
    (axes,) = figures["retrodiction-score-against-seconds"].axes
    low, high = axes.get_xlim()
    assert sum(low <= tick <= high for tick in axes.get_xticks()) >= 2


def test_variants_keep_what_tells_them_apart():
    names = [f"esn(units=500, radius=0.95, leak={x}, ridge=1e-08, washout=200)" for x in (0.1, 0.3)]
    assert [re.findall(r"leak=[\d.]+", n) for n in shortened(names, 24)] == [
        ["leak=0.1"],
        ["leak=0.3"],
    ]
    alike = shortened([f"{'x' * 40}{k}{'y' * 40}" for k in range(12)], 24)
    assert (len(set(alike)), max(map(len, alike))) == (12, 24)


def test_a_note_does_not_become_a_list_in_markdown_nor_markup_in_a_notebook():
    notes = ["+ marks a bound", "- so", "1. first", "1.5 is plain"]
    output = Tables(Table("t", ["a", "b"], [[HOSTILE[0], "1"]], notes=notes))
    assert re.findall(r"^> (.*)", output.render("markdown"), re.M) == [
        r"\+ marks a bound",
        r"\- so",
        r"1\. first",
        "1.5 is plain",
    ]
    assert "<table" in output._repr_html_()
    assert "<script" not in output._repr_html_()


def test_every_table_can_be_downloaded():
    results = field(7)
    page = retrobench.report(results, baseline=results).html()
    links = re.findall(r'<a download="([^"]+)" href="data:[^"]*?base64,([^"]+)"', page)
    files = {name: base64.b64decode(html.unescape(data)).decode() for name, data in links}
    board = list(csv.DictReader(io.StringIO(files["retrodiction-leaderboard.csv"])))
    first = [row["bits"] for row in results.rows if row["method"] == HOSTILE[0]]
    assert float(board[0]["bits"]) == pytest.approx(np.mean(first))
    cells = (
        cell
        for n, t in files.items()
        if ".csv" in n
        for r in csv.reader(t.splitlines())
        for cell in r
    )
    assert not [cell for cell in cells if cell.startswith(("=", "@"))]
    tables = [text for name, text in files.items() if name.endswith(".tex")]
    assert len(tables) >= 7
    assert not re.search(r"\\(caption|textbf|begin\{center)", "".join(tables))
    if shutil.which("pdflatex"):
        body = "".join(rf"\begin{{table}}\caption{{Mine}}{t}\end{{table}}" for t in tables)
        document = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
        Path("t.tex").write_text(document, "utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], check=True, capture_output=True)


@pytest.mark.skipif(not CHROMIUM, reason="it needs Chromium")
@pytest.mark.parametrize("count", [3, 40])
def test_the_page_in_a_browser(count, forecasts):
    from playwright.sync_api import sync_playwright

    retrobench.report(field(count), *[forecasts] * (count == 3), out="r.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        fetched, errors = [], []
        page.on("request", lambda request: fetched.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address := Path("r.html").resolve().as_uri())
        assert page.title() != "run"
        assert HOSTILE[0] in page.locator(".verdict").first.inner_text()
        check_sorting(page)
        check_picker(page)
        check_download(page)
        check_layouts(page, count)
        assert ([url for url in fetched if not url.startswith("data:")], errors) == ([address], [])


def check_sorting(page):
    table = page.locator("table").first
    for descending in (False, True):
        table.get_by_role("button", name="mean rank").click()
        cells = table.locator("tbody td:nth-child(4)").all_inner_texts()
        ranks = [float(cell) for cell in cells if cell != "-"]
        assert ranks == sorted(ranks, reverse=descending)


def check_picker(page):
    section = page.locator("#retrodiction")
    section.locator(".picker").select_option(label=HOSTILE[1])
    assert f"{HOSTILE[1]} is behind" in section.locator(".losses:visible").inner_text()
    assert set(section.locator(".picked-name").all_inner_texts()) >= {f"Highlighted: {HOSTILE[1]}"}
    assert all(HOSTILE[1] in text for text in section.locator(".picked-name").all_inner_texts())


def check_download(page):
    figure = page.locator("[data-name=retrodiction-log2-rank-against-n]")
    for format in ("SVG", "PNG"):
        with page.expect_download() as download:
            figure.get_by_role("button", name=format).click()
        download.value.save_as(f"saved.{format}")
    assert Path("saved.PNG").read_bytes().startswith(b"\x89PNG")
    elements = list(ElementTree.parse("saved.SVG").iter())
    words = {element.text for element in elements}
    assert {"Log2 rank against depth", "log2 m", "tent listed"} <= words
    assert not any(element.tag.endswith("script") for element in elements)


def check_layouts(page, count):
    right_edges = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    page.set_viewport_size({"width": 390, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
    assert max(page.locator(".board .name + td").evaluate_all(right_edges)) <= 390
    page.emulate_media(color_scheme="dark")
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert max(map(int, re.findall(r"\d+", paper))) < 50
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})  # A4, less its margins
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert max(page.locator("table:visible").evaluate_all(right_edges)) <= 703.5
    pairs = page.locator("#retrodiction-pairs + .sheet thead th:visible:not(.name)")
    assert pairs.count() == count
