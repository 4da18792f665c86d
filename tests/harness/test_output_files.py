"""No command replaces a file that retrobench did not write, unless it is forced to."""

import os
from pathlib import Path

import pytest

import retrobench
from retrobench._files import check_writable
from support import SMALL, made_up

RANKS = {"a": {10: [1, 2, 3]}}
FOREIGN = {
    "train.jsonl": '{"text": "retrobench"}\n',
    "pom.xml": '<?xml version="1.0"?>\n<project><name>retrobench</name></project>',
    "index.html": "<!doctype html><title>retrobench</title>",
}


@pytest.mark.parametrize(
    "command",
    [
        "run s.toml --only random --out train.jsonl",
        "compare r.jsonl r.jsonl --junit pom.xml",
        "report r.jsonl --out index.html",
    ],
)
def test_a_foreign_file_is_kept_until_forced_and_our_own_is_replaced(command, cli, write):
    write("s.toml", SMALL)
    retrobench.save(made_up(RANKS), "r.jsonl")
    name = command.split()[-1]
    path = write(name, FOREIGN[name])
    assert "--force" in cli(*command.split(), status=2).stderr
    assert path.read_text() == FOREIGN[name]
    cli(*command.split(), "--force")
    assert path.read_text("utf-8") != FOREIGN[name]
    check_writable(path)


@pytest.mark.parametrize("name", ["plot.svg", "plot.png", "plot.pdf"])
def test_figures_are_told_from_those_of_other_programs(name):
    from matplotlib.figure import Figure

    Figure().savefig(name)
    found = retrobench.retrodict("logistic", 3, "0.8811")
    with pytest.raises(retrobench.InputError, match="did not write it"):
        found.plot(name)
    found.plot(name, force=True)
    found.plot(name)


def test_a_page_that_only_holds_one_of_our_figures_is_kept(write):
    retrobench.retrodict("logistic", 3, "0.8811").plot("plot.svg")
    page = write("index.html", "<!doctype html><h1>Mine</h1>" + Path("plot.svg").read_text("utf-8"))
    with pytest.raises(retrobench.InputError, match="did not write it"):
        check_writable(page, ".html")


@pytest.mark.skipif(os.name != "posix", reason="it makes links and sets modes")
def test_a_link_is_written_through_and_a_private_file_stays_private(write):
    target = write("store/r.jsonl", FOREIGN["train.jsonl"])
    target.chmod(0o600)
    Path("r.jsonl").symlink_to(target)
    with pytest.raises(retrobench.InputError, match="did not write it"):
        retrobench.save(made_up(RANKS), "r.jsonl")
    retrobench.save(made_up(RANKS), "r.jsonl", force=True)
    assert retrobench.load(target).methods == ["a"]
    assert (Path("r.jsonl").is_symlink(), target.stat().st_mode & 0o777) == (True, 0o600)


def test_save_keeps_a_foreign_archive(write):
    write("r.jsonl.gz", "not even an archive")
    with pytest.raises(retrobench.InputError, match="did not write it"):
        retrobench.save(made_up(RANKS), "r.jsonl.gz")


@pytest.mark.parametrize("options", [[], ["--out", "results/mine.jsonl"]])
def test_the_output_folder_is_checked_before_any_work(options, cli, write):
    write("results", "a file where the folder should be")
    assert "cannot write" in cli("run", write("s.toml", SMALL), *options, status=2).stderr
    assert not Path(".retrobench-cache").exists()
