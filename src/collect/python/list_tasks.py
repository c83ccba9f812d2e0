"""SCRIPT [ARGUMENT...] FILE: writes the benchmarks in a pyperf script to FILE, and runs none of them."""

import builtins
import importlib
import json
import os
import runpy
import sys
from typing import Any


def main() -> None:
    _, script, *arguments, answer_path = sys.argv
    tasks: list[dict[str, object]] = []

    def record(runner: Any, task: Any) -> None:
        tasks.append({"pyperf_name": task.name, "values": runner.args.values})

    pyperf: Any = importlib.import_module("pyperf")
    # Each of a Runner's bench_* methods ends in _main, in the order that --worker-task numbers them.
    pyperf.Runner._main = record
    # With a JIT, pyperf would take more values.
    pyperf.python_has_jit = lambda: False
    sys.argv = [script, *arguments]
    sys.path.insert(0, os.path.dirname(script))
    # In a real __main__ this name is the module, not its dict, and the sphinx benchmark relies on that.
    runpy.run_path(script, {"__builtins__": builtins}, run_name="__main__")
    with open(answer_path, "w", encoding="utf-8") as answer:
        json.dump(tasks, answer)


if __name__ == "__main__":
    main()
