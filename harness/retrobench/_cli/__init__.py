"""The command line. It imports the rest of the harness only once a command runs."""

from retrobench._cli.app import app
from retrobench._cli.console import guarded


def main() -> None:
    guarded(lambda: app(prog_name="retrobench"))
