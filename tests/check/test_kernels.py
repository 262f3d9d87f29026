"""Runs each file of kernels/ through kernel_rig.c, with BUG as 0 and as 1.

With 0, nothing may be found and the results must be those of the unchecked kernels. With 1, each
`/* FINDS rule: words; words */` must be found on its line, in the kernel of the `// RUN` before it.
A race may have that line as its other access.
"""

import re
import subprocess
import unittest

from checking import HERE, RIG, CheckTest, crowded, in_each_kernel, rig_device


def expectations(path):
    kernel = None
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith("// RUN "):
            kernel = line.split()[2]
        if found := re.search(r"/\* FINDS (\S+): (.*) \*/", line):
            yield kernel, number, found[1], found[2].split("; ")


def enlarged(source):
    """With so many checks in each kernel that they are called, and not inlined. No line moves."""
    heavy = "if (get_work_dim() > 3) { volatile int h = 1; h = " + "h * " * 450 + "h; }"
    return in_each_kernel(source, heavy)


# A statement, with N for a number; the faulty value of that; and the finding.
TERMS = {
    "load": ("t = t + a[(i + N) & 255];", 62, "out-of-bounds: `a`"),
    "index": ("t ^= a[(i + N * n) & 63];", 10**9, "overflow: 1000000000 * 4"),
    "link": ("t = most + (a[i + n] * N) + -most;", 999, "overflow: 2147483000 + "),
    "cast": ("t += (whole)a[i + n] + (byte)f[(i + N) & 63];", 60, "overflow: uchar"),
    "division": ("t += a[i + n] / (N + n + (whole)0 - 24);", 20, "div-by-zero: by zero"),
    "copy": ("x = part[(i + N) & 63]; t += x;", 40, "uninit-read: part[40]"),
    "dropped": ("x = part[(i + N + 40) & 63]; t += N > 40 ? x : N;", 64, "uninit-read: part[40]"),
    "early": ("{ int c = (byte)f[(i + n) | 60]; if (N > 40) t += c; }", 41, "overflow: uchar"),
    "moved": ("p = a + N; t += p[i + n];", 60, "out-of-bounds: `a`"),
}


def repeated_terms():
    """A kernel for each, in which the statement comes often enough to share a function."""
    lines = ["typedef int whole; typedef uchar byte;"]
    for name, (statement, faulty, finding) in TERMS.items():
        lines += [
            f"// RUN {name} 4 4 in:64 zero:64 part:64:32 zero:4 4 2147483000",
            f"kernel void {name}(global const int *a, global float *f, global int *part,",
            "global int *out, int n, int most) {",
            "int i = get_global_id(0), t = 0, x; global const int *p; f[60 + i] = 300;",
            "barrier(CLK_GLOBAL_MEM_FENCE);",
            *(statement.replace("N", str(n)) for n in range(1, 17)),
            "#if BUG",
            f"{statement.replace('N', str(faulty))} /* FINDS {finding} */",
            "#endif",
            statement.replace("N", "17"),
            "out[i] = t; }",
        ]
    return "\n".join(lines)


# Each computes with a variable that is still unset, and drops the result.
EARLY_READS = """// RUN NAME 1 1 ramp:8 zero:2 4
kernel void NAME(global const int *in, global int *out, int n) {
    DECLARATION;
    int total = 0;
    for (int k = 0; k < n; k++) {
        int step = in[k] - PLACE;
        total += k ? step : 7;
        PLACE = in[k];
    }
    out[1] = total;
}
"""
UNSET = {
    "int u": "u",
    "int u __attribute__((aligned(8))) __attribute__((unused))": "u",
    "int4 u": "u.y",
    "int u[5] __attribute__((aligned(16))), spare": "u[2]",
    "struct { float4 v[2]; int b; } u": "u.b",
    "union { char c; int b[3]; } u": "u.b[2]",
}


def lines_of(finding):
    places = [finding, *finding.get("related", [])]
    return [place["kernel"]["line"] for place in places if "kernel" in place]


class Kernels(CheckTest):
    def need_assembly(self, path):
        if "__asm__" in path.read_text():
            plain = subprocess.run([RIG, path, "-DBUG=0"], capture_output=True, check=False)
            if plain.returncode < 0:
                self.skipTest("inline assembly crashes this driver, as it does PoCL 6")

    def judge_correct(self, path):
        self.need_assembly(path)
        plain = self.output_of(RIG, path, "-DBUG=0 -DUNCHECKED")
        done = self.check(RIG, path, "-DBUG=0")
        self.assert_clean(done)
        self.assertEqual(done.stdout, plain)
        self.assertEqual(done.summary["checked"], path.read_text().count("// RUN "), done.stderr)

    def judge_faulty(self, path):
        self.need_assembly(path)
        done = self.check(RIG, path, "-DBUG=1", cwd=path.parent)
        self.assertEqual(done.returncode, 1, done.stderr)
        wanted = list(expectations(path))
        self.assertEqual(len(wanted), path.read_text().count("FINDS"))
        for kernel, line, rule, words in wanted:
            with self.subTest(kernel=kernel, line=line):
                own = [f for f in done.findings if f["kernel"]["name"] == kernel]
                placed = [f for f in own if f["rule"] == rule and line in lines_of(f)]
                said = [f for f in placed if all(word in f["message"] for word in words)]
                self.assertTrue(said, [(f["message"], lines_of(f)) for f in own])
                self.assertEqual(said[0]["kernel"]["file"], str(path))
        allowed = {(kernel, rule) for kernel, _, rule, _ in wanted}
        stray = [f for f in done.findings if (f["kernel"]["name"], f["rule"]) not in allowed]
        self.assertEqual([f["message"] for f in stray], [])

    def assert_twins_define(self, path, macro):
        self.check(RIG, path, "-DBUG=0", flags=["--keep", "kept"])
        kept = [twin.read_text() for twin in (self.folder / "kept").iterdir()]
        self.assertEqual({f"#define {macro} 1" in twin for twin in kept}, {True})

    def test_compact_twins(self):
        for name in ("pointers.cl", "races.cl", "unwritten.cl"):
            path = self.folder / name
            path.write_text(enlarged((HERE / "kernels" / name).read_text()))
            self.judge_faulty(path)
        self.judge_correct(path)
        self.assert_twins_define(path, "CK_COMPACT")

    def test_compact_twins_run_in_the_largest_group(self):
        """On PoCL, a whole group's state is on one stack."""
        size = rig_device()["max_group_size"]
        load = "t += *(global const uint *)(a + 4 * (*(global const uchar *)(b + i) + {}));"
        path = self.folder / "k.cl"
        path.write_text(
            f"// RUN k {size} {size} in:512 in:{size} zero:{size}\n"
            "kernel void k(global const uchar *a, global const int *b, global uint *out) {\n"
            "uint i = get_global_id(0), t = 0, own[400];\n"
            "for (int j = 0; j < 400; j++) own[j] = i + j;\n"
            f"{''.join(map(load.format, range(250)))} out[i] = own[t % 400] + t; }}"
        )
        self.judge_correct(path)

    def test_shared_terms(self):
        path = self.folder / "terms.cl"
        path.write_text(enlarged(repeated_terms()))
        self.judge_faulty(path)
        self.judge_correct(path)

    def test_unset_values_change_no_result(self):
        source = "".join(
            EARLY_READS.replace("NAME", f"k{i}")
            .replace("DECLARATION", text)
            .replace("PLACE", place)
            for i, (text, place) in enumerate(UNSET.items())
        )
        for form in (source, enlarged(source)):
            done = self.run_source(form, "--checks=overflow")
            self.assert_clean(done)
            self.assertEqual(done.summary["checked"], len(UNSET), done.stderr)
            self.assertEqual(done.stdout, self.output_of(RIG, "k.cl", ""))

    def test_unset_values_are_found_in_any_form(self):
        source = """// RUN k 1 1 ramp:8 out:2 4
            kernel void k(global const int *in, global int *out, int n) {
                int seen[5], total = 0, x __attribute__((unused));
                for (int k = 0; k < n; k++) {
                    total += seen[k];
                    seen[k] = seen[k + 1] = in[k];
                }
                out[0] = total;
                out[1] = x + n;
            }"""
        for form in (source, enlarged(source)):
            found = [(f["rule"], f["kernel"]["line"]) for f in self.run_source(form).findings]
            self.assertCountEqual(found, [("uninit-read", 5), ("uninit-read", 9)])

    def test_journaled_twins(self):
        for name in ("races.cl", "owners.cl", "stages.cl"):
            path = self.folder / name
            path.write_text(crowded((HERE / "kernels" / name).read_text()))
            self.judge_faulty(path)
            self.judge_correct(path)
        self.assert_twins_define(path, "CK_JOURNAL")

    def test_journaled_races_are_found_at_every_granule(self):
        source = """// RUN walk 4 4 out:4 70
            kernel void walk(global int *out, int n) {
                local int cells[70];
                int lane = get_local_id(0), total = 0;
                for (int i = 0; i < n && !lane; i++) cells[i] = 0;
                for (int i = 0; i < n; i++) {
                    barrier(CLK_LOCAL_MEM_FENCE);
                    if (lane == 1) total += cells[i];
                    if (lane == 2) cells[i] = 1;
                }
                out[lane] = total;
            }"""
        found = self.only_finding(self.run_source(crowded(source)))
        self.assertEqual((found["rule"], found["count"]), ("data-race", 70))


for file in (HERE / "kernels").glob("*.cl"):
    setattr(Kernels, f"test_{file.stem}_correct", lambda self, p=file: self.judge_correct(p))
    setattr(Kernels, f"test_{file.stem}_faulty", lambda self, p=file: self.judge_faulty(p))

if __name__ == "__main__":
    unittest.main()
