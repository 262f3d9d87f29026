/* For CPUs, in the manner of GotoBLAS. Both operands are first packed into strips,
 * [strip][k][line], so that the inner loop reads straight ahead. That loop keeps a tile of C,
 * TILE_ROWS by two vectors of LANES floats, in registers: as many as the CPU has, less the few for
 * the operands. A work-item takes a block of C, small enough that its strips of A stay in its
 * core's cache. */
#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define VECTOR JOIN(float, LANES)
#define TILE_COLUMNS (2 * LANES)

/* A work-item packs PACK_DEPTH values of each line of one strip. Lines past the last are zeros. */
kernel void pack_strips(OPERAND(x), global float *restrict packed, ulong lines, ulong depth,
                        ulong strip_lines) {
    ulong strips = (lines + strip_lines - 1) / strip_lines, strip = get_global_id(0) % strips;
    ulong begin = get_global_id(0) / strips * PACK_DEPTH, end = min(begin + PACK_DEPTH, depth);
    ulong present = min(strip_lines, lines - strip * strip_lines);
    x += x_offset + strip * strip_lines * x_line_stride;
    for (ulong k = begin; k < end; k++) {
        global float *to = packed + (strip * depth + k) * strip_lines;
        for (ulong line = 0; line < present; line++)
            to[line] = x[line * x_line_stride + k * x_depth_stride];
        for (ulong line = present; line < strip_lines; line++)
            to[line] = 0;
    }
}

void multiply_strips(global const float *a, global const VECTOR *b, ulong depth, VECTOR *tile) {
    VECTOR left[TILE_ROWS], right[TILE_ROWS];
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row++)
        left[row] = right[row] = 0;
    for (ulong k = 0; k < depth; k++, a += TILE_ROWS, b += 2) {
#pragma unroll
        for (int row = 0; row < TILE_ROWS; row++) {
            left[row] += a[row] * b[0];
            right[row] += a[row] * b[1];
        }
    }
#pragma unroll
    for (int row = 0; row < TILE_ROWS; row++)
        tile[2 * row] = left[row], tile[2 * row + 1] = right[row];
}

kernel void multiply_blocks(global const float *a, global const VECTOR *b, RESULT, ulong depth) {
    ulong across = (columns + BLOCK_COLUMNS - 1) / BLOCK_COLUMNS;
    ulong top = get_global_id(0) / across * BLOCK_ROWS,
          left = get_global_id(0) % across * BLOCK_COLUMNS;
    for (ulong column = left; column < min(left + BLOCK_COLUMNS, columns); column += TILE_COLUMNS) {
        for (ulong row = top; row < min(top + BLOCK_ROWS, rows); row += TILE_ROWS) {
            union {
                VECTOR vectors[2 * TILE_ROWS];
                float values[TILE_ROWS][TILE_COLUMNS];
            } tile;
            multiply_strips(a + row * depth, b + column / LANES * depth, depth, tile.vectors);
            ulong height = min(rows - row, (ulong)TILE_ROWS),
                  width = min(columns - column, (ulong)TILE_COLUMNS);
            for (ulong i = 0; i < height; i++)
                for (ulong j = 0; j < width; j++)
                    store_result(c + c_offset + (row + i) * c_stride + column + j,
                                 tile.values[i][j], alpha, beta);
        }
    }
}
