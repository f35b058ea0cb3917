/* Basis expansions, and the scan that guards them. */
#include "lanes.h"

/* The largest absolute value; NaN if any value is NaN or infinite. */
double VARIANT(largest_magnitude)(const double *values, ptrdiff_t count) {
    lanes high = splat(0), low = splat(0), poison = splat(0);
    double tail[4] = {0};
    for (ptrdiff_t i = 0; i < count % 4; i++) tail[i] = values[count - 1 - i];
    for (ptrdiff_t i = 0; i <= count; i += 4) {
        lanes x = load(i + 4 <= count ? values + i : tail);
        high = larger(high, x);
        low = smaller(low, x);
        poison = add(poison, sub(x, x));
    }
    poison = add(poison, swap_pairs(poison));
    poison = add(poison, swap_halves(poison));
    return first(poison) - first(least(smaller(low, sub(splat(0), high))));
}

/* Column c is column parent[c] times input factor[c]. `scratch` holds four rows. */
void VARIANT(monomial_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs,
                            const ptrdiff_t *parent, const ptrdiff_t *factor, ptrdiff_t width,
                            double *scratch, double *out) {
    for (ptrdiff_t row = 0; row < rows; row += 4) {
        ptrdiff_t count = rows - row < 4 ? rows - row : 4, c;
        double *to = out + row * width;
        for (ptrdiff_t i = 0; i < count; i++)
            for (c = 0; c < inputs; c++) scratch[4 * c + i] = X[(row + i) * inputs + c];
        for (c = inputs; c < width; c++)
            store(scratch + 4 * c,
                  mul(load(scratch + 4 * parent[c]), load(scratch + 4 * factor[c])));
        for (c = 0; count == 4 && c + 4 <= width; c += 4) {
            const double *from = scratch + 4 * c;
            lanes tile[4] = {load(from), load(from + 4), load(from + 8), load(from + 12)};
            store_transposed(to + c, width, tile);
        }
        for (; c < width; c++)
            for (ptrdiff_t i = 0; i < count; i++) to[i * width + c] = scratch[4 * c + i];
    }
}

/* Distances come from differences, which keeps them exact far from the origin. */
INLINE lanes imq(const double *x, ptrdiff_t inputs, const double *centres) {
    lanes sum = splat(0);
    for (ptrdiff_t k = 0; k < inputs; k++) {
        lanes step = sub(splat(x[k]), load(centres + k * PANEL));
        sum = add(sum, mul(step, step));
    }
    return divide(splat(1), root(add(sum, splat(1))));
}

void VARIANT(imq_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs, const double *panels,
                       ptrdiff_t centres, double *out) {
    for (ptrdiff_t row = 0; row < rows; row++, X += inputs, out += centres)
        for (ptrdiff_t c = 0; c < centres; c += 4) {
            lanes values = imq(X, inputs, panels + (c & -PANEL) * inputs + (c & 4));
            if (c + 4 <= centres) {
                store(out + c, values);
            } else {
                double tail[4];
                store(tail, values);
                for (int i = 0; i < 3; i++)
                    if (c + i < centres) out[c + i] = tail[i];
            }
        }
}
