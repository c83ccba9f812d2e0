"""Each function whose name starts with `in_` runs `|` N times, in some process."""

import multiprocessing
import os
import subprocess
import sys

N = 20_000


def in_parent():
    for number in range(N):
        _ = number | 1


def in_forked_child():
    for number in range(N):
        _ = number | 1


def in_subprocess():
    for number in range(N):
        _ = number | 1


def in_forked_pool(rounds):
    for number in range(rounds):
        _ = number | 1


def in_spawned_pool(rounds):
    for number in range(rounds):
        _ = number | 1


if sys.argv[1:] == ["subprocess"]:
    in_subprocess()
elif __name__ == "__main__":
    in_parent()
    if not os.fork():
        in_forked_child()
        os._exit(0)
    os.wait()
    subprocess.run([sys.executable, __file__, "subprocess"], check=True)
    for method, work in ("fork", in_forked_pool), ("spawn", in_spawned_pool):
        with multiprocessing.get_context(method).Pool(2) as pool:
            pool.map(work, [N // 4] * 4)
