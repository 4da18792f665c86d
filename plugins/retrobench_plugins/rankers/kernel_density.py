"""The paper's proposal of kernel density estimation with clustering."""

from typing import Annotated

import numpy as np
from pydantic import Field

from retrobench import Candidates, Problem, tie_close
from retrobench_plugins.rankers.common import Floats, Probabilistic
from retrobench_plugins.rankers.gaussian_kernel import GaussianKernel


class KernelDensity(Probabilistic):
    """Sparsest candidate of the smallest cluster first, by a Gaussian kernel density.

    It is a code in two parts. Each cluster of candidates is equally likely, and within a cluster
    p is in inverse proportion to the density.

    Args:
        bandwidth: The deviation of the kernel, as a multiple of the one that Scott's rule gives.
    """

    cacheable = True

    def __init__(self, bandwidth: Annotated[float, Field(ge=1e-6, le=1e6)] = 0.5) -> None:
        self.bandwidth = bandwidth

    def log_weights(self, problem: Problem, candidates: Candidates) -> Floats:
        values = candidates.values
        count, dimension = values.shape
        scott = np.sqrt(values.var(axis=0).mean()) * count ** (-1 / (dimension + 4))
        kernel = GaussianKernel(values, self.bandwidth * scott or 1)
        room, cluster = 1 / kernel.sums(np.ones(count)), kernel.clusters()
        return tie_close(np.log(room / np.bincount(cluster, room)[cluster]), 1e-9)
