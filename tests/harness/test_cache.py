"""An answer is reused only if its plugins vouch for it, or the user asks to resume."""

import os
import py_compile
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import retrobench
from retrobench import _limits
from retrobench._run.cache import Cache
from retrobench._suite.plan import Outcome
from support import SMALL, mean, run, timeless

PLUGIN = """
import os
from pathlib import Path
import retrobench

class Counted:
    cacheable = True
    def __init__(self, table: Path = "default.txt", unused: int = 0):
        self.table = table
    def score(self, problem, candidates):
        from helpers.sign import SIGN
        with open("calls", "a") as stream:
            print(problem.y, file=stream)
        if os.path.exists("broken"):
            raise RuntimeError
        if os.path.exists("edit"):
            os.replace("edit", "default.txt")
        return SIGN * int(Path(self.table).read_text()) * candidates.values[:, 0]

class Silent(Counted):
    cacheable = False
    def score(self, problem, candidates):
        return int(os.environ["DIRECTION"]) * super().score(problem, candidates)

class Heir(type(retrobench.ranker("stretch"))):
    def score(self, problem, candidates):
        return Counted().score(problem, candidates)

class Wrapper:
    cacheable = True
    def __init__(self, inner: retrobench.Ranker):
        self.score = inner.score

@retrobench.hookimpl
def retrobench_rankers():
    return {"counted": Counted, "silent": Silent, "heir": Heir, "wrapper": Wrapper}
"""
DATABASE = Path(".retrobench-cache/outcomes.sqlite")


@pytest.fixture
def rerun(write, monkeypatch):
    """Runs the suite, and gives the number of questions that the method saw and its mean rank."""
    write("s.toml", SMALL.replace('"zlib-decimal", ', ""))
    write("lab/my.py", PLUGIN)
    write("lab/helpers/sign.py", "SIGN = +1")
    write("default.txt", "+1")
    monkeypatch.setenv("DIRECTION", "1")

    def rerun(method="counted", more=(), plugins="lab/my.py", **options):
        write("calls", "")
        added = [{"use": method, "label": "it"}, *more]
        results = retrobench.run("s.toml", plugins=plugins, add=added, only="it", jobs=1, **options)
        asked = len(set(Path("calls").read_text().split()))
        return asked, None if results.failures else mean(results, "it", "rank")

    return rerun


def test_only_what_is_new_is_run(rerun, write):
    calls, rank = rerun()
    assert calls == 6
    write("lab/notes.py", "of no concern")
    assert rerun() == rerun(more=["bdm"]) == (0, rank)
    assert rerun(seed=1)[0] == rerun("counted(unused=1)")[0] == rerun(cache=False)[0] == 6
    write("s.toml", SMALL.replace("n = 4", "n = 4\nnoise = [0, 1e-9]"))
    assert rerun()[0] == 6


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("lab/my.py", "SIGN * int", "-SIGN* int"),
        ("lab/helpers/sign.py", "+", "-"),
        ("default.txt", "+", "-"),
    ],
)
def test_an_edit_to_the_plugin_a_helper_or_its_file_is_never_served_stale(rerun, file, old, new):
    py_compile.compile(
        "lab/helpers/sign.py", invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP
    )
    _, rank = rerun()
    before = Path(file).stat()
    Path(file).write_text(Path(file).read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rerun() == (6, pytest.approx(17 - rank))


def test_a_copy_of_a_project_shares_answers_until_its_helper_is_edited(rerun, write):
    _, rank = rerun()
    shutil.copytree("lab", "copy")
    assert rerun(plugins="copy/my.py") == (0, rank)
    write("copy/helpers/sign.py", "SIGN = -1")
    assert rerun(plugins="copy/my.py") == (6, pytest.approx(17 - rank))


def test_two_plugin_files_whose_helpers_have_one_name_are_refused(rerun):
    shutil.copytree("lab", "copy")
    with pytest.raises(retrobench.InputError, match=r"would find .*lab.helpers first"):
        rerun(plugins=["lab/my.py", "copy/my.py"])


def test_the_content_of_a_file_that_a_parameter_names_is_in_the_key(rerun, write):
    for content, calls in [("1", 6), ("1", 0), ("2", 6)]:
        write("table.txt", content)
        assert rerun("counted(table=table.txt)")[0] == calls


def test_a_new_version_of_any_library_is_in_the_key(rerun, write):
    rerun()
    write("lab/somelib-2.0.dist-info/METADATA", "Name: somelib\nVersion: 2.0")
    assert rerun()[0] == 6
    write("lab/somelib-2.0.dist-info/direct_url.json", "{}")
    for commit in ("first", "second"):  # An install from git can change and keep its version.
        write("lab/somelib-2.0.dist-info/RECORD", f"somelib.py,sha256={commit},1")
        assert rerun()[0] == 6


def test_installing_a_plugin_leaves_the_shipped_answers_valid_and_a_library_does_not(write, caplog):
    def reused():
        caplog.clear()
        with caplog.at_level("INFO", "retrobench"):
            retrobench.run(write("s.toml", SMALL), jobs=1)
        return "12 of 12 calls" in caplog.text

    sys.path.append(str(Path("site").resolve()))
    assert not reused()
    write("site/a_plugin.py", "")
    write("site/a_plugin-1.0.dist-info/METADATA", "Name: a-plugin\nVersion: 1.0")
    write("site/a_plugin-1.0.dist-info/entry_points.txt", "[retrobench]\nplugin = a_plugin\n")
    assert reused()
    write("site/indirect-1.0.dist-info/METADATA", "Name: indirect\nVersion: 1.0")
    assert not reused()


@pytest.mark.parametrize("method", ["silent", "heir", "wrapper(inner=silent)"])
def test_what_has_not_itself_promised_is_run_again(rerun, method):
    assert rerun(method)[0] == rerun(method)[0] == 6


def test_a_map_that_has_not_promised_keeps_its_questions_out_of_the_cache(rerun, write):
    tent = "class Mine(type(retrobench.plugin('map', 'logistic'))): pass"
    hook = "@retrobench.hookimpl\ndef retrobench_maps(): return {'mine': Mine}"
    write("lab/my.py", f"{PLUGIN}\n{tent}\n{hook}")
    write("s.toml", SMALL.replace("logistic", "mine"))
    assert rerun()[0] == rerun()[0] == 6


def test_a_second_run_in_one_process_builds_its_map_anew(write, monkeypatch):
    source = """
    import os, retrobench
    class Tunable(type(retrobench.plugin("map", "logistic"))):
        def __init__(self): super().__init__(retrobench.Number(os.environ["MU"]))
    @retrobench.hookimpl
    def retrobench_maps(): return {"tunable": Tunable}
    """
    suite = write("s.toml", SMALL.replace("logistic", "tunable"))
    questions = []
    for mu in ("4", "3.9"):
        monkeypatch.setenv("MU", mu)
        results = retrobench.run(suite, plugins=write("tunable.py", source), only="random", jobs=1)
        questions.append({problem.question for problem in results.problems})
    assert not questions[0] & questions[1]


def test_resuming_takes_the_answers_of_the_last_run_and_of_no_earlier_one(
    rerun, write, monkeypatch
):
    _, rank = rerun("silent")
    assert rerun("silent", resume=True) == (0, rank)
    monkeypatch.setenv("DIRECTION", "-1")
    write("broken", "")
    assert rerun("silent") == (6, None)
    Path("broken").unlink()
    assert rerun("silent", resume=True) == (6, pytest.approx(17 - rank))


def test_what_another_run_writes_meanwhile_is_not_taken_without_resume(rerun, monkeypatch):
    rerun("silent")
    monkeypatch.setattr(Cache, "clear", lambda self, shelves: None)  # As if it were filled again.
    assert rerun("silent")[0] == 6


def test_a_method_keeps_its_traits_whichever_of_its_answers_are_reused():
    def described(*maps):
        options = {"cache": True}
        (method,) = run(["bdm"], map=list(maps), n=2, starts=[0.3], options=options).header.methods
        return method

    assert described("logistic", "tent") == described("tent")


def test_a_file_that_is_edited_during_a_run_leaves_no_bad_entry(rerun, write, caplog):
    _, rank = rerun(cache=False)
    write("edit", "-1")
    assert rerun()[1] == pytest.approx(17 - rank)
    assert "changed during the run" in caplog.text
    write("default.txt", "+1")
    assert rerun() == (6, rank)


def test_failures_are_not_cached(rerun, write):
    write("broken", "")
    assert rerun() == (6, None)
    Path("broken").unlink()
    assert rerun()[0] == 6


def test_a_function_without_source_is_never_cached(write):
    def ranks(sign):
        def signed(problem, candidates):
            return sign * candidates.values[:, 0]

        signed.cacheable = True
        return mean(retrobench.run(write("s.toml", SMALL), add=signed), "signed", "rank")

    assert ranks(1) + ranks(-1) == pytest.approx(17)


def test_past_its_size_the_cache_drops_what_was_used_longest_ago(monkeypatch):
    monkeypatch.setattr(_limits, "CACHE_BYTES", 500_000)
    cache, shelves = Cache(DATABASE.parent), list("abcdefghij")
    for shelf in shelves:
        cache.mark_used([shelf])
        cache.write([(shelf, str(key), Outcome("ok", "x" * 500)) for key in range(150)])
    cache.mark_used(["a"])
    cache.prune()
    kept = [shelf for shelf in shelves if cache.read(shelf)]
    cache.close()
    assert kept == ["a", *shelves[len(shelves) - len(kept) + 1 :]]
    assert 250_000 < DATABASE.stat().st_size <= 500_000


def test_changed_training_cases_refit_a_learner(write):
    train = '[[train]]\nmap = "logistic"\nn = 4\nstarts = { use = "%s", count = 30 }'
    lengths = [
        mean(
            retrobench.run(write("s.toml", SMALL + train % family), add="learned"),
            "learned",
            "code_bits",
        )
        for family in ("decimal", "uniform")
    ]
    assert lengths[0] < lengths[1] - 1


@pytest.mark.parametrize("damage", ["garbage", "truncated", "altered", "a file"])
def test_a_damaged_cache_gives_a_message_and_the_same_rows(write, caplog, damage):
    good = timeless(retrobench.run(write("s.toml", SMALL)))
    if damage == "altered":
        with sqlite3.connect(DATABASE) as database:
            database.execute(
                "UPDATE outcomes SET value = CAST(replace(value, '[[1,', '[[2,') AS BLOB)"
            )
        database.close()
    else:
        DATABASE.write_bytes(
            DATABASE.read_bytes()[:5000] if damage == "truncated" else b"junk" * 999
        )
    assert (
        timeless(retrobench.run("s.toml", cache=DATABASE if damage == "a file" else True)) == good
    )
    assert "damaged" in caplog.text


def test_two_runs_may_share_a_cache(write):
    write("s.toml", SMALL.replace("n = 4", "n = [3, 4, 5, 6, 7]"))
    commands = (
        [sys.executable, "-m", "retrobench", "run", "s.toml", "--out", f"{k}.jsonl"]
        for k in range(3)
    )
    for process in [
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for command in commands
    ]:
        assert b"cannot" not in process.communicate()[1]
        assert process.returncode == 0
    first, *others = (timeless(retrobench.load(f"{k}.jsonl")) for k in range(3))
    assert others == [first, first]


@pytest.mark.skipif(os.name != "posix", reason="it limits the size of files")
def test_a_full_disk_leaves_the_old_results_whole(cli, write):
    import resource

    def full_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    arguments = [
        "run",
        write("s.toml", SMALL),
        "--out",
        write("r.jsonl", "the last run"),
        "--force",
    ]
    done = cli(
        *arguments,
        status=2,
        preexec_fn=full_disk,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert "cannot use the cache" in done.stderr
    assert "cannot write r.jsonl" in done.stderr
    assert "zlib-decimal" in done.stdout
    assert Path("r.jsonl").read_text() == "the last run"
    assert not list(Path().glob(".*.part"))
