"""The rewriter as a command, with no device: clang must accept each twin that it prints."""

import os
import re
import subprocess
import unittest

from checking import BUILD, HERE, CheckTest
from generator import HELPERS, Kernel

REWRITER, CLANG = BUILD / "lib/cleat/cleat-rewrite", os.environ["CLANG"]
POCL = "--macro=POCL_DEVICE_ADDRESS_BITS=64"


class Rewriter(CheckTest):
    def rewrite(self, *arguments):
        return self.unchecked(REWRITER, *arguments, env={"TMPDIR": str(self.folder / "my kernels")})

    def assert_compiles(self, twin, *options):
        self.assertEqual(twin.returncode, 0, twin.stderr)
        command = [CLANG, "-fsyntax-only", "-w", "-x", "cl", "-cl-std=CL1.2", "-target", "spir64"]
        done = subprocess.run(
            [*command, *options, "-"], input=twin.stdout, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_each_kernel_of_the_tests(self):
        for path in sorted((HERE / "kernels").glob("*.cl")):
            for name in re.findall(r"(?m)^// RUN (\w+)", path.read_text()):
                with self.subTest(name):
                    self.assert_compiles(self.rewrite(path, name, "-DBUG=1"))

    def test_each_kernel_with_a_tool(self):
        for path in sorted((HERE / "kernels").glob("*.cl")):
            for number, name in enumerate(re.findall(r"(?m)^// RUN (\w+)", path.read_text())):
                tool = ("--trace", "--lines", "--timeout")[number % 3]
                with self.subTest(name):
                    self.assert_compiles(self.rewrite(tool, path, name, "-DBUG=1"))

    def test_random_kernels_for_pocl(self):
        for seed in range(12):
            (self.folder / "k.cl").write_text(HELPERS + str(Kernel("k", seed, None)))
            with self.subTest(seed):
                self.assert_compiles(self.rewrite(POCL, "k.cl", "k"))

    def test_the_runtime_is_opencl_1_1_and_keeps_to_its_own_names(self):
        (self.folder / "k.cl").write_text("kernel void k(global float *a) { a[0] /= a[1]; }")
        twin = self.rewrite("k.cl", "k")
        self.assert_compiles(twin, "-cl-std=CL1.1", "-Dstatic=")
        self.assertNotRegex(twin.stdout, r"#define \w+\(.*\.\.\.")
        self.assertEqual(
            re.findall(r"(?m)^#define (?!CK_|ck_|CLEAT_|get_global_id)\w+", twin.stdout), []
        )

    def test_the_faster_forms_are_used(self):
        """The kernels' tests would pass without them."""
        owned, speculative = "CK_WATCH_OWNED * CK_WATCHED", "ck_begin_speculation(ck_w)"
        for file, mark, names in (
            ("owners.cl", owned, "rows one_for_each_group with_a_tail tile first_lane tree"),
            ("speculation.cl", speculative, "nest chain through_a_parameter taken_back"),
            ("speculation.cl", "ck_may_be_infinite_float4(ck_w", "last_of_the_totals"),
            ("owners.cl", "CK_WATCH_ALL * CK_WATCHED, 0)", "kept_in_a_struct"),
            ("stages.cl", "CK_OPEN_JOURNAL;", "two_stages many_reads"),
        ):
            for name in names.split():
                twin = self.rewrite(HERE / "kernels" / file, name, "-DBUG=0")
                self.assertTrue(mark in twin.stdout, name)

    def test_rounds_of_a_hash_need_no_more_checks(self):
        def checks(rounds):
            body = "x += rotate(y, 5u); y ^= x << 3;" * rounds
            source = (
                f"kernel void k(global uint *a) {{ uint x = *a, y = a[1]; {body} *a = x + y; }}"
            )
            (self.folder / "k.cl").write_text(source)
            return self.rewrite(self.folder / "k.cl", "k").stdout.count("ck_use(ck_w")

        self.assertEqual((checks(1), checks(50)), (2, 2))

    def test_a_repeated_term_is_one_call(self):
        def calls(count):
            terms = " + ".join(f"(int)a[(n + {j}) & 63]" for j in range(count))
            source = f"kernel void k(global float *a, int n) {{ a[64] = {terms}; }}"
            (self.folder / "k.cl").write_text(source)
            twin = self.rewrite("k.cl", "k")
            self.assert_compiles(twin)
            return twin.stdout.count("(ck_w,")

        self.assertEqual(calls(300) - calls(200), 100)

    def test_only_pocl_gets_single_exits(self):
        path, call = HERE / "kernels/exits.cl", "ck_rejoin(ck_w"
        self.assertIn(call, self.rewrite(POCL, path, "either_step", "-DBUG=0").stdout)
        self.assertNotIn(call, self.rewrite(path, "either_step", "-DBUG=0").stdout)

    def test_what_assembly_may_do(self):
        for assembly, skipped in (
            ('"\\tbar.sync 0;"', "orders its work-items"),
            ('"red.global.add.u32 [%0], 1;" :: "r"(a)', "does to memory"),
            ('"mov.u32 %[bar], 1; cvta.const.u64" :: [bar] "r"(1)', "^$"),
        ):
            source = f"kernel void k(global int *a) {{ __asm__({assembly}); }}"
            (self.folder / "k.cl").write_text(source)
            self.assertRegex(self.rewrite("k.cl", "k").stderr, skipped)

    def test_errors_name_their_cause_and_leave_no_files(self):
        (self.folder / "k.cl").write_text("kernel void k(int a) {\n  b = 1;\n}")
        for arguments, status, words in (
            (["k.cl"], 2, "usage:"),
            (["absent.cl", "k"], 1, "cannot read absent.cl"),
            (["k.cl", "k"], 1, ":2: use of undeclared identifier 'b'"),
            (["k.cl", "other", "-Db=a"], 1, "does not define it"),
        ):
            done = self.rewrite(*arguments)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertIn(words, done.stderr)
        self.assertEqual(list((self.folder / "my kernels").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
