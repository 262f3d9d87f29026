/* Memory in which each work-item seems to keep to its own bytes, so that races need no shadow. In
 * each fault, two of them meet after all. See test_kernels.py. */

#define LOCAL CLK_LOCAL_MEM_FENCE

// RUN rows 8x4 4x2 zero:64 8
kernel void rows(global int *out, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    out[y * (pitch - BUG) + x] = y; /* FINDS data-race: writes out[ */
}

// RUN pitch_is_enough 8x4 4x2 zero:64 8
// RUN pitch_is_enough 8x4 4x2 zero:64 7
kernel void pitch_is_enough(global int *out, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    if (BUG || x < pitch) out[y * pitch + x] = y; /* FINDS data-race: writes out[ */
}

// RUN backwards 4x4 4x2 zero:64 -3
kernel void backwards(global int *out, int pitch) {
    int x = get_global_id(0), y = get_global_id(1);
    if (BUG || x < 3) out[32 + y * pitch + x] = y; /* FINDS data-race: writes out[ */
}

// RUN wraps_around 2x3 2x1 zero:8 -2147483648
kernel void wraps_around(global int *out, uint pitch) {
    uint x = get_global_id(0), y = get_global_id(1);
    if (y == 0 || (BUG && y == 2)) out[y * pitch + x] = y; /* FINDS data-race: writes out[ */
}

// RUN narrow_index 512 64 zero:512
kernel void narrow_index(global int *out) {
    size_t i = get_global_id(0);
#if BUG
    out[(uchar)i + 1] = i; /* FINDS data-race: writes out[ */
#else
    out[(ushort)i] = i;
#endif
}

// RUN unused_dimension 8x1x2 4x1x1 zero:16
kernel void unused_dimension(global int *out) {
    size_t z = get_global_id(2);
    out[2 * get_global_id(0) + !BUG * z] = z; /* FINDS data-race: another group */
}

// RUN one_for_each_group 16 4 zero:4
// RUN one_for_each_group 16x2 4x2 zero:4
kernel void one_for_each_group(global int *totals) {
    if (!BUG && get_local_id(1)) return;
    if (get_local_id(0) == 0) totals[get_group_id(0)]++; /* FINDS data-race: same group */
}

// RUN runs_of_four 8 4 zero:36
kernel void runs_of_four(global int *out) {
    global int *own = out + 4 * get_global_id(0);
    for (int j = 0; j < 4 + BUG; j++)
        own[j] += j; /* FINDS data-race: `own[j]` */
}

// RUN with_a_tail 3 3 zero:12 10
kernel void with_a_tail(global int *out, uint count) {
    size_t item = get_global_id(0), first = item * 4;
    if (first + 4 + 4 * BUG <= count) {
        ((global int4 *)out)[item] = 7;
        return;
    }
    for (size_t i = first; i < count; i++)
        out[i] = item; /* FINDS data-race: writes out[ */
}

// RUN reads_a_neighbour 8 4 zero:18
kernel void reads_a_neighbour(global int *pairs) {
    size_t i = get_global_id(0);
    pairs[2 * i] = pairs[2 * i + 1 + BUG] + 1; /* FINDS data-race: pairs[ */
}

// RUN two_names 8 4 zero:18 same:0
kernel void two_names(global const int *from, global int *to) {
    size_t i = get_global_id(0);
    to[2 * i] = from[2 * i + 2 * BUG] + 1; /* FINDS data-race: nothing orders */
}

// RUN tile 4x2x2 4x2x2 out:16
kernel void tile(global int *out) {
    local int cells[2][4];
    int x = get_local_id(0), y = get_local_id(1), z = get_local_id(2);
    if (BUG || !z) cells[y][x] = x + z; /* FINDS data-race: writes cells[ */
    barrier(LOCAL);
    out[(z * 2 + y) * 4 + x] = cells[1 - y][3 - x];
}

// RUN first_lane 8 8 out:1
kernel void first_lane(global int *out) {
    local int cells[8];
    size_t lane = get_local_id(0);
    cells[lane] = lane + 1;
    if (lane == BUG) *out = cells[0]; /* FINDS data-race: cells[0] */
}

// RUN two_calls 8 8 out:8
void put(local int *cells, int at) {
    cells[at] = get_local_id(0); /* FINDS data-race: writes cells[ */
}
kernel void two_calls(global int *out) {
    local int cells[9];
    int lane = get_local_id(0);
    put(cells, lane);
#if BUG
    put(cells, lane + 1);
#endif
    barrier(LOCAL);
    out[lane] = cells[lane];
}

// RUN tree 16 16 local:17 out:1
kernel void tree(local int *sums, global int *out) {
    int lane = get_local_id(0);
    sums[lane] = lane;
    for (int span = get_local_size(0) / 2; span > 0; span /= 2) {
        barrier(LOCAL);
        if (lane < span) sums[lane] += sums[lane + span - BUG]; /* FINDS data-race: sums[ */
    }
    if (lane == 0) *out = sums[0];
}

// RUN tree_without_barrier 16 16 local:16 out:1
kernel void tree_without_barrier(local int *sums, global int *out) {
    uint lane = get_local_id(0);
    sums[lane] = lane;
    barrier(LOCAL);
    for (uint span = 8; span; span >>= 1) {
        if (lane < span) sums[lane] += sums[lane + span]; /* FINDS data-race: sums[ */
        barrier(BUG ? CLK_GLOBAL_MEM_FENCE : LOCAL);
    }
    if (!lane) *out = sums[0];
}

// RUN tree_starts_early 16 16 local:16 out:1
kernel void tree_starts_early(local int *sums, global int *out) {
    uint lane = get_local_id(0);
    sums[lane] = lane;
    if (!BUG) barrier(LOCAL);
    for (uint span = 8; span; span >>= 1) {
        if (lane < span) sums[lane] = sums[lane + span]; /* FINDS data-race: sums[ */
        barrier(LOCAL);
    }
    if (!lane) *out = sums[0];
}

// RUN uneven_spans 16 16 local:32 out:1
kernel void uneven_spans(local int *sums, global int *out) {
    uint lane = get_local_id(0), span = BUG ? lane + 1 : 8;
    sums[lane] = sums[lane + 16] = lane;
    for (int turn = 0; turn < 2; turn++) {
        barrier(LOCAL);
        if (lane < span) sums[lane] += sums[lane + span]; /* FINDS data-race: sums[ */
    }
    if (!lane) *out = sums[0];
}

/* An input that is kept in a struct needs no shadow, unless it can come out as writable. */
typedef struct {
    global const int *from;
    global int *to;
} ends;

// RUN kept_in_a_struct 8 4 ramp:8 zero:8
kernel void kept_in_a_struct(global const int *in, global int *out) {
    ends both = {in, out};
    size_t i = get_global_id(0);
    both.to[i >> BUG] = both.from[i]; /* FINDS data-race: writes out[ */
}
