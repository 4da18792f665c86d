import json
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import pytest

import retrobench
from support import ROOT, SMALL, git, made_up, overall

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
        (
            lambda lines: [lines[0].replace('"runs": [', '"runs": [7, '), *lines[1:]],
            "header is damaged",
        ),
        (
            lambda lines: [lines[0].replace('"cells": [', '"cells": [[], '), *lines[1:]],
            "header is damaged",
        ),
        (lambda lines: [lines[0].replace('"retrodiction"', "[]"), *lines[1:]], "header is damaged"),
        (lambda lines: [lines[0].replace('"label": "b"', '"label": "a"'), *lines[1:]], "one label"),
        (lambda lines: [*lines, lines[-1]], "two rows"),
        (lambda lines: [*lines, "[]"], "damaged"),
        (
            lambda lines: [
                lines[0].replace('"format_version": 2', '"format_version": 9'),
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


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"log2_rank": -5}, "does not follow"),
        ({"rank": 1}, "does not follow"),
        ({"bits": 9.0}, "does not follow"),
        ({"rank_lo": 0}, "rank_lo"),
        ({"rank_lo": 3}, "not in order"),
        ({"rank_hi": 5000}, "not in order"),
        ({"seconds": -1}, "seconds"),
        ({"code_bits": -1}, "code_bits"),
        ({"status": "crash"}, "cannot have this rank"),
        ({"m": 2**60}, "'m'"),
        ({"n": 10**7}, "<= 1000"),
        ({"digits": 10**400}, "<= 1000"),
        ({"m": 512}, "does not follow"),
        ({"floor": 1e9, "floor_log2_rank": 1}, "floor"),
        ({"start": "0.5"}, "another 'start'"),
        ({"method": "c"}, "does not list"),
    ],
    ids=str,
)
def test_a_row_that_is_impossible_or_contradicts_itself_is_refused(lines, fields, message):
    lines[3] = json.dumps(json.loads(lines[3]) | fields) + "\n"
    Path("r.jsonl").write_text("".join(lines))
    with pytest.raises(retrobench.InputError, match=f"line [45]: .*{message}"):
        retrobench.load("r.jsonl")


def test_files_whose_facts_differ_do_not_merge():
    with pytest.raises(retrobench.InputError, match="'m' is 16 in one and 32 in the other"):
        retrobench.leaderboard(made_up(RANKS, m=16), made_up({"c": RANKS["a"]}, m=32))


def test_no_value_in_a_header_gives_a_traceback(lines):
    def spoilt(value, wrong):
        yield wrong
        parts = (
            value.items()
            if isinstance(value, dict)
            else enumerate(value)
            if isinstance(value, list)
            else ()
        )
        for key, part in parts:
            for each in spoilt(part, wrong):
                changed = value.copy()
                changed[key] = each
                yield changed

    header, refused = json.loads(lines[0]), 0
    header["runs"][0]["suite"] = {"leaderboard": {"by": ["n"], "metrics": ["rank"]}}
    for wrong in (None, -1, "\ud800", [], {}):
        for each in spoilt(header, wrong):
            Path("r.jsonl").write_text("".join([json.dumps(each), "\n", *lines[1:]]))
            try:
                str(retrobench.leaderboard("r.jsonl", "good.jsonl"))
                str(retrobench.compare("good.jsonl", "r.jsonl"))
            except retrobench.InputError:
                refused += 1
    assert refused > 100


def test_escape_codes_from_a_file_never_reach_the_terminal(lines, cli):
    Path("r.jsonl").write_text("".join(lines).replace('"made-up"', '"x\\u001b[2J"'))
    assert "x [2J" in cli("leaderboard", "r.jsonl").stdout
    Path("r.jsonl").write_text("".join(lines).replace('"a"', '"x\\u001b[2J"'))
    assert "x [2J" in cli("leaderboard", "r.jsonl", "--only", "c", status=2).stderr


@pytest.mark.parametrize("track", ["retrodiction", "forecast"])
def test_a_format_1_file_gates_and_merges_with_a_new_run(track):
    old = retrobench.load(ROOT / f"tests/data/format-1-{track}.jsonl")
    methods = [method.use for method in old.header.methods]
    new = retrobench.run(old.header.runs[0].suite | {"methods": methods}, cache=False, jobs=1)
    assert {change.verdict for change in retrobench.compare(old, new).changes} == {"unchanged"}
    for parts in ([old, new], [new, old]):
        assert retrobench.leaderboard(*parts).standings.results.methods == old.methods


def test_a_run_records_its_date_commit_libraries_and_credit(write):
    class Signed:
        author = "A. Contributor"

        def score(self, problem, candidates):
            import mpmath  # noqa: F401

            return candidates.values[:, 0]

    def header():
        options = {"add": Signed, "only": "random", "url": "https://example.org/signed"}
        return retrobench.run("s.toml", jobs=1, **options).header

    write("s.toml", SMALL)
    for command in (["init", "-q"], ["add", "s.toml"], ["commit", "-qm", "Add a suite"]):
        git(*command)
    clean = header()
    (run,), (shipped, added) = clean.runs, clean.methods
    assert (run.commit, run.dirty) == (git("rev-parse", "HEAD"), False)
    assert abs(datetime.fromisoformat(run.date) - datetime.now(UTC)).total_seconds() < 3600
    assert (added.author, added.url, shipped.url) == (
        "A. Contributor",
        "https://example.org/signed",
        None,
    )
    assert added.libraries["mpmath"] == metadata.version("mpmath")
    assert "mpmath" not in shipped.libraries
    write("s.toml", SMALL + "# edited")
    again = header()
    assert again.runs[0].dirty
    assert again.methods[0].libraries == shipped.libraries != {}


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


def test_results_from_two_zlibs_merge_unless_their_rows_conflict():
    def with_zlib_ng(ranks):
        results = made_up(ranks)
        results.header.runs[0].environment["zlib_implementation"] = "zlib-ng"
        return results

    assert overall(retrobench.leaderboard(made_up(RANKS), with_zlib_ng({"c": RANKS["a"]})))["c"]
    with pytest.raises(retrobench.InputError, match="different zlib"):
        retrobench.leaderboard(made_up(RANKS), with_zlib_ng({"a": RANKS["b"]}))


def test_a_number_too_large_to_work_with_is_refused():
    header, *rows = (ROOT / "tests/data/format-1-forecast.jsonl").read_text("utf-8").splitlines()
    rows = [json.dumps(json.loads(row) | {"steps": 10**400}) for row in rows]
    Path("r.jsonl").write_text("\n".join([header, *rows]), "utf-8")
    with pytest.raises(retrobench.InputError, match="damaged or altered: line 2"):
        retrobench.load("r.jsonl")
