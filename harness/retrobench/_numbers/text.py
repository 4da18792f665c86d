"""Numbers as decimal text."""

from collections.abc import Iterable

import gmpy2
from gmpy2 import mpz

from retrobench._numbers.types import Rational, Whole


def decimals(scaled: Iterable[Whole], places: int) -> list[str]:
    """Whole multiples of 10^-places as text, without trailing zeros: `0.68`, `0`, `-1`."""

    def padded(text: str) -> str:
        text = text.zfill(places + 1 + (text[0] == "-"))
        return f"{text[:-places]}.{text[-places:]}".rstrip("0").rstrip(".")

    return [  # most lie between 0.1 and 1, and take the short way
        "0." + text.rstrip("0") if len(text) == places and text > "0" else padded(text)
        for text in map(mpz.digits, scaled)
    ]


def rational_text(value: Rational) -> str:
    """A rational as a decimal if that is exact, else as a fraction."""
    odd, twos = gmpy2.remove(value.denominator, 2)
    rest, fives = gmpy2.remove(odd, 5)
    if rest != 1:
        return str(value)
    places = max(twos, fives, 1)
    return decimals([(value * mpz(10) ** places).numerator], places)[0]
