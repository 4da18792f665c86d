import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import retrobench
from support import SMALL, mean, timeless

PLUGIN = """
import os
from pathlib import Path
import retrobench
from helpers.sign import SIGN

class Counted:
    def __init__(self, table: Path | None = None, unused: int = 0):
        self.table = table
    def score(self, problem, candidates):
        with open("calls", "a") as stream:
            stream.write("x")
        if os.path.exists("broken"):
            raise RuntimeError
        weight = int((Path(__file__).parent / "data" / f"weight-{problem.n}.txt").read_text())
        return SIGN * weight * candidates.values[:, 0]

@retrobench.hookimpl
def retrobench_rankers():
    return {"counted": Counted}
"""
DATABASE = Path(".retrobench-cache/outcomes.sqlite")


@pytest.fixture
def rerun(write):
    """Runs the suite, and gives how often the method was called and its mean rank."""
    write("s.toml", SMALL)
    write("lab/my.py", PLUGIN)
    write("lab/helpers/sign.py", "SIGN = +1")
    write("lab/data/weight-4.txt", "+1")

    def rerun(method="counted", more=(), **options):
        write("calls", "")
        results = retrobench.run(
            "s.toml", plugins="lab/my.py", add=[method, *more], jobs=1, **options
        )
        return len(Path("calls").read_text()), None if results.failures else mean(
            results, method, "rank"
        )

    yield rerun
    for name in ("helpers", "helpers.sign"):
        sys.modules.pop(name, None)


def test_only_what_is_new_is_run(rerun, write):
    calls, rank = rerun()
    assert calls == 6
    write("lab/notes.txt", "of no concern")
    assert rerun() == rerun(more=["bdm"]) == (0, rank)
    assert rerun(seed=1)[0] == rerun("counted(unused=1)")[0] == rerun(cache=False)[0] == 6
    write("s.toml", SMALL.replace("n = 4", "n = 4\nnoise = [0, 1e-9]"))
    assert rerun()[0] == 6


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("lab/my.py", "SIGN * w", "-SIGN* w"),
        ("lab/helpers/sign.py", "+", "-"),
        ("lab/data/weight-4.txt", "+", "-"),
    ],
)
def test_an_edit_to_the_plugin_a_helper_or_its_data_is_never_served_stale(rerun, file, old, new):
    _, rank = rerun()
    before = Path(file).stat()
    Path(file).write_text(Path(file).read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert rerun() == (6, pytest.approx(17 - rank))


def test_the_content_of_a_file_that_a_parameter_names_is_in_the_key(rerun, write):
    for content, calls in [("a", 6), ("a", 0), ("b", 6)]:
        write("table.txt", content)
        assert rerun("counted(table=table.txt)")[0] == calls


def test_a_new_library_version_is_in_the_key(rerun, write):
    rerun()
    write("lab/somelib-2.0.dist-info/METADATA", "Name: somelib\nVersion: 2.0")
    assert rerun()[0] == 6


def test_failures_are_not_cached(rerun, write):
    write("broken", "")
    assert rerun() == (6, None)
    Path("broken").unlink()
    assert rerun()[0] == 6


def test_a_class_without_source_is_never_cached(write):
    def ranks(sign):
        def signed(problem, candidates):
            return sign * candidates.values[:, 0]

        return mean(retrobench.run(write("s.toml", SMALL), add=signed), "signed", "rank")

    assert ranks(1) + ranks(-1) == pytest.approx(17)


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

    arguments = ["run", write("s.toml", SMALL), "--out", write("r.jsonl", "the last run")]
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
