"""Usage: timings.py PYSTATS FOLDER

Fill the folder with files that pyperf wrote, and check that `pystats series` reads each benchmark as pyperf does.
"""

import csv
import math
import subprocess
import sys
from pathlib import Path

import pyperf  # type: ignore[import-untyped]

METRICS = {"second": "time", "byte": "byte", "integer": "integer"}


def run_pyperf(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pyperf", *arguments], check=True, stdout=subprocess.DEVNULL)


def time_statement(name: str, *options: str | Path) -> None:
    """Without --loops among the options, pyperf adds a process that only calibrates."""
    run_pyperf("timeit", "--quiet", "--name", name, "--processes=2", "--min-time=0.002", *options, "sorted(range(99))")


def write_files(folder: Path) -> None:
    time_statement("alone", "--output", folder / "0-alone.json")
    time_statement("packed", "--inner-loops=10", "--output", folder / "1-packed.json.gz")
    suite = folder / "2-suite.json"
    time_statement("uneven", "--loops=50", "--values=1", "--append", suite)
    time_statement("uneven", "--loops=50", "--values=7", "--append", suite)
    time_statement("memory", "--loops=50", "--tracemalloc", "--append", suite)
    run_pyperf("convert", suite, "--indent", "--output", folder / "3-indented.json")
    run_pyperf("convert", folder / "0-alone.json", "--extract-metadata=loops", "--output", folder / "4-loops.json")


def main() -> None:
    pystats, folder = sys.argv[1], Path(sys.argv[2])
    write_files(folder)
    table = subprocess.run([pystats, "series", folder, "--format=csv"], check=True, stdout=subprocess.PIPE, text=True)
    rows = [row for row in csv.DictReader(table.stdout.splitlines()) if row["mean"]]
    ours = {(int(row["n"]), row["metric"], row["variant"]): (float(row["mean"]), int(row["samples"])) for row in rows}

    theirs = {}
    for step, path in enumerate(sorted(folder.iterdir())):
        for benchmark in pyperf.BenchmarkSuite.load(str(path)):
            processes = sum(bool(run.values) for run in benchmark.get_runs())
            theirs[step, METRICS[benchmark.get_unit()], benchmark.get_name()] = (benchmark.mean(), processes)

    if ours.keys() != theirs.keys():
        sys.exit(f"pystats has {sorted(ours)}, and pyperf {sorted(theirs)}")
    for key, (mean, processes) in theirs.items():
        if not math.isclose(ours[key][0], mean, rel_tol=1e-12) or ours[key][1] != processes:
            sys.exit(f"{key}: pystats has the mean and repeats {ours[key]}, and pyperf {(mean, processes)}")
    print(f"{len(theirs)} means are pyperf's.")


if __name__ == "__main__":
    main()
