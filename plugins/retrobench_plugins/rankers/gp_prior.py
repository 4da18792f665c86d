"""The paper's unifying view: every method is a Gaussian process with its own prior."""

from typing import Annotated

import numpy as np
from pydantic import Field
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

import retrobench
from retrobench import Candidates, Problem, Ranker, tie_close
from retrobench_plugins.rankers.combining import Combining, beliefs
from retrobench_plugins.rankers.common import Floats, blocks, finite_stretch


class GpPrior(Combining):
    """A GP posterior over the candidates, whose prior mean is another ranker's belief.

    The process is the log probability of a start. It is observed at up to `observations`
    candidates, where the dynamics add their log likelihood, −ln|det g′|, to the prior.

    Args:
        prior: Any ranker that scores; by default `zlib-decimal`. If it gives no probabilities,
            they are taken to be in proportion to 1/rank².
        observations: The most candidates at which the process is observed.
        length_scale: The length of the Matérn kernel, as a share of the candidates' extent.
    """

    cacheable = True

    def __init__(
        self,
        prior: Ranker | None = None,
        observations: Annotated[int, Field(ge=2, le=5000)] = 64,
        length_scale: Annotated[float, Field(gt=0, allow_inf_nan=False)] = 0.2,
    ) -> None:
        super().__init__([retrobench.ranker("zlib-decimal") if prior is None else prior])
        self.observations, self.length_scale = observations, length_scale

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        values, likelihood = candidates.values, -finite_stretch(candidates)
        # Evenly through the likelihoods, so that the few least stretched candidates are seen.
        ranks = np.linspace(0, len(values) - 1, min(self.observations, len(values))).astype(int)
        seen = np.argsort(likelihood.round(9), kind="stable")[ranks]
        kernel = Matern(self.length_scale * (np.ptp(values, axis=0).max() or 1), nu=1.5)
        gp = GaussianProcessRegressor(kernel, alpha=0.05, optimizer=None, normalize_y=True)
        gp.fit(values[seen], likelihood[seen].round(9))
        update = np.concatenate([gp.predict(values[block]) for block in blocks(len(values))])
        return tie_close(beliefs(self.members[0], problem, candidates, 2) + update, 1e-9)
