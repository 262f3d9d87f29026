"""What findings and the summary say, and that no rule hides another."""

import json
import unittest

from checking import ERROR, SCENARIOS, CheckTest

# In each, one fault may follow from the other.
TWO_RULES = """// RUN splits 8 8 zero:8 6
kernel void splits(global int *a, int n) {
    size_t i = get_global_id(0);
    a[i + 1] = 1;
    if (i >= n) return;
    barrier(CLK_LOCAL_MEM_FENCE);
}
// RUN strays 8 8 zero:8 zero:8
kernel void strays(global int *a, global int *out) {
    local int tile[8];
    size_t i = get_global_id(0);
    a[i + 1] = 1;
    out[i] = tile[i] + 1;
}
// RUN races 64 64 spare:4
kernel void races(global int *bins) { bins[get_global_id(0) % 4] |= 1; }
// RUN divides 1 1 spare:1
kernel void divides(global int *a) { *a = 5 / (*a & 0); }
"""


class Independence(CheckTest):
    def found(self, *flags):
        done = self.run_source(TWO_RULES, *flags)
        return {(finding["kernel"]["name"], finding["rule"]) for finding in done.findings}

    def test_a_consequence_is_hidden_only_when_its_cause_is_shown(self):
        causes = {
            "splits": ("barrier-divergence", "out-of-bounds"),
            "strays": ("out-of-bounds", "uninit-read"),
            "races": ("data-race", "uninit-read"),
            "divides": ("uninit-read", "div-by-zero"),
        }
        self.assertEqual(self.found(), {(name, pair[0]) for name, pair in causes.items()})
        lines = [f"{cause} kernel={name}\n" for name, (cause, _) in causes.items()]
        (self.folder / "known").write_text("".join(lines))
        shown = self.found("--suppressions=known")
        self.assertEqual(shown, {(name, pair[1]) for name, pair in causes.items()})

    def test_turning_off_one_rule_removes_no_finding_of_another(self):
        before = self.found()
        rules = {"div-by-zero", *(rule for _, rule in before)}
        for off in sorted(rules):
            disabled = self.found(f"--disable={off}")
            self.assertLessEqual({each for each in before if each[1] != off}, disabled, off)
            self.assertNotIn(off, {rule for _, rule in disabled})
            # A kernel that splits its group may hang a GPU unless that rule is checked.
            if off != "barrier-divergence":
                self.assertEqual(self.found(f"--checks={','.join(rules - {off})}"), disabled, off)


class Merging(CheckTest):
    def test_mistakes_through_one_wrapper_stay_apart(self):
        done = self.check(SCENARIOS, "mistakes_through_one_wrapper", "faulty")
        self.assertEqual([finding["count"] for finding in done.findings], [1, 2], done.stderr)
        first, second = (finding["stack"][1]["line"] for finding in done.findings)
        self.assertRegex(done.stderr, rf"called from \S+:{first}\n")
        self.assertEqual(done.findings[1]["related"][-1]["host"]["line"], second + 1)

    def test_leaks_of_two_kinds_in_a_program_with_no_lines(self):
        self.output_of("strip", "-o", "stripped", SCENARIOS)
        done = self.check("./stripped", "two_kinds_of_leak", "faulty")
        starts = sorted(finding["message"].split(" created")[0] for finding in done.findings)
        self.assertEqual(starts, ["40 events", "40 memory objects"])

    def test_one_fault_in_a_kernel_names_each_launch(self):
        finding = self.only_finding(self.check(SCENARIOS, "launched_from_two_places", "faulty"))
        further = finding["related"][-1]
        self.assertEqual((finding["count"], further["what"]), (2, "it was also launched"))
        self.assertEqual(further["host"]["line"], finding["host"]["line"] + 1)


class Wording(CheckTest):
    def finding_in(self, body, sizes="1 1"):
        source = f"// RUN k {sizes} ramp:4\nkernel void k(global int *a) {{\n{body}\n}}\n"
        return self.only_finding(self.run_source(source))

    def test_the_hint_names_only_an_operator_that_is_there(self):
        self.assertIn("<=", self.finding_in("for (int j = 0; j <= 4; j++) a[j] = 0;")["hint"])
        self.assertNotIn("<=", self.finding_in("for (int j = 0; j < 4; j++) a[j + 1] = 0;")["hint"])

    def test_a_buffer_that_was_sized_in_elements(self):
        for n, index, is_hinted in ((16, "i", True), (4, "i", False), (16, "i / 4 + 1", False)):
            finding = self.only_finding(
                self.run_source(
                    f"// RUN k 16 1 ramp:4 zero:16 {n}\n"
                    "kernel void k(global int *a, global int *b, int n) {\n"
                    f"int i = get_global_id(0); b[i] = a[{index}]; }}"
                )
            )
            self.assertEqual("sized in elements" in finding["hint"], is_hinted, finding)

    def test_the_caret_counts_columns_and_not_characters(self):
        caret = self.finding_in("/* 转置 e\u0301 */ a[4] = 0;")["kernel"]["source"].splitlines()[1]
        self.assertEqual(caret, " " * len("/* 1234 e */ ") + "^")

    def test_a_race_where_no_barrier_can_go(self):
        body = "for (int j = get_local_id(0); j < 4; j++) a[j] = a[3 - j] + get_local_id(0);"
        hints = [each["hint"] for each in self.race_in(body)]
        self.assertTrue(any("no barrier can go" in hint and "atomics" in hint for hint in hints))
        (self.folder / "known").write_text(hints[0].split("`")[-2])
        self.assertEqual(self.race_in(body, "--suppressions=known"), [])

    def race_in(self, body, *flags):
        source = f"// RUN k 4 4 ramp:4\nkernel void k(global int *a) {{\n{body}\n}}\n"
        return self.run_source(source, *flags).findings

    def test_a_binary_from_an_earlier_run(self):
        self.output_of(SCENARIOS, "own_cache", "correct")
        done = self.check(SCENARIOS, "own_cache", "correct", env={"CLEAT_CACHE": "off"})
        self.assertEqual(done.returncode, 1)
        self.assertIn("cache of binaries, clear that", str(done.summary["skipped"]))


class NothingChecked(CheckTest):
    def invocation(self, *program):
        self.check(*program, flags=["--sarif=out.sarif"])
        (run,) = json.loads((self.folder / "out.sarif").read_text())["runs"]
        (invocation,) = run["invocations"]
        said = [each["message"]["text"] for each in invocation["toolExecutionNotifications"]]
        return invocation["executionSuccessful"], invocation["exitCode"], " ".join(said)

    def test_sarif_tells_clean_from_unchecked(self):
        self.assertEqual(self.invocation(SCENARIOS, "unset_argument", "correct"), (True, 0, ""))
        succeeded, status, said = self.invocation("true")
        self.assertEqual((succeeded, status), (False, 1))
        self.assertIn("nothing was checked", said)

    def test_kernels_that_are_never_launched(self):
        self.assertIn("no launch was seen", self.invocation(*ERROR)[2])

    def test_a_command_buffer_counts_as_unchecked(self):
        done = self.check(SCENARIOS, "command_buffer", "correct")
        if done.returncode == 77:
            self.skipTest("the device has no command buffers")
        self.assertEqual((done.findings, done.returncode), ([], 1))
        self.assertEqual((done.summary["checked"], done.summary["launches"]), (0, 1))
        self.assertIn("`count`: it runs in a command buffer", str(done.summary["skipped"]))


if __name__ == "__main__":
    unittest.main()
