"""scikit-learn estimators that a suite names."""

import difflib
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import OutlierMixin
from sklearn.utils.discovery import all_estimators

from retrobench import InputError


class NamedEstimator:
    """A class and its parameters, checked now rather than in `fit`."""

    def __init__(self, kind: str, name: str, params: dict[str, Any] | None) -> None:
        known = _classes(kind)
        if name not in known:
            nearest = difflib.get_close_matches(name.rpartition(".")[2], known, n=1, cutoff=0)[0]
            raise InputError(f"unknown scikit-learn {kind} {name!r}; did you mean {nearest!r}?")
        self._class, self._params = known[name], params or {}
        try:
            estimator = self._class(**self._params)
            if hasattr(estimator, "_parameter_constraints"):
                estimator._validate_params()
        except (TypeError, ValueError) as error:
            raise InputError(f"bad params for {name}: {error}") from error

    def build(self, rng: np.random.Generator) -> Any:
        estimator = self._class(**self._params)
        if "random_state" in estimator.get_params() and "random_state" not in self._params:
            # scikit-learn takes no Generator, so it draws from the same stream in the older form.
            estimator.set_params(random_state=np.random.RandomState(rng.bit_generator))
        return estimator


@cache
def _classes(kind: str) -> dict[str, Any]:
    if kind == "regressor":
        return dict(all_estimators(type_filter=kind))
    return {name: each for name, each in all_estimators() if issubclass(each, OutlierMixin)}
