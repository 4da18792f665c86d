"""The lines of a text file: in blocks, numbered, and without their comments."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from retrobench._data.cells import PLAIN_CHARACTERS, SPREADSHEET_ERROR, kind_of
from retrobench._data.options import ReadOptions
from retrobench._errors import InputError

ONE_COLUMN = "\x1f"
"""The separator of a file that has none."""
_BLOCK = 2**20
"""Characters that are parsed at a time."""
_LONGEST_CELL = 100
"""Lines that a quoted cell may run over."""
_COMMENT = re.compile(rf"\s*(?!{SPREADSHEET_ERROR}($|[\s,;|]))(#+|%+|```)")
_END_COMMENT = re.compile(
    rf"^((?:[^\"]*[\s,;|])?[+-]?[\d.][\d.eEdD+-]*)(?:\s*(?!{SPREADSHEET_ERROR})#|\s+%\s*[^\W\d]).*"
)
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t|]) *"(?:[^"]|"")*+$')
_QUOTED = re.compile(r'(^|[,;\t|]) *"(?:[^"]|"")*+"')


class Line(NamedTuple):
    number: int
    text: str
    is_comment: bool = False


class Block(NamedTuple):
    """Whole lines, each with its line end."""

    first: int
    text: str

    def lines(self) -> Iterator[Line]:
        """A comment comes without its mark, and a quoted cell's line breaks become spaces."""
        numbered = enumerate(self.text.split("\n")[:-1], self.first)
        for number, text in numbered:
            if mark := _COMMENT.match(text):
                yield Line(number, text[mark.end() :].strip(), is_comment=True)
                continue
            if '"' in text:
                text = _with_quotes_closed(number, text, numbered)
            if "#" in text or "%" in text:
                text = _END_COMMENT.sub(r"\1", text)
            yield Line(number, text)

    def from_line(self, number: int) -> "Block":
        if number <= self.first:
            return self
        return Block(number, self.text.split("\n", number - self.first)[-1])

    def up_to_line(self, number: int) -> "Block":
        rest = self.from_line(number + 1).text
        return Block(self.first, self.text[: len(self.text) - len(rest)])


def blocks(stream: TextIO, options: ReadOptions) -> Iterator[Block]:
    """The lines between `skip` and `last_line`."""
    first = 1
    while text := stream.read(_BLOCK) + stream.readline():
        quotes = text.count('"')
        for _ in range(_LONGEST_CELL):
            if quotes % 2 == 0:
                break
            text += (line := stream.readline())
            quotes += line.count('"')
        if not text.isascii():
            text = text.translate(PLAIN_CHARACTERS)
        block = Block(first, text.replace("\0", "\ufffd") + "\n" * (not text.endswith("\n")))
        first += block.text.count("\n")
        if options.last_line:
            block = block.up_to_line(options.last_line)
        if (block := block.from_line(options.skip + 1)).text:
            yield block
        if options.last_line and first > options.last_line:
            return


def fields(line: Line, separator: str) -> list[str]:
    """Without the empty ones at the end. A space stands for any run of blanks."""
    text = " ".join(line.text.split()) if separator == " " else line.text
    try:
        row = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error as error:
        raise InputError(f"line {line.number}: {error}") from None
    row = [cell.strip() for cell in row]
    while row and not row[-1]:
        row.pop()
    return row


def _with_quotes_closed(number: int, text: str, following: Iterator[tuple[int, str]]) -> str:
    opening, count = text, 0
    while _OPEN_QUOTE.search(_QUOTED.sub(r"\1x", text)):
        _, more = next(following, (0, None))
        count += 1
        # A stray quotation mark would swallow every row up to the next one.
        if more is None or count > _LONGEST_CELL or _begins_alike(more, opening):
            raise InputError(f"line {number}: a quotation mark is not closed; close or delete it")
        text += " " + more
    return text


def _begins_alike(text: str, row: str) -> bool:
    """Whether some text has the numbers and dates that a row has before its open quote."""
    kinds = [kind_of(cell.strip()) for cell in re.split(r"[,;\t|]", row.rpartition('"')[0])[:-1]]
    own = [kind_of(cell.strip()) for cell in re.split(r"[,;\t|]", text)]
    return "number" in kinds and len(own) > len(kinds) and own[: len(kinds)] == kinds
