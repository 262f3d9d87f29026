/* Local memory that is read and written between the same barriers. test_kernels.py also runs these
 * with so little local memory to spare that the accesses go through journals. */

#define LOCAL CLK_LOCAL_MEM_FENCE

// RUN two_stages 32 16 out:32 5
kernel void two_stages(global float *out, int steps) {
    local float4 stages[2][16];
    int lane = get_local_id(0);
    float4 total = 0;
    for (int step = 0; step < steps; step++) {
        local float4 *stage = stages[BUG && step == 3 ? 0 : step % 2];
        ((local float *)stage)[lane] = step;
        for (int i = 1; i < 4; i++)
            ((local float *)stage)[16 * i + lane] = lane + step; /* FINDS data-race: `stage[k]` */
        barrier(LOCAL);
        for (int k = 0; k < 16; k++)
            total += stage[k];
    }
    out[get_global_id(0)] = total.x + total.w;
}

// RUN two_writers 16 16 out:16
kernel void two_writers(global int *out) {
    local int cells[64];
    int lane = get_local_id(0), at = BUG && lane == 9 ? 30 : 4 * lane;
    vstore4((int4)(lane), 0, cells + at); /* FINDS data-race: writes cells[3 */
    barrier(LOCAL);
    out[lane] = cells[at];
}

// RUN many_reads 4 4 out:4 300
kernel void many_reads(global int *out, int n) {
    local int cells[8];
    int lane = get_local_id(0), total = 0;
    cells[lane] = cells[lane + 4] = 1;
    barrier(LOCAL);
    for (int k = 0; k < n && !lane; k++)
        total += cells[k & 3];
    for (int k = 0; k < n * !lane; k++)
        total += cells[BUG && k == 250 ? 7 : k & 3]; /* FINDS data-race: cells[7] */
    cells[lane + 4] = 2;
    barrier(LOCAL);
    out[lane] = total;
}

// RUN many_writes 4 4 out:4 100
kernel void many_writes(global int *out, int n) {
    local int cells[104];
    int lane = get_local_id(0);
    for (int k = 0; k < n && !lane; k++)
        cells[k] = k;
    if (lane == 3) cells[BUG ? 2 : 100] = 77; /* FINDS data-race: writes cells[2] */
    barrier(LOCAL);
    out[lane] = cells[lane + 8];
}

// RUN at_the_end 16 16 out:16
kernel void at_the_end(global int *out) {
    local int cells[32];
    int lane = get_local_id(0);
    cells[lane] = cells[16 + lane] = lane;
    barrier(LOCAL);
    out[lane] = cells[(lane + 1) % 16];
    cells[BUG ? lane : 16 + lane] = 99; /* FINDS data-race: cells[ */
}

// RUN leaves_early 16 16 out:16
kernel void leaves_early(global int *out) {
    local int cells[32];
    int lane = get_local_id(0);
    cells[lane] = cells[16 + lane] = lane;
    barrier(LOCAL);
    out[lane] = cells[lane | 1];
    if (!(lane & 1)) return;
    cells[BUG ? lane : 16 + lane] = 99; /* FINDS data-race: cells[ */
}

// RUN read_back 16 16 out:16
kernel void read_back(global int *out) {
    local int flag;
    int lane = get_local_id(0);
    if (!lane) flag = 0;
    barrier(LOCAL);
    out[lane] = BUG ? flag : 0; /* FINDS data-race: `flag` */
    flag = 1;
    out[lane] += flag;
}

// RUN updates 16 16 out:16
kernel void updates(global int *out) {
    local int counts[16];
    int lane = get_local_id(0);
    counts[lane] = 0;
    barrier(LOCAL);
    counts[(lane ^ 5) >> BUG] += 1; /* FINDS data-race: updates counts[ */
    barrier(LOCAL);
    out[lane] = counts[lane];
}

typedef struct {
    short parts[40];
} record;

// RUN long_copies 4 4 out:4
kernel void long_copies(global int *out) {
    local short spare[3];
    local record records[5];
    int lane = get_local_id(0);
    records[lane] = (record){{1, 2, 3}};
    if (lane) spare[lane - 1] = 4;
    if (!lane) records[BUG ? 2 : 4].parts[38] = 5; /* FINDS data-race: records[ */
    barrier(LOCAL);
    out[lane] = records[3 - lane].parts[2] + spare[1];
}
