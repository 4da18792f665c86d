"""Where and when a run was made, and what its numbers could depend on besides its plugins."""

import platform
import subprocess
import zlib
from dataclasses import dataclass

from retrobench._plugins.origin import installed_versions

_LIBRARIES = (
    "retrobench",
    "numpy",
    "scipy",
    "gmpy2",
    "scikit-learn",
    "statsmodels",
    "filterpy",
    "pybdm",
)
_GIT_SECONDS = 20


@dataclass(frozen=True)
class Checkout:
    """The state of the git repository that holds the working folder; None outside one."""

    commit: str | None = None
    commit_date: str | None = None
    dirty: bool | None = None


def environment() -> dict[str, str]:
    # zlib-ng answers to zlib's name, and compresses to other lengths.
    implementation = "zlib-ng" if "ng" in zlib.ZLIB_RUNTIME_VERSION else "zlib"
    versions = installed_versions()
    return {
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
        "zlib": zlib.ZLIB_RUNTIME_VERSION,
        "zlib_implementation": implementation,
    } | {name: versions.get(name.replace("-", "_"), "not installed") for name in _LIBRARIES}


def checkout() -> Checkout:
    try:
        commit, date = _git("log", "-1", "--no-show-signature", "--format=%H %cI").split()
        return Checkout(commit, date, bool(_git("status", "--porcelain", "--untracked-files=no")))
    except (OSError, ValueError, subprocess.SubprocessError):
        return Checkout()


def _git(*arguments: str) -> str:
    command = ["git", "--no-optional-locks", *arguments]
    done = subprocess.run(command, capture_output=True, check=True, timeout=_GIT_SECONDS)
    return done.stdout.decode(errors="replace")
