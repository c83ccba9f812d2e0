"""Each process's work is counted once, or the benchmark fails."""

from support import SCRIPTS, WORK, in_both_modes

CHILD = f"""
import os, signal, subprocess, sys, time
CHILD = {WORK + "work(100_000)"!r}
ABRUPT = CHILD + "; import os; os._exit(0)"
"""


@in_both_modes
class Children:
    def test_a_repeat_is_a_launch(self):
        self.collect(SCRIPTS / "helpers.py", "--", 300_000, 0, output="base.json", repeats=2)
        self.collect(SCRIPTS / "helpers.py", "--keep-dumps", "kept", "--", 600_000, 3, repeats=2)
        for head in "run.json", "kept":
            self.pystats("changes", "base.json", head, "--fail-on", "instructions > +90%", status=1)
            self.assertRegex(self.pystats(head).stdout, r"Number of data files\D*8")

    def test_pools(self):
        for method in "fork", "forkserver", "spawn", "futures":
            with self.subTest(method):
                self.collect(SCRIPTS / "pool.py", "--", method)
                self.assert_work(800_000)

    def test_no_worker_misses_its_sigterm(self):
        # Left to itself, one worker in ten or so sleeps through it, and the pool waits for good.
        source = """
            import multiprocessing
            for _ in range(50):
                with multiprocessing.get_context("fork").Pool(2) as pool: pool.map(abs, [1, 2, 3])
        """
        self.collect(self.write("pools.py", source), "--timeout", 120)

    def test_forked_and_detached_children(self):
        self.collect(SCRIPTS / "forks.py", SCRIPTS / "detached.py")
        self.assert_work(800_000)

    def test_children_with_their_own_environment_or_options(self):
        cases = {
            "empty_environment": "subprocess.run([sys.executable, '-c', CHILD], env={})",
            "own_path": "os.environ['PYTHONPATH'] = 'x'; subprocess.run([sys.executable, '-c', ABRUPT])",
            "shell": "subprocess.run(['/bin/sh', '-c', '\"$@\"', 'sh', sys.executable, '-c', CHILD], env={})",
            "isolated": "subprocess.run([sys.executable, '-X', 'utf8', '-Ic', CHILD])",
            "spawned": "os.waitpid(os.posix_spawn(sys.executable, [sys.executable, '-c', CHILD], {}), 0)",
            "before_exec": "work(100_000); os.execvp('true', ['true'])",
            "preexec": "subprocess.run(['true'], preexec_fn=lambda: work(100_000))",
            "own_umask": "subprocess.run([sys.executable, '-c', CHILD], umask=0o077)",
            "no_exit_functions": "import atexit; atexit._clear(); work(100_000)",
        }
        self.collect(*(self.write(f"{name}.py", CHILD, WORK, source) for name, source in cases.items()))
        self.assert_work(100_000)

    def test_sigterm_ends_a_child_as_it_would_have(self):
        source = """
            import multiprocessing
            def child(ready, has_handler):
                def handler(number, frame):
                    work(25_000)
                    signal.signal(number, signal.SIG_DFL)
                    os.kill(os.getpid(), number)
                assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
                if has_handler:
                    assert signal.signal(signal.SIGTERM, handler) is signal.SIG_DFL
                work(50_000 if has_handler else 25_000)
                ready.send(1)
                while True: time.sleep(1)
            context = multiprocessing.get_context("fork")
            def terminated(process):
                process.terminate()
                process.join()
                assert process.exitcode == -signal.SIGTERM, process.exitcode
            for has_handler in False, True:
                ours, theirs = context.Pipe()
                process = context.Process(target=child, args=(theirs, has_handler))
                process.start()
                ours.recv()
                terminated(process)
            # These get the signal before they have run any code.
            for _ in range(10):
                process = context.Process(target=time.sleep, args=(600,))
                process.start()
                terminated(process)
        """
        self.collect(self.write("term.py", CHILD, WORK, source), "--timeout", 120)
        self.assert_work(100_000)

    def test_the_programs_own_sitecustomize_runs(self):
        self.write("site/sitecustomize.py", WORK, "work(100_000)")
        source = "import sitecustomize, sys; assert sitecustomize.work and sys.path[1].endswith('/site'), sys.path"
        self.collect(self.write("app.py", source), env={"PYTHONPATH": "site"})
        self.assert_work(100_000)

    def test_lost_work_fails_the_benchmark(self):
        killed = self.write("killed.py", CHILD, "if os.fork() == 0: os.kill(os.getpid(), signal.SIGKILL)\nos.wait()")
        lingers = self.write("lingers.py", CHILD, "if os.fork() == 0: os.setsid(); time.sleep(600)")
        deaf = """
            child = subprocess.Popen([sys.executable, "-c", "import os; os.system('echo; exec sleep 600')"], stdout=-1)
            child.stdout.readline()
            child.terminate()
            child.wait()
        """
        said = self.collect(killed, lingers, self.write("deaf.py", CHILD, deaf), self.write("fine.py"), "-j4", status=2)
        self.assertIn("deaf: lost the work of 1 process", said)
        self.assertIn("killed: lost the work of 1 process", said)
        self.assertIn("lingers: left a child running", said)
        self.assertEqual([*self.counts()], ["fine"])
        self.assertIn("under python -I", self.collect("--name", "forks", "--", "-I", SCRIPTS / "forks.py", status=2))
        self.collect("--name", "alone", "--", "-I", self.write("alone.py", WORK, "work(100_000)"))
        self.assert_work(100_000)

    def test_crashes_timeouts_and_damaged_dumps_fail_their_benchmarks(self):
        # The limit cuts the dump short, as a full disk does.
        limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
        scripts = self.write("crash.py", "raise ValueError('on purpose')"), self.write("cut.py", limit)
        said = self.collect(*scripts, self.write("fine.py"), "--keep-dumps", "kept", status=2)
        for words in "ValueError: on purpose", "cut: left a damaged dump", "fine: done", "counted 1 benchmark":
            self.assertIn(words, said)
        self.collect(self.write("crash.py"), "fine.py", output="base.json")
        for run in "run.json", "kept":
            self.assertEqual([*self.counts(run)], ["fine"])
            self.assertIn("crash", self.pystats("changes", "base.json", run, "--check", status=2).stderr)
        said = self.collect(self.write("endless.py", "import time; time.sleep(600)"), "--timeout", 0.5, status=2)
        self.assertIn("endless: passed the timeout", said)
