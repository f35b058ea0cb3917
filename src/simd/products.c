/* Products of matrices of doubles. The last row of B must be followed by four cells to spare. */
#include "lanes.h"

typedef double number;
typedef lanes vector;
#define times_plus fused

INLINE void add_to(double *to, double sign, lanes sums, ptrdiff_t left) {
    add_fours(to, sign * sums, left);
}

#include "tiles.h"

void VARIANT(add_product)(const Cells *A, const Cells *B, const Cells *out, ptrdiff_t rows,
                          ptrdiff_t columns, ptrdiff_t depth, double sign) {
    add_tiles(A, B, out, rows, columns, depth, sign);
}
