"""Stands at Tools/scripts/summarize_stats.py in a CPython checkout, and hands over to pystats.

It runs the pystats named by $PYSTATS, or else the one on PATH.
"""

import os
import shutil
import sys


def main() -> int:
    # Not the real path: this file may be a link into the checkout.
    checkout = os.path.normpath(os.path.join(os.path.abspath(__file__), "..", "..", ".."))
    pystats = shutil.which(os.environ.get("PYSTATS") or "pystats")
    if pystats is None:
        print("summarize_stats.py: pystats was not found; put it on PATH or set PYSTATS", file=sys.stderr)
        return 2
    command = [pystats, "--cpython", checkout, *sys.argv[1:]]
    if os.name == "nt":
        import subprocess

        return subprocess.call(command)
    # Replacing the process also keeps a pystats build of Python from adding a dump of its own.
    os.execv(pystats, command)


if __name__ == "__main__":
    sys.exit(main())
