/* Loops that change only private variables, and so first run speculatively. In each fault, that run
 * must be taken back. See test_kernels.py. */

#define LOCAL CLK_LOCAL_MEM_FENCE

// RUN nest 4 4 ramp:32 out:4 8
kernel void nest(global const int *in, global int *out, int n) {
    int totals[4] = {0};
    for (int k = 0; k < n; k++)
        for (int j = 0; j < 4; j++)
            totals[j] += in[4 * k + j + BUG]; /* FINDS out-of-bounds: reads in[32] */
    out[get_global_id(0)] = totals[get_global_id(0)];
}

// RUN nested_total 1 1 noise:8 out:1 8
kernel void nested_total(global const uchar *in, global int *out, int n) {
    int total = INT_MAX - 4000 - !BUG * 4000;
    for (int k = 0; k < n; k++)
        for (int j = 0; j < 4; j++)
            total += in[k] | 128; /* FINDS overflow: total */
    *out = total;
}

// RUN chain 1 1 ramp:8 out:1 8
int add_three(int total, uchar x) {
    return total + x + (x | 64) + 1; /* FINDS overflow: 2147483 */
}
kernel void chain(global const uint *in, global int *out, int n) {
    int total = INT_MAX - 576 + BUG;
    for (int k = 0; k < n; k++)
        total = add_three(total, (uchar)in[k]);
    *out = total;
}

// RUN through_a_parameter 2 2 real:16 out:32 4
void accumulate(float4 totals[][2], global const float4 *in, int n) {
    for (int k = 0; k < n; k++)
        for (int i = 0; i < 2; i++)
            for (int j = 0; j < 2; j++)
                totals[i][j] += sqrt(in[k] - BUG * 9) * (i + j); /* FINDS nan: in `sqrt( */
}
kernel void through_a_parameter(global const float4 *in, global float4 *out, int n) {
    float4 totals[2][2] = {{1, 2}, {3, 4}};
    accumulate(totals, in, n);
    for (int i = 0; i < 4; i++)
        out[4 * get_global_id(0) + i] = totals[i / 2][i % 2];
}

// RUN past_a_parameter 1 1 ramp:8 out:1 8
void count_into(int *counts, global const int *in, int n) {
    for (int k = 0; k < n; k++)
        counts[in[k] % (4 + BUG)] += k; /* FINDS out-of-bounds: counts */
}
kernel void past_a_parameter(global const int *in, global int *out, int n) {
    int counts[4] = {0};
    count_into(counts, in, n);
    *out = counts[1];
}

/* A copy of the array would hide each change from the other name. */
// RUN second_name 1 1 ramp:8 out:1 8
void follow(int *to, const int *from, global const int *in, int n) {
    for (int k = 0; k < n; k++)
        to[k & 1] = from[~k & 1] + in[k];
}
kernel void second_name(global const int *in, global int *out, int n) {
    int pair[2] = {1, 2}, *alias = pair;
    follow(pair, pair, in, n);
    for (int k = 0; k < n; k++)
        pair[k & 1] += alias[~k & 1] + in[k];
    *out = pair[0] + pair[1];
}

/* Harmless infinities and unwritten values make these run twice, with no fault. */
// RUN taken_back 4 4 real:8 part:8:6 out:12 8
float ends_as(float total, global const float *in, int n) {
    for (int k = 0; k < n; k++)
        total += fmin(1 / (in[k] - in[3]), 2.0f);
    return total;
}
kernel void taken_back(global const float *in, global const int *some, global float *out, int n) {
    global const int *at = some;
    int sums[2] = {5, 6}, last = 0;
    for (int k = 0; k < n; k++) {
        last = *at++; /* FINDS uninit-read: some[6] */
        if (k < 6 + BUG) sums[k & 1] += last;
    }
    vstore3((float3)(ends_as(1, in, n), sums[0] - sums[1], at - some), get_global_id(0), out);
}

// RUN keeps_its_taint 1 1 part:8:6 out:1 4
kernel void keeps_its_taint(global const int *some, global int *out, int n) {
    int last = some[7]; /* FINDS uninit-read: some[7] */
    for (int k = 0; k < n; k++)
        if (some[k] == 2 + 9 * BUG) last = some[k];
    *out = last + 1;
}

// RUN keeps_its_birth 1 1 zero:4 out:1 4
float plus_all(float total, global const float *in, int n) {
    for (int k = 0; k < n; k++)
        total += in[k];
    return total;
}
kernel void keeps_its_birth(global const float *in, global float *out, int n) {
    *out = plus_all(in[0] / (in[1] + !BUG), in, n); /* FINDS nan: from 0, 0 */
}

// RUN set_too_late 1 1 ramp:8 out:1 4
kernel void set_too_late(global const int *in, global int *out, int n) {
    int seen[5], total = 0;
    seen[BUG] = 0;
    for (int k = 0; k < n; k++) {
        total += seen[k]; /* FINDS uninit-read: seen */
        seen[k] = seen[k + 1] = in[k];
    }
    *out = total;
}

// RUN unwritten_tile 8 8 out:8
kernel void unwritten_tile(global float *out) {
    local float4 tile[8];
    int lane = get_local_id(0);
    tile[lane].xyz = lane;
    if (lane != 5 || !BUG) tile[lane].w = 1;
    barrier(LOCAL);
    float4 total = 0;
    for (int k = lane & 1; k < 8; k++)
        total += tile[k]; /* FINDS uninit-read: tile[5] */
    out[lane] = total.x + total.w;
}

// RUN racing_reads 8 8 out:8 8
kernel void racing_reads(global int *out, int n) {
    local int halves[16];
    int lane = get_local_id(0), total = 0;
    halves[lane] = lane;
    barrier(LOCAL);
    halves[lane + 8] = lane;
    for (int k = 0; k < n; k++)
        total += halves[k + BUG] & 7; /* FINDS data-race: halves[8] */
    out[lane] = total;
}

// RUN divides 1 1 ramp:8 out:1 8
kernel void divides(global const int *in, global int *out, int n) {
    int total = 0;
    for (int k = !BUG; k < n; k++)
        total ^= 100 / in[k]; /* FINDS div-by-zero: 100 */
    *out = total;
}

/* A variable that a loop only adds to is tested once, after the loop. */
// RUN opposite_terms 1 1 out:1 8
kernel void opposite_terms(global float *out, int n) {
    float total = 0, large = BUG ? INFINITY : 100;
    for (int k = 0; k < n; k++)
        total += k == 2 ? large : k == 5 ? -large : 1; /* FINDS nan: total += */
    *out = total;
}

// RUN last_of_the_totals 1 1 real:32 out:1 8
kernel void last_of_the_totals(global const float4 *in, global float *out, int n) {
    float4 totals[3] = {0, 0, (float4)(0, 0, 0, BUG ? INFINITY : 1)};
    for (int k = 0; k < n; k++)
        for (int j = 0; j < 3; j++)
            totals[j] = mad(in[k] + 1, -totals[2], totals[j]); /* FINDS nan: in `mad( */
    *out = totals[2].w;
}

/* Here the NaN is gone from the sum when the loop ends. */
// RUN restarted_total 1 1 ramp:8 out:1 8
kernel void restarted_total(global const int *in, global float *out, int n) {
    float total = BUG ? INFINITY : 1, kept = 0;
    for (int k = 0; k < n; k++) {
        total = total - (in[k] == 2 ? total : 0); /* FINDS nan: total - */
        if (in[k] == 3) kept = total, total = 1;
    }
    *out = kept;
}

// RUN shifted_totals 1 1 ramp:8 out:1 8
kernel void shifted_totals(global const int *in, global float *out, int n) {
    float totals[2] = {1, 1}, kept = 0, large = BUG ? INFINITY : 1;
    for (int k = 0; k < n; k++) {
        totals[0] =
            totals[1] + (in[k] ? 1 : large) - (in[k] ? 0 : large); /* FINDS nan: totals[1] */
        if (!in[k]) kept = totals[0];
    }
    *out = kept;
}
