"""Methods over commits, and a site that trusts only what was verified."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs

import retrobench
from retrobench._plugins.content import file_digest
from retrobench._results.verification import write_record
from support import HOSTILE, made_up

RANKS = np.arange(40) % 7 + 2


def version(day, scales, *, author=None, url=None, count=40, **run):
    """Results at the commit of this day, in which each method's ranks are scaled."""
    results = made_up({name: {10: RANKS[:count] * scale} for name, scale in scales.items()})
    stamp = {"commit": f"{day:x}" * 40, "commit_date": f"2026-03-{day:02}T12:00:00+00:00"}
    header = structs.replace(
        results.header,
        runs=[structs.replace(results.header.runs[0], **stamp | run)],
        methods=[structs.replace(m, author=author, url=url) for m in results.header.methods],
    )
    return replace(results, header=header)


def gates(history):
    return [(step.method, step.version, step.gate) for step in history.steps]


def test_history_orders_by_commit_and_marks_where_the_gate_fails(cli):
    scales = {3: 4, 1: 1, 4: 4, 2: 1}
    for day, scale in scales.items():
        # The oldest commit was run last.
        results = version(day, {"mine": scale, "steady": 8}, date=f"2026-04-{9 - day:02}")
        retrobench.save(results, f"{9 - day}.jsonl")
    files = sorted(Path().glob("*.jsonl"))
    records = json.loads(cli("history", *files, "--plot", "h.svg", "--format", "json").stdout)
    assert [(r["commit"][0], r["gate"], r["change"]) for r in records if r["method"] == "mine"] == [
        ("1", "first", None),
        ("2", "pass", 0),
        ("3", "fail", pytest.approx(-2)),
        ("4", "pass", 0),
    ]
    assert "the gate fails" in Path("h.svg").read_text("utf-8")
    assert [step.version for step in retrobench.history(*files).failures] == ["3333333"]
    assert len(retrobench.history(*files, against="first").failures) == 2
    assert retrobench.history(*files, tolerance=2.5).failures == []
    assert {step.method for step in retrobench.history(*files, only="steady").steps} == {"steady"}
    assert re.search(r"mine +3333333 .* FAIL +-2.00 +2026-03-03", str(retrobench.history(*files)))


def test_a_dropped_method_fails_but_one_in_a_file_of_its_own_does_not():
    both = version(1, {"a": 1, "b": 2})
    assert gates(retrobench.history(both, version(2, {"a": 1})))[-1] == ("b", "2222222", "fail")
    apart = retrobench.history(both, version(2, {"a": 1}), version(2, {"b": 2}))
    assert [gate for *_, gate in gates(apart)] == ["first", "pass"] * 2


def test_other_problems_give_no_change():
    changed = retrobench.history(version(1, {"a": 1}), version(2, {"a": 1}, count=9, dirty=True))
    last = changed.steps[-1]
    assert (last.version, last.gate, last.change) == ("2222222+", "not comparable", None)


def submit(name, results, *, verified=False):
    retrobench.save(results, path := Path("in", name))
    if verified:
        write_record(path, file_digest(path), results.methods, 1)
    return path


def built():
    """The rows of the board on the index, by method; and the problems, by file."""
    site = retrobench.site("in", out="out")
    page = Path("out/index.html").read_text("utf-8")
    table = re.search(r"<tbody>(.*?)</tbody>", page, re.S)[1]
    rows = [
        [html.unescape(re.sub("<.*?>", "", cell)) for cell in re.findall("<t[dh].*?</t[dh]>", row)]
        for row in table.strip().splitlines()
    ]
    assert all(html.escape(problem.file) in page for problem in site.problems)
    return {row[1]: row for row in rows}, {each.file: each.account for each in site.problems}


def test_only_a_record_for_this_very_file_gives_the_mark():
    submit("s/ours.jsonl.gz", version(1, {"ours": 2}), verified=True)
    edited = submit("s/deep/edited.jsonl", version(1, {"edited": 4}), verified=True)
    retrobench.save(version(1, {"edited": 1}, author="✓ yes"), edited)
    rows, problems = built()
    assert ({name: row[3] for name, row in rows.items()}, problems) == (
        {"edited": "no", "ours": "✓ yes"},
        {},
    )
    assert "edited is not verified" in Path("out/index.html").read_text("utf-8")


def test_a_bad_submission_is_named_and_the_rest_are_shown(cli):
    submit("z-ours.jsonl", version(1, {"ours": 4}), verified=True)
    submit("usurper.jsonl", version(9, {"ours": 1}))
    submit("easier.jsonl", version(1, {"x": 1, "y": 1}, count=9))
    submit("posing.jsonl", version(1, {"floor": 1}))
    submit("twin-1.jsonl", version(1, {"twin": 2}, author="A"))
    submit("twin-2.jsonl", version(2, {"twin": 8}, author="B"))
    cut = submit("cut.jsonl", version(1, {"cut": 1}))
    cut.write_bytes(cut.read_bytes()[:-500])
    rows, problems = built()
    assert list(rows) == ["twin (twin-1.jsonl)", "ours", "twin (twin-2.jsonl)"]
    assert set(problems) == {path.name for path in Path("in").glob("*.jsonl")} - {"z-ours.jsonl"}
    assert "cut.jsonl" in cli("site", "in", "--out", "out", "--strict", status=1).stderr


def test_a_file_that_loads_but_cannot_be_drawn_costs_no_other_board():
    submit("ours.jsonl", version(1, {"ours": 4}), verified=True)
    odd = version(1, {"odd": 1}, name="odd")
    ragged = [structs.replace(p, start_values=[0.5] * (k % 3)) for k, p in enumerate(odd.problems)]
    submit("odd.jsonl", replace(odd, problems=ragged))
    rows, problems = built()
    assert (list(rows), list(problems)) == (["ours"], ["odd.jsonl"])


def test_the_board_shows_the_newest_version_and_the_history_all():
    submit("new.jsonl", version(2, {"mine": 8, "other": 2}, author="A"))
    submit("old.jsonl", version(1, {"mine": 1}, author="A"))
    rows, problems = built()
    assert (list(rows), problems) == (["other", "mine"], {})
    page = Path("out/board-made-up.html").read_text("utf-8")
    assert ("1111111" in page, ">FAIL<" in page) == (True, True)


def test_submitters_text_stays_text_and_links_are_for_the_web():
    addresses = ['https://example.org/a?b=1&c="><i>', "javascript:alert(1)", " http://x", "//x.y"]
    for index, (name, url) in enumerate(zip(HOSTILE, addresses, strict=False)):
        results = version(1, {name: index + 1}, author=HOSTILE[0], url=url, name="../<b>index")
        submit(f"{index}.jsonl", results)
    rows, _ = built()
    assert rows[HOSTILE[0]][-2:] == [HOSTILE[0], "example.org"]
    pages = list(Path("out").iterdir())
    assert len(pages) == 2
    for page in (path.read_text("utf-8") for path in pages):
        assert (page.count("<script"), "<img" in page, "<b>index" in page) == (1, False, False)
        links = set(map(html.unescape, re.findall(r'<a [^>]*?href="([^"]*)"', page)))
        outside = {link for link in links if not re.match("#|data:|index|board-", link)}
        assert outside == {addresses[0]}


def test_only_a_sites_own_pages_are_replaced_or_removed(write):
    gone = submit("gone.jsonl", version(1, {"a": 1}, name="gone"))
    submit("kept.jsonl", version(1, {"a": 1}))
    mine = write("out/index.html", "mine")
    with pytest.raises(retrobench.InputError, match="did not write it"):
        retrobench.site("in", out="out")
    assert (list(Path("out").iterdir()), mine.read_text("utf-8")) == ([mine], "mine")
    retrobench.site("in", out="out", force=True)
    write("out/board-notes.html", "mine")
    gone.unlink()
    retrobench.site("in", out="out")
    assert {path.stem for path in Path("out").iterdir()} == {
        "index",
        "board-made-up",
        "board-notes",
    }


def test_a_folder_without_results_is_refused(write):
    write("in/broken.jsonl", "{}")
    with pytest.raises(retrobench.InputError, match=r"broken\.jsonl is left out"):
        retrobench.site("in", out="out")
