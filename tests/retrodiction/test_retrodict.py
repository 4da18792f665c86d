import json
from pathlib import Path

import pytest

import retrobench


def starts(*arguments, **options):
    return [each.start for each in retrobench.retrodict(*arguments, **options).starts]


def test_the_papers_example_from_the_command_line(cli):
    arguments = ["--map", "logistic", "--n", 3, "--y", "0.8811", "--plot", "b1.png"]
    found = json.loads(cli("retrodict", *arguments, "--format", "json").stdout)
    first = {each["start"]: each for each in found[:2]}
    assert first.keys() == {"0.35", "0.65"}
    assert first["0.35"]["orbit"] == pytest.approx([0.35, 0.91, 0.3276, 0.88111296])
    assert sum(each["probability"] for each in found) == pytest.approx(1)
    assert Path("b1.png").read_bytes().startswith(b"\x89PNG")


def test_starts_that_tie_share_a_rank():
    found = retrobench.retrodict("tent", 7, "0.96", exact=True, ranker="zlib-decimal", top=9)
    assert [each.rank for each in found.starts] == [1] * 8 + [9]
    assert [len(trace.x) for trace in found.chart().panels[0].traces] == [128, 8, 1]


def test_y_means_what_rounds_to_it_and_no_more():
    assert "0.35" in starts("logistic", 3, "0.88", top=8)
    assert "0.35" not in starts("logistic", 3, "0.8812")
    assert "0.35" not in starts("logistic", 3, "0.88110")
    assert "0.35" not in starts("logistic", 3, "0.8811", exact=True)
    assert set(starts("logistic", 3, "0.88111296", exact=True, top=2)) == {"0.35", "0.65"}


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 6])
def test_a_start_on_the_critical_point_survives_the_rounding_of_y(n):
    y = 0.5
    for _ in range(n):
        y = 3.9 * y * (1 - y)
    assert starts("logistic(mu=3.9)", n, f"{y:.6f}", top=1) == ["0.5"]


def test_in_the_plane():
    z = 0.3 + 0.7j
    for _ in range(5):
        z = z * z + (-0.123 + 0.745j)
    for y in (f"{z.real:.8f},{z.imag:.8f}", f"{z:.8f}"):
        found = retrobench.retrodict("julia(c=-0.123+0.745j)", 5, y, top=2)
        assert {each.start for each in found.starts} == {"0.3+0.7j", "-0.3-0.7j"}


def test_noise_and_another_ranker():
    assert "0.37" in starts("bernoulli", 10, "0.880031", noise=1e-7, top=4)
    assert set(starts("tent", 7, "0.96", exact=True, ranker="zlib-decimal", top=8)) >= {
        "0.68",
        "0.07",
    }


def test_past_the_tree_it_searches():
    assert starts("bernoulli", 1000, "1/3", top=1) == ["1/3"]
    with pytest.raises(retrobench.InputError, match="takes a searcher"):
        starts("bernoulli", 1000, "1/3", ranker="mdl")


@pytest.mark.parametrize(
    ("map", "y"), [("logistic(mu=3.7)", "0.95"), ("tent", "1.5"), ("tent", "-0.20")]
)
def test_a_y_with_no_preimage_is_said_to_have_none(cli, map, y):
    assert "has no preimage" in cli("retrodict", "--map", map, "--n", 4, "--y", y, status=2).stderr
