import numpy as np
import pytest

from forecasters.driving import build, fibonacci_mod, fitted, flow, score


def parroted(history, motif, steps):
    """The definition, written out plainly."""
    ends = range(motif, len(history) - motif + 1)
    end = min(ends, key=lambda end: np.linalg.norm(history[end - motif : end] - history[-motif:]))
    return np.tile(history[end:], (steps, 1))[:steps]


@pytest.mark.parametrize("motif", [1, 3, 20])
def test_parrot_copies_what_followed_the_best_match_in_the_history_and_repeats_it(motif):
    train, history = np.random.default_rng(motif).uniform(-1, 1, (2, 90, 2))
    train[:2] = [[-1, -1], [1, 1]]
    units = np.array([1, 1000])
    forecast = fitted(build("parrot", motif=motif), train * units).predict(history * units, 200)
    np.testing.assert_array_equal(forecast, parroted(history, motif, 200) * units)


def test_parrot_chooses_a_motif_that_is_long_enough():
    assert score(build("parrot"), fibonacci_mod(1000), origins=20) == 80
    series, _ = flow("SprottF", column=0)
    chosen, single = (score(build("parrot", motif=m), series, origins=40) for m in (None, 1))
    assert chosen > 3 * single
