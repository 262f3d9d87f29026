"""The options that narrow the checks inside kernels, and what is said of those left out."""

import json
import shutil
import subprocess
import unittest

from checking import BUILD, CLEAT, RIG, SCENARIOS, CheckTest

TWO_FAULTS = """// RUN overrun 4 4 zero:4
kernel void overrun(global int *a) {
\ta[get_global_id(0) + 1] = 1; /* é */
}
// RUN divide 1 1 zero:4
kernel void divide(global int *a) { a[0] = 1 / a[1]; }
"""


class Twins(CheckTest):
    def test_a_finding_has_every_place(self):
        for source in (TWO_FAULTS, TWO_FAULTS.replace("\n", "\r\n")):
            done = self.run_source(source, "--kernel=over*", "--sarif=out.sarif")
            finding = self.only_finding(done)
            place = {key: finding["kernel"][key] for key in ("file", "line", "column", "work_item")}
            path = str(self.folder.resolve() / "k.cl")
            self.assertEqual(place, {"file": path, "line": 3, "column": 2, "work_item": [3, 0, 0]})
            self.assertEqual(finding["host"]["function"], "run")
            self.assertEqual(finding["related"][0]["host"]["function"], "filled_buffer")
            self.assertIn(
                "k.cl:3, work-item (3)\n      a[get_global_id(0) + 1] = 1; /* é */", done.stderr
            )
            self.assertEqual((done.summary["checked"], done.summary["launches"]), (1, 2))
            self.assertIn("--kernel", str(done.summary["skipped"]))
        result = json.loads((self.folder / "out.sarif").read_text())["runs"][0]["results"][0]
        self.assertEqual(
            result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "k.cl"
        )

    def test_faults_past_the_records_arrive_through_the_log(self):
        divisions = "".join(f"t += {i}u / a[0];\n" for i in range(150))
        source = f"// RUN k 3 3 zero:4\nkernel void k(global uint *a) {{ uint t = 0;\n{divisions}}}"
        done = self.run_source(source)
        found = {(f["kernel"]["line"], f["count"]) for f in done.findings}
        self.assertEqual(found, {(line, 3) for line in range(3, 153)})

    def test_only_a_wholly_written_buffer_loses_its_shadow(self):
        words = 1 << 22
        read = "// RUN read 1 1 last:0 {} zero:1\n"
        source = (
            f"// RUN fill 64 1 spare:{words} {words}\n{read.format(0) * 20}{read.format(words - 1)}"
            "kernel void fill(global int *a, int n) {\n"
            "  for (int i = get_global_id(0); i < n - BUG; i += 64) a[i] = i; }\n"
            "kernel void read(global int *a, int i, global int *b) { *b = a[i]; }\n"
        )
        self.assertEqual(self.rules(self.run_source(source, options="-DBUG=1")), ["uninit-read"])
        self.assert_clean(self.run_source(source, "--keep=kept", options="-DBUG=0"))
        twins = [path.read_text() for path in (self.folder / "kept").glob("read-*")]
        self.assertEqual(sorted("#define CK_TRACK_ALL 1" in twin for twin in twins), [False, True])

    def test_checks_chooses_rules(self):
        self.assertEqual(self.rules(self.run_source(TWO_FAULTS)), ["out-of-bounds", "div-by-zero"])
        done = self.run_source(TWO_FAULTS, "--checks=div-by-zero,misaligned")
        self.assertEqual(self.rules(done), ["div-by-zero"])
        for flag, words in (
            ("--checks=leak", "always on"),
            ("--checks=overflo", "overflow"),
            ("--shadow-memory=1T", "K, M or G"),
        ):
            done = self.run_source(TWO_FAULTS, flag)
            self.assertEqual(done.returncode, 2)
            self.assertIn(words, done.stderr)

    def test_checking_no_kernel_fails_unless_that_is_asked_for(self):
        source = "// RUN fine 1 1 zero:1\nkernel void fine(global int *a) { *a = 1; }\n"
        self.assert_clean(self.run_source(source, "--checks=none"))
        done = self.run_source(source, "--kernel=another")
        self.assertEqual((done.findings, done.returncode), ([], 1))
        self.assertIn("no launch was checked", done.stderr)

    def test_kept_sources_are_whole_programs(self):
        self.run_source(TWO_FAULTS, "--keep=kept/twins")
        kept = sorted((self.folder / "kept/twins").iterdir())
        self.assertEqual([path.name.split("-")[0] for path in kept], ["divide", "overrun"])
        subprocess.run([RIG, kept[0], "", "no kernel"], check=True, capture_output=True)

    def test_a_kernel_with_no_twin_runs_as_it_is(self):
        source = """// RUN outer 4 4 zero:4
            kernel void inner(global int *a) { local int one; one = 1; a[get_global_id(0)] = one; }
            kernel void outer(global int *a) { inner(a); }
            \n// RUN inner 4 4 zero:4\n"""
        done = self.run_source(source)
        self.assert_clean(done)
        self.assertEqual(len({line.split()[1] for line in done.stdout.splitlines()}), 1)
        self.assertEqual((done.summary["checked"], done.summary["launches"]), (1, 2))
        self.assertIn("kernel `outer`: it calls kernel `inner`", done.summary["skipped"][0])

    def test_without_a_working_rewriter(self):
        source = "// RUN fine 1 1 zero:1\nkernel void fine(global int *a) { *a = 1; }\n"
        (self.folder / "k.cl").write_text(source)
        shutil.copytree(BUILD / "lib/cleat", self.folder / "lib/cleat")
        (self.folder / "bin").mkdir()
        command = [
            shutil.copy(CLEAT, self.folder / "bin"),
            "check",
            "--",
            RIG,
            self.folder / "k.cl",
            "",
        ]
        rewriter = self.folder / "lib/cleat/cleat-rewrite"
        rewriter.write_text("#!/bin/sh\nprintf 'F0 1'; kill -SEGV $$\n")
        for words in ("the rewriter crashed", "built without libclang"):
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout.split()[0]), (1, "fine"))
            self.assertIn(words, done.stderr)
            rewriter.unlink(missing_ok=True)

    def test_a_small_budget_narrows_and_says_so(self):
        source = """// RUN k 65536 64 spare:65536
            kernel void k(global int *a) { a[get_global_id(0) / 2] = get_global_id(0); }"""
        done = self.run_source(source, "--shadow-memory=64K")
        self.assertEqual(self.rules(done), ["data-race"])
        skipped = str(done.summary["skipped"])
        self.assertIn("races towards the end", skipped)
        self.assertIn("uninit-read: some buffers", skipped)

    def test_one_long_line_is_shown_around_the_fault(self):
        source = (
            "// RUN k 1 1 zero:1\nkernel void k(global int *a) { "
            + "a[0] = 1; " * 40
            + "a[1] = 2; }"
        )
        excerpt, caret = self.only_finding(self.run_source(source))["kernel"]["source"].splitlines()
        self.assertEqual(excerpt[caret.index("^") :][:4], "a[1]")

    def test_a_pointer_to_const_that_comes_out_of_memory_as_writable(self):
        for way in (
            "ends e = {in, in}; to = e.to;",
            "ends e = {.to = in}; to = e.to;",
            "ends e = {in, out}; e.to = (global int *)e.from; to = e.to;",
            "ends e = {in, out}; to = *(global int **)&e;",
            "ends e = {in, out}; global int **first = &e.from; to = *first;",
            "ends e = {in, out}; void *any = &e; global int **first = any; to = *first;",
            "union { ends e; global int *first; } u = {{in, out}}; to = u.first;",
        ):
            done = self.run_source(
                "typedef struct { global const int *from; global int *to; } ends;\n"
                "// RUN k 2 2 zero:2 zero:2\n"
                "kernel void k(global const int *in, global int *out) {\n"
                f"global int *to; {way} *to = get_global_id(0); }}"
            )
            with self.subTest(way):
                self.assertEqual(self.rules(done), ["data-race"], done.stderr)
                self.assertIn("writes in[0]", done.findings[0]["message"])


class Sources(CheckTest):
    """The rewriter must see the text that the driver saw."""

    def assert_same_results(self, *program, env=None):
        plain = self.unchecked(*program, env=env)
        if plain.returncode:
            self.skipTest("the driver does not take this program")
        done = self.check(*program, env=env)
        self.assertEqual(done.stdout, plain.stdout)
        self.assertEqual(done.summary["checked"], done.summary["launches"], done.stderr)

    def test_headers_of_one_name(self):
        for value, folder in enumerate((".", "first", "second")):
            (self.folder / folder).mkdir(exist_ok=True)
            (self.folder / folder / "by.h").write_text(f"#define BY {value}\n")
        (self.folder / "second/outer.h").write_text('#include "by.h"\n')
        for included in ('"by.h"', "<by.h>", '"outer.h"'):
            kernel = f"#include {included}\nkernel void k(global int *a) {{ *a = BY; }}\n"
            (self.folder / "k.cl").write_text(f"// RUN k 1 1 zero:1\n{kernel}")
            with self.subTest(included):
                self.assert_same_results(RIG, "k.cl", "-I first -Isecond")
        self.assert_same_results(SCENARIOS, "embedded_header_beside_a_file", "correct")

    def test_options_with_quotes_and_other_blanks(self):
        kernel = "kernel void k(global int *a) { a[0] = A, a[1] = sizeof(B); }\n"
        (self.folder / "k.cl").write_text(f"// RUN k 1 1 zero:2\n{kernel}")
        for options in ("-DA='a' -D B=\"1.0f\"", "-DA=2\t-DB=A\n", '-DA="(3 + B)" -DB=1'):
            with self.subTest(options):
                self.assert_same_results(RIG, "k.cl", options)

    def test_options_for_each_device(self):
        env = {"POCL_DEVICES": "pthread basic"}
        self.assert_same_results(SCENARIOS, "options_for_each_device", "correct", env=env)

    def test_the_cache_follows_headers_and_survives_damage(self):
        cache = {"CLEAT_CACHE": str(self.folder / "cache")}
        source = (
            '// RUN k 4 4 zero:4\n#include "by.h"\nkernel void k(global int *a) { a[BY] = 1; }\n'
        )
        for by, rules in ((3, []), (4, ["out-of-bounds"]), (3, [])):
            (self.folder / "by.h").write_text(f"#define BY {by}\n")
            done = self.run_source(source, options="-I.", env=cache)
            self.assertEqual((self.rules(done), done.summary["checked"]), (rules, 1))
            for entry in (self.folder / "cache/check").iterdir():
                entry.write_bytes(entry.read_bytes()[: -by if rules else None])

    def test_the_twin_takes_the_branches_of_the_device(self):
        names = ("cl_khr_fp64", "cl_khr_fp16", "__NV_CL_C_VERSION", "M_PI_F", "max", "__clang__")
        lines = [f"#ifdef {name}\na[{i}] = 1;\n#endif" for i, name in enumerate(names)]
        lines.append(
            "#define JOIN(a, b) a##b\n"
            "#if JOIN(__OPENCL, _VERSION__) >= 120\na[6] = (TEXT)[1];\n#endif"
        )
        source = (
            "// RUN k 1 1 zero:7\nkernel void k(global int *a) {\n" + "\n".join(lines) + "\n}\n"
        )
        options = "-DTEXT=(int[]){1,2} -cl-std=CL1.1"
        done = self.run_source(source, options=options)
        self.assert_clean(done)
        plain = subprocess.run(
            [RIG, "k.cl", options], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.stdout, plain.stdout)

    def test_a_kernel_with_a_builtin_of_the_cpu(self):
        source = """// RUN k 4 4 zero:16
            typedef short shorts __attribute__((vector_size(16)));
            kernel void k(global int4 *a) {
                size_t i = get_global_id(0);
                int4 sums = a[i + BY] + 0x20003;
            #ifdef __SSE2__
                shorts pairs = __builtin_astype(sums, shorts);
                sums = as_int4(__builtin_ia32_pmaddwd128(pairs, pairs));
            #endif
                a[i] = sums;
            }"""
        done = self.run_source(source, options="-DBY=0")
        self.assert_clean(done)
        plain = subprocess.check_output([RIG, "k.cl", "-DBY=0"], cwd=self.folder, text=True)
        self.assertEqual((done.stdout, done.summary["checked"]), (plain, 1))
        self.assertEqual(self.rules(self.run_source(source, options="-DBY=4")), ["out-of-bounds"])

    def test_builtins_that_take_a_pointer_to_any_memory(self):
        source = """// RUN k 4 4 zero:4
            kernel void k(global int *a) {
                size_t i = get_global_id(0);
                __builtin_prefetch(a + i + 64);
                int own = (int)i, copy = 0;
            #if COPIES
                __builtin_memcpy(&copy, &own, sizeof own);
            #endif
                a[i + BY] = own + copy;
            }"""
        done = self.run_source(source, options="-DBY=0 -DCOPIES=0")
        self.assert_clean(done)
        self.assertEqual((done.summary["checked"], done.summary["skipped"]), (1, []))
        done = self.run_source(source, options="-DBY=1 -DCOPIES=1")
        self.assertEqual(self.rules(done), ["out-of-bounds"])


if __name__ == "__main__":
    unittest.main()
