"""pyperformance's benchmarks, and those of a manifest."""

import json

from support import in_both_modes

OWN = "--manifest", "MANIFEST", "--loops-from", "loops.json"


@in_both_modes
class Pyperformance:
    def test_two_plain_runs_are_equal_whatever_the_environment(self):
        names = "--pyperformance", "argparse,scimark_sor"
        self.collect(*names, "--keep-dumps", "kept", output="base.json")
        self.collect(*names, env={"PYTHONOPTIMIZE": "2", "COLUMNS": "20"})
        self.assertEqual(sorted(self.counts()), ["argparse", "scimark_sor"])
        self.assertEqual([self.counts("base.json"), self.counts("kept")], [self.counts()] * 2)
        self.pystats("changes", "kept", "run.json", "--same-benchmarks", "--fail-on", "instructions > +0%")

    def test_names(self):
        def listed(names):
            return self.pystats("collect", "--interpreter", self.interpreter, "--list", *names).stdout.split()

        self.assertEqual(len(listed([])), 124)
        aliases = "async_tree_none,fastapi_http,sqlglot_v2_normalize"
        self.assertEqual(listed(["--pyperformance", aliases]), ["async_tree", "fastapi", "sqlglot_v2"])
        self.assertEqual(listed(["--pyperformance=deepcopy"]), ["deepcopy_main", "deepcopy_memo", "deepcopy_reduce"])
        self.collect("--pyperformance", "many_optionals")
        self.assertEqual([*self.counts()], ["argparse"])
        self.collect("--pyperformance", "async_tree_nothing", output="none.json", status=2)
        self.assertFalse((self.folder / "none.json").exists())

    def test_calibrated_loops_are_remembered(self):
        # The second calibration would choose one loop.
        self.write_manifest("""
            def timed(loops):
                work(loops * 100_000)
                return 1 if os.path.exists("slow") else loops * 0.03
            pyperf.Runner().bench_time_func("own", timed)
        """)
        self.collect("--manifest", "MANIFEST")
        self.assert_work(3 * 4 * 100_000)
        self.write("slow")
        self.collect("--manifest", "MANIFEST")
        self.assert_work(3 * 4 * 100_000)
        self.collect(*OWN)
        self.assert_work(3 * 100_000)

    def test_a_jit_does_not_change_the_number_of_values(self):
        self.write_manifest("""
            sys._jit = type("Jit", (), {"is_enabled": lambda: True})
            pyperf.Runner().bench_func("own", work, 100_000)
        """)
        self.collect(*OWN)
        self.assert_work(3 * 100_000)
        self.assertIn('"values":"3"', json.dumps(json.loads((self.folder / "run.json").read_text())).replace(" ", ""))

    def test_workers_get_only_the_listed_variables(self):
        self.write_manifest("""
            pyperf.Runner().bench_func("own", work, 1000)
            open("seen", "w").write(" ".join(os.environ))
        """)
        environment = dict.fromkeys(["http_proxy", "COLUMNS", "PYTHON_JIT", "ASKED_FOR"], "0")
        self.collect(*OWN, "--inherit-environ", "ASKED_FOR", env=environment)
        self.assertEqual(
            set((self.folder / "seen").read_text().split()) & set(environment), {"PYTHON_JIT", "ASKED_FOR"}
        )

    def test_children_count_while_pyperf_measures_and_not_before(self):
        self.write_manifest("""
            import subprocess
            def children():
                subprocess.run([sys.executable, "-c", "x = 0\\nfor i in range(50_000): x = x ^ i"])
                if os.fork() == 0:
                    work(50_000)
                    os._exit(0)
                os.wait()
            children()
            pyperf.Runner().bench_func("own", children)
        """)
        self.collect(*OWN)
        self.assert_work(3 * 100_000)

    def test_processes_that_may_share_a_folder_take_turns(self):
        self.write_manifest("""
            import time
            def build():
                os.mkdir("build")
                time.sleep(0.1)
                os.rmdir("build")
            pyperf.Runner().bench_func("own", build)
        """)
        self.collect(*OWN, "-j2", repeats=2)
