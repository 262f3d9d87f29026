"""The counts and the advice of `cleat profile --lines`."""

import json
import unittest

from checking import CLEAT, HERE, RIG, CheckTest

ACCESSES = """
// RUN accesses 1024 256 real:65536 zero:65536
kernel void accesses(global const float *in, global float *out) {
    local float words[8192];
    local float2 pairs[512];
    local float4 quads[512];
    local int counts[32];
    size_t i = get_global_id(0), id = get_local_id(0);
    for (size_t k = id; k < 8192; k += 256) words[k] = k, pairs[k % 512] = quads[k % 512].xy = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = in[i] + in[i + 1] + in[i * 2] + in[i * 8] + in[i * 64] + in[7] + in[1023 - i];
    sum += vload4(i, in).y + ((global const uchar *)in)[i];
    sum += words[id] + words[id * 2] + words[id * 3] + words[id * 32] + words[5] + words[id / 2];
    sum += pairs[id].x + pairs[id / 2].x + pairs[id * 2].x + quads[id].x + quads[id * 2].x;
    atomic_inc(&counts[id % 4]);
    out[i] += sum;
}
"""

FLOW = """
float at(global const float *p, int i) { return p[i]; }
// RUN flow 4096 64 real:131072 zero:4096
kernel void flow(global const float *in, global float *out) {
    int i = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < 100; k++)
        if (i % 4 == k % 4)
            sum += in[i];
    for (int k = 0; k < i % 2 + 1; k++)
        sum += at(in, i) + at(in, i * 32);
    if (i < 0)
        sum = 0;
    out[i] = sum;
}
"""

ADVISED = """
// RUN crossed 256x256 16x16 real:65536 zero:65536
kernel void crossed(global const float *in, global float *out) {
    local float tile[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 256 + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0) * 256 + get_global_id(1)] = tile[x][y];
}
// RUN total 65536 256 ramp:65536 zero:1
kernel void total(global const int *in, global int *sum) {
    local int part[256];
    int id = get_local_id(0);
    part[id] = in[get_global_id(0)] & 1;
    for (int step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % (2 * step) == 0) part[id] += part[id + step];
    }
    if (!id) atomic_add(sum, part[0]);
}
// RUN count 4096 any zero:1
kernel void count(global int *sum) { atomic_inc(sum); }
typedef struct { float x, y, z, mass; } body;
// RUN masses 4096 64 real:16384 zero:4096
kernel void masses(global const body *in, global float *out) {
    out[get_global_id(0)] = in[get_global_id(0)].mass;
}
// RUN tidy 4000 32 real:16004 zero:16000
kernel void tidy(global const float *in, global float4 *out) {
    int i = get_global_id(0);
    if (i < 3990) out[i] = vload4(i, in + 1);
}
// RUN narrow 64x64 8x8 noise:1024 zero:4096
kernel void narrow(global const uchar *in, global int *out) {
    int x = get_global_id(0), y = get_global_id(1);
    int sum = in[y * 64 + x];
    sum += in[(63 - y) * 64 + x];
    out[y * 64 + x] = sum;
}
// RUN stream 1024 256 ramp:262144 zero:1024
kernel void stream(global const int *in, global int *out) {
    int most = 0;
    for (int i = get_global_id(0); i < 262144; i += get_global_size(0))
        most = max(most, in[i]);
    out[get_global_id(0)] = most;
}
// RUN wide_stream 1024 256 ramp:262144 zero:4096
kernel void wide_stream(global const int4 *in, global int4 *out) {
    int4 most = 0;
    for (int i = get_global_id(0); i < 65536; i += get_global_size(0))
        most = max(most, in[i]);
    out[get_global_id(0)] = most;
}
// RUN talks 1 1 zero:1
kernel void talks(global int *a) { printf("once %d\\n", a[0]++); }
"""


class Lines(CheckTest):
    def profile(self, source, *flags, options=""):
        """The objects of the JSON lines, by their kind. The program's output must not change."""
        (self.folder / "k.cl").write_text(source)
        program = (RIG, "k.cl", options)
        done = self.unchecked(CLEAT, "profile", "--lines", "--json=p", *flags, "--", *program)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout, self.output_of(*program))
        found = {"stderr": done.stderr}
        for line in (self.folder / "p").read_text().splitlines():
            ((kind, value),) = json.loads(line).items()
            found.setdefault(kind, []).append(value)
        return found

    def costs(self, found):
        return {a["expression"]: a["sectors"] + a["ways"] for a in found["access"] if a["line"] > 9}

    def test_the_nvidia_model(self):
        found = self.profile(ACCESSES)
        sectors = {"i": 4, "i + 1": 5, "i * 2": 8, "i * 8": 32, "i * 64": 32, "7": 1, "1023 - i": 4}
        ways = {"id": 1, "id * 2": 2, "id * 3": 1, "id * 32": 32, "5": 1, "id / 2": 1}
        wanted = {
            **{f"in[{index}]": cost for index, cost in sectors.items()},
            **{f"words[{index}]": cost for index, cost in ways.items()},
            "vload4(i, in)": 16,
            "((global const uchar *)in)[i]": 1,
            "pairs[id].x": 2,
            "pairs[id / 2].x": 1,
            "pairs[id * 2].x": 4,
            "quads[id].x": 4,
            "quads[id * 2].x": 8,
            "atomic_inc(&counts[id % 4])": 8,
            "out[i]": 4,
        }
        self.assertEqual(self.costs(found), wanted)
        self.assertNotIn("not profiled", found["stderr"])

    def test_the_amd_model(self):
        costs = self.costs(self.profile(ACCESSES, "--model=amd"))
        wanted = {"in[i]": 4, "in[i * 8]": 32, "in[i * 64]": 64, "words[id]": 2}
        wanted |= {"words[id * 32]": 64, "pairs[id / 2].x": 4}
        self.assertEqual({name: costs[name] for name in wanted}, wanted)

    def test_lanes_are_matched_through_loops_and_calls(self):
        found = self.profile(FLOW)
        lines = {line["line"]: line for line in found["line"]}
        for number, runs, active in ((8, 100, 1), (9, 25, 0.25), (11, 1.5, 0.75), (13, 0, 0)):
            self.assertEqual(
                (lines[number]["runs"], lines[number]["active"]), (4096 * runs, active)
            )
        self.assertEqual((lines[8]["branches"], lines[8]["divergent"]), (12800, 12800))
        self.assertEqual((lines[12]["branches"], lines[12]["divergent"]), (128, 0))
        inner, guarded, _ = found["access"]
        self.assertEqual((guarded["requests"], guarded["sectors"]), (12800, 4))
        self.assertAlmostEqual(inner["sectors"], (4 + 32 + 4 + 16) / 4, delta=1.5)

    def test_advice(self):
        found = self.profile(ADVISED)
        said = [a["message"] for a in found["advice"] if a["id"] == "line"]
        wanted = [
            "`crossed`: line 8 stores to `out` with a stride of 256 floats: 16 sectors where 4 ",
            "`crossed`: line 8 loads from `tile` .* 8 passes where 1 .* pad `tile` to .16..18.",
            "`crossed`: each work-item loads only 4 bytes, too few",
            "`total`: each work-item loads only 4 bytes, and then passes 8 barriers",
            "`total`: line 17 splits 73% of its warps",
            "`count`: line 22 makes 32 work-items of a warp wait for one element of `sum`",
            "`masses`: line 26 loads from `in` with a stride of 16 bytes: .* keep each member in",
            "`narrow`: line 36 loads from `in` in short runs: 4 sectors .*also on 1 more line",
            "`stream`: line 44 loads only 4 bytes from `in` in each iteration, .* a vector of 16",
        ]
        for pattern in wanted:
            self.assertRegex("\n".join(said), pattern)
        self.assertEqual(len(said), len(wanted), said)
        self.assertRegex(found["stderr"], "talks.*it prints")

    def test_results_stay_the_same_with_aliases_and_barriers(self):
        source = (HERE / "kernels/races.cl").read_text()
        found = self.profile(source, options="-DBUG=0")
        self.assertEqual({k.get("model") for k in found["kernel"]}, {"nvidia"}, found["stderr"])


if __name__ == "__main__":
    unittest.main()
