/* The scores of a table's rows under many linear classifiers, which lie across the lanes.
 *
 * BLAS would need the rows copied side by side, and would round a row by its place among them.
 * Here each score is summed from left to right, so equal rows get equal bits. */
#include "lanes.h"

#define ROWS 4
#define MOST_VECTORS (LANES == 8 ? 5 : 3) /* whose sums the registers hold */

INLINE void score_tile(const double *const *rows, ptrdiff_t inputs, const double *weights,
                       int vectors, ptrdiff_t stride, double *scores) {
    lanes sums[ROWS][MOST_VECTORS];
#define EACH_SUM _Pragma("GCC unroll 4") for (int r = 0; r < ROWS; r++) \
                 _Pragma("GCC unroll 5") for (int v = 0; v < vectors; v++)
    EACH_SUM sums[r][v] = load(weights + v * LANES);
    for (ptrdiff_t k = 0; k < inputs; k++) {
        weights += stride;
        EACH_SUM sums[r][v] = fused(splat(rows[r][k]), load(weights + v * LANES), sums[r][v]);
    }
    EACH_SUM store(scores + r * stride + v * LANES, sums[r][v]);
}

/* `weights` has a column for each classifier: the biases, and then a row for each input. `scores`
 * gets a row for each of the `rows`, rounded up to four. Both have room for whole vectors. */
void VARIANT(score_by_columns)(const double *const *rows, ptrdiff_t count, ptrdiff_t inputs,
                               const double *weights, ptrdiff_t columns, ptrdiff_t stride,
                               double *scores) {
    for (ptrdiff_t c = 0, vectors; c < columns; c += vectors * LANES) {
        ptrdiff_t left = (columns - c + LANES - 1) / LANES;
        vectors = left <= MOST_VECTORS ? left : left < 2 * MOST_VECTORS ? left / 2 : MOST_VECTORS;
#define CASE(n) if (vectors == n && n <= MOST_VECTORS) \
    score_tile(rows + i, inputs, weights + c, n, stride, scores + i * stride + c)
        for (ptrdiff_t i = 0; i < count; i += ROWS) { CASE(1); CASE(2); CASE(3); CASE(4); CASE(5); }
    }
}
