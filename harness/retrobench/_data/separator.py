"""What stands between the fields of a text file."""

import re
from collections.abc import Sequence

from retrobench._data.cells import NumberStyle, allowed_styles, kind_of
from retrobench._data.lines import ONE_COLUMN, Line, fields
from retrobench._data.options import ReadOptions, say
from retrobench._errors import InputError


def separator_of(head: Sequence[Line], options: ReadOptions) -> str:
    """What is between the fields of most lines of data."""
    if options.separator:
        return options.separator
    lines = [line for line in head if not line.is_comment and line.text.strip(',;| \t"')]
    data = [line for line in lines if re.search(r"\d", line.text)]
    data = data[len(data) // 4 :]  # the first may be a title
    texts = [re.sub(r'"[^"]*"', "0", line.text).strip() for line in data]
    for separator in "\t;|":
        if 2 * sum(separator in text for text in texts) > len(texts):
            return " " if separator == "\t" and _aligned_by_blanks(texts) else separator
    if 2 * sum(kind_of(line.text.strip(' \t"')) == "number" for line in data) > len(data):
        return _separator_or_mark(lines, options)
    if 2 * sum("," in text for text in texts) <= len(texts) or options.decimal == ",":
        return " " if not all('",' in line.text or ',"' in line.text for line in data) else ","
    words = [word for text in texts for word in text.split()]
    whole = all(
        kind_of(word) in ("number", "date") and "," not in word[0] + word[-1] for word in words
    )
    return " " if whole and len(words) > len(texts) else ","


def _aligned_by_blanks(texts: Sequence[str]) -> bool:
    """Whether tabs only pad the columns: they come in runs, and every line has as many words."""
    counts = {len(text.split()) for text in texts}
    return len(counts) == 1 and len({text.count("\t") for text in texts}) > 1


def _separator_or_mark(lines: Sequence[Line], options: ReadOptions) -> str:
    """For lines such as 12,5 or 1 234, which are one number or two."""
    numbers = [line for line in lines if kind_of(line.text.strip()) == "number"]
    texts = [line.text.strip() for line in numbers]
    mark = next((mark for mark in " ," if any(mark in text for text in texts)), None)
    if not mark:
        return ONE_COLUMN
    styles = [style for style in allowed_styles(options) if all(map(style.fits, texts))]
    above = [line for line in lines if line.number < numbers[0].number]
    starts_earlier = above and all(kind_of(cell) == "number" for cell in fields(above[-1], mark))
    keys = options.column or []
    if not styles or starts_earlier or len(keys) > 1 or 1 in keys:
        return mark
    leading = [text.partition(mark)[0] for text in texts]
    if not (options.decimal or options.thousands) and ("" in leading or _counts(leading)):
        return mark
    if mark in (options.decimal, options.thousands) or any(mark not in text for text in texts):
        return ONE_COLUMN
    if options.decimal and mark == ",":
        return mark
    if above and (mark == "," or len(fields(above[-1], mark)) != 2):
        return mark if len(fields(above[-1], mark)) > 1 else ONE_COLUMN
    if styles[0] == NumberStyle(",") and any(re.search(r",0\d|^-0,", text) for text in texts):
        return ONE_COLUMN
    raise InputError(
        f"line {numbers[0].number}: {texts[0]!r} could be one number or two; "
        f"say {styles[0].advice} for one, or {say(separator=mark)} for two"
    )


def _counts(texts: Sequence[str]) -> bool:
    """Whether they are an index: 0, 1, 2, … or 1, 2, 3, …"""
    return (
        len(texts) > 8
        and texts[0] in ("0", "1")
        and all(text == str(number) for number, text in enumerate(texts, int(texts[0])))
    )
