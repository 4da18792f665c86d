"""Amazon's pretrained Chronos models, which forecast a series that they were never fitted to."""

import re
import warnings
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from chronos import BaseChronosPipeline, ForecastType

from retrobench import Context, InputError
from retrobench_plugins.forecasters._series import Array, Scale

DEFAULT_MODEL = "amazon/chronos-bolt-tiny"


class Chronos:
    """The median forecast of a pretrained Chronos model, for each column on its own.

    Args:
        model: The model's name on the Hugging Face Hub, from which it is downloaded once.
        revision: A branch, tag or commit of that model. Scores are cached only for a full commit
            hash, because anything else may come to mean other weights.
        folder: A folder that holds a saved model, in place of `model` and `revision`.
    """

    def __init__(
        self, model: str = DEFAULT_MODEL, revision: str | None = None, folder: Path | None = None
    ) -> None:
        if folder and (revision or model != DEFAULT_MODEL):
            raise InputError("give either `folder`, or `model` and `revision`")
        if folder and not (folder / "config.json").is_file():
            raise InputError(f"{folder} holds no saved model: it has no config.json")
        if not folder and Path(model).is_dir():
            raise InputError(f"{model} is a folder; give it as `folder`, so that changes are seen")
        self._source = (str(folder or model), revision)
        self.cacheable = bool(folder or re.fullmatch("[0-9a-f]{40}", revision or ""))

    def fit(self, train: Array, context: Context) -> None:
        """Loads the model. The training part is not used."""
        self._pipeline = _loaded(*self._source)
        samples = self._pipeline.forecast_type == ForecastType.SAMPLES
        self._seed = int(context.rng.integers(2**63)) if samples else 0

    def predict(self, history: Array, steps: int) -> Array:
        history = history[-self._pipeline.model_context_length :]
        scale = Scale.of(history)  # the model reads float32, in which a large offset hides the rest
        columns = list(torch.tensor(scale.apply(history).T, dtype=torch.float32))
        # It warns of every forecast that is longer than those it was trained on.
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            torch.manual_seed(self._seed)
            medians, _ = self._pipeline.predict_quantiles(columns, steps, quantile_levels=[0.5])
        return scale.undo(np.column_stack([each.double().numpy().ravel() for each in medians]))


@cache
def _loaded(source: str, revision: str | None) -> Any:
    return BaseChronosPipeline.from_pretrained(source, revision=revision)
