"""Keeping names and messages text in each format. HTML and XML are escaped by their writers."""

import re
import unicodedata

from retrobench._errors import one_line

_MARKDOWN = re.compile(r"[\\`*_\[\]|~#$@]|:(?=//)|(?<=www)\.")
_BLOCK_MARKER = re.compile(r"^\s*(\d*)([-+]|(?<=\d)[.)])(?=\s|--|$)")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*`"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "≥": r"$\geq$",
    "✓": r"$\surd$",
    "–": "--",
    "…": r"\dots{}",
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u0327"


def markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text).translate(_ENTITIES))


def markdown_paragraph(text: str) -> str:
    """For the start of a line, where "+ " or "1. " would begin a list."""
    return _BLOCK_MARKER.sub(r"\1\\\2", markdown(text).lstrip())


def latex(text: str) -> str:
    """Compiles under pdflatex with no package; a character that it lacks is spelt out."""

    def escaped(sign: str) -> str:
        accented = sign < "\u0100" and unicodedata.normalize("NFD", sign)[-1] in _ACCENTS
        return _LATEX.get(
            sign, sign if sign.isascii() or accented else f"{{[}}U+{ord(sign):04X}{{]}}"
        )

    return "".join(map(escaped, one_line(text)))


def spreadsheet(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
