#!/usr/bin/env python3
"""Check a pystats binary against the full set of reference cases.

usage: reference_cases.py PYSTATS REFERENCE_DIR
"""

import csv
import io
import json
import math
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

PYSTATS, REFERENCE = (Path(argument).resolve() for argument in sys.argv[1:3])
Case = tuple[str, Callable[[], None]]


def run(*command: str | Path, stdin: str | None = None, status: int = 0) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, check=False)
    assert done.returncode == status, f"{command} exited with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr}"
    return done


def tool(name: str, *arguments: str | Path, stdin: str | None = None) -> str:
    return run(sys.executable, REFERENCE / "tools" / name, *arguments, stdin=stdin).stdout


def published(date: str, suffix: str = ".json") -> Path:
    return next((REFERENCE / "published").glob(f"*{date}*{suffix}"))


def same_report(expected: Path, *arguments: str | Path, quiet: bool = True) -> None:
    done = run(PYSTATS, *arguments)
    tool("report-diff", expected, "-", stdin=done.stdout)
    # No script shows the counters that only free-threaded builds write.
    assert ("## Other counters" in done.stdout) == ("free-threaded" in expected.name)
    assert not (quiet and done.stderr), done.stderr


def same_json(expected: Path, dumps: Path) -> None:
    ours = json.loads(run(PYSTATS, dumps, "--format", "json").stdout)
    del ours["_pystats"]
    assert list(ours.items()) == list(json.loads(expected.read_text()).items())
    same_report(expected.with_suffix(".md"), expected)


def script_reads_ours(work: Path) -> None:
    run(PYSTATS, work / "3.12", "--json-output", work / "ours.json")
    tool("report-diff", REFERENCE / "expected/3.12.md", "-", stdin=tool("seed-script", work / "ours.json"))


def same_as_script(work: Path, *inputs: Path) -> None:
    (work / "script.md").write_text(tool("seed-script", *inputs))
    same_report(work / "script.md", *inputs, quiet=False)


def checkout_tables(work: Path, table: Path) -> None:
    tree = work / f"tree-{table.stem}"
    tool("stub-checkout", table, tree)
    expected = json.loads(table.read_text())
    dumps = work / {"3.11.0a5": "report-2022"}.get(table.stem, table.stem)
    saved = run(PYSTATS, dumps, "--cpython", tree, "--python", table.stem[:4], "--format", "json").stdout
    ours = json.loads(saved)["_pystats"]["tables"]
    expected["call_kinds"] = expected["eval_call_kinds"]
    for part in ours.keys() & expected.keys():
        assert ours[part] == expected[part], part
    if table.stem == "3.11.0a5":
        same_report(REFERENCE / "expected/report-2022.md", dumps, "--cpython", tree, quiet=False)
        (work / "2022.json").write_text(saved)
        same_report(REFERENCE / "expected/report-2022.md", work / "2022.json")
        # It is not laid out as any release's dumps are, and the saved file remembers that.
        assert "may be damaged" in run(PYSTATS, work / "2022.json", "--strict", status=2).stderr


def detected(dumps: Path, version: str, *options: str | Path) -> None:
    done = run(PYSTATS, dumps, "--strict", "--format", "json", *options)
    assert json.loads(done.stdout)["_pystats"]["python"] == version
    assert not done.stderr, done.stderr


def raced(dumps: Path) -> None:
    stderr = run(PYSTATS, dumps, "--strict").stderr
    assert "note" in stderr, stderr
    assert "raced" in stderr, stderr


def moved(case: str, *options: str, status: int = 0) -> Any:
    sides = [REFERENCE / "cases" / case / f"{side}.json" for side in ("base", "head")]
    return json.loads(run(PYSTATS, "changes", *sides, *options, "--format", "json", status=status).stdout)


def unknown_family() -> None:
    (failure,) = moved("unknown-family", "--check", status=1)["check"]["failures"]
    assert (round(failure["base"], 3), failure["head"]) == (0.999, 0)


def uop_variants(work: Path) -> None:
    assert moved("uop-variants")["movers"] == []
    count = run(PYSTATS, "query", work / "3.15-jit", "uops[_SET_IP].execution_count", "--format", "value").stdout
    assert int(count) == 147634857


def misfit_warns(date: str) -> None:
    assert "--cpython" in run(PYSTATS, published(date)).stderr


def mishap(path: Path) -> None:
    damaged = "disk-full" in str(path)
    done = run(PYSTATS, path, *([] if damaged else ["--strict"]), status=2 if damaged else 0)
    assert "warning" not in done.stderr or damaged
    assert "## Other counters" not in done.stdout


def answers(work: Path) -> None:
    def ask(*arguments: str | Path) -> Any:
        return json.loads(run(PYSTATS, *arguments, "--format", "json").stdout)

    values = ask("query", work / "3.14", "instructions", "hit-rate[LOAD_ATTR]", "hit-rate[BINARY_OP]")
    assert [round(row["value"], 6) for row in values] == [910077038, 0.908866, 0.798473]
    changes = ask("changes", work / "3.14", work / "3.14-jit")
    instructions = changes["headline"][0]
    assert [round(instructions[figure], 3) for figure in ("change", "geometric_mean")] == [-0.4, -0.27]
    drivers = [(one["benchmark"], round(one["share"], 3)) for one in instructions["benchmarks"][:3]]
    assert drivers == [("scimark", 0.374), ("pyflate", 0.265), ("nbody", 0.224)]
    assert [caveat["kind"] for caveat in changes["caveats"]] == ["tier2"]
    assert not {"Object method cache misses", "Object method cache collisions"} & {m["name"] for m in changes["movers"]}
    # The first is an estimate. Sharing the deferred count out evenly gives 9,545,775, which must be within its bounds.
    ranked = ask("opportunities", work / "3.14")["opportunities"]
    assert [one["kind"] for one in ranked[:3]] == ["subscr array", "array int", "async generator send"]
    assert ranked[0]["at_least"] <= 9545775 <= ranked[0]["at_most"]
    assert [one["executions"] for one in ranked[1:3]] == [7052598, 5006841]
    dates = ["05-21", "05-28", "06-04"]
    for base, head in [(base, head) for base in dates for head in dates]:
        # These are totals of unlike numbers of processes, so only their rates compare.
        run(PYSTATS, "changes", published(base), published(head), "--allow", "instructions,allocations,gc")
    assert [step["commit"] for step in ask("series", *map(published, dates))["steps"]] == [
        "99b6418",
        "3a5be87",
        "eaff9c3",
    ]


def series(ghc: Path, folder: str) -> None:
    rows = csv.DictReader(io.StringIO(run(PYSTATS, "series", ghc / folder, "--format", "csv").stdout))
    ours = {(row["metric"], row["variant"], row["n"]): row for row in rows}
    for column in ("mean", "relative"):
        for row in csv.DictReader((ghc / f"expected-{column}.csv").read_text().splitlines()):
            expected, actual = float(row["value"]), ours[row["metric"], row["opt"], row["n"]][column]
            assert math.isclose(float(actual), expected, rel_tol=1e-12) if math.isfinite(expected) else not actual, row


def nightly_run(folder: Path) -> None:
    done = run(PYSTATS, "query", folder, "instructions", "--by-benchmark", "--strict", "--format", "json")
    assert not done.stderr, done.stderr
    assert len(json.loads(done.stdout)) == len(list(folder.glob("*-pystats-*.json")))


def nightly_history(results: Path) -> None:
    history = json.loads(run(PYSTATS, "series", results, "--metric", "instructions", "--format", "json").stdout)
    large = [event for event in history["events"] if abs(event["change"]) > 0.05]
    assert {(event["benchmark"], event["commit"][:7], round(event["change"], 3)) for event in large} == {
        ("typing_runtime_protocols", "c6fd7de", -0.176),
        ("regex_compile", "5c3555b", 0.211),
        ("regex_dna", "5c3555b", 0.231),
    }, large
    assert [one["benchmark"] for one in history["unstable"]] == ["logging"]


def variant(path: Path) -> None:
    causes = {"one-line": "--machine-readable", "delayed": "not counted", "not-counted-group": "not counted"}
    cause = causes.get(path.name.partition(".")[0])
    done = run(PYSTATS, "series", path, "--strict", status=2 if cause else 0)
    assert cause in done.stderr if cause else done.stdout


def cases(work: Path) -> Iterator[Case]:
    def folder(name: str) -> Path:
        whole, _, benchmark = name.rpartition("-")
        return work / name if (work / name).exists() else work / whole / benchmark

    for expected in sorted((REFERENCE / "expected").glob("*.md")):
        if expected.stem.startswith("published-"):
            dates = expected.stem.removeprefix("published-").split("--")
            yield expected.name, partial(same_report, expected, *map(published, dates))
        elif expected.stem != "report-2022":
            yield expected.name, partial(same_report, expected, *map(folder, expected.stem.split("--")))
    for expected in sorted((REFERENCE / "expected/3.15-sets").glob("*.md")):
        yield expected.name, partial(same_report, expected, *map(folder, expected.stem.split("--")))
    for benchmark in sorted(work.glob("3.15*/*/")):
        yield f"{benchmark.relative_to(work)} alone", partial(detected, benchmark, "3.15")
    yield "3.15-hook as 3.16", partial(detected, work / "3.15-hook", "3.16", "--python", "3.16")
    yield "removed-key", partial(detected, REFERENCE / "cases/removed-key", "3.16")
    yield "unknown-family", unknown_family
    yield "uop-variants", partial(uop_variants, work)
    yield "subinterpreters", partial(raced, work / "3.13-planted/subinterpreters")
    for expected in sorted((REFERENCE / "expected").glob("*.json")):
        yield expected.name, partial(same_json, expected, work / expected.stem)
        archive = REFERENCE / "dumps" / f"{expected.stem}.tar.xz"
        yield archive.name, partial(same_report, expected.with_suffix(".md"), archive)
    for date in ("05-21", "05-28", "06-04"):
        yield date, partial(same_report, published(date, ".md"), published(date), quiet=date != "06-04")
    for date in ("20230422", "05-07", "08-20"):
        yield date, partial(misfit_warns, date)
    yield "the script reads our JSON", partial(script_reads_ours, work)
    yield "05-28 against 06-04", partial(same_as_script, work, published("05-28"), published("06-04"))
    for benchmark in sorted((work / "3.12").iterdir()):
        yield f"3.12 {benchmark.name}", partial(same_as_script, work, benchmark)
    for table in sorted((REFERENCE / "versions").glob("*.json")):
        yield f"checkout {table.stem}", partial(checkout_tables, work, table)
    for path in sorted((work / "mishaps").iterdir()):
        yield path.name, partial(mishap, path)
    yield "answers", partial(answers, work)
    for results in sorted({path.parent for path in work.glob("results/*/*-pystats-*.json")}):
        yield results.name, partial(nightly_run, results)
    yield "the nightly history", partial(nightly_history, work / "results")
    for name in ("out", "raw"):
        yield f"series {name}", partial(series, work / "ghc", name)
    for path in sorted((work / "ghc/variants").iterdir()):
        yield path.name, partial(variant, path)


def main() -> int:
    passed = failed = 0
    with tempfile.TemporaryDirectory() as work:
        for archive in REFERENCE.glob("*/*.tar.xz"):
            with tarfile.open(archive) as tar:
                tar.extractall(work, filter="data")
        for name, check in cases(Path(work)):
            try:
                check()
                passed += 1
            except AssertionError as error:
                print(f"FAILED {name}: {error}")
                failed += 1
    print(f"reference: {passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
