/* Update a QR factorization's triangle with new rows. LAPACK's dtpqrt does the same, but it is
 * several times slower on the few rows that lie between two sizes of a sweep. */
#include "lanes.h"

#define MOST_ROWS 32

/* Apply I + scale * u u' with u = (head, v) to 4 * count columns of (top; block). */
INLINE void reflect(double *restrict top, double *restrict block, ptrdiff_t rows,
                    ptrdiff_t stride, double head, const double *restrict v, double scale,
                    int count) {
    lanes dot[8];
    for (int c = 0; c < count; c++) dot[c] = mul(splat(head), load(top + 4 * c));
    for (ptrdiff_t i = 0; i < rows; i++)
        for (int c = 0; c < count; c++)
            dot[c] = add(dot[c], mul(splat(v[i]), load(block + i * stride + 4 * c)));
    for (int c = 0; c < count; c++) {
        dot[c] = mul(dot[c], splat(scale));
        store(top + 4 * c, add(load(top + 4 * c), mul(splat(head), dot[c])));
    }
    for (ptrdiff_t i = 0; i < rows; i++)
        for (int c = 0; c < count; c++) {
            double *cell = block + i * stride + 4 * c;
            store(cell, add(load(cell), mul(splat(v[i]), dot[c])));
        }
}

/* Both matrices have `width` columns, then the right-hand side, then zeros up to `stride`, a
 * multiple of four. `block` has at most MOST_ROWS rows and is destroyed. */
void VARIANT(absorb_rows)(double *R, double *block, ptrdiff_t rows, ptrdiff_t width,
                          ptrdiff_t stride) {
    const ptrdiff_t end = (width + 4) & -4;
    for (ptrdiff_t j = 0; j < width; j++) {
        double v[MOST_ROWS], *top = R + j * stride, squares = 0;
        for (ptrdiff_t i = 0; i < rows; i++) {
            v[i] = block[i * stride + j];
            squares += v[i] * v[i];
            block[i * stride + j] = 0;
        }
        if (squares < 1e-100) continue; /* nothing beside the column of ones */
        double diagonal = -copysign(sqrt(top[j] * top[j] + squares), top[j]);
        double head = top[j] - diagonal, scale = 1 / (diagonal * head);
        top[j] = 0; /* finished columns are zero, so whole vectors may run over them */
        ptrdiff_t c = (j + 1) & -4;
        for (; c + 32 <= end; c += 32) reflect(top + c, block + c, rows, stride, head, v, scale, 8);
        for (; c + 16 <= end; c += 16) reflect(top + c, block + c, rows, stride, head, v, scale, 4);
        for (; c + 8 <= end; c += 8) reflect(top + c, block + c, rows, stride, head, v, scale, 2);
        for (; c < end; c += 4) reflect(top + c, block + c, rows, stride, head, v, scale, 1);
        top[j] = diagonal;
    }
}
