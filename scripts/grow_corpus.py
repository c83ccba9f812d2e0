#!/usr/bin/env python3
"""Grow a few real dumps into a directory the size of a full benchmark run."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

TESTDATA = Path(__file__).resolve().parent.parent / "testdata" / "dumps"


def counters(dump: Path) -> list[tuple[str, int]]:
    """Each line as the text before its count, and the count."""
    heads = [(line.rstrip("0123456789"), line) for line in dump.read_text().splitlines()]
    return [(head, int(line[len(head) :])) for head, line in heads]


def longer_run(dump: list[tuple[str, int]], loops: int, drop: float, chance: random.Random) -> Iterator[str]:
    for head, count in dump:
        if not (drop and ".pair_count[" in head and chance.random() < drop):
            yield f"{head}{count if '.specializable' in head else count * loops}\n"


def grow(source: Path, out: Path, files: int, benchmarks: int = 0, drop_pairs: float = 0.0) -> None:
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
        lines = longer_run(dumps[benchmark % len(dumps)], chance.randrange(1, 201), drop_pairs, chance)
        (folder / f"{chance.randbytes(20).hex()}.txt").write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a directory to make")
    parser.add_argument("--source", type=Path, default=TESTDATA / "3.14-jit", help="a directory of real dumps")
    parser.add_argument("--files", type=int, default=8000)
    parser.add_argument("--benchmarks", type=int, default=0, help="share the files among this many folders")
    parser.add_argument("--drop-pairs", type=float, default=0.0, help="the fraction of pair lines to leave out")
    args = parser.parse_args()
    grow(args.source, args.out, args.files, args.benchmarks, args.drop_pairs)


if __name__ == "__main__":
    main()
