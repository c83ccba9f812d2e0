"""What the tests of `collect` with a real interpreter share. `.ci/collect` runs them."""

import json
import os
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

PYSTATS = os.environ["PYSTATS"]
INTERPRETER = Path(os.environ["PYSTATS_INTERPRETER"])
SCRIPTS = Path(__file__).resolve().parents[2] / "testdata/collect/scripts"
BINARY_OPS = "opcode[BINARY_OP].execution_count"
# One BINARY_OP for each turn.
WORK = "def work(turns):\n    x = 0\n    for i in range(turns): x = x ^ i\n"
HAS_NAMESPACES = subprocess.run("unshare --map-root-user --mount true", shell=True, capture_output=True).returncode == 0


def in_both_modes(cases):
    """Turns a class of tests into one test case for each mode of isolation."""
    module = vars(__import__(cases.__module__))
    for mode in "private", "shared":
        name = cases.__name__ + mode.title()
        case = type(name, (cases, Case), {"isolation": mode, "__module__": cases.__module__})
        module[name] = unittest.skipIf(mode == "private" and not HAS_NAMESPACES, "namespaces are forbidden")(case)


class Case(unittest.TestCase):
    """Each test runs in an empty folder."""

    isolation = "auto"
    interpreter = INTERPRETER

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, *parts):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(map(textwrap.dedent, parts)))
        return file

    def pystats(self, *arguments, status=0, env=None, **options):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
        environment.update(env or {})
        command = [PYSTATS, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, **options)
        self.assertEqual(done.returncode, status, f"{arguments}\n{done.stdout}{done.stderr}")
        return done

    def collect_arguments(self, *arguments, output="run.json", repeats=1):
        common = ["--interpreter", self.interpreter, "--isolation", self.isolation, "--processes", repeats]
        return [*map(str, ["collect", *common, "-o", output, *arguments])]

    def collect(self, *arguments, output="run.json", repeats=1, **options):
        """Returns what it said on standard error."""
        return self.pystats(*self.collect_arguments(*arguments, output=output, repeats=repeats), **options).stderr

    def counts(self, run="run.json", metric="instructions"):
        rows = json.loads(self.pystats("query", run, metric, "--by-benchmark", "--format", "json").stdout)
        return {row["benchmark"]: row["value"] for row in rows}

    def assert_work(self, turns, run="run.json"):
        """Each benchmark did this many turns of WORK, and the little that start-up adds."""
        counts = self.counts(run, BINARY_OPS)
        self.assertTrue(counts)
        for name, count in counts.items():
            self.assertTrue(turns <= count < turns + 25_000, f"{name}: {count}")

    def write_manifest(self, source, requirements=None):
        """Makes MANIFEST, for one pyperf script named `own`."""
        self.write("MANIFEST", "[benchmarks]\n\nname\tmetafile\nown\t<local>\n")
        self.write("bm_own/pyproject.toml", '[project]\nname = "own"\nversion = "1"\n[tool.pyperformance]\n')
        self.write("bm_own/run_benchmark.py", "import os, pyperf, sys", WORK, source)
        if requirements:
            self.write("bm_own/requirements.txt", requirements)
        self.write("loops.json", '{"benchmarks": [{"metadata": {"name": "own", "loops": 1}}]}')
