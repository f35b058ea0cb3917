/* Householder reflections, for shapes on which LAPACK spends more on calls than on arithmetic.
 * Most of this is its dtpqrt: new rows update a QR factorization's triangle, a block at a time. */
#include "lanes.h"

#define BLOCK (LANES < 4 ? 4 : LANES)
#define SPAN (BLOCK / LANES) /* the vectors across a block */
/* A column with fewer squares than this is nothing, beside the column of ones. */
#define NOTHING 1e-100

/* Reflection j is I + scale[j] u u', where u is head[j] in row j of R and column j of the new rows.
 * overlap[j][i] is the dot product of the vectors of reflections j and i. */
typedef struct { double head[BLOCK], scale[BLOCK], overlap[BLOCK][BLOCK]; } Reflections;

/* Add `factor` times column j to the block's columns, and give their products with the `next`. */
INLINE void sweep_block(double *columns, ptrdiff_t rows, ptrdiff_t stride, int j,
                        const lanes factor[SPAN], int next, lanes dot[SPAN]) {
    lanes even[SPAN] = {0}, odd[SPAN] = {0};
    for (ptrdiff_t i = 0; i < rows; i++, columns += stride) {
        lanes cell[SPAN], own = splat(columns[j]);
        for (int p = 0; p < SPAN; p++) cell[p] = fused(own, factor[p], load(columns + p * LANES));
        for (int p = 0; p < SPAN; p++) store(columns + p * LANES, cell[p]);
        for (int p = 0; p < SPAN; p++) {
            lanes sum = fused(splat(cell[next / LANES][next % LANES]), cell[p], even[p]);
            even[p] = odd[p], odd[p] = sum;
        }
    }
    for (int p = 0; p < SPAN; p++) dot[p] = even[p] + odd[p];
}

/* Find the reflections that clear the first `count` columns of a block, and leave their vectors
 * there. `corner` is where those columns meet R's diagonal. Returns the squares that it drops. */
INLINE double clear_columns(double *corner, double *columns, ptrdiff_t rows, ptrdiff_t stride,
                            ptrdiff_t count, double negligible, Reflections *h) {
    lanes factor[SPAN] = {0}, dot[SPAN];
    double dropped = 0;
#pragma GCC unroll 8
    for (int j = 0; j < BLOCK; j++) {
        if (j == count) break;
        double *top = corner + j * stride;
        sweep_block(columns, rows, stride, j ? j - 1 : 0, factor, j, dot);
        for (int p = 0; p < SPAN; p++) store(h->overlap[j] + p * LANES, dot[p]);
        double squares = dot[j / LANES][j % LANES], pivot = top[j];
        if (squares < NOTHING || (pivot == 0 && squares <= negligible)) {
            dropped += squares;
            h->head[j] = h->scale[j] = 0;
            for (int p = 0; p < SPAN; p++) factor[p] = splat(0);
            continue;
        }
        double diagonal = -copysign(sqrt(pivot * pivot + squares), pivot);
        double head = h->head[j] = pivot - diagonal, scale = h->scale[j] = 1 / (diagonal * head);
        for (int p = 0; p < SPAN; p++) {
            lanes old = load(top + p * LANES);
            factor[p] = fused(splat(head), old, dot[p]) * scale;
            factor[p] = if_less(splat(j - p * LANES), counting(), factor[p], splat(0));
            store(top + p * LANES, fused(splat(head), factor[p], old));
        }
        top[j] = diagonal;
    }
    return dropped;
}

/* Apply the reflections, whose vectors are in `v`, to `count` vectors across (top; added). */
INLINE void reflect(double *restrict top, double *restrict added, const double *restrict v,
                    ptrdiff_t rows, ptrdiff_t stride, const Reflections *h, int count) {
    lanes dot[BLOCK][3];
#define EACH_SUM _Pragma("GCC unroll 8") for (int j = 0; j < BLOCK; j++) \
                 _Pragma("GCC unroll 3") for (int c = 0; c < count; c++)
    EACH_SUM dot[j][c] = h->head[j] * load(top + j * stride + c * LANES);
    for (ptrdiff_t i = 0; i < rows * stride; i += stride)
        EACH_SUM dot[j][c] = fused(splat(v[i + j]), load(added + i + c * LANES), dot[j][c]);
    EACH_SUM {
        double *cell = top + j * stride + c * LANES;
#pragma GCC unroll 8
        for (int i = 0; i < j; i++)
            dot[j][c] = fused(splat(h->overlap[j][i]), dot[i][c], dot[j][c]);
        dot[j][c] *= h->scale[j];
        store(cell, fused(splat(h->head[j]), dot[j][c], load(cell)));
    }
    for (ptrdiff_t i = 0; i < rows * stride; i += stride) {
        lanes cell[3];
        for (int c = 0; c < count; c++) cell[c] = load(added + i + c * LANES);
        EACH_SUM cell[c] = fused(splat(v[i + j]), dot[j][c], cell[c]);
        for (int c = 0; c < count; c++) store(added + i + c * LANES, cell[c]);
    }
}

/* Both matrices have `width` columns, then the right-hand side, then zeros up to a whole panel.
 * `added` is destroyed.
 *
 * Where R's diagonal is 0, a column whose squares left over are `negligible` counts as dependent on
 * those before it, and that row of R stays as it is. Returns the sum of the squares so dropped. */
double VARIANT(absorb_rows)(double *R, double *added, ptrdiff_t rows, ptrdiff_t width,
                            ptrdiff_t stride, double negligible) {
    double dropped = 0;
    for (ptrdiff_t j = 0; j < width; j += BLOCK) {
        double *top = R + j * stride;
        Reflections h;
        dropped += clear_columns(top + j, added + j, rows, stride, width - j, negligible, &h);
        for (ptrdiff_t c = j + BLOCK, count; c <= width; c += count * LANES) {
            ptrdiff_t left = (width - c) / LANES + 1;
            count = left == 4 ? 2 : left < 3 ? left : 3; /* a single vector would stall */
#define CASE(n) case n: reflect(top + c, added + c, added + j, rows, stride, &h, n); break
            switch (count) { CASE(1); CASE(2); CASE(3); }
        }
    }
    return dropped;
}

/* Take `tau` times each row's part along v from it, within the columns [start, stop). */
INLINE void reflect_rows(double *restrict rows, int count, ptrdiff_t stride,
                         const double *restrict v, double tau, ptrdiff_t start, ptrdiff_t stop) {
    lanes part[4] = {0};
    for (ptrdiff_t k = start; k < stop; k += LANES)
        for (int r = 0; r < count; r++)
            part[r] = fused(load(rows + r * stride + k), load(v + k), part[r]);
    for (int r = 0; r < count; r++) part[r] = splat(-tau * total(part[r]));
    for (ptrdiff_t k = start; k < stop; k += LANES)
        for (int r = 0; r < count; r++)
            store(rows + r * stride + k, fused(part[r], load(v + k), load(rows + r * stride + k)));
}

/* A = L Q as LAPACK's dgelq2 leaves it, for rows that fit the cache. Each is finite up to a whole
 * panel, and `v` has room for one. */
void VARIANT(factor_few_rows)(double *A, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
                              double *tau, double *v) {
    for (ptrdiff_t j = 0; j < rows; j++) {
        double *row = A + j * stride, pivot = row[j];
        const ptrdiff_t start = j & -LANES;
        lanes sum = splat(0);
        for (ptrdiff_t k = start; k < width; k += LANES) {
            lanes x = if_less(splat(j - k), counting(), load(row + k), splat(0));
            x = within(width - k, x, splat(0));
            store(v + k, x), sum = fused(x, x, sum);
        }
        tau[j] = 0;
        if (total(sum) < NOTHING) continue;
        row[j] = -copysign(sqrt(pivot * pivot + total(sum)), pivot);
        tau[j] = 1 - pivot / row[j], v[j] = 1;
        const double scale = 1 / (pivot - row[j]);
        for (ptrdiff_t k = j + 1; k < width; k++) row[k] = v[k] *= scale;
        ptrdiff_t i = j + 1;
        for (; i + 4 <= rows; i += 4)
            reflect_rows(A + i * stride, 4, stride, v, tau[j], start, width);
        for (; i < rows; i++) reflect_rows(A + i * stride, 1, stride, v, tau[j], start, width);
    }
}
