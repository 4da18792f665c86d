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
from simulated import forecasts, rankings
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


@pytest.mark.parametrize(
    ("ranks", "title", "words"),
    [
        ([[3, 600]], "No winner: there are too few draws to say", "a cell has a single draw"),
        ([[3, 3], [9, 9]], "No winner: m0 and m1 tie", "Both have"),
        ([[1000, 1001]] + [[5, 5]] * 40, "No clear winner", "by 4e-05 in"),
        ([[3, 600]] * 30, "m0 wins", "leads m1 by 7.64"),
    ],
)
def test_the_verdict_claims_no_more_than_the_draws_show(ranks, title, words):
    board = retrobench.leaderboard(rankings([ranks]))
    assert board.headline()[0] == title
    assert words in board.headline()[1]
    assert board.winner == ("m0" if "wins" in title else None)


def test_what_was_skipped_or_failed_does_not_read_as_a_measurement():
    fields = {"weak": {"status": "skipped"}, "strong": {"status": "crash"}}
    results = made_up(RANKS, fields=fields)
    results.scores[1].status = "ok"
    rows = {row[0]: row[1:] for row in retrobench.leaderboard(results).breakdown().rows}
    assert rows["weak"] == ["skipped", "skipped"]
    assert (rows["strong"][0][-1], rows["strong"][1]) == ("!", "failed")


def test_the_brief_board_fits_a_screen(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    ranks = np.random.default_rng(0).integers(1, 80, (8, 20, 10))
    for results in (rankings(ranks), forecasts(ranks[:, None], facts={"lyapunov": 0.1})):
        board = retrobench.leaderboard(results)
        assert len(board.brief().splitlines()) <= 22 < len(str(board).splitlines())
        assert all(method in board.brief() for method in results.methods)


def test_a_slow_series_does_not_decide_the_order_of_forecasters():
    cells = [[[[79, 39]] * 9], [[[1, 3]] * 9], [[[3, 15]] * 9]]
    board = overall(retrobench.leaderboard(forecasts(cells), metric="horizon,mean_horizon"))
    assert list(board)[:2] == ["m1", "m0"]
    assert board["m1"]["horizon"] == pytest.approx(stats.gmean([40, 4, 16]) - 1)
    assert (board["m0"]["mean_horizon"], board["m1"]["mean_horizon"]) == pytest.approx((83 / 3, 19))
    assert (board["m0"]["mean_rank"], board["m1"]["mean_rank"]) == pytest.approx((5 / 3, 4 / 3))


def test_giving_up_on_a_hard_series_never_helps():
    board = overall(
        retrobench.leaderboard(forecasts([[[[50, 50]] * 9], [[[0, 0]] * 8 + [[0, 1]]]]))
    )
    assert board["m1"]["horizon"] > board["m0"]["horizon"] > 0


@pytest.mark.parametrize(
    ("second", "periodic", "winner"), [(79, False, "m0"), (80, False, None), (80, True, "m0")]
)
def test_no_winner_is_named_if_the_cap_could_reverse_it(second, periodic, winner):
    cells = [[[[80, second]] * 900], [[[40, 10]] * 900]]
    board = retrobench.leaderboard(forecasts(cells, facts={"periodic": periodic}))
    assert board.winner == winner
    assert ("cap" in board.headline()[0]) == (winner is None)
    assert overall(board)["m0"]["capped"] == 0.5


def test_a_score_is_normalised_in_each_cell():
    chance = np.log2(np.arange(1, 1025)).mean()
    ranks, floors = [[[1], [4]], [[32], [32]]], [[(1, 1)] * 2, [(16, 16)] * 2]
    board = overall(retrobench.leaderboard(rankings(ranks, floors=floors), metric="score"))
    assert board["m0"]["score"] == pytest.approx(50 * ((1 - 1 / chance) + (1 - 1 / (chance - 4))))
    assert (board["floor"]["score"], board["chance"]["score"]) == pytest.approx((100, 0))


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
