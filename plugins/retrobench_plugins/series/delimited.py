"""Tables of numbers as people save them. Nothing is dropped, filled in or guessed."""

import csv
import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from retrobench import InputError

Column = int | str
Line = tuple[int, str]
"""Its number in the file, and its text."""

_SAMPLE = 500
_PLAIN = {0x2212: "-", 0xA0: " "} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
"""The minus sign, the no-break space and full-width characters, as their plain twins."""
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_NUMBER_LIKE = re.compile(r"[+-]?[.,]?\d[\d.,eE+\-'% ]*")
_SPREADSHEET_ERROR = r"#[A-Z][A-Z/0]+[!?]?"
_GAP = re.compile(rf"|-+|\?|{_SPREADSHEET_ERROR}|(?i:n/?a|nan|null|none|[+-]?inf(inity)?)")
_COMMA_NUMBER = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}[{mark}]\d{{3}}") for mark in ".,"}
_INDEX_NAMES = {"", "t", "time", "index", "n", "step", "sample"}


def read_delimited(
    text: str, columns: Sequence[Column] | None, decimal: str | None
) -> NDArray[np.float64]:
    """Time × the chosen columns."""
    every = text.translate(_PLAIN).split("\n")
    columns = [c.translate(_PLAIN) if isinstance(c, str) else c for c in columns or ()]
    lines = [each for each in enumerate(every, 1) if not _is_remark(each[1])]
    delimiter = _delimiter([line for _, line in lines if line.strip(',; \t"')], decimal)
    above, body = _parted(lines, delimiter)
    width = Counter(len(_trimmed(row)) for row in _rows(body[:_SAMPLE], delimiter)).most_common(1)[
        0
    ][0]
    comment = every[body[0][0] - 2] if body[0][0] > 1 else ""  # where numpy writes its heading
    names = _names(above or [(0, comment.lstrip("# "))], delimiter, width, columns)
    _refuse_a_total(body, delimiter)
    width = max(width, len(names))
    chosen = [_position(column, names, width) for column in columns] if columns else range(width)
    cells = _cells(body, delimiter, width, chosen)
    mark = decimal or _decimal_mark(cells, body, delimiter)
    table = np.column_stack([_numbers(column, mark, body) for column in cells])
    if not columns and width > 1:
        _refuse_a_time_column(table, names)
    return table


def _is_remark(line: str) -> bool:
    """A blank line or a comment. A spreadsheet's #N/A is neither."""
    text = line.strip()
    return not text or (text[0] == "#" and not re.match(rf"{_SPREADSHEET_ERROR}($|[,;\t])", text))


def _delimiter(lines: list[str], decimal: str | None) -> str:
    """What separates the fields on most lines. A space stands for any run of blanks."""
    sample = [re.sub(r'"[^"]*"', "x", line) for line in lines[:_SAMPLE]]
    numeric = [line for line in sample if re.search(r"\d|^[x,;\t]+$", line)] or sample

    def mostly(test: Iterable[object]) -> bool:
        return 2 * sum(map(bool, test)) > len(numeric)

    for delimiter in "\t;|":
        if mostly(delimiter in (line.strip() if delimiter == "\t" else line) for line in numeric):
            return delimiter
    if decimal == "," or (
        not any("," in line and line[0] in "+-.0123456789" for line in numeric)
        and not mostly("," in line for line in numeric)
    ):
        return " "
    words = [line.split() for line in numeric]
    if mostly(
        len(each) > 1 and all(map(_NUMBER.fullmatch, each)) and each[0][-1] != "," for each in words
    ):
        return " "
    if decimal or not mostly(
        _COMMA_NUMBER.fullmatch(line.strip()) or "," not in line for line in numeric
    ):
        return ","
    # Lines such as 12,5 are one number or two. A heading, or a lone number, can say which.
    heading = [line for line in sample if not _NUMBER.fullmatch(line.strip())]
    if heading and heading[-1] != sample[-1]:
        return "," if "," in heading[-1].strip(", ") else " "
    if any(re.search(r",0\d|^\s*-0,", line) for line in numeric):
        return " "
    raise InputError(
        f"{numeric[0].strip()!r} could be one number or two; "
        'say decimal = "," for one, or decimal = "." for two columns'
    )


def _rows(lines: Sequence[Line], delimiter: str) -> Iterator[list[str]]:
    texts = (text for _, text in lines)
    if delimiter == " ":
        texts = (" ".join(text.split()) for text in texts)
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=False)
    try:
        for count, row in enumerate(reader, 1):
            if reader.line_num != count:
                raise InputError(f"line {lines[count - 1][0]}: a quotation mark is not closed")
            yield row
    except csv.Error as error:
        raise InputError(f"line {lines[reader.line_num - 1][0]}: {error}") from None


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _parted(lines: list[Line], delimiter: str) -> tuple[list[Line], list[Line]]:
    """The titles and the heading, and the data: from its first line to its last."""

    def cells(line: Line) -> list[str]:
        return _trimmed(next(_rows([line], delimiter)))

    end = len(lines)
    while end and not cells(lines[end - 1]):
        end -= 1
    rows = [cells(line) for line in lines[: min(end, _SAMPLE)]]
    kinds = [tuple(bool(_NUMBER_LIKE.fullmatch(cell)) for cell in row) for row in rows]
    if not (numeric := [kind for kind in kinds if any(kind)]):
        raise InputError("it has no numbers")
    usual = Counter(numeric).most_common(1)[0][0]

    def is_data(row: list[str], kind: tuple[bool, ...]) -> bool:
        """A first row with a gap or a stray word is data, to be reported, and no title."""
        gaps_only = bool(row) and all(map(_GAP.fullmatch, row))
        numbered = any(mine and theirs for mine, theirs in zip(kind, usual, strict=False))
        prose = delimiter == " " and len(row) != len(usual) and not all(kind)
        prose &= not (
            len(row) == len(usual) + 1 and any(re.fullmatch(r"-?\d+[.,]\d+", c) for c in row)
        )
        numbered |= delimiter == " " and any(kind)
        return kind == usual or gaps_only or (numbered and not prose)

    first = next(i for i, each in enumerate(zip(rows, kinds, strict=True)) if is_data(*each))
    # A line such as "rate, 1000" above the heading belongs to the title.
    steady = kinds.index(usual)
    headings = [
        i
        for i in range(first, steady)
        if rows[i] and not any(kinds[i]) and not is_data(rows[i], kinds[i])
    ]
    if headings and len(rows[headings[-1]]) == len(usual) > 1:
        first = headings[-1] + 1
    return [line for line, row in zip(lines[:first], rows, strict=False) if row], lines[first:end]


def _names(above: list[Line], delimiter: str, width: int, wanted: Sequence[Column]) -> list[str]:
    """The last line above the data with a name for each column; with the wanted ones, if any."""
    if delimiter == " " and width == 1:
        rows = [[text.strip(' \t"')] for _, text in above]
    else:
        rows = [_trimmed(row) for row in _rows(above, delimiter)]
    full = [row for row in rows if len(row) == width or (len(row) > width and delimiter != " ")]
    asked = {column.strip().lower() for column in wanted if isinstance(column, str)}
    names = ([row for row in full if asked <= set(map(str.lower, row))] or full or [[]])[-1]
    if width == 1 and names and names is not rows[-1] and not re.fullmatch(r"[(\[].*", rows[-1][0]):
        raise InputError(f"line {above[-1][0]}: {rows[-1][0]!r} is not a finite number")
    return names if any(names) else []


def _refuse_a_total(body: list[Line], delimiter: str) -> None:
    for cell in next(_rows(body[-1:], delimiter)):
        if re.fullmatch(r"(?i)\s*(grand |sub)?(total|sum|summe|mean|average|count)s?:?\s*", cell):
            raise InputError(
                f"line {body[-1][0]}: the row {cell.strip()!r} is no sample; delete it"
            )


def _position(column: Column, names: list[str], width: int) -> int:
    if isinstance(column, int):
        if not 0 <= column < width:
            raise InputError(f"its columns are 0 to {width - 1}, so there is no {column}")
        return column
    if not names:
        raise InputError(f"it has no heading, so give the column {column!r} as a position from 0")
    found = [i for i, name in enumerate(names) if name == column.strip()]
    found = found or [i for i, name in enumerate(names) if name.lower() == column.strip().lower()]
    if len(found) > 1:
        raise InputError(f"{len(found)} columns are named {column!r}; give a position from 0")
    if not found:
        nearest = difflib.get_close_matches(column, names, n=1, cutoff=0)[0]
        raise InputError(
            f"it has no column {column!r}; did you mean {nearest!r}? (it has {', '.join(names)})"
        )
    return found[0]


def _cells(body: list[Line], delimiter: str, width: int, chosen: Sequence[int]) -> list[list[str]]:
    columns: list[list[str]] = [[] for _ in chosen]
    pairs = list(zip(columns, chosen, strict=True))
    for (number, _), row in zip(body, _rows(body, delimiter), strict=True):
        if len(row) != width:
            row = _trimmed(row)
            # With blanks between the fields there is no telling which one a short line lacks.
            if len(row) > width or (delimiter == " " and len(row) < width):
                raise InputError(
                    f"line {number} has {len(row)} fields, where the others have {width}"
                )
            row += [""] * (width - len(row))
        for column, position in pairs:
            column.append(row[position].strip())
    return columns


def _decimal_mark(cells: list[list[str]], body: list[Line], delimiter: str) -> str:
    """The mark that some number shows to be decimal: in 1,234 it could group thousands."""
    doubtful = None
    for column in cells:
        for (number, _), cell in zip(body, column, strict=True):
            for mark in ".,":
                if mark in cell and _NUMBER.fullmatch(cell):
                    if not _GROUPED[mark].fullmatch(cell) or (mark == "." and delimiter != ";"):
                        return mark
                    doubtful = doubtful or (number, cell, mark)
    if doubtful:
        number, cell, mark = doubtful
        raise InputError(
            f"line {number}: in {cell!r} the {mark!r} could mark decimals or thousands; "
            f'say decimal = "{mark}", or save the file without thousands separators'
        )
    return "."


def _numbers(cells: list[str], mark: str, body: list[Line]) -> NDArray[np.float64]:
    # Swapping the marks makes the wrong one an error, and so does an underscore.
    spelling = str.maketrans(",._" if mark == "," else "_", ".,," if mark == "," else ",")
    plain = "\n".join(cells).translate(spelling).split("\n")
    try:
        values = np.array(list(map(float, plain)))
        if np.isfinite(values).all():
            return values
        bad = int(np.isfinite(values).argmin())
    except ValueError:
        bad = next(i for i, text in enumerate(plain) if "," in text or not _NUMBER.fullmatch(text))
    what = "a value is missing" if not cells[bad] else f"{cells[bad]!r} is not a finite number"
    hint = (
        f" (decimals are marked with {mark!r}, and thousands not at all)"
        if _NUMBER_LIKE.fullmatch(cells[bad])
        else ""
    )
    advice = "; if this column is not the series, choose `column`" if bad == 0 else ""
    raise InputError(f"line {body[bad][0]}: {what}{hint}{advice}")


def _refuse_a_time_column(table: NDArray[np.float64], names: list[str]) -> None:
    """A clock is no part of the series, and would be scored as one."""
    for position, column in enumerate(table.T):
        named = bool(names) and names[position].lower() in _INDEX_NAMES
        if (np.diff(column) > 0).all() and (len(column) > 8 or named):
            name = repr(names[position]) if names else position
            raise InputError(
                f"column {name} only rises, like a time or an index; choose the series with "
                "`column` (a list, for several)"
            )
