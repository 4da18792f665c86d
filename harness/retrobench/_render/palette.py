"""One look for each name, the same in every figure and table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

# Paul Tol's muted scheme and his vibrant orange, made for colour-blind readers.
_COLOURS = (
    "#332288",
    "#CC6677",
    "#117733",
    "#88CCEE",
    "#DDCC77",
    "#882255",
    "#44AA99",
    "#999933",
    "#AA4499",
    "#EE7733",
)
_MARKERS = "osD^vP<X>h"
_DASHES = {"floor": ":", "chance": "--", "log2 m": "--", "truth": "-", "reference": "-"}


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str = ""
    dashes: Any = "-"
    layer: float = 2


OTHERS = Look("#BBBBBB", ".", layer=1)


class Palette:
    """The best methods get a colour and a marker; the rest are grey, and baselines black."""

    def __init__(self, ranked: Sequence[str]) -> None:
        self._looks = dict.fromkeys(ranked, OTHERS)
        for place, (name, colour, marker) in enumerate(
            zip(ranked, _COLOURS, _MARKERS, strict=False)
        ):
            self._looks[name] = Look(colour, marker, layer=3 - place / 100)

    def __getitem__(self, name: str) -> Look:
        return self._looks.get(name) or Look("#222222", dashes=_DASHES.get(name, "-."))
