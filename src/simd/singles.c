/* Products in single precision, which are added to doubles. They read half the memory, and do twice
 * the arithmetic at a time. Rows have room for whole vectors, and end in zeros. */
#include "lanes.h"

typedef float number;
typedef float vector __attribute__((vector_size(8 * LANES)));
typedef float half __attribute__((vector_size(4 * LANES)));

INLINE vector times_plus(vector a, vector b, vector c) {
#if defined __FMA__ && LANES == 8
    return _mm512_fmadd_ps(a, b, c);
#elif defined __FMA__
    return _mm256_fmadd_ps(a, b, c);
#else
    return a * b + c;
#endif
}

INLINE lanes widened(vector a, int part) {
    union { vector whole; half halves[2]; } parts = {a};
    return __builtin_convertvector(parts.halves[part], lanes);
}

INLINE void add_to(double *to, double sign, vector sums, ptrdiff_t left) {
    add_fours(to, sign * widened(sums, 0), left);
    if (left > LANES) add_fours(to + LANES, sign * widened(sums, 1), left - LANES);
}

#include "tiles.h"

void VARIANT(add_single_product)(const Cells *A, const Cells *B, const Cells *out, ptrdiff_t rows,
                                 ptrdiff_t columns, ptrdiff_t depth) {
    add_tiles(A, B, out, rows, columns, depth, 1);
}

/* out += X w, with the rows rounded up to four. */
void VARIANT(add_single_scores)(const float *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
                                const float *w, double *out) {
    for (ptrdiff_t i = 0; i < rows; i += 4, X += 4 * stride) {
        vector sums[4] = {{0}};
        for (ptrdiff_t k = 0; k < width; k += SPAN)
            for (int r = 0; r < 4; r++)
                sums[r] = times_plus(load_vector(X + r * stride + k), load_vector(w + k), sums[r]);
        for (int r = 0; r < 4; r++) out[i + r] += total(widened(sums[r], 0) + widened(sums[r], 1));
    }
}
