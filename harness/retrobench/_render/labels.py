"""Fitting names and numbers into the room that a figure has for them."""

import functools
import re
import textwrap
from collections import Counter
from collections.abc import Sequence

from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from retrobench._errors import one_line

_WORDS = re.compile(r"[^(,\s]*[(,\s]*")


def shortened(names: Sequence[str], limit: int) -> list[str]:
    """Names of at most `limit` characters, which differ wherever the whole names do.

    A long name loses what it shares with its variants first, so that the parameter that tells
    `esn(units=500, leak=0.1)` from `esn(units=500, leak=0.3)` is what remains.
    """
    words = {name: _WORDS.findall(one_line(name))[:-1] or [""] for name in names}
    short = {}
    for name, own in words.items():
        variants = [other for other in words.values() if other[0] == own[0]]
        kept = list(own)
        for index, word in enumerate(own[1:], 1):
            is_shared = len(variants) > 1 and all(word in other for other in variants)
            if is_shared and len(_joined(kept)) > limit:
                kept[index] = "…"
        short[name] = _cut(_joined(kept), limit)
    uses = Counter(short.values())
    for number, (name, text) in enumerate(short.items(), 1):
        if uses[text] > 1:
            short[name] = f"{_cut(text, limit - len(str(number)) - 2)} #{number}"
    return [short[name] for name in names]


def halved(text: str, width: int) -> str:
    """On two lines if it is too long for one, with the break as near the middle as words allow."""
    if len(text) <= width:
        return text
    middle = len(text) // 2
    breaks = [m.end() for m in re.finditer("[ (]", text) if len(text) - width <= m.end() <= width]
    place = min(breaks, key=lambda place: abs(place - middle), default=middle)
    return f"{text[:place].rstrip()}\n{text[place:]}"


def wrapped(text: str, width: int, lines: int = 3) -> str:
    return "\n".join(textwrap.wrap(one_line(text), width, max_lines=lines, placeholder="…"))


@functools.lru_cache(4096)
def inches(text: str, size: float) -> float:
    """The width of one line of text, at a size in points."""
    font = FontProperties(family=["DejaVu Sans"], size=size)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0] / 72


def tick_text(value: float, position: object = None) -> str:
    """A number on a logarithmic axis: 0.01, 300 or 1e-9."""
    text = f"{value:g}" if value == 0 or 0.001 <= value < 1e5 else f"{value:.3e}"
    return re.sub(r"\.?0*e\+?(-?)0*", r"e\1", text)


def _joined(words: Sequence[str]) -> str:
    return re.sub("…+", "…", "".join(words))


def _cut(text: str, limit: int) -> str:
    head = limit // 2
    return text if len(text) <= limit else f"{text[:head]}…{text[head + 1 - limit :]}"
