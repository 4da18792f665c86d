"""The views of a tree that rankers read."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import gmpy2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrobench._clock import uncharged
from retrobench._maps.blocks import BLOCK, LongArray, LongList
from retrobench._maps.domain import State
from retrobench._maps.nearest import Nearest
from retrobench._maps.tree import Tree
from retrobench._numbers.types import BigNumber, Floats, Indices, Whole

T = TypeVar("T")

KEPT = 2**18
"""Views of more candidates than this are computed in blocks."""
_BYTES = 12
"""`bits()` has 96 bits for each coordinate."""


class Candidates:
    """The distinct preimages of y, ascending. Views are lazy, read-only and shared.

    Past 262,144 candidates the wide views are stand-ins that do all that the list or array does.
    Slicing or iterating one computes a block at a time; any other use builds it whole.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._kept: dict[str, Any] = {}

    def __len__(self) -> int:
        return len(self._tree)

    @property
    def values(self) -> Floats:
        """m × d, correct to 1e-12."""
        return self._keep("values", lambda: self._tree.floats(self._tree.leaves))

    @property
    def log_stretch(self) -> Floats:
        """m: `ln |det|` of the derivative of all n steps. For a real map, `ln |(fⁿ)′|`."""
        return self._keep("stretch", lambda: self._tree.log_stretch()[self._tree.leaves])

    @property
    def branches(self) -> NDArray[np.uint8]:
        """m × n: which of the map's branches holds x₀, x₁, … of each candidate's orbit."""
        return self._view("branches", self._tree.branches, LongArray)

    @property
    def orbits(self) -> Floats:
        """m × (n+1) × d: from each candidate to y."""
        return self._view("orbits", self._tree.orbits, LongArray)

    def decimal(self) -> Sequence[str]:
        """Each candidate rounded to `digits` places: `0.68`, `1`, `0.025,-0.05`."""

        def texts(leaves: Indices) -> list[str]:
            chosen = self._texts[leaves].tolist()
            return chosen if self._small else list(map(bytes.decode, chosen))

        return self._view("decimal", texts, LongList)

    def bits(self) -> NDArray[np.uint8]:
        """m × 96d zeros and ones: `round(|x|·2⁹⁶) mod 2⁹⁶` for each coordinate, high bit first."""
        return self._view(
            "bits", lambda leaves: np.unpackbits(self._packed[leaves], axis=1), LongArray
        )

    def exact(self) -> Sequence[BigNumber]:
        """gmpy2 numbers: mpq for a rational map, else mpfr or mpc; tuples of them in a box."""

        def points(leaves: Indices) -> list[BigNumber]:
            state = self._tree.precise(leaves)
            return state[0].tolist() if len(state) == 1 else list(zip(*state, strict=True))

        return self._view("exact", points, LongList)

    def nearest(self, points: ArrayLike) -> tuple[Floats, Indices]:
        """For each point, the distance to the nearest candidate and that candidate's index.

        Args:
            points: Finite floats, as points × d.
        """
        shaped = np.asarray(points, dtype=float).reshape(-1, self._tree.dynamics.dimension)
        return Nearest(self.values).query(shaped)

    @property
    def _small(self) -> bool:
        return self._tree.leaf_count <= KEPT

    def _keep(self, name: str, compute: Callable[[], T]) -> T:
        if name not in self._kept:
            with uncharged():
                self._kept[name] = view = compute()
            if isinstance(view, np.ndarray):
                view.flags.writeable = False
        view = self._kept[name]
        return view.view() if isinstance(view, np.ndarray) else view.copy()

    def _view(self, name: str, compute: Callable[[Indices], T], stand_in: Callable[..., Any]) -> T:
        leaves = self._tree.leaves
        if self._small:
            return self._keep(name, lambda: compute(leaves))
        return stand_in(len(self), uncharged()(lambda indices: compute(leaves[indices])))

    def _states(self) -> Iterator[tuple[slice, State]]:
        """Every leaf precisely, in the tree's own order, in which blocks share ancestors."""
        count = self._tree.leaf_count
        if self._small:
            yield slice(None), self._tree.every_leaf
            return
        for first in range(0, count, BLOCK):
            leaves = np.arange(first, min(first + BLOCK, count))
            yield slice(first, first + BLOCK), self._tree.precise_ascending(leaves)

    @cached_property
    def _texts(self) -> NDArray[Any]:
        table = np.empty(self._tree.leaf_count, dtype=object if self._small else "S1")
        for block, state in self._states():
            texts = self._tree.texts(state)
            if not self._small and (width := max(map(len, texts))) > table.itemsize:
                table = table.astype(f"S{width}")
            table[block] = texts
        return table

    @cached_property
    def _packed(self) -> NDArray[np.uint8]:
        table = np.empty((self._tree.leaf_count, self._tree.dynamics.dimension, _BYTES), np.uint8)
        for block, state in self._states():
            table[block] = np.stack(self._tree.scaled(state, 2 ** (8 * _BYTES), _low_bytes), axis=1)
        return table.reshape(len(table), table.shape[1] * _BYTES)


def _low_bytes(wholes: Iterator[Whole]) -> NDArray[np.uint8]:
    low = map(gmpy2.f_mod_2exp, map(abs, wholes), itertools.repeat(8 * _BYTES))
    data = b"".join(map(gmpy2.mpz.to_bytes, low, itertools.repeat(_BYTES)))
    return np.frombuffer(data, dtype=np.uint8).reshape(-1, _BYTES)
