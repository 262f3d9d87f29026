"""Starting and waiting for a program, passing things through, and the options."""

import json
import os
import pty
import re
import signal
import subprocess
import unittest

from checking import CLEAT, ERROR, HERE, SCENARIOS, CheckTest

WARNING = (SCENARIOS, "int_for_float", "faulty")


class Launcher(CheckTest):
    def test_streams_and_status_pass_through(self):
        done = self.check("sh", "-c", '"$@"; cat; exit 5', "sh", *ERROR, input="text")
        self.assertEqual((done.stdout, done.returncode), ("text", 5))

    def test_signals_pass_through(self):
        script = "trap 'exit 9' TERM; echo ready; for i in $(seq 600); do sleep 0.1; done"
        command = [CLEAT, "check", "sh", "-c", script]
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as running:
            running.stdout.readline()
            running.send_signal(signal.SIGTERM)
            self.assertEqual(running.wait(), 9)

    def test_findings_survive_a_crash(self):
        done = self.check(SCENARIOS, "crash", "faulty")
        self.assertEqual(done.returncode, 128 + signal.SIGKILL)
        self.assertIn("the size is 0", self.only_finding(done)["message"])
        self.assertRegex(
            done.stderr, r"signal 9 .* after clEnqueueReadBuffer at .*call_scenarios.c:\d+"
        )

    def test_checking_nothing_fails(self):
        done = self.check("true", flags=["--fail-on", "never"])
        self.assertEqual(done.returncode, 1)
        self.assertIn("no process made an OpenCL call", done.stderr)
        self.assertEqual(self.check("./absent").returncode, 127)

    def test_allow_empty(self):
        for program, status in ((["true"], 0), (["sh", "-c", "exit 5"], 5), (ERROR, 1)):
            self.assertEqual(self.check(*program, flags=["--allow-empty"]).returncode, status)

    def test_error_exitcode(self):
        then_fail = ("sh", "-c", '"$@"; exit 5', "sh")
        for program, flags, status in (
            (ERROR, [], 42),
            ((*then_fail, *ERROR), [], 42),
            ((*then_fail, *ERROR), ["--fail-on=never"], 5),
            ((*then_fail, SCENARIOS, "unset_argument", "correct"), [], 5),
            (["true"], [], 1),
        ):
            done = self.check(*program, flags=["--error-exitcode=42", *flags])
            self.assertEqual(done.returncode, status, program)

    def test_a_child_that_outlives_the_program(self):
        done = self.check("sh", "-c", '(sleep 1; "$@") >/dev/null 2>&1 &', "sh", *ERROR)
        self.assertEqual((self.rules(done), done.returncode), (["api-error"], 1))

    def test_a_daemon_is_not_waited_for_for_ever(self):
        script = '"$@"; sleep 60 >/dev/null 2>&1 & echo $!'
        done = self.check("sh", "-c", script, "sh", SCENARIOS, "unset_argument", "correct")
        os.kill(int(done.stdout), signal.SIGKILL)
        self.assert_clean(done)
        self.assertIn("left running", str(done.summary["skipped"]))

    def test_a_closed_pipe_loses_no_report(self):
        script = '"$0" check --json r.json -- "$@" 2>&1 | true'
        self.unchecked("sh", "-c", script, CLEAT, *ERROR)
        summary = json.loads((self.folder / "r.json").read_text().splitlines()[-1])["summary"]
        self.assertEqual(summary["errors"], 1)

    def test_no_room_for_the_state_of_a_process(self):
        """The limit is below the state's size. The program must live, and the run must fail."""
        script = 'trap "" XFSZ; ulimit -f 64; "$@"; echo $?'
        done = self.check("sh", "-c", script, "sh", SCENARIOS, "released_twice", "correct")
        self.assertEqual((done.stdout, done.returncode), ("0\n", 1))
        self.assertIn("findings may be lost", done.stderr)

    def test_a_repeat_is_counted(self):
        done = self.check(SCENARIOS, "work_group_remainder", "faulty")
        self.assertEqual(self.only_finding(done)["count"], 1000)

    def test_fail_on(self):
        for program, level, status in (
            (WARNING, "error", 0),
            (ERROR, "error", 1),
            (ERROR, "never", 0),
        ):
            self.assertEqual(self.check(*program, flags=["--fail-on", level]).returncode, status)

    def test_wrong_usage(self):
        for flag, said in (
            ("--disable=leaks", "Did you mean `leak`"),
            ("--limit=allocation=4X", "K, M or G"),
            ("--limit=threads=4", "work-group-size"),
            ("--fail-on=note", "never"),
            ("--error-exitcode=256", "1 to 255"),
            ("--timeout=0", "as in 5 or 0.5"),
            ("--timeout=5s", "as in 5 or 0.5"),
            ("--suppressions=absent", "absent"),
        ):
            done = self.check("true", flags=[flag])
            self.assertEqual(done.returncode, 2)
            self.assertIn(said, done.stderr)

    def test_suppressions(self):
        self.assert_clean(self.check(*ERROR, flags=["--disable", "leak,api-error"]))
        path = self.folder / "known.txt"
        for line, hides in (
            ("api-error kernel=sc*  # why", True),
            ('* file = "check/call_scenarios.c"', True),
            ("api-error library=scenarios", True),
            ("api-error kernel=scale file=other.c", False),
            ("leak kernel=scale", False),
        ):
            path.write_bytes(f"# known\r\n\r\n{line}\r\n".encode("utf-16"))
            done = self.check(*ERROR, flags=["--suppressions", path])
            self.assertEqual(
                (done.summary["suppressed"], len(done.findings)), (hides, not hides), line
            )
        path.write_text("leak\nleak kernal=x\n")
        self.assertIn(
            "known.txt:2: expected kernel=",
            self.check(*ERROR, flags=["--suppressions", path]).stderr,
        )

    def test_sarif(self):
        done = self.check(*ERROR, flags=["--sarif", self.folder / "out.sarif"], cwd=HERE.parent)
        (run,) = json.loads((self.folder / "out.sarif").read_text())["runs"]
        result = run["results"][0]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual((result["ruleId"], result["level"]), ("api-error", "error"))
        self.assertEqual(place["artifactLocation"]["uri"], "check/call_scenarios.c")
        self.assertEqual(place["region"]["startLine"], done.findings[0]["host"]["line"])
        self.assertIn("api-error", [rule["id"] for rule in run["tool"]["driver"]["rules"]])

    def test_colour_only_on_a_terminal(self):
        for no_colour in ("", "1"):
            ours, theirs = pty.openpty()
            env = {
                **os.environ,
                "NO_COLOR": no_colour,
                "TERM": "xterm",
                "ASAN_OPTIONS": "detect_leaks=0",
            }
            subprocess.run([CLEAT, "check", *ERROR], stderr=theirs, env=env, check=False)
            self.assertEqual(b"\033[1;31merror" in os.read(ours, 65536), not no_colour)
            os.close(ours), os.close(theirs)


class Explain(CheckTest):
    def test_every_rule_has_its_text(self):
        rules = [line.split()[0] for line in self.output_of(CLEAT, "explain").splitlines()]
        page = (HERE.parent.parent / "docs/rules.md").read_text()
        self.assertCountEqual(rules, re.findall(r"(?m)^### (.*)", page))
        for rule in rules:
            text = self.output_of(CLEAT, "explain", rule)
            self.assertEqual(text.count("\nFix: "), 1, text)
            self.assertNotRegex(text, r"```|\*\*|\.md|\(#|\n#")

    def test_an_unknown_rule(self):
        done = self.unchecked(CLEAT, "explain", "data-races")
        self.assertEqual(done.returncode, 2)
        self.assertIn("Did you mean `data-race`", done.stderr)


if __name__ == "__main__":
    unittest.main()
