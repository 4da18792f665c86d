"""One look for each name, the same in every figure and table."""

from collections.abc import Sequence
from dataclasses import dataclass

# Okabe and Ito's colours and then four of Paul Tol's, all made for colour-blind readers.
_COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#882255",
    "#999933",
    "#332288",
    "#44AA99",
)
_MARKERS = "osD^vP<X>h"
_DASHES = {"floor": ":", "chance": "--", "log2 m": "--", "truth": "-", "reference": "-"}
INK = "#222222"


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str = ""
    dashes: str = "-"
    layer: float = 2


OTHERS = Look("#B4B4B4", "o", layer=1)
_RESERVED = {"the gate fails": Look("#C00000", "X", layer=4)}


class Palette:
    """The best methods get a colour and a marker; the rest are grey, and baselines black."""

    def __init__(self, ranked: Sequence[str], coloured: int | None = None) -> None:
        self.ranked = [name for name in ranked if name not in _RESERVED]
        self.places = {name: place for place, name in enumerate(self.ranked)}
        self._looks = dict.fromkeys(ranked, OTHERS) | _RESERVED
        for place, (name, colour, marker) in enumerate(
            zip(self.ranked[:coloured], _COLOURS, _MARKERS, strict=False)
        ):
            self._looks[name] = Look(colour, marker, layer=3 - place / 100)

    def __getitem__(self, name: str) -> Look:
        return self._looks.get(name) or Look(INK, dashes=_DASHES.get(name, "-."))
