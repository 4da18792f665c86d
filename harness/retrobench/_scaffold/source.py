"""Where the running copy of retrobench came from, in a form that pip can install.

retrobench is on no package index, so its bare name would find nothing, or a stranger's package.
"""

import json
import re
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from retrobench._git import git


def installed_from() -> str | None:
    """An address for pip, or None if the installer did not record one."""
    recorded = json.loads(metadata.distribution("retrobench").read_text("direct_url.json") or "{}")
    address = recorded.get("url")
    if vcs := recorded.get("vcs_info"):
        return f"{vcs['vcs']}+{address}@{vcs['commit_id']}"
    if "dir_info" in recorded:
        return _published(Path(url2pathname(urlsplit(address).path))) or address
    return address


def is_local(address: str) -> bool:
    return address.removeprefix("git+").startswith("file:")


def _published(clone: Path) -> str | None:
    """The clone's commit at its origin, if it has been pushed there and nothing is edited."""
    origin = git("remote", "get-url", "origin", folder=clone) or ""
    # A user name or a token in the address is left out, and ssh gives way to https.
    parts = re.fullmatch(
        r"https://(?:[^/]*@)?([^/]+)/(.+)|(?:ssh://)?[^@/]+@([^:/]+)(?::\d+/|[:/])(.+)", origin
    )
    if not parts or not (clone / ".git").exists():
        return None
    pushed = git("branch", "--remotes", "--contains", "HEAD", "--list", "origin/*", folder=clone)
    if not pushed or git("status", "--porcelain", "--untracked-files=no", folder=clone):
        return None
    host, path = filter(None, parts.groups())
    return f"git+https://{host}/{path}@{git('rev-parse', 'HEAD', folder=clone)}"
