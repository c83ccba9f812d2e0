#!/usr/bin/env python3
"""Grow a few real dumps into a directory the size of a full benchmark run."""

import argparse
import itertools
import random
from collections.abc import Iterator
from pathlib import Path

TESTDATA = Path(__file__).resolve().parent.parent / "testdata" / "dumps"
SUITE_BENCHMARKS = 100


def counters(dump: Path) -> list[tuple[str, int]]:
    """Each line as the text before its count, and the count."""
    heads = [(line.rstrip("0123456789"), line) for line in dump.read_text().splitlines()]
    return [(head, int(line[len(head) :])) for head, line in heads]


def longer_run(dump: list[tuple[str, int]], loops: int) -> Iterator[str]:
    for head, count in dump:
        yield f"{head}{count if '.specializable' in head else count * loops}\n"


def grow_unlike(source: Path, out: Path, files: int, benchmarks: int = 0) -> None:
    """Each file is a real dump as if its benchmark had looped up to 200 times. The same on every run."""
    dumps = [counters(path) for path in sorted(source.rglob("*.txt"))]
    if not dumps:
        raise SystemExit(f"{source}: no dumps")
    chance = random.Random(1)
    out.mkdir(parents=True)
    for number in range(files):
        benchmark = number % benchmarks if benchmarks else chance.randrange(len(dumps))
        folder = out / f"bench{benchmark:03}" if benchmarks else out
        folder.mkdir(exist_ok=True)
        lines = longer_run(dumps[benchmark % len(dumps)], chance.randrange(1, 201))
        (folder / f"{chance.randbytes(20).hex()}.txt").write_text("".join(lines))


def ranges(process: dict[str, int], others: list[dict[str, int]], loops: int) -> Iterator[tuple[str, int, int]]:
    """Each line's text, and its least and greatest count. What differed among the real processes varies."""
    for head, count in process.items():
        if ".specializable" in head:
            yield head, count, count
        elif head.lstrip().startswith(("opcode[", "uop", "Optimization")):
            # These must add up to one another, so they stay those of the one process.
            yield head, count * loops, count * loops
        else:
            seen = [other.get(head, 0) * loops for other in others]
            yield head, min(seen), max(seen)


def grow_suite(source: Path, out: Path, files: int, has_folders: bool = False) -> None:
    """The files of each of 100 benchmarks are as alike as its real processes were. The same on every run."""
    folders = sorted({path.parent for path in source.rglob("*.txt")})
    real = [[dict(counters(path)) for path in sorted(folder.glob("*.txt"))] for folder in folders]
    if not real:
        raise SystemExit(f"{source}: no dumps")
    chance = random.Random(1)
    benchmarks = [
        [list(ranges(process, processes, loops)) for process in processes]
        for processes, loops in zip(itertools.cycle(real), chance.sample(range(1, 201), SUITE_BENCHMARKS))
    ]
    for _ in range(files):
        benchmark = chance.randrange(SUITE_BENCHMARKS)
        folder = out / f"bench{benchmark:03}" if has_folders else out
        folder.mkdir(parents=True, exist_ok=True)
        process = chance.choice(benchmarks[benchmark])
        lines = (f"{head}{low if low == high else chance.randint(low, high)}\n" for head, low, high in process)
        (folder / f"{chance.randbytes(20).hex()}.txt").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a directory to make")
    parser.add_argument("--source", type=Path, default=TESTDATA / "3.14-jit", help="a directory of real dumps")
    parser.add_argument("--files", type=int, default=8000)
    parser.add_argument("--shape", choices=("suite", "suite-in-folders", "unlike"), default="suite")
    args = parser.parse_args()
    if args.shape == "unlike":
        grow_unlike(args.source, args.out, args.files)
    else:
        grow_suite(args.source, args.out, args.files, has_folders=args.shape == "suite-in-folders")


if __name__ == "__main__":
    main()
