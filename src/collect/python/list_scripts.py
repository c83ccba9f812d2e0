"""[MANIFEST] FILE: writes the benchmark scripts of a manifest, or of pyperformance, and their groups to FILE."""

import importlib
import importlib.metadata
import json
import os
import sys


def main() -> None:
    *given, answer_path = sys.argv[1:]
    built_in = importlib.import_module("pyperformance").DATA_DIR + os.sep
    # pyperformance's command prints names only, so this reads its manifest the way that command does.
    manifest = importlib.import_module("pyperformance._manifest").load_manifest(
        os.path.abspath(given[0]) if given else None
    )
    groups = {group: {member.name for member in manifest.resolve_group(group)} for group in manifest.groups}
    scripts = []
    for benchmark in manifest.benchmarks:
        requirements = benchmark.requirements_lockfile
        script = {
            "name": benchmark.name,
            "groups": sorted({group for group in groups if benchmark.name in groups[group]} | set(benchmark.tags)),
            "path": benchmark.runscript,
            "arguments": list(benchmark.extra_opts),
            "requirements": requirements if requirements and os.path.isfile(requirements) else None,
            "is_supported": ".".join(map(str, sys.version_info[:3])) in benchmark.python,
            "is_built_in": benchmark.runscript.startswith(built_in),
        }
        scripts.append(script)
    with open(answer_path, "w", encoding="utf-8") as answer:
        json.dump({"version": importlib.metadata.version("pyperformance"), "scripts": scripts}, answer)


if __name__ == "__main__":
    main()
