"""Stands at Tools/scripts/summarize_stats.py in a CPython checkout, and hands over to pystats.

It runs the pystats named by $PYSTATS, or else the one on PATH.
"""

import os
import shutil
import sys


def main(script: str, arguments: "list[str]") -> int:
    # Not the real path: the script may be a link into the checkout.
    checkout = os.path.normpath(os.path.join(os.path.abspath(script), "..", "..", ".."))
    pystats = shutil.which(os.environ.get("PYSTATS") or "pystats")
    if pystats is None:
        print("summarize_stats.py: pystats was not found; put it on PATH or set PYSTATS", file=sys.stderr)
        return 2
    # CPython's script exits 0 for a benchmark that left no dumps or damaged ones, and bench_runner relies on that.
    command = [pystats, "--allow-empty", "--skip-damaged", "--cpython", checkout, *arguments]
    if os.name == "nt":
        import subprocess

        return subprocess.call(command)
    # Replacing the process also keeps a pystats build of Python from adding a dump of its own.
    os.execv(pystats, command)


if __name__ == "__main__":
    sys.exit(main(__file__, sys.argv[1:]))
