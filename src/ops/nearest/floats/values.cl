/* Rows of ELEMENT, read as floats, STEP at a time. With ALIGNED, a row is a whole number of steps.
 * A team of TEAM work-items shares a row. */
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define TEAMS (GROUP / TEAM)

/* METRIC is one of these. */
#define SSD 0
#define IP 1
#define COSINE 2

#if CPU
#define STEP 16
#else
#define STEP 4
#endif
typedef JOIN(float, STEP) values;
#define TO_VALUES JOIN(convert_float, STEP)

INLINE float value_at(global const ELEMENT *row, ulong column) {
#if HALF
    return vload_half(column, row);
#else
    return row[column];
#endif
}

INLINE values whole_step(global const ELEMENT *at) {
#if HALF && ALIGNED && !CPU
    return vloada_half4(0, at);
#elif HALF
    return JOIN(vload_half, STEP)(0, at);
#elif ALIGNED && !CPU
    return convert_float4(*(global const JOIN(ELEMENT, 4) *)at);
#else
    return TO_VALUES(JOIN(vload, STEP)(0, at));
#endif
}

/* Zeros past the row's end. */
INLINE values values_at(global const ELEMENT *row, ulong column, ulong width) {
    if (ALIGNED) return column < width ? whole_step(row + column) : 0;
    if (column + STEP <= width) return whole_step(row + column);
    float last[STEP] = {0};
    for (uint i = 0; column + i < width; i++)
        last[i] = value_at(row, column + i);
    return JOIN(vload, STEP)(0, last);
}

/* A work-item's steps through a row. */
#define FIRST_COLUMN (get_local_id(0) % TEAM * STEP)
#define TEAM_STEP (TEAM * STEP)
