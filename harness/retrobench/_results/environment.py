"""Where and when a run was made, and what its numbers could depend on besides its plugins."""

import platform
import zlib
from dataclasses import dataclass

from retrobench._git import git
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
    last = git("log", "-1", "--no-show-signature", "--format=%H %cI")
    if not last:
        return Checkout()
    commit, date = last.split()
    return Checkout(commit, date, bool(git("status", "--porcelain", "--untracked-files=no")))
