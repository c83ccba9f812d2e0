"""Sees that a child is counted even if the program gives it an environment of its own, or starts it with -I or -E."""

import os
import sys

import _pystats_process as process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping
    from typing import Any

    Environment = Mapping[bytes, bytes]

# Positions among the arguments of _posixsubprocess.fork_exec, the same from 3.11 to 3.15.
ARGV, EXECUTABLES, ENVIRONMENT, PREEXEC = 0, 1, 5, 21

# Variables that a child must have, and lists of paths that must hold ours.
variables: "dict[bytes, bytes]" = {}
path_lists: "dict[bytes, bytes]" = {}


def completed(environment: "Environment") -> "Environment":
    """The same object if it lacks nothing."""
    missing = {name: value for name, value in variables.items() if name not in environment}
    for name, ours in path_lists.items():
        paths = environment.get(name)
        if not paths:
            missing[name] = ours
        elif not paths.startswith(ours):
            missing[name] = ours + b":" + paths
    if not process.counts_everything:
        missing.update({b"PYSTATS_LAUNCH_COUNTS": b"everything", b"PYTHONSTATS": b"1"})
    return {**environment, **missing} if missing else environment


def skips_hook(argv: "list[str]") -> bool:
    """Whether Python, given this command line, would run a program without importing sitecustomize."""
    letters = ""
    words = iter(argv[1:])
    for word in words:
        if not word.startswith("-") or word.startswith("--") or word == "-":
            break
        for index, letter in enumerate(word[1:], 2):
            letters += letter
            # These take a value: the rest of the word, or else the next word.
            if letter in "cmWX":
                if index == len(word):
                    next(words, None)
                break
        if letters[-1] in "cm":
            break
    return not set(letters).isdisjoint("IES") and set(letters).isdisjoint("hV")


def is_this_python(candidates: "Iterable[Any]") -> bool:
    found = next((path for path in candidates if os.path.exists(path)), None)
    return found is not None and os.path.samefile(found, sys.executable)


def prepared(executables: "Iterable[Any]", argv: "Any", environment: "Any") -> "tuple[Any, Environment | None]":
    """The command line and the environment to start a child with. None stands for this process's environment."""
    if not process.counts_children():
        return argv, environment
    words = [os.fsdecode(word) for word in argv]
    # When pyperf times a command, it tells its own wrapper what to count.
    if not process.counts_everything and "--hook" in words:
        return argv, environment
    if skips_hook(words) and is_this_python(executables):
        argv = [argv[0], "-X", "pystats", "-X", f"pycache_prefix={sys.pycache_prefix}", *argv[1:]]
        process.log("unhooked")
    if environment is None:
        environment = completed(os.environb)
        return argv, None if environment is os.environb else environment
    return argv, completed({os.fsencode(name): os.fsencode(value) for name, value in environment.items()})


def fork_exec(original: "Callable[..., int]", *given: "Any") -> int:
    arguments = list(given)
    entries, preexec = given[ENVIRONMENT], given[PREEXEC]
    environment = None if entries is None else dict(entry.split(b"=", 1) for entry in entries)
    arguments[ARGV], complete = prepared(given[EXECUTABLES], given[ARGV], environment)
    if complete is not None:
        arguments[ENVIRONMENT] = [name + b"=" + value for name, value in complete.items()]

    def preexec_and_dump() -> None:
        try:
            preexec()
        finally:
            process.dump()
            process.log("end")

    if preexec:
        arguments[PREEXEC] = preexec_and_dump
    return original(*arguments)


def posix_spawn(original: "Callable[..., int]", path: "Any", argv: "Any", env: "Any", **options: "Any") -> int:
    argv, complete = prepared([path], argv, env)
    return original(path, argv, complete, **options)


def execve(original: "Callable[..., None]", path: "Any", argv: "Any", env: "Any") -> None:
    argv, complete = prepared([path], argv, env)
    process.dump()
    try:
        original(path, argv, complete)
    finally:
        # It failed, as it does for each wrong folder on PATH, and this process goes on.
        if process.CAN_DUMP and process.counts_everything:
            process.log("start")


def execv(_original: object, path: "Any", argv: "Any") -> None:
    os.execve(path, argv, os.environb)


def install(hook_folder: str) -> None:
    for name, value in os.environb.items():
        if name.startswith((b"PYSTATS_LAUNCH", b"PYSTATS_WATCH")):
            variables[name] = value
        elif name in (b"PYTHONSTATS", b"PYTHONHASHSEED", b"PYTHONPYCACHEPREFIX"):
            variables[name] = value
        elif name in (b"LD_PRELOAD", b"DYLD_INSERT_LIBRARIES"):
            path_lists[name] = value
    path_lists[b"PYTHONPATH"] = os.fsencode(hook_folder)
    process.wrap("_posixsubprocess", "fork_exec", fork_exec)
    process.wrap("posix", "posix_spawn", posix_spawn)
    process.wrap("posix", "posix_spawnp", posix_spawn)
    process.wrap("posix", "execve", execve)
    process.wrap("posix", "execv", execv)
