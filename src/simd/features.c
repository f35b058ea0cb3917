/* Basis expansions, and the scan that guards them. Their bits are the same on every path. */
#define MOST_LANES 4 /* the runs are short, and wider roots and divisions are no faster */
#include "lanes.h"

/* The largest absolute value; NaN if any value is NaN or infinite. */
double VARIANT(largest_magnitude)(const double *values, ptrdiff_t count) {
    lanes high = splat(0), poison = splat(0);
    double tail[LANES] = {0};
    for (ptrdiff_t i = 0; i < count % LANES; i++) tail[i] = values[count - 1 - i];
    for (ptrdiff_t i = 0; i <= count; i += LANES) {
        lanes x = load(i + LANES <= count ? values + i : tail);
        high = larger(high, magnitude(x));
        poison += x - x;
    }
    return total(poison) - least(-high)[0];
}

/* Each run of columns is an earlier run times one input. A few rows go together, so that no
 * load follows hard on the stores that it overlaps. */
void VARIANT(monomial_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs, const Run *runs,
                            ptrdiff_t run_count, ptrdiff_t width, double *out) {
    for (ptrdiff_t done = 0; done < rows; done += 8) {
        double *begin = out + done * width;
        double *end = out + (done + 8 < rows ? done + 8 : rows) * width;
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
                for (ptrdiff_t c = 0; c < run.length - LANES; c += LANES)
                    store(to + c, x * load(from + c));
                store(to + run.length - LANES, x * load(from + run.length - LANES));
            }
        }
    }
}

/* Distances come from differences, which keeps them exact far from the origin. */
void VARIANT(imq_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs, const double *panels,
                       ptrdiff_t centres, double *out) {
    for (ptrdiff_t row = 0; row < rows; row++, X += inputs, out += centres)
        for (ptrdiff_t c = 0; c < centres; c += PANEL) {
            lanes sums[PIECES] = {0};
            for (ptrdiff_t k = 0; k < inputs; k++)
                for (int p = 0; p < PIECES; p++) {
                    lanes step = X[k] - load(panels + c * inputs + k * PANEL + p * LANES);
                    sums[p] += step * step;
                }
            for (int p = 0; p < PIECES; p++)
                store_within(centres - c - p * LANES, out + c + p * LANES, 1 / root(sums[p] + 1));
        }
}
