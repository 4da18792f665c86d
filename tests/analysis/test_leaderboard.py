import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from markdown_it import MarkdownIt
from scipy import stats

import retrobench
from support import HOSTILE, made_up, overall

RANKS = {"weak": {5: [8, 16], 6: [32, 32, 32, 32]}, "strong": {5: [1, 4], 6: [2, 2, 2, 2]}}


def test_cells_weigh_equally_and_bits_are_counted_from_chance():
    board = overall(retrobench.leaderboard(made_up(RANKS, m=32), metric="bits,top5"))
    chance = np.log2(np.arange(1, 33)).mean()
    assert list(board) == ["strong", "weak", "chance", "m", "2^n"]
    assert (board["weak"]["rank"], board["weak"]["log2_rank"]) == (22, 4.25)
    assert board["strong"]["bits"] == pytest.approx(chance - 1)
    assert (board["chance"]["rank"], board["chance"]["bits"], board["2^n"]["rank"]) == (16.5, 0, 48)
    assert [board[name]["top5"] for name in ("strong", "weak", "chance")] == [1, 0, 5 / 32]


def test_sizes_beside_a_log2_rank_are_called_logarithms():
    table = retrobench.leaderboard(made_up(RANKS, m=32), metric="log2_rank").breakdown()
    assert table.rows[-2:] == [["log2 m", "5.00", "5.00"], ["log2 2^n", "5.00", "6.00"]]


def test_selecting_and_grouping(cli):
    retrobench.save(made_up(RANKS), "r.jsonl")
    options = [
        "--where",
        "n=5",
        "--only",
        "weak",
        "--by",
        "map",
        "--metric",
        "rank",
        "--spread",
        "sd",
    ]
    records = list(
        csv.DictReader(
            io.StringIO(cli("leaderboard", "r.jsonl", *options, "--format", "csv").stdout)
        )
    )
    (record,) = (
        each for each in records if each["scope"] == "group" and each["baseline"] == "False"
    )
    assert [record[key] for key in ("map", "method", "rank", "rank_sd")] == [
        "tent",
        "weak",
        "12.0",
        "4.0",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "rnak"}, "did you mean 'rank'"),
        ({"by": "mpa"}, "did you mean 'map'"),
        ({"where": {"map": "tnet"}}, "did you mean 'tent'"),
        ({"where": {"n": 7}}, "unknown n"),
        ({"only": "week"}, "did you mean 'weak'"),
    ],
)
def test_a_selection_that_finds_nothing_is_refused(options, message):
    with pytest.raises(retrobench.InputError, match=message):
        retrobench.leaderboard(made_up(RANKS), **options)


@pytest.mark.parametrize("starts", [12, 100, 3000])
def test_an_interval_is_close_to_students(starts):
    ranks = np.random.default_rng(starts).integers(1, 1025, starts)
    got = overall(retrobench.leaderboard(made_up({"a": {5: ranks}}), metric="rank"))["a"]
    low, high = stats.ttest_1samp(ranks, 0).confidence_interval()
    assert (got["rank_low"], got["rank_high"]) == pytest.approx((low, high), abs=0.1 * (high - low))


def test_an_interval_over_many_cells_of_two_starts_is_close_to_students():
    ranks = np.random.default_rng(0).integers(1, 1025, (40, 2))
    results = made_up({"a": dict(enumerate(ranks))})
    for row in results.rows:
        row["draw"] = row["problem"]
    got = overall(retrobench.leaderboard(results, metric="rank"))["a"]
    half = stats.t.ppf(0.975, 40) * np.sqrt((ranks.var(axis=1, ddof=1) / 2).sum()) / 40
    assert got["rank_high"] - got["rank_low"] == pytest.approx(2 * half, rel=0.1)


def test_one_start_at_several_depths_is_one_draw():
    ranks = np.random.default_rng(0).integers(1, 1025, 30)
    once, often = (
        overall(
            retrobench.leaderboard(made_up({"a": dict.fromkeys(depths, ranks)}), metric="rank")
        )["a"]
        for depths in ([5], range(5, 15))
    )
    assert (often["rank_low"], often["rank_high"]) == pytest.approx(
        (once["rank_low"], once["rank_high"])
    )


def test_a_single_start_has_no_interval():
    assert overall(retrobench.leaderboard(made_up({"a": {5: [3]}})))["a"]["bits_low"] is None


@pytest.fixture
def hostile():
    names = [*HOSTILE, "007", "a very long name " * 8, "x" * 200]
    return retrobench.leaderboard(
        made_up({name: dict.fromkeys(range(9), (3, 900)) for name in names})
    )


def test_the_terminal_table_fits_and_holds_no_control_codes(hostile):
    text = str(hostile)
    assert max(map(len, text.splitlines())) <= 80
    assert "\x1b" not in text
    assert "007" in text


def test_names_stay_text_in_markdown(hostile):
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse(hostile.render("markdown"))
    )
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text"}
    assert {child.content for child in inline} >= {name for name in HOSTILE if name.isprintable()}


def test_names_are_no_formulas_in_csv_and_are_whole_in_json(hostile):
    names = {record["method"] for record in csv.DictReader(io.StringIO(hostile.render("csv")))}
    assert not any(name.startswith(("=", "+", "-", "@")) for name in names)
    assert '\'=HYPERLINK("x")' in names
    assert {record["method"] for record in json.loads(hostile.render("json"))} >= set(HOSTILE)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="it needs pdflatex")
def test_the_latex_table_compiles(hostile):
    body = hostile.render("latex") + retrobench.leaderboard(made_up(RANKS), spread="sd").render(
        "latex"
    )
    Path("t.tex").write_text(
        rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}", "utf-8"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "t.tex"], capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
