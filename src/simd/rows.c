/* What least squares does with a row, or with a triangle, between its updates. */
#include "lanes.h"

/* Copy a row of any length, and add its squares to `squares`. */
void VARIANT(copy_and_square)(const double *restrict row, ptrdiff_t count, double *restrict to,
                              double *restrict squares) {
    for (ptrdiff_t k = 0; k < count; k++) to[k] = row[k], squares[k] += row[k] * row[k];
}

/* Replace x by the solution of R z = x, for an upper triangle, a vector of rows at a time. */
void VARIANT(back_substitute)(const double *R, ptrdiff_t size, ptrdiff_t stride, double *x) {
    ptrdiff_t j = size;
    for (; j >= LANES; j -= LANES) {
        const double *band = R + (j - LANES) * stride;
        lanes sums[LANES] = {0}, corner[LANES], diagonal;
        for (ptrdiff_t k = size - LANES; k >= j; k -= LANES) /* the newest values last */
            for (int r = 0; r < LANES; r++)
                sums[r] = fused(load(band + r * stride + k), load(x + k), sums[r]);
        for (int r = 0; r < LANES; r++) {
            corner[r] = load(band + r * stride + j - LANES);
            diagonal[r] = corner[r][r];
        }
        transpose(corner);
        lanes inverse = 1 / diagonal, z = (load(x + j - LANES) - totals(sums)) * inverse;
#pragma GCC unroll 8
        for (int c = LANES - 1; c > 0; c--)
            z = if_less(counting(), splat(c), fused(-corner[c] * inverse, splat(z[c]), z), z);
        store(x + j - LANES, z);
    }
    while (j--) {
        const double *row = R + j * stride;
        lanes sum = splat(0);
        ptrdiff_t k = size;
        for (; k - LANES > j; k -= LANES)
            sum = fused(load(row + k - LANES), load(x + k - LANES), sum);
        double rest = x[j] - total(sum);
        while (--k > j) rest -= row[k] * x[k];
        x[j] = rest / row[j];
    }
}
