"""Far more functions and call stacks than a run has room for, and a chain of calls that is deeper than any stack."""

import sys

FUNCTIONS = 3000
sys.setrecursionlimit(2 * FUNCTIONS)
for number in range(FUNCTIONS):
    exec(f"def generated_{number}():\n for i in range({number % 100}): i | 1\n generated_{number + 1}()")


def hot():
    for number in range(100_000):
        _ = number | 1


globals()[f"generated_{FUNCTIONS}"] = hot
globals()["generated_0"]()
