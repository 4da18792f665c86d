"""Plugins written on one line, as `gp-beam(width=8)`: read from commands, written in labels."""

import ast
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from retrobench._errors import InputError


def typed_float(text: str) -> float | str:
    """A float if its shortest form is the number typed, else the text, so no digit is lost."""
    value = float(text)
    return value if Decimal(repr(value)) == Decimal(text) else text.replace("_", "")


def parse_call(text: str) -> dict[str, Any]:
    """`name(key=value)` as the table `{use = name, key = value}`."""
    name, bracket, arguments = text.strip().partition("(")
    if not bracket:
        return {"use": name}
    # A backslash stands for itself, as it must in a Windows path.
    source = "_(" + arguments.replace("\\", "\\\\")
    try:
        call = ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        call = None
    if (
        not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name))
        or call.args
        or not all(keyword.arg for keyword in call.keywords)
    ):
        raise InputError(f"cannot read {text!r}; write it like name(width=8, path='a b.csv')")
    given = [(keyword.arg, _value(keyword.value, source)) for keyword in call.keywords]
    return table_of([("use", name.strip()), *given])


def table_of(pairs: Iterable[tuple[Any, object]]) -> dict[Any, Any]:
    """A table of these keys and values. A key that comes twice is refused, so none is dropped."""
    table = {}
    for key, value in pairs:
        if isinstance(key, list | dict):
            raise InputError(f"a key cannot be a list or a table, as {value_text(key)} is")
        if key in table:
            raise InputError(f"{key!r} is given twice")
        table[key] = value
    return table


def _value(node: ast.expr, source: str) -> Any:
    text = ast.get_source_segment(source, node) or ""
    if isinstance(node, ast.List | ast.Tuple):
        return [_value(item, source) for item in node.elts]
    if isinstance(node, ast.Dict):
        keys = (_value(key, source) if key else None for key in node.keys)
        return table_of(zip(keys, (_value(item, source) for item in node.values), strict=True))
    try:
        literal = ast.literal_eval(node)
    except (ValueError, TypeError):
        return {"true": True, "false": False}.get(text, text)
    if isinstance(literal, float):
        return typed_float(text.replace(" ", ""))
    return text if isinstance(literal, complex) else literal


def format_call(name: str, parameters: Mapping[str, object]) -> str:
    arguments = ", ".join(f"{key}={value_text(value)}" for key, value in parameters.items())
    return f"{name}({arguments})" if arguments else name


def value_text(value: object) -> str:
    if isinstance(value, Mapping) and "use" in value:
        return format_call(value_text(value["use"]), {k: v for k, v in value.items() if k != "use"})
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key}: {value_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, set | frozenset):
        value = sorted(map(value_text, value))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(value_text, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def split_list(text: str) -> list[str]:
    """`a, b(x=1, y=2)` as its two items."""
    items, depth = [""], 0
    for piece in re.split(r"([,()\[\]])", text):
        depth += (piece in ("(", "[")) - (piece in (")", "]"))
        if piece == "," and depth == 0:
            items.append("")
        else:
            items[-1] += piece
    return [item.strip() for item in items if item.strip()]
