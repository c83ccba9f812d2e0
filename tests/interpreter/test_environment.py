"""The cached environment is reused while it can be, and never stale. Installing is slow, so modes alternate."""

import os
import subprocess

from support import HAS_NAMESPACES, INTERPRETER, WORK, Case

# Just enough of pyperformance for `collect`.
MANIFEST = """
    import os, types
    class Manifest:
        groups = ["all"]
        benchmarks = [types.SimpleNamespace(
            name="own", tags=[], runscript=os.path.join(os.path.dirname(__file__), "own.py"),
            extra_opts=[], requirements_lockfile=None, python=type("Any", (), {"__contains__": lambda *_: True})())]
        def resolve_group(self, name): return self.benchmarks
    def load_manifest(path): return Manifest()
"""


class Environment(Case):
    def write_benchmark(self, turns):
        run = f"import pyperf; pyperf.Runner().bench_func('own', work, {turns})"
        self.write("package/pyperformance/own.py", WORK, run)

    def installs(self, turns):
        """Whether a run, which must count these turns, installs pyperformance."""
        self.isolation = "private" if self.isolation == "shared" and HAS_NAMESPACES else "shared"
        arguments = "--pyperformance", "own", "--pyperformance-package", "./package", "--loops-from", "loops.json"
        said = self.collect(*arguments, env={"PYSTATS_CACHE": str(self.folder / "cache")})
        self.assert_work(3 * turns)
        return "installing pyperformance" in said

    def append(self, file, text):
        """Replaces a link into the shared tree with a longer file."""
        contents = file.read_bytes()
        file.unlink()
        file.write_bytes(contents + text.encode())
        file.chmod(0o755)

    def test_edits_rebuilds_and_damage(self):
        tree = self.folder / "cpython"
        subprocess.run(["cp", "--recursive", "--symbolic-link", INTERPRETER.parent, tree], check=True)
        self.interpreter = tree / "python"
        self.append(self.interpreter, "")
        project = '[project]\nname = "pyperformance"\nversion = "0"\ndependencies = ["pyperf==2.10.0"]'
        self.write("package/pyproject.toml", project, '[tool.setuptools]\npackages = ["pyperformance"]')
        self.write("package/pyperformance/__init__.py", "import os; DATA_DIR = os.path.dirname(__file__)")
        self.write("package/pyperformance/_manifest.py", MANIFEST)
        self.write("loops.json", '{"benchmarks": [{"metadata": {"name": "own", "loops": 1}}]}')
        self.write_benchmark(100_000)
        self.assertTrue(self.installs(100_000))

        # A rebuild keeps the environment, but not the bytecode.
        self.append(self.interpreter, "another build")
        self.assertFalse(self.installs(100_000))
        self.assertEqual(len([*self.folder.glob("cache/bytecode/*/pyc")]), 2)

        os.remove(next(self.folder.glob("cache/environments/*/venv/lib/*/site-packages/pyperf/_runner.py")))
        self.assertTrue(self.installs(100_000))

        self.write_benchmark(200_000)
        self.assertTrue(self.installs(200_000))

        self.append(tree / "Include/object.h", "/* Another ABI. */")
        self.assertTrue(self.installs(200_000))
