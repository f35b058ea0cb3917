/* Basis expansions, and the scan that guards them. Their bits are the same on every path. */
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

/* Each run of columns is an earlier run times one input. The runs are short, so the lanes hold
 * rows: `panel` gets a vector for each column, and is then transposed into the output. */
void VARIANT(monomial_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs, const Run *runs,
                            ptrdiff_t run_count, ptrdiff_t width, double *panel, double *out) {
    lanes *columns = (lanes *)panel;
    for (; rows > 0; rows -= LANES, X += LANES * inputs, out += LANES * width) {
        const int count = rows < LANES ? (int)rows : LANES;
        for (ptrdiff_t k = 0; k < inputs; k++)
            for (int r = 0; r < count; r++) panel[k * LANES + r] = X[r * inputs + k];
        for (const Run *run = runs; run < runs + run_count; run++) {
            lanes x = columns[run->input], *from = columns + run->source, *to = columns + run->column;
            for (ptrdiff_t c = 0; c < run->length; c++) to[c] = x * from[c];
        }
        if (count < LANES || width < LANES) {
            for (int r = 0; r < count; r++)
                for (ptrdiff_t c = 0; c < width; c++) out[r * width + c] = panel[c * LANES + r];
            continue;
        }
        for (ptrdiff_t c = 0; c < width; c += LANES) {
            ptrdiff_t first = c + LANES <= width ? c : width - LANES; /* the last square overlaps */
            lanes square[LANES];
            for (int r = 0; r < LANES; r++) square[r] = columns[first + r];
            transpose(square);
            for (int r = 0; r < LANES; r++) store(out + r * width + first, square[r]);
        }
    }
}

/* 1 / s for s >= 1, rounded exactly as a division rounds it.
 *
 * x86 divides in the unit that takes the roots, so there Newton's method does it meanwhile. The
 * guess has 4 bits, and the steps give 13, 39 and all but the last. One more fused step rounds
 * correctly (Markstein, "Computation of elementary functions on the IBM RISC System/6000
 * processor"), unless s is all ones or infinite, and then the miss is not below 2^-53. */
INLINE lanes reciprocal(lanes s) {
#ifdef __FMA__
    const lanes one = splat(1);
    lanes y = (lanes)(0x7fde623822fc16e6 - (words)s), miss;
    for (int step = 0; step < 4; step++) {
        miss = fused(-s, y, one);
        y = fused(y, step < 2 ? fused(miss, miss, miss) : miss, y);
    }
    if (bits_at_most(magnitude(miss), splat(0x1.fffffffffffffp-54)) == (1 << LANES) - 1) return y;
#endif
    return 1 / s;
}

/* Distances come from differences, which keeps them exact far from the origin. */
INLINE lanes distances(const double *x, ptrdiff_t inputs, const double *centres) {
    lanes sum = splat(0);
    for (ptrdiff_t k = 0; k < inputs; k++) {
        lanes step = x[k] - load(centres + k * PANEL);
        sum += step * step;
    }
    return root(sum + 1);
}

/* Each vector's reciprocal waits a turn, so that it overlaps the next one's root. */
void VARIANT(imq_rows)(const double *X, ptrdiff_t rows, ptrdiff_t inputs, const double *panels,
                       ptrdiff_t centres, double *out) {
    lanes waiting = splat(1);
    ptrdiff_t left = 0;
    double *to = out;
    for (ptrdiff_t row = 0; row < rows; row++, X += inputs, out += centres)
        for (ptrdiff_t c = 0; c < centres; c += LANES) {
            lanes next = distances(X, inputs, panels + (c & -PANEL) * inputs + c % PANEL);
            store_within(left, to, reciprocal(waiting));
            waiting = next, left = centres - c, to = out + c;
        }
    store_within(left, to, reciprocal(waiting));
}
