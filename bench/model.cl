/* Kernels for model.py. T is the element, and STRIDE counts elements. */
#ifdef T

/* Each run of 32 * STRIDE elements is loaded whole, by STRIDE warps that lie far apart in the
 * launch, so that no cache serves one from another's sectors. */
kernel void strided(global const T *in, global float *out) {
    size_t id = get_global_id(0), share = get_global_size(0) / STRIDE;
    union {
        T whole;
        float first;
    } value = {in[id % share * STRIDE + id / share]};
    if (value.first == 2) out[0] = 1; /* never, for zeros */
}

enum { SLOTS = 1024, ROUNDS = 512 };

kernel void conflicting(global const T *in, global T *out) {
    local T table[SLOTS];
    uint id = get_local_id(0);
    for (uint i = id; i < SLOTS; i += get_local_size(0))
        table[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    T sum = 0;
    for (uint i = 0; i < ROUNDS; i++)
        sum += table[(id * STRIDE + i) % SLOTS];
    out[get_global_id(0)] = sum;
}

#else

enum { GROUP = 256, TILE = 64 };

kernel void naive_sum(global const uint *in, global uint *total, uint count) {
    local uint part[GROUP];
    uint id = get_local_id(0);
    part[id] = get_global_id(0) < count ? in[get_global_id(0)] : 0;
    for (uint step = 1; step < GROUP; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id % (2 * step) == 0) part[id] += part[id + step];
    }
    if (!id) atomic_add(total, part[0]);
}

void add_group(local uint *part, uint own, global uint *total) {
    uint id = get_local_id(0);
    part[id] = own;
    for (uint step = GROUP / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step) part[id] += part[id + step];
    }
    if (!id) atomic_add(total, part[0]);
}

/* The naive one, changed as `cleat profile --lines` advises, until it has no advice left. `count`
 * is a multiple of 4. */
kernel void advised_sum(global const uint *in, global uint *total, uint count) {
    local uint part[GROUP];
    uint4 own = 0;
    for (uint i = get_global_id(0); i < count / 4; i += get_global_size(0))
        own += ((global const uint4 *)in)[i];
    add_group(part, own.x + own.y + own.z + own.w, total);
}

/* `count` is a multiple of 16 times the global size. */
kernel void tuned_sum(global const uint *in, global uint *total, uint count) {
    local uint part[GROUP];
    global const uint4 *quads = (global const uint4 *)in;
    uint4 own = 0;
    uint step = get_global_size(0);
    for (uint i = get_global_id(0); i < count / 4; i += 4 * step)
        own += quads[i] + quads[i + step] + quads[i + 2 * step] + quads[i + 3 * step];
    add_group(part, own.x + own.y + own.z + own.w, total);
}

/* A group of 16x16 moves a tile of 64x64, and reaches global memory by float4s alone. */
kernel void tuned_transpose(global const float *in, global float *out, uint rows, uint columns) {
    local float tile[TILE][TILE + 1];
    uint x = 4 * get_local_id(0), left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    for (uint y = get_local_id(1); y < TILE; y += 16)
        vstore4(*(global const float4 *)&in[(top + y) * columns + left + x], 0, &tile[y][x]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint y = get_local_id(1); y < TILE; y += 16)
        *(global float4 *)&out[(left + y) * rows + top + x] =
            (float4)(tile[x][y], tile[x + 1][y], tile[x + 2][y], tile[x + 3][y]);
}

#endif
