"""Makes a process dump its own work exactly once, however it begins and ends, and logs that for process_log.rs.

Only modules that are built in or already loaded may be imported here: any other would be work taken from the program.
"""

import _thread
import atexit
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_signal = __import__("_signal")
set_handler, get_handler = _signal.signal, _signal.getsignal
SIGTERM, SIG_DFL = _signal.SIGTERM, _signal.SIG_DFL

LOG = os.path.join(os.environ["PYSTATS_LAUNCH"], "log")
FIRST_PID, MAIN_THREAD = os.getpid(), _thread.get_ident()
# 3.11 can neither dump on demand nor clear its counters.
CAN_DUMP = hasattr(sys, "_stats_dump")

# False in a pyperf worker, where pyperf switches counting on for each value that it measures.
counts_everything = os.environ["PYSTATS_LAUNCH_COUNTS"] == "everything"
# For each thread that is forking: its signal mask, and whether the child is to be counted.
forking: "dict[int, tuple[set[int], bool]]" = {}


def log(event: str, detail: object = "") -> None:
    try:
        file = os.open(LOG, os.O_WRONLY | os.O_APPEND)
    except OSError:
        # The missing entry fails the benchmark, which is better than an exception inside it.
        return
    try:
        os.write(file, os.fsencode(f"{event} {os.getpid()} {detail}\0"))
    finally:
        os.close(file)


def wrap(module_name: str, name: str, wrapper: "Callable[..., Any]") -> None:
    """Replaces a built-in function with `wrapper`, which gets the original as its first argument."""
    module = __import__(module_name)
    original = getattr(module, name)

    def replacement(*arguments: "Any", **keywords: "Any") -> "Any":
        return wrapper(original, *arguments, **keywords)

    # pickle finds a function by these.
    replacement.__module__, replacement.__name__, replacement.__qualname__ = module_name, name, name
    for holder in module, os:
        if getattr(holder, name, None) is original:
            setattr(holder, name, replacement)


def counts_children() -> bool:
    """Whether a child that is started now belongs to the counted work."""
    if counts_everything:
        return True
    frame = sys._current_frames().get(MAIN_THREAD)
    # pyperf measures inside this method.
    while frame and frame.f_code.co_name != "_compute_values":
        frame = frame.f_back
    return frame is not None


def begin(event: str = "start") -> None:
    if CAN_DUMP and get_handler(SIGTERM) == SIG_DFL:
        set_handler(SIGTERM, on_sigterm)
    log(event)
    if get_handler(SIGTERM) not in (on_sigterm, SIG_DFL):
        log("handler", "own")


def dump() -> None:
    """For a process that is about to end without finalizing the interpreter."""
    if CAN_DUMP and counts_everything:
        log("dump" if vars(sys)["_stats_dump"]() else "end")


def on_exit() -> None:
    if counts_everything:
        # The interpreter dumps late, after it has dropped all handlers. A pool's SIGTERM often comes just then.
        set_handler(SIGTERM, _signal.SIG_IGN)
        # A forked child has nothing to dump if the program had switched counting off.
        log("dump" if os.getpid() == FIRST_PID or not CAN_DUMP else "end")


def on_sigterm(number: int, _frame: object) -> None:
    # `collect` repeats the signal until this process has dumped.
    set_handler(number, _signal.SIG_IGN)
    dump()
    set_handler(number, SIG_DFL)
    _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [number])
    _signal.raise_signal(number)


def kill(original: "Callable[[int, int], None]", pid: int, number: int) -> None:
    if number == SIGTERM:
        log("terminate", pid)
    original(pid, number)


def before_fork() -> None:
    # Python forgets a signal that reaches the child before it runs Python code. A blocked signal waits.
    forking[_thread.get_ident()] = _signal.pthread_sigmask(_signal.SIG_BLOCK, [SIGTERM]), counts_children()


def after_fork() -> None:
    mask, _ = forking.pop(_thread.get_ident())
    _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)


def after_fork_in_child() -> None:
    global counts_everything
    _, counts_everything = forking[_thread.get_ident()]
    if counts_everything:
        begin("start" if CAN_DUMP else "copy")
    if CAN_DUMP:
        vars(sys)["_stats_clear"]()
    after_fork()


def exit_at_once(original: "Callable[[int], None]", status: int) -> None:
    dump()
    original(status)


def clear_exit_functions(original: "Callable[[], None]") -> None:
    original()
    atexit.register(on_exit)


def set_visible_handler(original: "Callable[[int, object], object]", number: int, handler: object) -> object:
    """To the program, our handler looks like the default action that it stands for."""
    if counts_everything and number == SIGTERM:
        log("handler", "default" if handler == SIG_DFL else "own")
        if CAN_DUMP and handler == SIG_DFL:
            handler = on_sigterm
    previous = original(number, handler)
    return SIG_DFL if previous is on_sigterm else previous


def get_visible_handler(original: "Callable[[int], object]", number: int) -> object:
    handler = original(number)
    return SIG_DFL if handler is on_sigterm else handler


def watch_compiling() -> None:
    """Logs each module that an import compiles, and sees that it is cached. An import from the cache pays nothing."""
    loader_class = sys.modules["_frozen_importlib_external"].SourceFileLoader
    original = loader_class.source_to_code

    def source_to_code(loader: "Any", data: object, path: str, *arguments: object, **keywords: object) -> object:
        # py_compile calls this too, and that is the program's own work.
        if sys._getframe(1).f_code.co_name == "get_code":
            if sys.dont_write_bytecode:
                sys.dont_write_bytecode = False
                try:
                    return loader.get_code(loader.name)
                finally:
                    sys.dont_write_bytecode = True
            log("compile", os.path.abspath(path))
        return original(loader, data, path, *arguments, **keywords)

    loader_class.source_to_code = source_to_code


def install() -> None:
    wrap("posix", "_exit", exit_at_once)
    wrap("posix", "kill", kill)
    wrap("atexit", "_clear", clear_exit_functions)
    wrap("_signal", "signal", set_visible_handler)
    wrap("_signal", "getsignal", get_visible_handler)
    # Registered first, these run last before a fork or an exit, and first after a fork.
    os.register_at_fork(before=before_fork, after_in_parent=after_fork, after_in_child=after_fork_in_child)
    atexit.register(on_exit)
    if counts_everything:
        begin()
    watch_compiling()
