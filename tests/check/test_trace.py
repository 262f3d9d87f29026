"""--trace: what one work-item ran, with its values."""

import re
import unittest

from checking import HERE, RIG, CheckTest

VALUES = """
typedef struct { int id; float weight; } body;
float scaled(float v, global const int *p) { return v * 2 + p[1]; }
// RUN values 16 16 ramp:100 zero:16 zero:1 zero:64 12
kernel void values(global const int *in, global float *out, global int *count, global body *bodies,
                   int n) {
    const int SIZE = 4;
    int own[SIZE];
    local float tile[4][5];
    int i = get_global_id(0);
    if (i >= n) return;
    int tripled = 3 * in[i];
    float4 v = 0.1f;
    v.xy += (float2)(1, -2);
    own[i & 3] = -tripled;
    global const int *p = in + 3;
    p++;
    tile[i / 5][i % 5] = scaled(own[i & 3], p);
    if (i == 8) atomic_add(count, 7);
    bodies[i].weight = tile[i / 5][i % 5];
    out[i] = vload2(1, in).y;
    out[i] += 0.5f;
    uchar low = (uchar)(250 + i);
    ulong most = -1;
    count = 0;
}
"""

LOOPS = """
// RUN nested 4x4 2x2 ramp:64 zero:16
kernel void nested(global const int *in, global int *out) {
    int sum = 0;
    for (int i = 0; i < 1000; i++)
        for (int j = 0; j < 50; j++)
            sum += in[i == 500 && j == 20 ? 64 : j];
    int left = 3;
    do left--; while (left);
    out[get_global_id(1) * 4 + get_global_id(0)] = sum;
}
// RUN endless 1 1 zero:1
kernel void endless(global int *out) {
    int sum = 0;
#define EIGHT(i) for (int i = 0; i < 8; i++)
    EIGHT(a) EIGHT(b) EIGHT(c) EIGHT(d) EIGHT(e) EIGHT(f) sum++;
    *out = sum;
}
"""

IMAGES = """
// RUN copy 4x4 any image:4:4 sampler:1 zero:16
kernel void copy(read_only image2d_t in, sampler_t s, global float *out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    out[at.y * 4 + at.x] = read_imagef(in, s, at).x;
}
"""


def rows_of(done):
    """Each row's line number and notes."""
    found = re.findall(r"(?m)^ +(\d+)  .*?(?: // (.*))?$", done.stderr)
    return [(int(line), notes) for line, notes in found]


class Trace(CheckTest):
    def test_values_by_line(self):
        done = self.run_source(VALUES, "--trace", "8")
        self.assert_clean(done)
        self.assertIn("trace of work-item 8 in launch 1, kernel `values`\n  k.cl\n", done.stderr)
        wanted = [
            (5, "n = 12"),
            (7, "SIZE = 4"),
            (8, ""),
            (9, ""),
            (10, "i = 8"),
            (11, "false"),
            (12, "read in[8] = 8; tripled = 24"),
            (13, "v = (0.1, 0.1, 0.1, 0.1)"),
            (14, "v.xy = (1.1, -1.9)"),
            (15, "write own[0] = -24"),
            (16, "p = &in[3]"),
            (17, "p = &in[4]"),
            (18, "read own[0] = -24"),
            (3, "v = -24; p = &in[4]; read in[5] = 5; returns -43"),
            (18, "write tile[1][3] = -43"),
            (19, "true; update count[0], which was 0"),
            (20, "read tile[1][3] = -43; write bodies[8].weight = -43"),
            (21, "read in[2] = (2, 3); write out[8] = 3"),
            (22, "update out[8] = 3.5"),
            (23, "low = 2"),
            (24, "most = 18446744073709551615"),
            (25, "count = NULL"),
        ]
        self.assertEqual(rows_of(done), wanted)
        self.assertEqual(done.stdout, self.output_of(RIG, "k.cl", ""))
        self.assertEqual(rows_of(self.run_source(VALUES, "--trace", "12"))[-1], (11, "true"))

    def test_loops_keep_their_start_their_fault_and_their_end(self):
        done = self.run_source(LOOPS, "--trace", "3,2", "--launch", "1")
        rows = rows_of(done)
        outer = [int(n) for line, notes in rows for n in re.findall(r"\bi = (\d+)", notes)]
        self.assertEqual(outer, [*range(7), 500, 999, 1000])
        self.assertIn("iterations 8 to 500 are folded", done.stderr)
        self.assertIn("iterations 502 to 999 are folded", done.stderr)
        fault = rows.index((7, "true; FAULT: out-of-bounds at in[64]; sum = 612690"))
        self.assertEqual(rows[fault - 1], (6, "iteration 21; j = 20"))
        self.assertIn((9, "ends after 3 iterations"), rows)
        self.assertEqual(rows[-1], (10, "write out[11] = 1224980"))

    def test_a_long_trace_says_that_it_is_cut(self):
        done = self.run_source(LOOPS, "--trace", "0", "--launch", "2", "--checks", "none")
        self.assertIn("the trace is cut here", done.stderr)
        self.assertEqual(done.returncode, 0, done.stderr[-500:])

    def test_a_work_item_that_the_launch_lacks(self):
        done = self.run_source(VALUES, "--trace", "0,1")
        self.assertIn("launch 1 is not traced: it runs kernel `values` on 16 ", done.stderr)

    def test_lines_that_a_directive_has_renamed(self):
        for directive in ("#line 100", '#line 100 "absent.cl"'):
            source = (
                "// RUN k 1 1 zero:1\n#define ONE 1\nkernel void k(global int *a) {\n"
                f"{directive}\n*a = ONE; // as written\n}}"
            )
            done = self.run_source(source, "--trace", "0")
            self.assertRegex(done.stderr, r"\d  \*a = ONE; // as written +// write a\[0\] = 1")

    def test_images(self):
        done = self.run_source(IMAGES, "--trace", "1,2")
        self.assertRegex(rows_of(done)[-1][1], r"^read in at \(1, 2\) = \(.*\); write out\[9\] = ")

    def test_only_the_first_launches_unless_they_are_chosen(self):
        source = "// RUN k 1 1 zero:1\n" * 6 + "kernel void k(global int *a) { *a = 1; }"
        done = self.run_source(source, "--trace", "0")
        self.assertEqual(re.findall(r"in launch (\d), kernel", done.stderr), ["1", "2", "3"])
        self.assertIn("choose them with --launch", done.stderr)
        done = self.run_source(source, "--trace", "0", "--launch", "2-")
        self.assertEqual(re.findall(r"in launch (\d), kernel", done.stderr), list("23456"))

    def test_results_stay_the_same_around_barriers(self):
        path = HERE / "kernels/exits.cl"
        done = self.check(RIG, path, "-DBUG=0", flags=["--trace", "1", "--launch", "1-"])
        self.assert_clean(done)
        self.assertEqual(done.stdout, self.output_of(RIG, path, "-DBUG=0 -DUNCHECKED"))
        self.assertEqual(done.stderr.count("trace of"), path.read_text().count("// RUN "))


if __name__ == "__main__":
    unittest.main()
