"""What the checker says and does when a kernel or a wait lasts long."""

import os
import signal
import subprocess
import unittest

from checking import BUILD, CLEAT, SCENARIOS, CheckTest

ENDLESS = "kernel void spin(volatile global int *flag) { while (!*flag); }"
WAIT = (SCENARIOS, "one_of_two_user_events_is_set", "faulty")


class Timeouts(CheckTest):
    def test_an_unchecked_kernel_ends_the_program(self):
        (self.folder / "k.cl").write_text(ENDLESS)
        run = (CLEAT, "run", "k.cl", "--global", "1", "flag=zeros:1")
        done = self.check("timeout", "60", *run, flags=["--timeout=0.3", "--checks=none"])
        self.assertIn("kernel `spin` has not ended", self.only_finding(done)["message"])
        self.assertIn("the checker ended the program: a kernel did not end", done.stderr)
        self.assertEqual(done.returncode, 1)

    def test_an_ended_program_fails_the_run(self):
        flags = ["--timeout=0.1", "--disable=hang", "--fail-on=never"]
        done = self.check("sh", "-c", '"$@"; true', "sh", *WAIT, flags=flags)
        self.assertEqual((done.findings, done.returncode), ([], 1))
        self.assertIn("the checker ended the program", done.stderr)


class Progress(CheckTest):
    def test_a_long_wait_is_named_and_again_on_ctrl_c(self):
        env = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}
        said = r"after 1\d s, clWaitForEvents .* user event .* \(.*hang_scenarios.c:\d+\)"
        with subprocess.Popen(
            [CLEAT, "check", *WAIT], stderr=subprocess.PIPE, text=True, env=env
        ) as running:
            self.assertRegex(running.stderr.readline(), said)
            running.send_signal(signal.SIGINT)
            self.assertRegex(running.stderr.readline(), said)
            self.assertIn("0 errors, 0 warnings", running.stderr.read())

    def test_a_missing_flush_is_found_on_a_driver_that_needs_it(self):
        below = ("sh", "-c", 'OPENCL_LAYERS="$0:$OPENCL_LAYERS" exec "$@"')
        layer = BUILD / "tests/liblazy_layer.so"
        for name, said in (("waiting_for", "a callback has not run"), ("polling", "an event is")):
            done = self.check(*below, layer, SCENARIOS, f"{name}_a_marker", "faulty")
            self.assertRegex(done.stderr, rf"after 1\d s, {said}.*flushes it .*flush_scenarios.c:")
            self.assertIn("nothing has flushed", self.only_finding(done)["message"])


if __name__ == "__main__":
    unittest.main()
