"""Writes what compiling the watcher for this interpreter takes, as JSON, to the file named last."""

import dis
import json
import opcode
import os
import sys
import sysconfig


def opcodes_header() -> str:
    """The text of opcodes.h: each opcode's name, and what the watcher has to do with it."""
    numbers: dict[str, int] = vars(dis)["_all_opmap"]
    roles = {"RESUME": "PLAIN_RESUME"}
    for family, members in vars(opcode)["_specializations"].items():
        if family == "RESUME":
            roles.update(dict.fromkeys(members, "PLAIN_RESUME"))
        # 3.12 lists its superinstructions as families too.
        elif any("__" not in member for member in members):
            roles[family] = "FAMILY"
            roles.update({member: "GENERAL_FORM" if member.endswith("_GENERAL") else "FORM" for member in members})
    names = ", ".join(f'[{number}] = "{name}"' for name, number in numbers.items() if number < 256)
    listed_roles = ", ".join(f"[{numbers[name]}] = {role}" for name, role in roles.items())
    # Each is named after its two halves. The list ends in zeros, since C has no empty array.
    fused = "".join(
        "{{{}, {}, {}}}, ".format(*(numbers[part] for part in [*name.split("__"), name]))
        for name in numbers
        if "__" in name
    )
    return (
        "enum Role { OTHER, FAMILY, FORM, GENERAL_FORM, PLAIN_RESUME };\n"
        f"enum {{ OPCODE_RETURN_GENERATOR = {numbers['RETURN_GENERATOR']} }};\n"
        f"static const char *const OPCODE_NAMES[256] = {{{names}}};\n"
        f"static const enum Role OPCODE_ROLES[256] = {{{listed_roles}}};\n"
        f"static const struct {{ int first, second, both; }} SUPERINSTRUCTIONS[] = {{{fused}{{0}}}};\n"
    )


def main() -> None:
    flags: str = sysconfig.get_config_var("PY_CORE_CFLAGS") or ""
    answer = {
        "opcodes_header": opcodes_header(),
        # configure passes these outside pyconfig.h, and the headers' structs can depend on them.
        "macros": [flag for flag in flags.split() if flag.startswith("-D_Py_")],
        "is_free_threaded": bool(sysconfig.get_config_var("Py_GIL_DISABLED")),
        # For a build that runs in place, sysconfig names the folder that the library would be installed in.
        "standard_library": os.path.dirname(dis.__file__),
    }
    with open(sys.argv[-1], "w", encoding="utf-8") as out:
        json.dump(answer, out)


if __name__ == "__main__":
    main()
