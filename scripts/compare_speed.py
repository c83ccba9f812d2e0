#!/usr/bin/env python3
"""Build the corpora, then time pystats beside the floor and its peers, and print the tables.

The commands of a table take turns in a shuffled order, so that a noisy machine slows them alike.
Needs Linux or macOS.
"""

import argparse
import functools
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grow_corpus import TESTDATA, grow

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
PYSTATS, FLOOR = TARGET / "release/pystats", TARGET / "release/examples/floor"
AWK = '{ sum[$1] += $2 } END { for (key in sum) printf "%s:%.0f\\n", key, sum[key] }'
SLOW_RUNS = 5

Command = Sequence[str | Path]


@dataclass
class Entry:
    name: str
    command: Command
    is_slow: bool = False
    seconds_by_turn: dict[int, float] = field(default_factory=dict)

    def time_once(self, turn: int) -> None:
        start = time.perf_counter()
        subprocess.run(self.command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        self.seconds_by_turn[turn] = time.perf_counter() - start

    def ratio_to(self, other: "Entry") -> float:
        """Pairs the times of one turn, because the machine's pace drifts between turns."""
        return statistics.median(ours / other.seconds_by_turn[turn] for turn, ours in self.seconds_by_turn.items())


def output(command: Command) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def resident_mib(command: Command) -> str:
    """A child of this process would inherit its high-water mark, so GNU time has to measure."""
    if sys.platform != "linux" or not (gnu_time := shutil.which("time")):
        return ""
    done = subprocess.run(
        [gnu_time, "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True
    )
    return f"{int(done.stderr.split()[-1]) / 1024:.0f}"


def table(title: str, entries: list[Entry], runs: int, scratch: Path | None = None) -> None:
    """Ratios are to the first entry. `scratch` is removed before each turn."""
    os.sync()
    for turn in range(runs):
        if scratch:
            shutil.rmtree(scratch, ignore_errors=True)
        for entry in random.Random(turn).sample(entries, len(entries)):
            if not entry.is_slow or turn % max(1, runs // SLOW_RUNS) == 0:
                entry.time_once(turn)
    print(f"\n| {title} | ms | Ratio | MiB |\n|---|--:|--:|--:|")
    for entry in entries:
        median, ratio = statistics.median(entry.seconds_by_turn.values()), entry.ratio_to(entries[0])
        memory = resident_mib(entry.command) if entry.command[0] == PYSTATS else ""
        print(f"| {entry.name} | {1000 * median:,.0f} | {ratio:.2f} | {memory} |", flush=True)


def saved_sums(saved: str) -> dict[str, int]:
    return {key: total for key, total in json.loads(saved).items() if not key.startswith("_")}


@functools.cache
def our_sums(corpus: Path) -> dict[str, int]:
    return saved_sums(output([PYSTATS, corpus, "--format", "json"]))


def check_sums(name: str, theirs: dict[str, int], corpus: Path) -> None:
    if theirs != our_sums(corpus):
        raise SystemExit(f"{name} and pystats disagree on the sums of {corpus}")


def peers(corpus: Path, python: Path) -> list[Entry]:
    entries = [Entry(peer, [python, ROOT / "scripts/peers.py", peer, corpus], True) for peer in ("polars", "duckdb")]
    if shutil.which("mawk"):
        entries.insert(0, Entry("mawk", ["sh", "-c", 'cd "$1" && mawk -F: "$2" *.txt', "sh", corpus, AWK], True))
    else:
        print("mawk is not installed, and is left out", file=sys.stderr)
    for entry in entries:
        sums: dict[str, int] = {}
        for key, _, total in (line.partition(":") for line in output(entry.command).splitlines()):
            sums[key.strip()] = sums.get(key.strip(), 0) + int(total)
        check_sums(entry.name, sums, corpus)
    return entries


def peer_python() -> Path:
    environment = TARGET / "peers"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "--quiet", "polars", "duckdb"], check=True)
    return environment / "bin/python"


def ours(corpus: Path, jobs: str) -> list[Entry]:
    return [
        Entry("floor", [FLOOR, jobs, corpus]),
        Entry("pystats", [PYSTATS, corpus]),
        Entry("pystats --io read", [PYSTATS, corpus, "--io", "read"]),
        Entry("pystats --io mmap", [PYSTATS, corpus, "--io", "mmap"]),
        Entry("pystats -j1", [PYSTATS, corpus, "-j1"]),
        Entry("floor, one thread", [FLOOR, "1", corpus]),
    ]


def measure(args: argparse.Namespace, work: Path) -> None:
    jobs, python, saved = str(os.cpu_count()), peer_python(), work / "saved.json"
    script: Command = [sys.executable, args.script] if args.script else []
    for name in ("3.12", "3.14-jit"):
        corpus = work / name
        grow(args.dumps / name, corpus, args.files)
        entries = ours(corpus, jobs) + peers(corpus, python)
        if script and name == "3.12":
            output([*script, corpus, "--json-output", saved])
            check_sums("the script", saved_sums(saved.read_text()), corpus)
            entries.append(Entry("summarize_stats.py", [*script, corpus], True))
        table(f"{name}, {args.files:,} files", entries, args.runs)

    corpus, source = work / "3.14-jit", args.dumps / "3.14-jit"
    grow(source, work / "gaps", args.files, drop_pairs=0.1)
    table("3.14-jit less a tenth of the pair lines", ours(work / "gaps", jobs)[:2], args.runs)

    with (work / "one.txt").open("wb") as one:
        one.writelines(path.read_bytes() for path in corpus.iterdir())
    table("3.14-jit as one file", ours(work / "one.txt", jobs), args.runs)

    for name in ("3.12", "3.14-jit"):
        suite = work / f"suite-{name}"
        grow(args.dumps / name, suite, args.files, benchmarks=100)
        entries = [
            Entry("report", [PYSTATS, suite]),
            Entry("suite", [PYSTATS, "suite", suite, "--out-dir", work / "out"]),
        ]
        table(f"{name} in 100 benchmarks", entries, args.runs, scratch=work / "out")

    if script:
        for title, inputs in (("Saved JSON to a report", [saved]), ("Comparing two saved runs", [saved, saved])):
            entries = [Entry("summarize_stats.py", [*script, *inputs]), Entry("pystats", [PYSTATS, *inputs])]
            table(title, entries, args.runs)

    output([PYSTATS, "merge", corpus, "-o", saved])
    steps = [shutil.copyfile(saved, work / f"step{step}.json") for step in range(1000)]
    lengths = [Entry(f"{count:,} steps", [PYSTATS, "series", *steps[:count]], True) for count in (100, 1000)]
    table("Series of saved runs", [*lengths, Entry("1,000 steps, -j1", [*lengths[1].command, "-j1"], True)], args.runs)

    # Last, because gigabytes of new files disturb whatever is measured next.
    (work / "tenfold").mkdir()
    for copy in range(10):
        for path in corpus.iterdir():
            shutil.copyfile(path, work / "tenfold" / f"{path.stem[1:]}{copy}.txt")
    sizes = [Entry(f"{args.files:,} files", [PYSTATS, corpus]), Entry("ten times as many", [PYSTATS, work / "tenfold"])]
    table("3.14-jit", sizes, args.runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--script", type=Path, help="CPython 3.12's summarize_stats.py; run this under that Python")
    parser.add_argument(
        "--dumps", type=Path, default=TESTDATA, help="a directory with real dumps in 3.12/ and 3.14-jit/"
    )
    parser.add_argument("--files", type=int, default=8000)
    parser.add_argument("--runs", type=int, default=40)
    args = parser.parse_args()
    subprocess.run(["cargo", "build", "--release", "--bins", "--examples"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as work:
        measure(args, Path(work))


if __name__ == "__main__":
    main()
