/* The product of two small matrices, in tiles whose sums stay in the registers. Each sum runs in
 * the order of its terms, so a row's result does not depend on where the row lies.
 *
 * The file that includes this defines the factors' `number`, a `vector` of them, `times_plus`, and
 * `add_to`, which adds a vector to as many doubles as are left. */
#define SPAN ((int)(sizeof(vector) / sizeof(number)))
#define MOST_ROWS 4
#define MOST_VECTORS (LANES == 8 ? 4 : 3)

INLINE vector load_vector(const number *from) {
    vector a;
    memcpy(&a, from, sizeof a);
    return a;
}

INLINE void add_tile(const Cells *A, const Cells *B, const Cells *out, ptrdiff_t i, ptrdiff_t k,
                     int rows, int vectors, ptrdiff_t columns, ptrdiff_t depth, double sign) {
    const number *a = (number *)A->at + i * A->down, *b = (number *)B->at + k;
    double *to = (double *)out->at + i * out->down + k;
    ptrdiff_t down = out->down;
    vector sums[MOST_ROWS][MOST_VECTORS];
#define EACH_SUM _Pragma("GCC unroll 4") for (int r = 0; r < rows; r++) \
                 _Pragma("GCC unroll 4") for (int v = 0; v < vectors; v++)
    EACH_SUM sums[r][v] = (vector){0};
    for (; depth; depth--, a += A->across, b += B->down)
        EACH_SUM sums[r][v] =
            times_plus(a[r * A->down] - (vector){0}, load_vector(b + v * SPAN), sums[r][v]);
    EACH_SUM add_to(to + r * down + v * SPAN, sign, sums[r][v], columns - k - v * SPAN);
}

/* The next share of what is left: the most, unless that would leave a short rest, which stalls. */
INLINE int share_of(ptrdiff_t left, int most) {
    return left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
}

/* out += sign A B, where A has `depth` columns. The cells of a row of B, or of out, lie side by
 * side. B is read in whole vectors, and out is written in fours. */
INLINE void add_tiles(const Cells *A, const Cells *B, const Cells *out, ptrdiff_t rows,
                      ptrdiff_t columns, ptrdiff_t depth, double sign) {
    for (ptrdiff_t k = 0, vectors; k < columns; k += vectors * SPAN) {
        vectors = share_of((columns - k + SPAN - 1) / SPAN, MOST_VECTORS);
        for (ptrdiff_t i = 0, count; i < rows; i += count) {
            count = share_of(rows - i, MOST_ROWS);
#define CASE(r, v) if (count == r && vectors == v && v <= MOST_VECTORS) \
    add_tile(A, B, out, i, k, r, v, columns, depth, sign)
#define CASES(r) CASE(r, 1); CASE(r, 2); CASE(r, 3); CASE(r, 4)
            CASES(1); CASES(2); CASES(3); CASES(4);
        }
    }
}
