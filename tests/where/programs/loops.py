"""Each function does a known amount of one thing."""

import gc

N = 20_000


class Left:
    def __init__(self):
        self.side = 1


class Right:
    def __init__(self):
        self.other = self.side = 2


def last(items):
    for _ in range(N):
        first = items[0]
        final = items[-1]
    return first, final


def sides(things):
    for thing in things:
        side = thing.side
    return side


def leaf():
    return None


def caller(rounds):
    for _ in rounds:
        leaf()


def far_return(number):
    # The interpreter allocates an int for an event this far into a function.
    if number:
        print(number, number), print(number, number), print(number, number), print(number, number), print(number)
        print(number, number), print(number, number), print(number, number), print(number, number), print(number)
        print(number, number), print(number, number), print(number, number), print(number, number), print(number)


def allocates(rounds):
    for _ in rounds:
        object()
        far_return(0)


def collects():
    gc.collect()


last([1, 2])
sides([Left(), Right()] * N)
caller([None] * N)
allocates([None] * N)
collects()
