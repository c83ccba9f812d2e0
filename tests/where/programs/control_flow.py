"""Each function whose name starts with `in_` runs `|` N times, while functions around it come and go."""

import asyncio
import sys
import threading
import time

N = 20_000


def in_generator():
    for number in range(N):
        yield number | 1


def in_consumer():
    for number in in_generator():
        _ = number | 1


def in_thrown_into():
    while True:
        try:
            yield
        except KeyError as error:
            _ = error.args[0] | 1


def in_thrower():
    generator = in_thrown_into()
    next(generator)
    for number in range(N):
        generator.throw(KeyError(number | 1))


def in_raiser(number):
    raise ValueError(number | 1)


def between(number):
    in_raiser(number)


def in_catcher():
    for number in range(N):
        try:
            between(number)
        except ValueError:
            _ = number | 1


def in_recursion(depth):
    return depth and in_recursion(depth - 1) | 1


async def in_first_task():
    for number in range(N):
        _ = number | 1
        await asyncio.sleep(0)


async def in_second_task():
    for number in range(N):
        await asyncio.sleep(0)
        _ = number | 1


async def tasks():
    await asyncio.gather(in_first_task(), in_second_task())


def in_busy_thread(start):
    start.wait()
    for number in range(N):
        _ = number | 1
        for _ in range(20):
            pass


def in_sleeping_thread(start):
    start.wait()
    for number in range(N):
        _ = number | 1
        if number in (100, 200, 5000):
            time.sleep(0.001)


def threads():
    sys.setswitchinterval(1e-5)
    start = threading.Barrier(2)
    both = [threading.Thread(target=target, args=[start]) for target in (in_busy_thread, in_sleeping_thread)]
    for thread in both:
        thread.start()
    for thread in both:
        thread.join()


sys.setrecursionlimit(2 * N)
in_consumer()
in_thrower()
in_catcher()
in_recursion(N)
asyncio.run(tasks())
threads()
