/* Linear algebra on the small matrices of a Newton step, where a call of BLAS would cost more than
 * the arithmetic. Matrices are row-major, and every width is a multiple of four: padding them to
 * eight would add more work than it saves. */
#define MOST_LANES 4
#include "lanes.h"

/* Added to a Hessian's diagonal, in proportion, so that rounding cannot make it indefinite. */
#define DAMPING 1e-14
/* The rows whose products are summed at a time, so that they stay in the nearest caches. */
#define DEPTH 64

double VARIANT(inner)(const double *a, const double *b, ptrdiff_t width) {
    lanes even = splat(0), odd = splat(0);
    ptrdiff_t k = 0;
    for (; k + 2 * LANES <= width; k += 2 * LANES) {
        even = fused(load(a + k), load(b + k), even);
        odd = fused(load(a + k + LANES), load(b + k + LANES), odd);
    }
    if (k < width) even = fused(load(a + k), load(b + k), even);
    return total(even + odd);
}

/* out = p a + q b. It may be one of the two. */
void VARIANT(combine)(double *out, double p, const double *a, double q, const double *b,
                      ptrdiff_t width) {
    for (ptrdiff_t k = 0; k < width; k += LANES)
        store(out + k, fused(splat(p), load(a + k), q * load(b + k)));
}

/* out = X w, with the rows rounded up to four. Equal rows get equal bits, wherever they lie. */
void VARIANT(times_rows)(const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
                         const double *w, double *out) {
    for (ptrdiff_t i = 0; i < rows; i += 4, X += 4 * stride) {
        lanes sums[4] = {splat(0), splat(0), splat(0), splat(0)};
        for (ptrdiff_t k = 0; k < width; k += LANES) {
            lanes part = load(w + k);
            for (int r = 0; r < 4; r++) sums[r] = fused(load(X + r * stride + k), part, sums[r]);
        }
        for (int r = 0; r < 4; r += LANES) store(out + i + r, totals(sums + r));
    }
}

INLINE void sum_columns(const double *X, ptrdiff_t rows, int vectors, ptrdiff_t stride,
                        const double *factors, double *out) {
    lanes sums[8];
    for (int v = 0; v < vectors; v++) sums[v] = load(out + LANES * v);
    for (ptrdiff_t i = 0; i < rows; i++, X += stride)
        for (int v = 0; v < vectors; v++)
            sums[v] = fused(splat(factors[i]), load(X + LANES * v), sums[v]);
    for (int v = 0; v < vectors; v++) store(out + LANES * v, sums[v]);
}

/* out += X' factors. */
void VARIANT(sum_rows)(const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
                       const double *factors, double *out) {
    for (ptrdiff_t k = 0, vectors; k < width; k += LANES * vectors) {
        ptrdiff_t left = (width - k) / LANES;
        vectors = left <= 8 ? left : left < 16 ? (left + 1) / 2 : 8; /* a short rest would stall */
#define CASE(count) case count: sum_columns(X + k, rows, count, stride, factors, out + k); break
        switch (vectors) { CASE(1); CASE(2); CASE(3); CASE(4); CASE(5); CASE(6); CASE(7); CASE(8); }
    }
}

/* Add `sign` times X'X to the upper triangle of H, which has the same stride. */
void VARIANT(add_squares)(double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, double sign,
                          double *H) {
    for (ptrdiff_t j = 0; j < width; j += 4) {
        ptrdiff_t k = j - j % PATH_LANES; /* from a whole vector on, for aligned loads */
        Cells four = {X + j, 1, stride}, rest = {X + k, stride, 1};
        Cells to = {H + j * stride + k, stride, 1};
        VARIANT(add_product)(&four, &rest, &to, 4, width - k, rows, sign);
    }
}

/* Rows j to j + 3 of Cholesky's elimination on [A | I], which leaves [L' | inverse of L] in T.
 *
 * A is `scale` times H, with `ridge` on all its diagonal but the bias's place. T has twice the
 * stride of H. Of these rows, only the width + 4 cells from column j on can be other than 0. */
void VARIANT(eliminate)(const double *H, ptrdiff_t width, ptrdiff_t stride, double scale,
                        double ridge, ptrdiff_t j, double *T) {
    ptrdiff_t step = 2 * stride, length = width + 4;
    double *block = T + j * step + j, diagonal[4];
    for (int r = 0; r < 4; r++) {
        const double *from = H + (j + r) * stride + j;
        double *row = block + r * step;
        for (ptrdiff_t k = 0; k < width - j; k += LANES) store(row + k, scale * load(from + k));
        memset(row + width - j, 0, width * sizeof(double));
        row[r] = diagonal[r] = scale * from[r] * (1 + DAMPING) + (j + r ? ridge : 0);
        row[width + r] = 1;
    }
    for (ptrdiff_t i = 0; i < j; i += DEPTH) {
        Cells four = {T + i * step + j, 1, step}, all = {four.at, step, 1}, to = {block, step, 1};
        VARIANT(add_product)(&four, &all, &to, 4, length, j - i < DEPTH ? j - i : DEPTH, -1);
    }

    /* Factor the 4 x 4 corner in scalars, then treat the whole rows in one sweep. */
    double corner[4][4], inverse[4];
    for (int r = 0; r < 4; r++) {
        for (int c = r; c < 4; c++) {
            corner[r][c] = block[r * step + c];
            for (int i = 0; i < r; i++) corner[r][c] -= corner[i][r] * corner[i][c];
        }
        double pivot = corner[r][r];
        if (!(pivot > DAMPING / 2 * diagonal[r])) /* no curvature is left: step with care */
            pivot = diagonal[r] > 0 ? diagonal[r] : 1;
        inverse[r] = 1 / sqrt(pivot);
        for (int c = r; c < 4; c++) corner[r][c] *= inverse[r];
    }
    for (ptrdiff_t k = 4; k < length; k += LANES) {
        lanes rows[4];
        for (int r = 0; r < 4; r++) {
            rows[r] = load(block + r * step + k);
            for (int i = 0; i < r; i++) rows[r] = fused(splat(-corner[i][r]), rows[i], rows[r]);
            rows[r] *= inverse[r];
            store(block + r * step + k, rows[r]);
        }
    }
}
