"""The paper's rankers, and those built on them."""

import re
import tracemalloc
import zlib

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.cluster import DBSCAN
from sklearn.neighbors import KernelDensity, LocalOutlierFactor

import plain
import retrobench
from retrobench_plugins.rankers import common, outlier
from support import ROOT, example, mean, run, stock_zlib

PROBLEMS = [("logistic", 0.35), ("tent", 0.68), ("bernoulli", "1/3"), ("julia", "0.05+0.025j")]


def scores(name, found, **parameters):
    return np.asarray(retrobench.ranker(name, **parameters).score(found.problem, found.candidates))


@pytest.mark.parametrize(("map", "start"), PROBLEMS)
def test_complexities_are_those_of_zlib_and_pybdm(map, start):
    found, pybdm = example(map, 7, start), plain.pybdm_one_dimensional()
    bits = found.candidates.bits().astype(int)
    assert scores("bdm", found) == pytest.approx([pybdm.bdm(row) for row in bits], abs=1e-9)
    for name, texts in [
        ("zlib-binary", ["".join(row) for row in bits.astype(str)]),
        ("zlib-decimal", found.candidates.decimal()),
    ]:
        assert scores(name, found).tolist() == [len(zlib.compress(text.encode())) for text in texts]


@pytest.mark.parametrize(("map", "start"), [("logistic(mu=3.8)", 0.35), ("julia", "0.3+0.5j")])
def test_density_is_the_papers_probability_code(map, start):
    found = example(map, 7, start)
    values = found.candidates.values
    spacing = np.sort(cdist(values, values), axis=1)[:, 1]
    weights = spacing ** values.shape[1]
    logs = retrobench.ranker("density").log_probabilities(found.problem, found.candidates)
    assert np.exp(logs) == pytest.approx(weights / weights.sum())
    assert scores("high-density", found) == pytest.approx(spacing)


@pytest.mark.parametrize("name", ["density", "high-density", "stretch"])
def test_rounding_does_not_order_what_mathematics_ties(name):
    assert len(set(scores(name, example("bernoulli", 12, "pi/7")))) == 1
    mirrored = scores(name, example("logistic", 14, 0.37))
    assert np.array_equal(mirrored, mirrored[::-1])


def test_stretch_on_the_logistic_map_follows_its_closed_form():
    found = example("logistic", 10, 0.37)
    x = found.candidates.values[:, 0]
    weights = np.sqrt(x * (1 - x))
    logs = retrobench.ranker("stretch").log_probabilities(found.problem, found.candidates)
    assert np.exp(logs) == pytest.approx(weights / weights.sum(), rel=1e-6)


def test_smoothed_stretch_is_a_gaussian_average():
    found = example("skew-tent", 9, 0.37)
    kernel = np.exp(-cdist(*[found.candidates.values] * 2, "sqeuclidean") / (2 * 0.02**2))
    expected = kernel @ np.exp(-found.candidates.log_stretch) / kernel.sum(axis=1)
    assert np.exp(-scores("stretch", found, epsilon=0.02)) / expected == pytest.approx(
        np.exp(found.candidates.log_stretch.min()), rel=0.03
    )


@pytest.mark.parametrize(
    ("map", "start"), [*PROBLEMS[:3], ("julia", "0.6+0.5j"), ("chebyshev", 0.3)]
)
def test_the_beam_keeps_its_width_and_a_wide_one_reaches_every_candidate(map, start):
    found = example(map, 4, start)
    assert np.isfinite(scores("gp-beam", found, width=5)).sum() == 5
    assert np.isfinite(scores("gp-beam", found, width=100)).all()


def test_the_beam_favours_small_slopes():
    found = example("skew-tent", 6, 0.37)
    best = scores("gp-beam", found, width=64, stability=100).argmin()
    assert found.candidates.log_stretch[best] == found.candidates.log_stretch.min()


def test_many_particles_give_the_true_posterior():
    found = example("skew-tent", 4, 0.37)
    ranker = retrobench.ranker("particle-filter", particles=400_000)
    posterior = np.exp(ranker.log_probabilities(found.problem, found.candidates))
    assert posterior == pytest.approx(np.exp(-found.candidates.log_stretch), abs=0.01)


def test_outlier_is_the_named_detector():
    found = example("julia", 7, "0.05+0.025j")
    expected = (
        LocalOutlierFactor(n_neighbors=5).fit(found.candidates.values).negative_outlier_factor_
    )
    assert scores("outlier", found, params={"n_neighbors": 5}) == pytest.approx(expected)
    results = run(["outlier(detector=IsolationForest)", "outlier"], map="julia", n=5, starts=[0.3])
    assert [(row["status"], row["random"]) for row in results.rows] == [("ok", True), ("ok", False)]
    with pytest.raises(retrobench.InputError, match="did you mean 'OneClassSVM'"):
        retrobench.ranker("outlier", detector="OneClassSvm")


@pytest.mark.parametrize(("map", "start"), [PROBLEMS[0], PROBLEMS[3]])
def test_outlier_in_blocks_has_the_same_scores_in_a_fraction_of_the_memory(map, start, monkeypatch):
    monkeypatch.setattr(outlier, "blocks", lambda count: common.blocks(count, 128))
    found, ranker = example(map, 13, start), retrobench.ranker("outlier")
    values = found.candidates.values
    tracemalloc.start()
    in_blocks = ranker.score(found.problem, found.candidates)
    peak = tracemalloc.get_traced_memory()[1]
    whole = LocalOutlierFactor().fit(values).negative_outlier_factor_
    whole_peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(in_blocks, retrobench.tie_close(whole, 1e-8))
    assert peak < whole_peak / 3


def test_zlib_given_y_favours_a_start_that_shares_its_digits_with_y():
    found = example("bernoulli", 11, "31/89")  # 89 divides 2¹¹ − 1, so y is the start again
    given_y, alone = scores("zlib-given-y", found), scores("zlib-decimal", found)
    assert given_y.argmin() == found.target
    assert given_y[found.target] < np.median(given_y) / 3
    assert alone[found.target] > np.median(alone) * 0.9


@pytest.mark.parametrize(("map", "start"), [("logistic", 0.37), ("julia(c=0.6)", "0.3+0.5j")])
def test_kernel_density_shares_evenly_among_clusters_and_inversely_within(map, start):
    found = example(map, 8, start)
    values = found.candidates.values
    m, d = values.shape
    width = 0.2 * np.sqrt(values.var(axis=0).mean()) * m ** (-1 / (d + 4))
    room = np.exp(-KernelDensity(bandwidth=width).fit(values).score_samples(values))
    cluster = DBSCAN(2 * width, min_samples=1).fit_predict(values)
    assert (cluster.max() > 0) == (d == 2)
    expected = room / np.bincount(cluster, room)[cluster] / (cluster.max() + 1)
    ranker = retrobench.ranker("kernel-density", bandwidth=0.2)
    logs = ranker.log_probabilities(found.problem, found.candidates)
    assert np.exp(logs) == pytest.approx(expected, rel=0.02 if d == 1 else 0.3)


def test_complexity_kernel_is_the_mean_kernel_on_the_compression_distance():
    def length(text, known=b""):
        compressor = zlib.compressobj(wbits=-15, zdict=known)
        return len(compressor.compress(text) + compressor.flush())

    def kernel(x, z):
        low, high = sorted([length(x), length(z)])
        return np.exp(-4 * (length(z) + length(x, z) - low) / high)

    found = example("tent", 3, "pi/7")
    texts = [text.encode() for text in found.candidates.decimal()]
    expected = [np.mean([kernel(x, z) for z in texts if z != x]) for x in texts]
    assert scores("complexity-kernel", found, landmarks=100) == pytest.approx(expected)


def test_gp_prior_is_its_prior_times_the_likelihood():
    def flat(problem, candidates):
        return np.zeros(len(candidates))

    curved = example("logistic", 8, 0.37)
    assert (
        spearmanr(scores("gp-prior", curved, prior=flat), curved.candidates.log_stretch)[0] > 0.85
    )
    level = example("tent", 8, 0.68)
    orders = (
        np.argsort(scores(*each), kind="stable")
        for each in [("gp-prior", level), ("zlib-decimal", level)]
    )
    assert np.array_equal(*orders)


def test_an_ensemble_is_the_weighted_mixture_of_its_members():
    found = example("logistic(mu=3.9)", 7, 0.37)

    def chances(name, **parameters):
        return np.exp(
            retrobench.ranker(name, **parameters).log_probabilities(found.problem, found.candidates)
        )

    mixed = chances("ensemble", members=["density", {"use": "stretch"}], weights=[3, 1])
    assert mixed == pytest.approx(0.75 * chances("density") + 0.25 * chances("stretch"))


def test_learned_beats_zlib_on_noise_that_it_was_taught_and_alone_or_in_an_ensemble():
    case = {"map": "tent", "noise": 1e-6, "starts": {"use": "decimal", "count": 40}}
    methods = ["zlib-decimal", "learned", "ensemble(members=[learned])"]
    results = run(methods, n=10, train=[case | {"n": [7, 9]}], **case)
    ranks = [mean(results, method, "log2_rank") for method in methods]
    assert ranks[1] == pytest.approx(ranks[2])
    assert ranks[1] < ranks[0] - 3


def test_learned_says_that_it_needs_examples():
    (row,) = run(["learned"], map="tent", n=3, starts=[0.3]).failures
    assert "[[train]]" in row["message"]


def test_fit_and_its_replay_never_see_a_test_y(tmp_path):
    log = tmp_path / "fits.txt"

    class Memoriser:
        def fit(self, examples):
            self.seen = {each.problem.y for each in examples}
            assert all(
                each.candidates.decimal()[each.target] in map(str, np.arange(100) / 100)
                for each in examples
            )
            with log.open("a") as stream:
                stream.write(f"{len(examples)}\n")

        def score(self, problem, candidates):
            assert problem.y not in self.seen
            return np.zeros(len(candidates))

    train = [{"map": "logistic", "n": 4, "starts": "decimal"}]
    results = run(
        [Memoriser], map="logistic", n=4, starts=[0.1, 0.2, 0.35], train=train, options={"jobs": 2}
    )
    assert not results.failures
    # The second fit is the replay that finds out whether fitting is random.
    # The three starts and their mirror images are held out of the 99.
    assert log.read_text() == "93\n" * 2
    test = {"cases": [{"map": "logistic", "n": 4, "starts": [0.1, 0.2, 0.35]}]}
    assert len(retrobench.examples(train, exclude=test)) == 93


@stock_zlib
def test_the_first_example_of_the_manual_prints_what_it_shows(capsys):
    page = (ROOT / "docs/rankers.md").read_text("utf-8")
    code, shown = re.findall(r"```\w+\n(.*?)```", page, re.S)[:2]
    exec(code, {})
    assert capsys.readouterr().out == shown
