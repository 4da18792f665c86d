"""Draws retrodiction-example.png, the worked example of the README.

Run it as `python docs/retrodiction_example.py`.
"""

import math
from pathlib import Path

from matplotlib.figure import Figure

START, STEPS = 0.35, 3
CHOSEN, OTHER, INK = "#D55E00", "#8A939E", "#222222"


def step(x: float) -> float:
    return 4 * x * (1 - x)


def preimages(y: float) -> list[float]:
    """The two values that one step takes to y."""
    half_gap = math.sqrt(1 - y) / 2
    return [0.5 - half_gap, 0.5 + half_gap]


def digits(x: float) -> str:
    """Whole if it is short, and otherwise cut off."""
    text = f"{x:.12f}".rstrip("0")
    return text if len(text) <= 10 else f"{text[:10]}…"


def main() -> None:
    orbit = [START]
    for _ in range(STEPS):
        orbit.append(step(orbit[-1]))
    figure = Figure((8.6, 4.1))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, 4.75), ylim=(-5.1, 5.9))
    axes.set_axis_off()

    def grow(x: float, back: int, height: float) -> None:
        """Draws a value, and the tree of all that could have come before it."""
        is_true = math.isclose(x, orbit[STEPS - back])
        box = {"boxstyle": "round,pad=0.3", "fc": "white", "ec": CHOSEN if is_true else OTHER}
        font = {"weight": "bold", "color": CHOSEN} if is_true else {"color": INK}
        axes.text(back, height, digits(x), ha="center", va="center", size=10, bbox=box, **font)
        if back == STEPS and is_true:
            words = "The true start. Try short\nnumbers first, and it takes\nat most two guesses."
            axes.text(back + 0.42, height, words, va="center", size=10, color=CHOSEN)
        for side, before in zip((1, -1), preimages(x) if back < STEPS else (), strict=False):
            place = height + side * 2.0 ** (STEPS - back - 2)
            on_orbit = math.isclose(before, orbit[STEPS - back - 1])
            line = {"color": CHOSEN if on_orbit else OTHER, "lw": 2 if on_orbit else 1}
            corners = [back, back + 0.35, back + 0.65, back + 1], [height, height, place, place]
            axes.plot(*corners, zorder=1 + on_orbit, **line)
            grow(before, back + 1, place)

    grow(orbit[-1], 0, 0)
    for back, words in enumerate(["observed now", "1 step before", "2 steps before", "the start?"]):
        axes.text(back, 4.3, words, ha="center", size=10, color="#555555")
    title = "Where did it start?  Three steps of  x → 4x(1 − x),  run backwards"
    axes.text(-0.4, 5.2, title, size=12, weight="bold", color=INK)
    note = "Every value has two possible pasts, so all eight starts fit the observation exactly."
    axes.text(-0.4, -4.7, note, size=10, color="#555555")
    figure.savefig(Path(__file__).with_name("retrodiction-example.png"), dpi=170)


if __name__ == "__main__":
    main()
