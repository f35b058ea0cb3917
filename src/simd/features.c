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

/* Each run of columns is an earlier run times one input. A few rows go together, so that no
 * load follows hard on the stores that it overlaps. */
void VARIANT(monomial_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs, const Run *runs,
                            ptrdiff_t run_count, ptrdiff_t width, double *out) {
    for (ptrdiff_t done = 0; done < rows; done += 8) {
        double *begin = out + done * width, *end = out + (done + 8 < rows ? done + 8 : rows) * width;
        for (double *row = begin; row < end; row += width)
            for (ptrdiff_t k = 0; k < inputs; k++) row[k] = *X++;
        for (const Run *r = runs; r < runs + run_count; r++) {
            const Run run = *r;
            for (double *row = begin; row < end; row += width) {
                double *from = row + run.source, *to = row + run.column, x = row[run.input];
                if (run.length < 4) {
                    to[0] = x * from[0];
                    to[run.length / 2] = x * from[run.length / 2];
                    to[run.length - 1] = x * from[run.length - 1];
                    continue;
                }
                for (ptrdiff_t c = 0; c < run.length - 4; c += 4)
                    store(to + c, mul(splat(x), load(from + c)));
                store(to + run.length - 4, mul(splat(x), load(from + run.length - 4)));
            }
        }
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
