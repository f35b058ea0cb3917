/* The product of two small matrices, in tiles whose sums stay in the registers. Each sum runs in
 * the order of its terms, so a row's result does not depend on where the row lies. */
#include "lanes.h"

#define MOST_ROWS 4
#define MOST_VECTORS (LANES == 8 ? 4 : 3)

INLINE Cells from(const Cells *all, ptrdiff_t row, ptrdiff_t column) {
    return (Cells){all->at + row * all->down + column * all->across, all->down, all->across};
}

INLINE void add_tile(Cells A, Cells B, Cells out, int rows, int vectors, ptrdiff_t depth,
                     double sign) {
    lanes sums[MOST_ROWS][MOST_VECTORS];
#define EACH_SUM _Pragma("GCC unroll 4") for (int r = 0; r < rows; r++) \
                 _Pragma("GCC unroll 4") for (int v = 0; v < vectors; v++)
    EACH_SUM sums[r][v] = splat(0);
    for (ptrdiff_t i = 0; i < depth; i++, A.at += A.across, B.at += B.down)
        EACH_SUM sums[r][v] = fused(splat(A.at[r * A.down]), load(B.at + v * LANES), sums[r][v]);
    EACH_SUM {
        double *to = out.at + r * out.down + v * LANES;
        store(to, fused(splat(sign), sums[r][v], load(to)));
    }
}

/* The next share of what is left: the most, unless that would leave a short rest, which stalls. */
INLINE int share_of(ptrdiff_t left, int most) {
    return left <= most ? left : left < 2 * most ? (left + 1) / 2 : most;
}

/* out += sign A B, where A has `depth` columns. The `columns` of B and of out are a multiple of
 * four, and lie side by side. */
void VARIANT(add_product)(const Cells *A, const Cells *B, const Cells *out, ptrdiff_t rows,
                          ptrdiff_t columns, ptrdiff_t depth, double sign) {
    ptrdiff_t k = 0;
    for (int vectors; k + LANES <= columns; k += vectors * LANES) {
        vectors = share_of((columns - k) / LANES, MOST_VECTORS);
        for (ptrdiff_t i = 0, count; i < rows; i += count) {
            count = share_of(rows - i, MOST_ROWS);
#define CASE(r, v) if (count == r && vectors == v && v <= MOST_VECTORS) \
    add_tile(from(A, i, 0), from(B, 0, k), from(out, i, k), r, v, depth, sign)
#define CASES(r) CASE(r, 1); CASE(r, 2); CASE(r, 3); CASE(r, 4)
            CASES(1); CASES(2); CASES(3); CASES(4);
        }
    }
#if LANES == 8
    Cells rest = from(B, 0, k), to = from(out, 0, k);
    if (k < columns) add_product_avx2(A, &rest, &to, rows, 4, depth, sign);
#endif
}
