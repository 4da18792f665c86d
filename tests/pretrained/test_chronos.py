"""`chronos` on the real amazon/chronos-bolt-tiny, which is downloaded: `pytest tests/pretrained`."""

from pathlib import Path

import numpy as np
import pytest
import torch
from chronos import BaseChronosPipeline

import retrobench
from retrobench import Context, InputError
from retrobench.testing import assert_conforms

MODEL = "amazon/chronos-bolt-tiny"
TIME = np.arange(400.0)
WAVES = np.column_stack([np.sin(TIME * np.pi / 12), 5 + 3 * np.cos(TIME * np.pi / 8)])


def forecast(history, steps, **parameters):
    forecaster = retrobench.plugin("forecaster", "chronos", **parameters)
    forecaster.fit(history, Context(np.random.default_rng(0)))
    return forecaster.predict(history, steps)


@pytest.fixture(scope="module")
def pipeline():
    return BaseChronosPipeline.from_pretrained(MODEL)


def test_it_gives_the_median_of_the_library_for_each_column(pipeline):
    quantiles = pipeline.predict(torch.tensor(WAVES[:300].T), 40)
    assert forecast(WAVES[:300], 40) == pytest.approx(quantiles[:, 4].numpy().T, abs=1e-4)


def test_it_continues_waves_past_its_own_length_and_under_a_large_offset():
    errors = abs(forecast(1e9 + WAVES[:300], 100) - 1e9 - WAVES[300:]).mean(axis=0)
    assert (errors < 0.3 * WAVES.std(axis=0)).all()


def test_a_saved_model_is_read_from_its_folder(pipeline):
    pipeline.model.save_pretrained("saved")
    assert (forecast(WAVES, 5, folder="saved") == forecast(WAVES, 5)).all()
    assert retrobench.plugin("forecaster", "chronos", folder="saved").cacheable
    with pytest.raises(InputError, match="give it as `folder`"):
        forecast(WAVES, 5, model="saved")


@pytest.mark.parametrize(
    ("revision", "cacheable"), [(None, False), ("main", False), ("a" * 40, True)]
)
def test_only_a_commit_pins_the_weights(revision, cacheable):
    assert retrobench.plugin("forecaster", "chronos", revision=revision).cacheable == cacheable


def test_a_folder_without_a_model_is_refused():
    Path("empty").mkdir()
    with pytest.raises(InputError, match="holds no saved model"):
        forecast(WAVES, 5, folder="empty")


def test_it_conforms():
    assert_conforms("chronos")
