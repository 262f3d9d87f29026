/* Private variables that are read before they are set. */

// RUN total 4 4 ramp:4 zero:4
kernel void total(global const int *in, global int *out) {
    int sum;
    if (!BUG) sum = 0;
    for (int j = 0; j < 4; j++)
        sum += in[j]; /* FINDS uninit-read: uses `sum` before */
    out[get_global_id(0)] = sum;
}

// RUN passed_on 4 4 zero:4
int twice(int value) {
    return value > 9 ? 0 : 2 * value; /* FINDS uninit-read: from `best` in `value` */
}

int either(int first, int second, bool is_first) {
    return is_first ? first : second;
}

kernel void passed_on(global int *out) {
    int i = get_global_id(0), best, spare;
    if (i < 4 - BUG) best = i;
    (void)spare;
    out[i] = twice(either(best, spare, i < 9));
}

// RUN last_bin 4 4 ramp:80 zero:4
kernel void last_bin(global const int *in, global int *out) {
    int bins[20], i = get_global_id(0);
    for (int j = 0; j < 20 - BUG; j++)
        bins[j] = j;
    out[i] = bins[in[16 + i]]; /* FINDS uninit-read: from `bins` */
}

typedef struct {
    float near, far;
    char kind;
} hit;

void trace(hit *found, float *spare, int i) {
    found->near = i;
    if (i >= BUG) found->far = 2;
}

// RUN member 4 4 zero:4 zero:12
kernel void member(global float *out, global hit *hits) {
    int i = get_global_id(0);
    hit found;
    float spare, whole;
    trace(&found, &spare, i);
    hit copy = found;
    hits[i].near = copy.near + fract(0.5f, &whole) + whole;
    out[i] = found.far - found.near; /* FINDS uninit-read: from `found` in `found.far` */
}

// RUN each_time 4 4 zero:4
kernel void each_time(global int *out) {
    for (int j = 0; j < 3; j++) {
        int kept[2];
        if (!j || !BUG) kept[1] = 5;
        out[get_global_id(0)] += kept[1]; /* FINDS uninit-read: from `kept` */
    }
}

// RUN spare_lane 4 4 spare:16 zero:4
kernel void spare_lane(global float4 *out, global float *lengths) {
    float4 way;
    way.xyz = 1;
    out[get_global_id(0)] = way;
    lengths[get_global_id(0)] = BUG ? dot(way, way) : way.z; /* FINDS uninit-read: uses `way` */
}

// RUN window 4 4 ramp:8 zero:4
kernel void window(global const int *in, global int *out) {
    int last[3], before, sum = 0;
    for (int j = 0; j < 8; j++) {
        int older = before;
        last[0] = last[1], last[1] = last[2], last[2] = before = in[j];
        if (j >= 2) sum += last[0] + older;
    }
    out[get_global_id(0)] = sum;
}

void butterfly(float2 *a, float2 *b) {
    float2 sum = *a + *b;
    *b = *a - *b, *a = sum;
}

// RUN idle_lanes 8 8 real:16 zero:16
kernel void idle_lanes(global const float2 *in, global float2 *out) {
    size_t i = get_global_id(0);
    float2 first, second;
    if (i < 4) first = in[i], second = in[i + 4];
    butterfly(&first, &second);
    if (i < 4) out[i] = first, out[i + 4] = second;
}

// RUN computed_and_dropped 8 8 real:8 zero:32
kernel void computed_and_dropped(global const float *in, global float4 *out) {
    float before, now, best = 0, odd;
    uint word;
    for (int k = 0; k < 4; k++) {
        before = now, now = in[k];
        float step = now - before;
        if (k >= !BUG) best += step; /* FINDS uninit-read: from `now` */
        word = (word & ~(255U << 8 * k)) + (k << 8 * k);
    }
    size_t i = get_global_id(0);
    if (i & 1) odd = in[i];
    float4 way;
    way.xyz = (float3)(best, word, select(0, (int)(odd > 1), (int)i & 1));
    out[i].xyz = cross(way, (float4)(0, 1, 0, 0)).xyz;
}

/* Each read has the marks of its bytes in two words. */
// RUN across_words 1 1 out:1 62
kernel void across_words(global int *out, int at) {
    uchar bytes[130];
    vstore2((uchar2)(1, 2), 0, bytes + at + 1);
    bytes[at] = 3;
    if (!BUG) bytes[at + 3] = 4;
    uchar4 four = vload4(0, bytes + at);
    *out = four.x + four.y + four.z;
    *out += four.w; /* FINDS uninit-read: from `bytes` */
}

// RUN wide_vector 1 1 out:1 3
kernel void wide_vector(global int *out, int at) {
    long values[20];
    vstore8((long8)7, 0, values + at);
    vstore8((long8)9, 0, values + at + 8 - BUG);
    long16 all = vload16(0, values + at);
    *out = all.s0 + all.s7 + all.s8 + all.se;
    *out += all.sf; /* FINDS uninit-read: from `values` */
}
