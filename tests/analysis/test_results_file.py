from pathlib import Path

import pytest

import retrobench
from support import ROOT, made_up, overall

RANKS = {"a": {5: [1, 2, 3], 6: [4, 5, 6]}, "b": {5: [9, 9, 9], 6: [7, 8, 9]}}


@pytest.fixture
def lines():
    retrobench.save(made_up(RANKS), "good.jsonl")
    return Path("good.jsonl").read_text().splitlines(keepends=True)


@pytest.mark.parametrize("name", ["r.jsonl", "deep/r.jsonl.gz"])
def test_what_is_saved_is_loaded(name):
    retrobench.save(results := made_up(RANKS), name)
    assert (retrobench.load(name).header, retrobench.load(name).rows) == (
        results.header,
        results.rows,
    )


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/data/format-*")), ids=lambda path: path.name
)
def test_a_file_of_every_format_version_opens_whole(path):
    results = retrobench.load(path)
    assert len(results.rows) == len(path.read_text().splitlines()) - 1
    assert overall(retrobench.leaderboard(results)).keys() >= set(results.methods)


def test_line_endings_a_byte_order_mark_blank_lines_and_row_order_do_not_matter(lines):
    text = "".join([lines[0], "\n", *reversed(lines[1:]), "\n"]).replace("\n", "\r\n")
    Path("r.jsonl").write_bytes(text.encode("utf-8-sig"))
    assert overall(retrobench.leaderboard("r.jsonl")) == overall(
        retrobench.leaderboard("good.jsonl")
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines[:-2], "truncated"),
        (lambda lines: lines[:-1], "rows are missing: 'b'"),
        (lambda lines: [*lines[:-1], lines[-1][:30]], "truncated or damaged: line 13"),
        (lambda lines: lines[:1], "truncated"),
        (lambda lines: lines[1:], "not a retrobench header"),
        (lambda lines: [], "not a retrobench header"),
        (lambda lines: ["a,b\n"], "not a results file"),
        (lambda lines: [*lines, lines[-1]], "two rows"),
        (lambda lines: [*lines, "[]"], "damaged"),
        (
            lambda lines: [
                lines[0].replace('"format_version": 1', '"format_version": 9'),
                *lines[1:],
            ],
            "upgrade",
        ),
        (
            lambda lines: [line.replace('"log2_rank":0.0', '"log2_rank":"low"') for line in lines],
            "log2_rank",
        ),
        (
            lambda lines: [line.replace('"log2_rank":0.0', '"log2_rank":null') for line in lines],
            "log2_rank",
        ),
        (lambda lines: [line.replace('"draw"', '"drew"') for line in lines], "draw"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(lines, change, message):
    Path("r.jsonl").write_text("".join(change(lines)))
    with pytest.raises(retrobench.InputError, match=f"^r.jsonl: .*{message}"):
        str(retrobench.leaderboard("r.jsonl"))


def test_a_truncated_archive_is_refused():
    retrobench.save(made_up(RANKS), path := Path("r.jsonl.gz"))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(retrobench.InputError, match="truncated"):
        retrobench.load(path)


def test_results_from_different_people_merge():
    ours, theirs = (
        made_up(RANKS),
        made_up({"c": RANKS["a"], "b": RANKS["b"]}, fields={"b": {"seconds": 9}}),
    )
    board = overall(retrobench.leaderboard(ours, theirs))
    assert [board[name]["place"] for name in "abc"] == [1, 3, 1]


def test_nobody_gains_by_leaving_rows_out_or_rewriting_anothers():
    def refusal(theirs):
        with pytest.raises(retrobench.InputError) as caught:
            retrobench.leaderboard(made_up(RANKS), theirs)
        return str(caught.value)

    assert "'tent n=6 listed'" in refusal(made_up({"c": {5: [1, 1, 1]}}))
    assert "the problems differ" in refusal(made_up({"c": {5: [1, 1, 1], 6: [1, 1]}}))
    assert "conflicting rows for 'a'" in refusal(made_up({"a": RANKS["b"]}))
    other_zlib = made_up({"c": RANKS["a"]})
    other_zlib.header["runs"][0]["environment"]["zlib_implementation"] = "zlib-ng"
    assert "different zlib" in refusal(other_zlib)
