"""A package that installs, is found by its entry point, and passes its own test."""

import json
import re
from pathlib import Path

import jinja2

from retrobench._errors import InputError
from retrobench._files import replacing
from retrobench._plugins.hooks import KINDS
from retrobench._scaffold.source import is_local


def write_package(kind: str, name: str, folder: Path, source: str) -> Path:
    """`source` is the address that the package installs retrobench from."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"a name is lower-case words joined by hyphens, like my-{kind}, not {name!r}"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder")
    words = re.split("[-_]", name)
    module = "_".join(["retrobench", *words])
    if module in ("retrobench_plugins", "retrobench_suites"):
        raise InputError(f"the package {module} is retrobench's own; choose another name")
    suffix = [kind] * (words[-1] != kind)
    values = {
        "kind": kind,
        "name": name,
        "module": module,
        "requirement": json.dumps(f"retrobench @ {source}"),
        "is_local": is_local(source),
        "hook": KINDS[kind],
        "class_name": "".join(map(str.capitalize, words + suffix)),
    }
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        ".gitignore": "gitignore",
        ".github/workflows/ci.yml": "ci.yml",
        f"{module}/__init__.py": "hook.py",
        f"{module}/{kind}.py": f"{kind}.py",
        f"tests/test_{kind}.py": "test.py",
    }
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("retrobench._scaffold"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    for path, template in templates.items():
        with replacing(folder / path) as stream:
            stream.write(environment.get_template(f"{template}.jinja").render(values).encode())
    return folder
