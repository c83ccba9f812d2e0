"""A launch gets its own dumps and no others, and notices nothing of that."""

import os
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support import PYSTATS, WORK, Case, in_both_modes


def wait_for(file):
    deadline = time.monotonic() + 120
    while not file.exists():
        assert time.monotonic() < deadline, f"no {file}"
        time.sleep(0.01)


@in_both_modes
class Isolation:
    def test_the_users_umask_holds(self):
        self.collect(self.write("app.py", "open('secret', 'w').close()"), umask=0o077)
        self.assertEqual(stat.S_IMODE((self.folder / "secret").stat().st_mode), 0o600)

    def test_an_orphan_of_a_killed_run_stays_out_of_the_next(self):
        orphan = """
            import atexit, os, time
            if os.fork() == 0:
                work(500_000)
                open("ready", "w").close()
                deadline = time.monotonic() + 120
                while not os.path.exists("go") and time.monotonic() < deadline: time.sleep(0.01)
                import sys; sys._stats_dump()
                open("dumped", "w").close()
            else:
                os.wait()
        """
        command = [PYSTATS, *self.collect_arguments(self.write("orphan.py", WORK, orphan))]
        with subprocess.Popen(command, cwd=self.folder, env={**os.environ, "TMPDIR": str(self.folder)}) as first:
            wait_for(self.folder / "ready")
            first.kill()
        waits = "import os, time\nopen('go', 'w').close()\nwhile not os.path.exists('dumped'): time.sleep(0.01)"
        self.collect(self.write("next.py", WORK, waits, "work(100_000)"), "--timeout", 120)
        self.assert_work(100_000)

    def test_other_peoples_dumps_are_left_alone(self):
        os.makedirs("/tmp/py_stats", exist_ok=True)
        app = self.write("app.py", WORK, "work(100_000)")
        self.collect(app, "--keep-dumps", "kept")
        dump = next((self.folder / "kept/app").iterdir()).read_bytes()
        with tempfile.NamedTemporaryFile(suffix=".txt", dir="/tmp/py_stats") as foreign:
            Path(foreign.name).write_bytes(dump)
            self.collect(app)
            self.assertEqual(Path(foreign.name).read_bytes(), dump)
        self.assert_work(100_000)

    def test_benchmarks_run_at_the_same_time(self):
        # Neither can end unless the other is running. The first run caches all that they import.
        self.collect(self.write("warm.py"))
        os.mkfifo(self.folder / "pipe")
        scripts = self.write("reads.py", "open('pipe', 'rb').read()"), self.write("writes.py", "open('pipe', 'wb')")
        self.collect(*scripts, "-j2", "--timeout", 60)

    def test_a_temporary_folder_with_a_space(self):
        (self.folder / "a b").mkdir()
        self.collect(self.write("app.py", WORK, "work(100_000)"), env={"TMPDIR": str(self.folder / "a b")})
        self.assert_work(100_000)

    def test_dumps_that_cannot_be_kept_do_not_lose_the_run(self):
        # Once the run has begun, this takes the place of its folder.
        self.collect(self.write("app.py", "open('kept/app', 'w').close()"), "--keep-dumps", "kept", status=2)
        self.assertEqual([*self.counts()], ["app"])


class Refusals(Case):
    isolation = "shared"

    def test_shared_isolation_says_that_it_needs_a_compiler(self):
        self.assertIn("no C compiler", self.collect(self.write("app.py"), env={"CC": "missing-cc"}, status=2))

    def test_an_ordinary_python_is_refused(self):
        self.interpreter = sys.executable
        self.assertIn("without --enable-pystats", self.collect(self.write("app.py"), status=2))
