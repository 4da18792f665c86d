"""From results back to the suite and the methods that made them."""

import contextlib
from collections.abc import Sequence
from pathlib import Path

from retrobench._errors import InputError
from retrobench._plugins import registry
from retrobench._results.header import Run
from retrobench._suite.suite import Document


def document_of(run: Run, methods: Sequence[object]) -> Document:
    """The suite as the run recorded it, with these methods."""
    source = Path(run.source)
    with contextlib.suppress(InputError):  # A shipped suite's data lie beside it.
        if not source.is_file():
            source = Path(registry.current().find("suite", run.source).loaded)
    return Document(run.suite | {"methods": list(methods)}, run.source, source.resolve().parent)
