/* Barriers that only some groups meet, and then paths that differ between work-items. PoCL
 * miscompiles these unless the twin has a single way out of each. It also does so with no
 * checker, so the results to compare with come from forms that need no barrier. */

#ifdef UNCHECKED

#define LANE get_local_id(0)
#define ID get_global_id(0)
#define TILE (in + ID - LANE)

kernel void optional_step(global const int *in, global int *out, int wanted) {
    if (wanted && LANE & 1) out[ID] = in[ID - 1];
}

kernel void spare_groups_return(global const int *in, global int *out, int rows) {
    out[ID] += 1;
    if (in[get_group_id(0)] < rows && LANE >= 3 && LANE & 1) out[ID] ^= in[ID - 3];
}

kernel void either_step(global const int *in, global int *out) {
    if (get_group_id(0) && LANE > 4) out[ID] = in[ID - 5];
    if (!get_group_id(0) && LANE & 2) out[ID] = TILE[15 - LANE];
}

kernel void skipped_turns(global const int *in, global int *out, int turns) {
    for (int turn = 0; turn < turns; turn++) {
        if (turn & LANE & 1) continue;
        if (turn & 1) out[LANE] += in[LANE + 1] + turn;
        out[LANE] *= 2;
    }
}

kernel void returned_unevenly(global const int *in, global int2 *out) {
    if (!get_group_id(0)) return;
    out[ID] = LANE == 0 || LANE == 15 ? (int2)(in[ID]) : (int2)(in[ID - 1], in[ID + 1]);
}

kernel void chosen_by_case(global const int *in, global int *out) {
    if (get_group_id(0) == 0 && LANE >= 2) out[ID] = in[ID - 2];
    if (get_group_id(0) == 1 && LANE & 1) out[ID] = TILE[0];
}

kernel void guard_after_tiles(global const float *in, global float *out, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    for (int k = 0; k < n && x < n && y < n; k++)
        out[y * n + x] += in[y * n + k] * in[k * n + x];
}

#else

#define LOCAL CLK_LOCAL_MEM_FENCE

// RUN optional_step 32 16 ramp:32 zero:32 1
kernel void optional_step(global const int *in, global int *out, int wanted) {
    local int tile[16];
    size_t lane = get_local_id(0), i = get_global_id(0);
    if (wanted) {
        tile[lane] = in[i];
        barrier(LOCAL);
        if (lane & 1) out[i] = tile[lane - 1];
    }
    if (BUG) tile[lane] = 0; /* FINDS data-race: tile[; nothing orders */
}

// RUN spare_groups_return 48 16 ramp:48 zero:48 2
kernel void spare_groups_return(global const int *in, global int *out, int rows) {
    local int tile[16];
    size_t lane = get_local_id(0), i = get_global_id(0);
    out[i] += 1;
    if (in[get_group_id(0)] >= rows) return;
    tile[lane] = in[i];
    barrier(LOCAL);
    if (lane < 3) return;
    if (lane & 1) out[i] ^= tile[lane - 3];
}

// RUN either_step 32 16 ramp:32 zero:32
kernel void either_step(global const int *in, global int *out) {
    local int tile[16];
    size_t lane = get_local_id(0), i = get_global_id(0);
    tile[lane] = in[i];
    if (get_group_id(0)) {
        barrier(LOCAL);
        if (lane > 4) out[i] = tile[lane - 5];
    } else {
        barrier(LOCAL);
        if (lane & 2) out[i] = tile[15 - lane];
    }
}

// RUN skipped_turns 16 16 ramp:16 zero:16 4
kernel void skipped_turns(global const int *in, global int *out, int turns) {
    local int tile[16];
    size_t lane = get_local_id(0);
    for (int turn = 0; turn < turns; turn++) {
        if (turn & 1) {
            barrier(LOCAL);
            tile[lane] = in[lane] + turn;
            barrier(LOCAL);
            if (lane & 1) continue;
            out[lane] += tile[lane + 1];
        }
        out[lane] *= 2;
    }
}

int2 neighbours(local int *tile, int value, int wanted) {
    size_t lane = get_local_id(0);
    if (!wanted) return (int2)(0);
    tile[lane] = value;
    barrier(LOCAL);
    if (lane == 0 || lane == 15) return (int2)(value);
    return (int2)(tile[lane - 1], tile[lane + 1]);
}

// RUN returned_unevenly 32 16 ramp:32 zero:64
kernel void returned_unevenly(global const int *in, global int2 *out) {
    local int tile[16];
    out[get_global_id(0)] = neighbours(tile, in[get_global_id(0)], get_group_id(0));
}

// RUN chosen_by_case 48 16 ramp:48 zero:48
kernel void chosen_by_case(global const int *in, global int *out) {
    local int tile[16];
    size_t lane = get_local_id(0), i = get_global_id(0);
    tile[lane] = in[i];
    switch (get_group_id(0)) {
    case 0:
        barrier(LOCAL);
        if (lane < 2) break;
        out[i] = tile[lane - 2];
        break;
    case 1:
        barrier(LOCAL);
        if (lane & 1) out[i] = tile[0];
    }
}

/* The guard at the end repeats tests from the loop, so a compiler would copy it for a skipped loop.
 */
// RUN guard_after_tiles 16x16 16x16 real:9 zero:9 3
kernel void guard_after_tiles(global const float *in, global float *out, int n) {
    local float rows[16][16], columns[16][16];
    int x = get_global_id(0), y = get_global_id(1);
    int across = get_local_id(0), down = get_local_id(1);
    float total = 0;
    for (int first = 0; first < n; first += 16) {
        rows[down][across] = y < n && first + across < n ? in[y * n + first + across] : 0;
        columns[down][across] = x < n && first + down < n ? in[(first + down) * n + x] : 0;
        barrier(LOCAL);
        for (int k = 0; k < 16; k++)
            total += rows[down][k] * columns[k][across];
        barrier(LOCAL);
    }
    if (x < n && y < n) out[y * n + x] = total;
}

#endif
