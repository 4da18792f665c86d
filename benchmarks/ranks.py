"""What `mdl` and `levin` achieve, on seeds that played no part in making them."""

import retrobench
from measuring import main, overall

SEEDS = (101, 202, 303)
PAPER = [
    "zlib-decimal",
    "zlib-binary",
    "bdm",
    "density",
    "high-density",
    "stretch",
    "gp-beam",
    "particle-filter",
]


def standard():
    """Mean log2 rank on `standard`: `mdl` against the best of the paper's rankers."""
    for seed in SEEDS:
        results = retrobench.run("standard", only=[*PAPER, "mdl"], seed=seed, cache=False)
        board = overall(retrobench.leaderboard(results))
        best, mdl = (
            min((board[name] for name in PAPER), key=lambda each: each["log2_rank"]),
            board["mdl"],
        )
        yield {
            "seed": seed,
            "best of the paper": best["method"],
            "its log2 rank": best["log2_rank"],
            "mdl": mdl["log2_rank"],
            "above the floor": mdl["above_floor"],
            "time, as a share of zlib-decimal's": mdl["seconds"] / board["zlib-decimal"]["seconds"],
        }


def noisy_bernoulli():
    """Mean rank at n = 15 with noise 1e-6, over the 99 starts of two places."""
    case = {"map": "bernoulli", "n": 15, "noise": 1e-6, "starts": "decimal"}
    for seed in SEEDS:
        results = retrobench.run(
            {"methods": ["mdl", "zlib-decimal"], "cases": case}, seed=seed, cache=False
        )
        board = overall(retrobench.leaderboard(results))
        yield {"seed": seed} | {name: board[name]["rank"] for name in results.methods}


def deep():
    """`levin` on `deep`."""
    for seed in SEEDS:
        results = retrobench.run("deep", only="levin", seed=seed, cache=False)
        levin = overall(retrobench.leaderboard(results))["levin"]
        yield {
            "seed": seed,
            "problems": len(results.rows),
            "found": sum(row["rank_lo"] == row["rank_hi"] for row in results.rows),
            "above the floor": levin["above_floor"],
            "mean seconds": levin["seconds"],
            "longest": results.column("seconds").max(),
        }


if __name__ == "__main__":
    main(__doc__, standard, noisy_bernoulli, deep)
