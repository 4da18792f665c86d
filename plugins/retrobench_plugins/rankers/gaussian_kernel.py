"""Sums under a Gaussian kernel at every candidate, in time that is linear in their number."""

import numpy as np
from numpy.typing import NDArray

from retrobench_plugins.rankers.common import Floats

_REACH = 6
"""The kernel is cut off at this many deviations."""
_NEIGHBOURS = 256
"""About the most cells that lie within reach of one."""


class GaussianKernel:
    """A Gaussian around each point. Cells much finer than it stand for the points in them.

    Args:
        values: The points, one a row.
        width: The deviation of the Gaussian.
    """

    def __init__(self, values: Floats, width: float) -> None:
        from scipy.spatial import KDTree

        fineness = _NEIGHBOURS ** (1 / values.shape[1]) / (2 * _REACH)
        centred = (values - (values.min(axis=0) + values.max(axis=0)) / 2) / width
        self._cell_of = _distinct_rows(np.rint(centred * fineness))
        counts = np.bincount(self._cell_of)
        tree = KDTree(np.stack([np.bincount(self._cell_of, x) / counts for x in centred.T], axis=1))
        self._cells = len(counts)
        self._pairs = tree.sparse_distance_matrix(tree, _REACH, output_type="ndarray")

    def sums(self, weights: Floats) -> Floats:
        """At each point, the sum of all points' weights times the kernel, whose peak is 1."""
        masses, pairs = np.bincount(self._cell_of, weights), self._pairs
        terms = np.exp(-(pairs["v"] ** 2) / 2) * masses[pairs["j"]]
        return np.bincount(pairs["i"], terms, self._cells).astype(float)[self._cell_of]

    def clusters(self) -> NDArray[np.intp]:
        """Each point's cluster. Two Gaussians merge into one peak within 2 deviations, so points
        that are linked by such steps form a cluster."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        near = self._pairs[self._pairs["v"] <= 2]
        links = coo_array((np.ones(len(near)), (near["i"], near["j"])), shape=[self._cells] * 2)
        return connected_components(links, directed=False)[1][self._cell_of]


def _distinct_rows(rows: Floats) -> NDArray[np.intp]:
    """A label for each distinct row. This is far quicker than `np.unique` along an axis."""
    labels = np.zeros(len(rows), dtype=np.intp)
    for column in rows.T:
        distinct, within = np.unique(column, return_inverse=True)
        labels = np.unique(labels * len(distinct) + within, return_inverse=True)[1]
    return labels
