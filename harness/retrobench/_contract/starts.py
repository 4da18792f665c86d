"""What a family of starts must offer, and what it may return."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Progression(Sequence[Any]):
    """The rationals first, first + step, …: a family of starts too large to list."""

    first: Any
    step: Any
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, index: Any) -> Any:
        return self.first + self.step * range(self.size)[index]


@dataclass(frozen=True)
class AnyCandidate:
    """A start drawn evenly from the candidates of the y that `source` leads to."""

    source: object
