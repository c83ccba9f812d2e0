#!/usr/bin/env python3
"""Times `pystats collect` against bench_runner's way of collecting, and two workers against one.

bench_runner's way is `pyperformance run --hook pystats --warmups 0 --same-loops`, one benchmark at a time. Both ways
get the same loops and are timed with their environments already installed. Linux only.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Entry

BENCHMARKS = "chaos,coroutines,deltablue,float,hexiom,nbody,richards,spectral_norm"
# What collect installs.
PYPERFORMANCE = "pyperformance==1.14.0"
# Runs its arguments with the first one mounted over the dump folder, so that nobody else's dumps are touched.
PRIVATELY = ["unshare", "-Urm", "sh", "-c", 'mount --bind "$0" /tmp/py_stats && exec "$@"']

Command = list[str | Path]


def timed(command: Command, folder: Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}\nfailed: {command}")
    return time.perf_counter() - start


def pyperformance_run(interpreter: Path, benchmark: str, dumps: Path, work: Path, *options: str | Path) -> float:
    dumps.mkdir(parents=True, exist_ok=True)
    # pyperformance passes on only the variables that it is told to, and pip may need some to reach its index.
    for_pip = ",".join(["PYTHON_JIT", *(name for name in os.environ if name.startswith("PIP_"))])
    run: Command = [work / "driver/bin/python", "-m", "pyperformance", "run", "--python", interpreter]
    run += ["--benchmarks", benchmark, "--inherit-environ", for_pip, *options]
    return timed([*PRIVATELY, dumps, *run], work)


def instructions(pystats: Path, run: Path) -> dict[str, int]:
    query: Command = [pystats, "query", run, "instructions", "--by-benchmark", "--format", "json"]
    return {row["benchmark"]: row["value"] for row in json.loads(subprocess.check_output(query))}


def saved_loops(run: Path) -> dict[str, int]:
    return {part["benchmark"]: part["loops"] for part in json.loads(run.read_text())["_pystats_parts"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pystats", type=Path)
    parser.add_argument("interpreter", type=Path, help="CPython 3.13 or later, built with --enable-pystats")
    parser.add_argument("--benchmarks", default=BENCHMARKS, help="scripts that hold one benchmark each")
    parser.add_argument("--loops", type=int, help="for every benchmark [default: collect's own]")
    parser.add_argument("--runs", type=int, default=3, help="of each collect; bench_runner's way runs once")
    options = parser.parse_args()
    pystats, interpreter = options.pystats.absolute(), options.interpreter.absolute()
    names = options.benchmarks.split(",")

    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        collect: Command = [pystats, "collect", "--interpreter", interpreter, "--pyperformance", options.benchmarks]
        collect += ["--isolation", "private"]
        timed([*collect, "--processes", "1", "-o", "first.json"], work)
        loops = dict.fromkeys(names, options.loops) if options.loops else saved_loops(work / "first.json")
        entries = [{"metadata": {"name": name, "loops": loops[name]}} for name in names]
        (work / "loops.json").write_text(json.dumps({"benchmarks": entries, "metadata": {}}))
        timed([sys.executable, "-m", "venv", "driver"], work)
        timed([work / "driver/bin/pip", "install", PYPERFORMANCE], work)
        pyperformance_run(interpreter, options.benchmarks, work / "set-up", work, "--debug-single-value")

        collect += ["--loops-from", work / "loops.json", "-o", work / "ours.json"]
        one_worker, two_workers = (Entry(f"collect {jobs}", [*collect, jobs]) for jobs in ("-j1", "-j2"))
        for turn in range(options.runs):
            one_worker.time_once(turn)
            two_workers.time_once(turn)
        their_options = ["--hook", "pystats", "--warmups", "0", "--same-loops", "loops.json"]
        theirs = sum(
            pyperformance_run(interpreter, name, work / "dumps" / name, work, *their_options) for name in names
        )

        our_sums, their_sums = instructions(pystats, work / "ours.json"), instructions(pystats, work / "dumps")
        print(f"{'benchmark':<16}{'loops':>6}{'bench_runner':>16}{'collect':>16}   instructions per process")
        are_equal = True
        for name in names:
            their_mean, our_mean = their_sums[name] / len(os.listdir(work / "dumps" / name)), our_sums[name] / 3
            print(f"{name:<16}{loops[name]:>6}{their_mean:>16,.1f}{our_mean:>16,.1f}")
            are_equal &= their_mean == our_mean

    one_median, two_median = (statistics.median(entry.seconds_by_turn.values()) for entry in (one_worker, two_workers))
    print(f"\nbench_runner's way  {theirs:6.1f} s")
    print(f"collect -j1         {one_median:6.1f} s")
    print(f"collect -j2         {two_median:6.1f} s")
    print(f"collect -j2 is {theirs / two_median:.1f} times as fast as bench_runner's way,", end=" ")
    print(f"and {one_worker.ratio_to(two_workers):.2f} times as fast as -j1")
    print("instructions per process", "are equal" if are_equal else "DIFFER")
    return 0 if are_equal else 1


if __name__ == "__main__":
    sys.exit(main())
