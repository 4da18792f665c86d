"""Past a limit comes a quick refusal, even where there is too little memory to try."""

from pathlib import Path

import pytest

resource = pytest.importorskip("resource")

CASE = 'methods = "random"\nmap = "tent"\nn = 3\nstarts = [0.3]\n[[cases]]\n'
FORECAST = 'track = "forecast"\nmethods = "mean"\nseries = "sine"\n[[cases]]\n'


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


def sparse(name, size):
    with Path(name).open("wb") as file:
        file.truncate(size)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(
    ("suite", "message"),
    [
        (CASE + "n = 25", "limit of 2^24 candidates"),
        (CASE + "n = 1001", "less than or equal to 1000"),
        (CASE + "digits = 1001", "less than or equal to 1000"),
        (CASE + 'starts = "decimal(places=30)"', "at most 1,000,000 problems"),
        (CASE + 'map = "julia"\nstarts = "grid(size=1000000)"', "at most 1,000,000 problems"),
        (CASE + 'starts = "9^9^9^9"', "more than 10,000 digits"),
        (CASE + 'starts = "1e-999999999"', "more than 10,000 digits"),
        (CASE + f'starts = "{"-" * 60}0.3"', "deeper than 50 levels"),
        (CASE + f'starts = "0.{"3" * 5000}"', "longer than 4,000 characters"),
        (
            CASE + f'map = {{ use = "beta", sweep.beta = {[2] * 1001} }}',
            "at most 1,000 combinations",
        ),
        (CASE + 'map = "julia"\nn = 24\nstarts = "1e9"', "passes 10^3,000,000"),
        (FORECAST + 'series = "sine(length=10000000000)"', "less than or equal to 10000000"),
        (FORECAST + 'series = "henon(length=100001)"', "at most 100,000 points"),
        (FORECAST + 'series = "orbit(length=2000001)"', "at most 2,000,000 points"),
        (FORECAST + "steps = 10001", "less than or equal to 10000"),
        (FORECAST + 'series = { use = "file", path = "big.csv" }', "at most 512 MiB"),
        (None, "at most 10,485,760 bytes"),
    ],
    ids=range(17),
)
def test_a_suite_past_a_limit(suite, message, cli, write):
    sparse("big.csv", 2**29 + 1)
    write("s.toml", suite) if suite else sparse("s.toml", 10 * 2**20 + 1)
    assert message in cli("run", "s.toml", status=2, preexec_fn=capped).stderr


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_results_file_past_the_limit(cli):
    sparse("r.jsonl", 2**32 + 1)
    assert "at most 4 GiB" in cli("leaderboard", "r.jsonl", status=2, preexec_fn=capped).stderr
