"""Two runs of a script do the same work."""

import os
import py_compile
import subprocess

from support import INTERPRETER, SCRIPTS, WORK, in_both_modes


@in_both_modes
class SameWork:
    def test_each_repeat_has_its_own_fixed_hash_seed(self):
        for output in "a.json", "b.json":
            self.collect(SCRIPTS / "set_order.py", output=output, repeats=3)
        self.assertEqual(self.counts("a.json"), self.counts("b.json"))
        self.pystats("changes", "a.json", "b.json", "--check")
        script = self.write("seed.py", "import os; print(os.environ['PYTHONHASHSEED'], file=open('seeds', 'a'))")
        self.collect(script, repeats=2)
        self.collect(script, repeats=2, env={"PYTHONHASHSEED": "7"})
        self.assertEqual(set((self.folder / "seeds").read_text().split()), {"1", "2", "7"})

    def test_bytecode_beside_the_source_is_neither_read_nor_written(self):
        module = self.write("lib/module.py", WORK, "work(900_000)")
        compile_it = f"import py_compile; py_compile.compile({str(module)!r}, invalidation_mode=UNCHECKED)"
        unchecked = f"py_compile.{py_compile.PycInvalidationMode.UNCHECKED_HASH}"
        subprocess.run([INTERPRETER, "-Bc", compile_it.replace("UNCHECKED", unchecked)], check=True)
        self.write("lib/module.py", WORK, "work(100_000)")
        self.write("other.py")
        self.collect(self.write("app.py", "import module, other"), env={"PYTHONPATH": "lib"})
        self.assert_work(100_000)
        self.assertFalse((self.folder / "__pycache__").exists())

    def test_an_edit_that_keeps_size_and_time_is_seen(self):
        app = self.write("app.py", "import module")
        for turns in 100_000, 200_000:
            os.utime(self.write("module.py", WORK, f"work({turns})"), (1e9, 1e9))
            self.collect(app)
            self.assert_work(turns)

    def test_compiling_is_never_counted(self):
        app = self.write("app/app.py", "import module, sys; sys.dont_write_bytecode = True; import other")
        counts = []
        for environment in {"PYTHONDONTWRITEBYTECODE": "1"}, {}:
            for name in "app/module.py", "app/other.py":
                self.write(name, "x = 1\n" * 10)
            for _cold_and_warm in range(2):
                self.collect(app, env=environment)
                counts.append([self.counts(metric=metric) for metric in ("instructions", "allocations")])
        self.assertEqual(counts, counts[:1] * 4)
        # Compiling takes ten allocations for each line, at the least.
        self.write("app/other.py", "if 0: x = 1\n" * 5000)
        self.collect(app)
        self.assertLess(self.counts(metric="allocations")["app"], counts[0][1]["app"] + 10_000)

    def test_only_the_interpreters_variables_are_recorded(self):
        app = self.write("app.py")
        self.collect(app, output="base.json")
        self.collect(app, env={"PYTHONOPTIMIZE": "1", "PYTHON_TOKEN": "hidden-value", "TOKEN": "hidden-value"})
        self.assertNotIn("hidden-value", (self.folder / "run.json").read_text())
        self.assertIn("PYTHONOPTIMIZE", self.pystats("changes", "base.json", "run.json").stdout)
