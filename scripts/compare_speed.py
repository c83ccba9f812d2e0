#!/usr/bin/env python3
"""Build the corpora, then time pystats beside the floor and its peers, and print the tables. Needs Linux or macOS."""

import argparse
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from grow_corpus import TESTDATA, grow_suite, grow_unlike
from timing import Command, Entry, output, table

ROOT = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
PYSTATS = Path(os.environ.get("PYSTATS", TARGET / "release/pystats"))
FLOOR, NEAR_COPIES = TARGET / "release/examples/floor", TARGET / "release/examples/near_copies"
AWK = '{ sum[$1] += $2 } END { for (key in sum) printf "%s:%.0f\\n", key, sum[key] }'
CORES = os.cpu_count() or 1
VERSIONS = ("3.12", "3.14-jit")


@dataclass(frozen=True)
class Setup:
    work: Path
    corpora: Path
    dumps: Path
    files: int
    runs: int
    script: Path | None
    history: Path | None
    real: Path | None
    baseline: Path | None

    def corpus(self, version: str = "3.14-jit", shape: str = "suite") -> Path:
        folder = self.corpora / f"{shape}-{version}-{self.files}"
        if not folder.exists() and shape == "unlike":
            grow_unlike(self.dumps / version, folder, self.files)
        elif not folder.exists():
            grow_suite(self.dumps / version, folder, self.files, has_folders=shape == "folders")
        return folder

    def ours(self, name: str, *arguments: str | Path) -> list[Entry]:
        """The same command for the baseline too, if there is one."""
        older = [Entry(f"{name}, baseline", [self.baseline, *arguments])] if self.baseline else []
        return [Entry(name, [PYSTATS, *arguments]), *older]


def floor(path: Path) -> Entry:
    return Entry("floor", [FLOOR, str(CORES), path])


def saved_sums(saved: str) -> dict[str, int]:
    return {key: total for key, total in json.loads(saved).items() if not key.startswith("_")}


@functools.cache
def our_sums(corpus: Path) -> dict[str, int]:
    return saved_sums(output([PYSTATS, corpus, "--format", "json"]))


def check_sums(name: str, theirs: dict[str, int], corpus: Path) -> None:
    if theirs != our_sums(corpus):
        raise SystemExit(f"{name} and pystats disagree on the sums of {corpus}")


def is_installed(tool: str) -> bool:
    if not shutil.which(tool):
        print(f"{tool} is not installed, and is left out", file=sys.stderr)
        return False
    return True


def warm(setup: Setup) -> None:
    for version in VERSIONS:
        corpus = setup.corpus(version)
        entries = [
            floor(corpus),
            *setup.ours("pystats", corpus),
            Entry("pystats --io mmap", [PYSTATS, corpus, "--io", "mmap"]),
            Entry("pystats -j1", [PYSTATS, corpus, "-j1"]),
            Entry("floor, one thread", [FLOOR, "1", corpus]),
            Entry("pystats -j64", [PYSTATS, corpus, "-j64"]),
        ]
        table(f"{version}, {setup.files:,} files", entries, setup.runs)
        if CORES > 1:
            theirs, ours = (entry.serial_share(CORES) for entry in entries[:2])
            print(f"\nSerial share: {ours:.1%}; the floor's {theirs:.1%}")
        print(output([NEAR_COPIES, corpus]), end="")
        unlike = setup.corpus(version, "unlike")
        table(f"{version}, unlike files", [floor(unlike), *setup.ours("pystats", unlike)], setup.runs)


def real(setup: Setup) -> None:
    if setup.real:
        table("A real suite", [floor(setup.real), *setup.ours("pystats", setup.real)], 5 * setup.runs)
        print("\n" + output([NEAR_COPIES, setup.real]), end="")
    three = setup.work / "three"
    grow_unlike(setup.dumps / "3.12", three, 3)
    table("Three dumps", [Entry("--version", [PYSTATS, "--version"]), *setup.ours("pystats", three)], 5 * setup.runs)


def peers(setup: Setup) -> None:
    environment = TARGET / "peers"
    if not environment.exists():
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "--quiet", "polars", "duckdb"], check=True)
    for version in VERSIONS:
        corpus, summing = setup.corpus(version), [environment / "bin/python", ROOT / "scripts/peers.py"]
        entries = [Entry(peer, [*summing, peer, corpus], True) for peer in ("polars", "duckdb")]
        if is_installed("mawk"):
            entries.insert(0, Entry("mawk", ["sh", "-c", 'cd "$1" && mawk -F: "$2" *.txt', "sh", corpus, AWK], True))
        for entry in entries:
            sums: dict[str, int] = {}
            for key, _, total in (line.partition(":") for line in output(entry.command).splitlines()):
                sums[key.strip()] = sums.get(key.strip(), 0) + int(total)
            check_sums(entry.name, sums, corpus)
        table(f"{version}, other tools", [Entry("pystats", [PYSTATS, corpus]), *entries], setup.runs)


def script(setup: Setup) -> None:
    if not setup.script:
        return
    theirs: Command = [sys.executable, setup.script]
    corpus, saved = setup.corpus("3.12"), setup.work / "totals.json"
    output([*theirs, corpus, "--json-output", saved])
    check_sums("the script", saved_sums(saved.read_text()), corpus)
    for title, inputs in (("3.12", [corpus]), ("Saved JSON", [saved]), ("Comparing two saved runs", [saved, saved])):
        entries = [Entry("pystats", [PYSTATS, *inputs]), Entry("summarize_stats.py", [*theirs, *inputs], True)]
        table(title, entries, setup.runs)


def cold(setup: Setup) -> None:
    if sys.platform != "linux":
        return
    corpus = setup.corpus()

    def drop_from_cache() -> None:
        for path in corpus.iterdir():
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    table("Cold cache", [floor(corpus), *setup.ours("pystats", corpus)], max(1, setup.runs // 4), drop_from_cache)


def archives(setup: Setup) -> None:
    corpus = setup.corpus()
    zipped, tar = (Path(shutil.make_archive(str(setup.work / "run"), kind, corpus)) for kind in ("zip", "tar"))
    table("zip", [Entry("pystats -j1", [PYSTATS, zipped, "-j1"]), *setup.ours("pystats", zipped)], setup.runs)
    table("tar", [Entry("the folder", [PYSTATS, corpus]), *setup.ours("pystats", tar)], setup.runs)
    checked = [zipped, tar]
    if is_installed("zstd"):
        checked.append(compressed := tar.with_suffix(".tar.zst"))
        output(["zstd", "-q", tar, "-o", compressed])
        table("tar.zst", [Entry("zstd -t", ["zstd", "-t", compressed]), *setup.ours("pystats", compressed)], setup.runs)
    for archive in checked:
        check_sums(archive.name, our_sums(archive), corpus)


def one_file(setup: Setup) -> None:
    one = setup.work / "one.txt"
    with one.open("wb") as file:
        file.writelines(path.read_bytes() for path in setup.corpus().iterdir())
    entries = [floor(one), *setup.ours("pystats", one), Entry("pystats --io read", [PYSTATS, one, "--io", "read"])]
    table("As one file", entries, setup.runs)


def benchmarks(setup: Setup) -> None:
    corpus, out = setup.corpus(shape="folders"), setup.work / "out"
    entries = [
        floor(corpus),
        *setup.ours("report", corpus),
        *setup.ours("merge", "merge", corpus),
        *setup.ours("suite", "suite", corpus, "--out-dir", out),
        *setup.ours("changes", "changes", corpus, corpus),
    ]
    table("In 100 benchmarks", entries, setup.runs, lambda: shutil.rmtree(out, ignore_errors=True))
    print(f"\nSaved by merge: {len(output([PYSTATS, 'merge', corpus])) / 1e6:.1f} MB")


def series(setup: Setup) -> None:
    if setup.history:
        entries = [floor(setup.history), *setup.ours("pystats series", "series", setup.history)]
        table("A results tree", entries, setup.runs)
    saved = setup.work / "saved.json"
    output([PYSTATS, setup.corpus(), "-o", saved])
    steps = [shutil.copyfile(saved, setup.work / f"step{step}.json") for step in range(1000)]
    lengths = [Entry(f"{count:,} steps", [PYSTATS, "series", *steps[:count]], True) for count in (100, 1000)]
    table("Series of saved totals", lengths, setup.runs)


def growth(setup: Setup) -> None:
    corpus, tenfold = setup.corpus(), setup.work / "tenfold"
    tenfold.mkdir()
    for copy in range(10):
        for path in corpus.iterdir():
            shutil.copyfile(path, tenfold / f"{path.stem[1:]}{copy}.txt")
    sizes = [Entry(f"{setup.files:,} files", [PYSTATS, corpus]), Entry("ten times as many", [PYSTATS, tenfold])]
    table("More files", sizes, setup.runs)

    entries = []
    for count in (setup.files // 8, setup.files // 8 * 10):
        grow_unlike(setup.dumps / "3.14-jit", folder := setup.work / f"many-{count}", count, benchmarks=count)
        entries.append(Entry(f"{count:,} benchmarks", [PYSTATS, "changes", folder, folder], True))
    table("changes", entries, setup.runs)


# Growth comes last, because gigabytes of new files disturb whatever is measured next.
PARTS: dict[str, Callable[[Setup], None]] = {
    part.__name__: part for part in (warm, real, peers, script, cold, archives, one_file, benchmarks, series, growth)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--dumps", type=Path, default=TESTDATA, help="a directory with real dumps in 3.12/ and 3.14-jit/"
    )
    parser.add_argument("--script", type=Path, help="CPython 3.12's summarize_stats.py; run this under that Python")
    parser.add_argument("--history", type=Path, help="a bench_runner results tree")
    parser.add_argument("--real", type=Path, help="the dumps that `collect --keep-dumps` kept of a real suite")
    parser.add_argument("--baseline", type=Path, help="another build of pystats, to time beside this one")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="the parts to measure")
    parser.add_argument("--corpora", type=Path, help="keep the corpora here, for the next time")
    parser.add_argument("--files", type=int, default=8000)
    parser.add_argument("--runs", type=int, default=40)
    args = parser.parse_args()
    if "PYSTATS" not in os.environ:
        targets = ["--bins", "--example", "floor", "--example", "near_copies"]
        subprocess.run(["cargo", "build", "--release", *targets], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        corpora = args.corpora or work
        setup = Setup(
            work, corpora, args.dumps, args.files, args.runs, args.script, args.history, args.real, args.baseline
        )
        for name in args.only:
            PARTS[name](setup)


if __name__ == "__main__":
    main()
