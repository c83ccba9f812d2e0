"""Collects functions with a real interpreter, from programs whose counts are known. `.ci/where` runs this."""

import functools
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

PYSTATS, TREE = os.environ["PYSTATS"], Path(os.environ["CPYTHON"])
PROGRAMS = Path(__file__).parent / "programs"
N = 20_000
# Generic executions also count each attempt to specialize, which `deferred` does not.
ORS = "opcode[BINARY_OP].specialization.deferred"


def pystats(*arguments, status=0, **environment):
    done = subprocess.run([PYSTATS, *map(str, arguments)], capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def collect(output, *arguments, tree=TREE, **options):
    printed = pystats("collect", "--interpreter", tree / "python", "-o", output, *arguments, **options)
    return printed if options.get("status") else output


@functools.cache
def run_of(program):
    return collect(f"{program}.json", PROGRAMS / f"{program}.py", "--functions", "--processes", 1)


def where(*arguments):
    return json.loads(pystats("where", *arguments, "--format", "json"))


def functions(run, metric):
    return {row["function"]: row for row in reversed(where(run, metric)["functions"])}


def total(run, metric):
    return int(pystats("query", run, metric, "--format", "value"))


def copy_of_tree(name, *also_linked):
    tree = Path(name).resolve()
    tree.mkdir()
    shutil.copy(TREE / "python", tree)
    for linked in "pybuilddir.txt", "build", "Modules", "Makefile", *also_linked:
        (tree / linked).symlink_to(TREE / linked)
    return tree


def line_of(program, text):
    return (PROGRAMS / f"{program}.py").read_text().splitlines().index(text) + 1


class KnownCounts(unittest.TestCase):
    def test_instructions_calls_and_allocations_go_to_the_function_that_made_them(self):
        run = run_of("loops")
        # RESUME and RETURN_CONST.
        self.assertEqual(functions(run, "instructions")["leaf"]["value"], 2 * N)
        self.assertEqual(functions(run, "calls")["caller"]["value"], N)
        allocations = functions(run, "allocations")
        self.assertAlmostEqual(allocations["allocates"]["value"], N, delta=3)
        self.assertNotIn("far_return", allocations)
        self.assertEqual(where(run, "gc-visits")["functions"][0]["function"], "collects")

    def test_a_failure_kind_leads_to_its_line(self):
        run = run_of("loops")
        site = {"line": line_of("loops", "        final = items[-1]"), "column": 16}
        site |= {"instruction": "BINARY_SUBSCR", "executions": N}
        for counter in "execution_count", "specialization.failure_kinds[out of range]":
            top = where(run, f"opcode[BINARY_SUBSCR].{counter}")["functions"][0]
            self.assertEqual((top["function"], top["file"], top["sites"]), ("last", "loops.py", [site]))
        self.assertIn("final = items[-1]", pystats("where", run, "opcode[BINARY_SUBSCR].execution_count"))
        self.assertIn("last (loops.py:", pystats("explain", run, "out of range"))

    def test_misses_list_their_candidates(self):
        run, metric = run_of("loops"), "opcode[LOAD_ATTR].specialization.miss"
        top = where(run, metric)["functions"][0]
        self.assertEqual((top["function"], top["sites_are_candidates"]), ("sides", True))
        self.assertEqual([site["line"] for site in top["sites"]], [line_of("loops", "        side = thing.side")])
        self.assertEqual(top["value"], total(run, "opcode[LOAD_ATTR_INSTANCE_VALUE].specialization.miss"))

    def test_generators_exceptions_recursion_coroutines_threads_and_children(self):
        for program in "control_flow", "children":
            found = functions(run_of(program), ORS)
            source = (PROGRAMS / f"{program}.py").read_text()
            for name in (rest.split("(")[0] for rest in source.split("def ") if rest.startswith("in_")):
                with self.subTest(name):
                    # A subtraction beside the `|` takes one execution to warm up.
                    self.assertAlmostEqual(found[name]["value"], N, delta=1)
                    self.assertEqual(found[name]["sites"][0]["executions"], N)

    def test_functions_add_up_to_the_runs_own_counts(self):
        for metric in "instructions", "calls", "allocations", "GC[0] object visits":
            found = where(run_of("loops"), metric)
            self.assertEqual(found["total"], total(run_of("loops"), metric))
            self.assertEqual(found["total"] - found["unaccounted"], sum(row["value"] for row in found["functions"]))
            self.assertLess(abs(found["unaccounted"] - found["outside_functions"]), 0.005 * found["total"], metric)

    def test_watching_leaves_the_runs_own_counts_alone(self):
        plain = collect("plain.json", PROGRAMS / "loops.py", "--processes", 1)
        for metric in "instructions", "opcode[RESUME_CHECK].execution_count":
            self.assertEqual(total(plain, metric), total(run_of("loops"), metric))

    def test_shared_isolation_and_kept_dumps_give_the_same_functions(self):
        options = ["--functions", "--processes", 1, "--isolation", "shared", "--keep-dumps", "kept"]
        shared = collect("shared.json", PROGRAMS / "loops.py", *options)
        self.assertEqual(where("kept", "calls")["functions"], where(shared, "calls")["functions"])
        self.assertEqual(functions(shared, "calls")["caller"]["value"], N)

    def test_a_large_run_keeps_what_matters_within_its_bound(self):
        run = run_of("many")
        parts = json.loads(Path(run).read_text())["_pystats_parts"]
        self.assertLess(len(json.dumps(parts[0]["functions"], separators=(",", ":"))), 100_000)
        found = where(run, ORS)
        self.assertEqual((found["functions"][0]["function"], found["functions"][0]["value"]), ("hot", 100_000))
        stacks = pystats("where", run, ORS, "--format", "folded").splitlines()
        self.assertEqual(sum(int(line.split()[-1]) for line in stacks), found["total"] - found["unaccounted"])

    def test_no_path_and_no_source_is_saved(self):
        saved = Path(run_of("children")).read_text()
        for text in str(Path.home()) + "/", str(PROGRAMS), "number | 1":
            self.assertNotIn(text, saved)
        self.assertIn('"multiprocessing/pool.py"', saved)

    def test_a_missing_compiler_or_header_is_an_error_before_anything_runs(self):
        program = ["--functions", "--name", "marks", "--", "-c", "open('ran', 'w')"]
        self.assertIn("compiler", collect("none.json", *program, status=2, CC="no-such-cc"))
        bare = copy_of_tree("bare", "Lib")
        self.assertIn("headers are missing", collect("none.json", *program, tree=bare, status=2))
        self.assertFalse(Path("ran").exists())


class SlowedLibrary(unittest.TestCase):
    def test_a_slower_function_in_re_is_named(self):
        tree = copy_of_tree("slowed", "Include", "pyconfig.h")
        shutil.copytree(TREE / "Lib", tree / "Lib", ignore=shutil.ignore_patterns("test"))
        script = Path("compiles.py")
        script.write_text("import re\nfor n in range(300):\n    re.compile(f'(a|b{n})[c-f]+x')\n")
        base = collect("base.json", script, "--functions", tree=tree)
        compiler = tree / "Lib/re/_compiler.py"
        start = "def _compile_charset(charset, flags, code):\n"
        compiler.write_text("\n\n" + compiler.read_text().replace(start, start + "    for _ in range(500): pass\n"))
        head = collect("head.json", script, "--functions", tree=tree)

        top, *others = where(base, head, "instructions")["functions"]
        self.assertEqual((top["function"], top["file"]), ("_compile_charset", "re/_compiler.py"))
        self.assertEqual(top["effect"], top["head"] - top["base"])
        self.assertLess(sum(abs(row["effect"]) for row in others), 0.01 * top["effect"])
        done = subprocess.run([PYSTATS, "changes", base, head, "--check"], capture_output=True, text=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn("_compile_charset", done.stdout)


if __name__ == "__main__":
    unittest.main()
