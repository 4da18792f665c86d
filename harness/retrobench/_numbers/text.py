"""Numbers as decimal text."""

from collections.abc import Iterable
from typing import Any

import gmpy2
from gmpy2 import mpz


def decimals(scaled: Iterable[Any], places: int) -> list[str]:
    """Whole multiples of 10^-places as text, without trailing zeros: `0.68`, `0`, `-1`."""
    texts = []
    for text in map(mpz.digits, scaled):
        if len(text) == places and text[0] != "-":
            texts.append(("0." + text).rstrip("0").rstrip("."))
        else:
            text = text.zfill(places + 1 + (text[0] == "-"))
            texts.append(f"{text[:-places]}.{text[-places:]}".rstrip("0").rstrip("."))
    return texts


def rational_text(value: Any) -> str:
    """A rational as a decimal if that is exact, else as a fraction."""
    odd, twos = gmpy2.remove(value.denominator, 2)
    rest, fives = gmpy2.remove(odd, 5)
    if rest != 1:
        return str(value)
    places = max(twos, fives, 1)
    return decimals([(value * mpz(10) ** places).numerator], places)[0]
