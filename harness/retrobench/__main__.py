import sys

# `python -m` puts the working folder first, where a user's `random.py` would hide Python's own.
if not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))

from retrobench._cli import main

main()
