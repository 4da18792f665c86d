"""`forecast` continues a user's series, and trusts only the steps that a back-test supports."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import retrobench

WAVE = np.sin(np.arange(200) * np.pi / 6)


def seasonal(history, steps):
    return np.resize(history[-12:], (steps, history.shape[1]))


def test_a_file_is_continued_under_its_own_names(cli):
    days = pd.bdate_range("2023-01-02", periods=120)
    frame = pd.DataFrame({"day": days, "=level": WAVE[:120].round(6), "site": 7})
    frame[::-1].to_csv("river.csv", index=False)
    done = cli("forecast", "river.csv", "--steps", 6, "--format", "csv", "--plot", "f.svg")
    ahead = pd.read_csv(io.StringIO(done.stdout))
    assert list(ahead.columns) == ["day", "'=level", "site", "trusted"]
    assert list(ahead["day"]) == [f"2023-06-{day}" for day in (19, 20, 21, 22, 23, 26)]
    np.testing.assert_allclose(ahead["'=level"], WAVE[120:126], atol=1e-3)
    assert (set(ahead["site"]), set(ahead["trusted"])) == ({7}, {True})
    assert "took 120 samples" in done.stderr
    assert "Trust all 6" in Path("f.svg").read_text("utf-8")


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2001-01-31", periods=63, freq="ME"),
        pd.date_range("2001-01-31", periods=63, freq="BME"),
        pd.date_range("2001-01-01", periods=63, freq="QS"),
        pd.date_range("1901-01-01", periods=63, freq="YS"),
        pd.date_range("2001-01-01", periods=63, freq="MS") + pd.Timedelta(days=14),
        pd.date_range("2001-01-01", periods=63, freq="28D"),
        pd.date_range("2021-01-27", periods=63, freq="D", tz="Europe/Paris"),
        pd.date_range("2021-03-25 14:00", periods=63, freq="h", tz="Europe/Paris"),
        pd.date_range("2021-03-25", periods=63, freq="250ms"),
        pd.Index(np.arange(63) / 10, name="t"),
        pd.RangeIndex(100, 163),
    ],
)
def test_times_are_continued(times):
    ahead = retrobench.forecast(pd.Series(WAVE[:60], times[:60], name="x"), 3, method=seasonal)
    assert list(ahead.to_pandas().index) == list(times[60:])
    assert list(ahead.to_pandas()["x"]) == list(WAVE[48:51])


def test_calendar_columns_are_continued():
    frame = pd.DataFrame({"Year": np.arange(59) // 12 + 2000, "Mon": np.arange(59) % 12 + 1})
    records = retrobench.forecast(frame.assign(trusted=WAVE[:59]), 2, method=seasonal).records()
    assert [list(record.values())[:2] for record in records] == [[2004, 12], [2005, 1]]
    assert list(records[0]) == ["Year", "Mon", "trusted", "trusted_"]


@pytest.mark.parametrize("kind", ["normal", "standard_cauchy", "exponential", "spikes"])
@pytest.mark.parametrize("method", ["mean", "persistence", "linear"])
def test_noise_gets_no_trusted_step(kind, method):
    rng = np.random.default_rng(1)
    noise = rng.random(300) ** 60 if kind == "spikes" else getattr(rng, kind)(size=300)
    ahead = retrobench.forecast(noise, 5, method=method, missing="none")
    assert ahead.trusted == 0
    assert "Trust no step" in str(ahead)


def test_trust_ends_where_chaos_outruns_the_data():
    """Four decimals, and errors that double at each step, reach 0.1 at about step 10."""
    orbit = retrobench.plugin("series", "orbit", start=0.37, length=430).generate(None).values

    def true_map(history, steps):
        values = [history[-1]]
        for _ in range(steps):
            values.append(4 * values[-1] * (1 - values[-1]))
        return values[1:]

    ahead = retrobench.forecast(orbit[:400].round(4), 30, method=true_map)
    assert 8 <= ahead.trusted <= 11
    assert abs(ahead.values - orbit[400:])[: ahead.trusted].max() < 0.1
    assert [row["trusted"] for row in ahead.records()].count(True) == ahead.trusted


def test_the_back_test_is_out_of_sample():
    class Memory:
        """Perfect wherever it has been trained, and useless elsewhere."""

        def fit(self, train, context):
            self.seen = train

        def predict(self, history, steps):
            return np.r_[self.seen[len(history) :], np.zeros((steps, 1))][:steps]

    assert retrobench.forecast(WAVE, 5, method=Memory).trusted == 0


def test_a_last_fit_that_goes_wrong_is_not_trusted():
    class Fragile:
        def fit(self, train, context):
            self.error = float(len(train) == len(WAVE))

        def predict(self, history, steps):
            return seasonal(history, steps) + self.error

    assert retrobench.forecast(WAVE, 5, method=Fragile).trusted == 0


def test_steps_that_could_not_be_tested_are_not_trusted():
    ahead = retrobench.forecast(WAVE, 100, method=seasonal)
    assert ahead.trusted == np.isfinite(ahead.errors).sum() == 30
    assert retrobench.forecast(WAVE[:40], 3, method=seasonal).trusted == 0


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        (WAVE, {"steps": 0}, "steps"),
        (WAVE[:9], {}, "at least 16"),
        (np.ones(99), {}, "constant"),
        (WAVE, {"method": "auot"}, "did you mean 'auto'"),
        (WAVE, {"colum": 0}, "did you mean 'column'"),
        (WAVE, {"method": lambda history, steps: [1]}, "predict must return"),
        ("absent.csv", {}, "absent.csv: cannot read"),
    ],
)
def test_bad_input(series, options, message):
    with pytest.raises(retrobench.InputError, match=message):
        retrobench.forecast(series, **{"steps": 3} | options)
