/* Update a QR factorization's triangle with new rows, four Householder reflections at a time.
 * LAPACK's dtpqrt does the same, but is slow on the few rows between two sizes of a sweep. */
#include "lanes.h"

/* Reflection j is I + scale[j] u u', where u is head[j] in row j of R and column j of the new rows.
 * overlap[j][i] is the dot product of the vectors of reflections j and i. */
typedef struct { double head[4], scale[4], overlap[4][4]; } Reflections;

/* Find the reflections that clear the first `count` of four columns, and leave their vectors
 * there. `corner` is where those columns meet R's diagonal. */
INLINE void clear_columns(double *corner, double *columns, ptrdiff_t rows, ptrdiff_t stride,
                          int count, Reflections *h) {
    *h = (Reflections){0};
    for (int j = 0; j < count; j++) {
        double *top = corner + j * stride;
        lanes dot = splat(0), odd = splat(0);
        const double *row = columns;
        for (ptrdiff_t i = 1; i < rows; i += 2, row += 2 * stride) {
            dot = add(dot, mul(splat(row[j]), load(row)));
            odd = add(odd, mul(splat(row[stride + j]), load(row + stride)));
        }
        if (rows & 1) dot = add(dot, mul(splat(row[j]), load(row)));
        store(h->overlap[j], dot = add(dot, odd));
        double squares = h->overlap[j][j];
        if (squares < 1e-100) continue; /* nothing, beside the column of ones */
        double diagonal = -copysign(sqrt(top[j] * top[j] + squares), top[j]);
        h->head[j] = top[j] - diagonal;
        h->scale[j] = 1 / (diagonal * h->head[j]);
        dot = mul(add(dot, mul(splat(h->head[j]), load(top))), splat(h->scale[j]));
        dot = if_less(splat(j), four(0, 1, 2, 3), dot, splat(0));
        store(top, add(load(top), mul(splat(h->head[j]), dot)));
        top[j] = diagonal;
        for (double *cell = columns; cell < columns + rows * stride; cell += stride)
            store(cell, add(load(cell), mul(splat(cell[j]), dot)));
    }
}

/* Apply the reflections, whose vectors are in `v`, to 4 * count columns of (top; added). */
INLINE void reflect(double *restrict top, double *restrict added, const double *restrict v,
                    ptrdiff_t rows, ptrdiff_t stride, const Reflections *h, int count) {
    lanes dot[4][2];
    for (int j = 0; j < 4; j++)
        for (int c = 0; c < count; c++)
            dot[j][c] = mul(splat(h->head[j]), load(top + j * stride + 4 * c));
    for (ptrdiff_t i = 0; i < rows * stride; i += stride)
        for (int j = 0; j < 4; j++)
            for (int c = 0; c < count; c++)
                dot[j][c] = add(dot[j][c], mul(splat(v[i + j]), load(added + i + 4 * c)));
    for (int j = 0; j < 4; j++)
        for (int c = 0; c < count; c++) {
            double *cell = top + j * stride + 4 * c;
            for (int i = 0; i < j; i++)
                dot[j][c] = add(dot[j][c], mul(splat(h->overlap[j][i]), dot[i][c]));
            dot[j][c] = mul(dot[j][c], splat(h->scale[j]));
            store(cell, add(load(cell), mul(splat(h->head[j]), dot[j][c])));
        }
    for (ptrdiff_t i = 0; i < rows * stride; i += stride)
        for (int c = 0; c < count; c++) {
            lanes cell = load(added + i + 4 * c);
            for (int j = 0; j < 4; j++) cell = add(cell, mul(splat(v[i + j]), dot[j][c]));
            store(added + i + 4 * c, cell);
        }
}

/* Both matrices have `width` columns, then the right-hand side, then zeros up to a multiple of
 * four. `added` is destroyed. */
void VARIANT(absorb_rows)(double *R, double *added, ptrdiff_t rows, ptrdiff_t width,
                          ptrdiff_t stride) {
    const ptrdiff_t end = (width + 4) & -4;
    for (ptrdiff_t j = 0; j < width; j += 4) {
        double *top = R + j * stride;
        Reflections h;
        clear_columns(top + j, added + j, rows, stride, width - j < 4 ? (int)(width - j) : 4, &h);
        ptrdiff_t c = j + 4;
        for (; c + 8 <= end; c += 8) reflect(top + c, added + c, added + j, rows, stride, &h, 2);
        if (c < end) reflect(top + c, added + c, added + j, rows, stride, &h, 1);
    }
}
