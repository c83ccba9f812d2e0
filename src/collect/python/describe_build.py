"""Writes facts about this interpreter to the file named last.

This runs without cached bytecode, so it avoids modules that are slow to compile: json and platform import re.
"""

import os
import sys
import sysconfig


def setting(name: str) -> str:
    return str(sysconfig.get_config_var(name) or "")


def source_tree() -> "str | None":
    """The tree that this was built from, unless it has moved on to another version since."""
    for tree in setting("srcdir"), setting("abs_srcdir"):
        try:
            with open(os.path.join(tree, "Include", "patchlevel.h"), encoding="utf-8") as header:
                if tree and f'"{sys.version.split()[0]}"' in header.read():
                    return os.path.abspath(tree)
        except OSError:
            continue
    return None


def library() -> "str | None":
    """The libpython that is loaded, if there is one."""
    name = os.path.basename(setting("INSTSONAME"))
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="replace") as maps:
            candidates = [line.split(None, 5)[-1].rstrip("\n") for line in maps]
    except OSError:
        beside = os.path.join(os.path.dirname(os.path.realpath(sys.executable)), name)
        candidates = [
            beside,
            os.path.join(setting("PYTHONFRAMEWORKPREFIX") or setting("LIBDIR"), setting("INSTSONAME")),
        ]
    return next((path for path in candidates if os.path.basename(path) == name and os.path.isfile(path)), None)


def include_folders() -> "list[str]":
    tree = source_tree() if sysconfig.is_python_build() else None
    headers = os.path.join(tree, "Include") if tree else sysconfig.get_path("include")
    return sorted({headers, os.path.dirname(sysconfig.get_config_h_filename())})


def to_json(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{to_json(key)}:{to_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(to_json, value)) + "]"
    if isinstance(value, str):
        return str(__import__("_json").encode_basestring_ascii(value))
    return "null" if value is None else str(value).lower()


def main() -> None:
    facts = {
        "version": sys.version.split()[0],
        "full_version": sys.version,
        "executable": os.path.realpath(sys.executable),
        "library": library(),
        "extension_suffix": setting("EXT_SUFFIX"),
        "configure_flags": setting("CONFIG_ARGS"),
        "c_compiler": setting("CC").split(),
        "include_folders": include_folders(),
        "revision": getattr(sys, "_git", [""])[-1],
        "source_tree": source_tree(),
        "can_switch_counting": hasattr(sys, "_stats_on"),
        "counts": hasattr(sys, "_stats_on") or bool(setting("Py_STATS")),
    }
    with open(sys.argv[-1], "w", encoding="utf-8") as answer:
        answer.write(to_json(facts))
    # Dumps are not yet kept apart from other people's, and an ordinary exit might write one.
    os._exit(0)


if __name__ == "__main__":
    main()
