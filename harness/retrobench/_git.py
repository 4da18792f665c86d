"""Asking git a question."""

import subprocess
from pathlib import Path

_SECONDS = 20


def git(*arguments: str, folder: Path | None = None) -> str | None:
    """What git prints, or None if it fails or is not installed."""
    command = ["git", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, check=True, timeout=_SECONDS
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()
