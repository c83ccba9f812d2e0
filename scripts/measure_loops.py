#!/usr/bin/env python3
"""Prints src/collect/pyperformance/loops.tsv: the loops of each benchmark of the installed pyperformance.

Run it with an --enable-pystats interpreter, in a virtual environment that holds the pinned pyperformance. As in pyperf,
loops double until one value takes 0.1 s. The clock is processor time, so the machine need not be quiet.
Linux only: each script runs in a network namespace, because some listen on all interfaces.
"""

import builtins
import importlib
import os
import runpy
import subprocess
import sys
import tempfile
import time
from typing import Any

MIN_SECONDS = 0.1
OFFLINE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def measure(name: str, script: str, arguments: list[str]) -> None:
    def calibrate(_runner: Any, task: Any) -> None:
        loops = 1
        while task.task_func(task, loops) < MIN_SECONDS:
            loops *= 2
        print(name, task.name, loops, sep="\t", file=sys.__stdout__, flush=True)

    time.perf_counter = time.process_time
    importlib.import_module("pyperf").Runner._main = calibrate
    sys.stdout = sys.stderr
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(script)
    runpy.run_path(script, {"__builtins__": builtins}, run_name="__main__")


def main() -> None:
    manifest = importlib.import_module("pyperformance._manifest").load_manifest(None)
    with tempfile.TemporaryDirectory() as temporary:
        for benchmark in manifest.benchmarks:
            folder = os.path.dirname(benchmark.runscript)
            packages = os.path.join(temporary, os.path.basename(folder))
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", packages]
            if benchmark.name == "2to3":
                # The script would install this itself, but has no network.
                subprocess.run([*install, os.path.join(folder, "vendor")], check=True)
            elif os.path.isfile(benchmark.requirements_lockfile) and not os.path.exists(packages):
                subprocess.run([*install, "-r", benchmark.requirements_lockfile], check=True)
            command = [sys.executable, __file__, benchmark.name, benchmark.runscript, *benchmark.extra_opts]
            subprocess.run([*OFFLINE, *command], env={"PATH": os.environ["PATH"], "PYTHONPATH": packages}, check=True)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        measure(sys.argv[1], sys.argv[2], sys.argv[3:])
    else:
        main()
