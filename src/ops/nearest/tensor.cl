/* What the scores on NVIDIA's tensor cores share. */
#define WARP 32

/* The sums are those of two rows for a lane's first query, and then for its second. */
int2 lower(int2 least, int4 sums, int2 norms) {
    int4 scores = norms.xyxy - 2 * sums;
    return min(min(least, scores.even), scores.odd);
}

int from_lane(int value, int distance) {
    __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(value) : "r"(distance));
    return value;
}
