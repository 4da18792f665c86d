import numpy as np
import pytest
from filterpy.kalman import ExtendedKalmanFilter, KalmanFilter
from statsmodels.tsa.statespace.mlemodel import MLEModel

from forecasters.driving import build, fitted, noisy, sine
from retrobench_plugins.forecasters._bookmark import Bookmark

SERIES = np.arange(100.0)[:, None]


@pytest.mark.parametrize(
    ("history", "afresh", "samples"),
    [
        (SERIES[:33], False, [30, 31, 32]),
        (SERIES[:30], False, []),
        (SERIES[:29], True, [24, 25, 26, 27, 28]),
        (SERIES[:90], True, [85, 86, 87, 88, 89]),
        (np.vstack([[-1], SERIES[1:31]]), True, [26, 27, 28, 29, 30]),
    ],
)
def test_what_is_new(history, afresh, samples):
    bookmark = Bookmark(memory=5)
    assert bookmark.advance(SERIES[:30])[0]
    answer = bookmark.advance(history)
    assert (answer[0], answer[1].ravel().tolist()) == (afresh, samples)


def test_a_buffer_reused_by_the_caller_is_another_series():
    bookmark, buffer = Bookmark(memory=5), SERIES.copy()
    bookmark.advance(buffer)
    buffer += 1
    assert bookmark.advance(buffer)[0]


@pytest.mark.parametrize(
    ("name", "params", "owner", "method", "samples_in"),
    [
        ("kalman", {}, KalmanFilter, "update", lambda _: 1),
        ("ekf", {}, ExtendedKalmanFilter, "update", lambda _: 1),
        ("arima", {"order": (2, 0, 0)}, MLEModel, "smooth", lambda model: model.nobs),
    ],
)
def test_each_sample_is_filtered_once(monkeypatch, name, params, owner, method, samples_in):
    series = noisy(sine(300), 0.1, seed=0)
    forecaster = fitted(build(name, **params), series[:200])
    forecaster.predict(series[:200], 1)
    real, counts = getattr(owner, method), []

    def counting(self, *args, **kwargs):
        counts.append(samples_in(self))
        return real(self, *args, **kwargs)

    monkeypatch.setattr(owner, method, counting)
    for origin in range(210, 301, 10):
        forecaster.predict(series[:origin], 5)
    assert sum(counts) == 100
