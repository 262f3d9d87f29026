/* What the scores on NVIDIA's tensor cores share. */
#define WARP 32

/* The sums are those of two rows for a lane's first query, and then for its second. */
int2 lower(int2 least, int4 sums, int2 norms) {
    int4 scores = norms.xyxy - 2 * sums;
    return min(min(least, scores.even), scores.odd);
}

int least_with_lane(int own, int sent, int distance) {
    return min(own, as_int(from_lane(as_uint(sent), distance)));
}
