/* The perceptron's passes over signed rows s * (1, x). */
#include "lanes.h"

INLINE int lowest_bit(unsigned bits) {
#ifdef __GNUC__
    return __builtin_ctz(bits);
#else
    int place = 0;
    while (!(bits >> place & 1)) place++;
    return place;
#endif
}

INLINE Outcome passes(const double *restrict panels, ptrdiff_t rows, ptrdiff_t width,
                      double *restrict w, const double *restrict anchor, double radius,
                      int64_t update_limit, Progress *progress) {
    const ptrdiff_t last = (rows - 1) & -PANEL;
    const unsigned all = (1u << PANEL) - 1, in_last = (1u << (rows - last)) - 1;
    ptrdiff_t row = progress->next_row & -PANEL, clean = 0;
    unsigned pending = all << (progress->next_row - row);
    int64_t updates = progress->updates, read = 0;
    int lane = 0;
    Outcome outcome = SEPARATED;
    if (row > last) row = 0;

    /* A whole cycle without a mistake reads its first panel twice. */
    while (clean <= last + PANEL) {
        const double *panel = panels + row * width;
        lanes dots[2];
        panel_dot(panel, width, w, dots);
        read++;
        unsigned wrong = bits_at_most(dots[0], splat(0)) | bits_at_most(dots[1], splat(0)) << 4;
        wrong &= pending & (row == last ? in_last : all);
        if (!wrong) {
            row = row == last ? 0 : row + PANEL;
            pending = all;
            clean += PANEL;
            continue;
        }
        lane = lowest_bit(wrong);
        if (updates == update_limit) {
            outcome = PAUSED;
            break;
        }
        for (ptrdiff_t k = 0; k < width; k++) w[k] += panel[k * PANEL + lane];
        updates++;
        clean = 0;
        pending = all << ++lane;
        if (anchor) {
            double drift = 0;
            for (ptrdiff_t k = 0; k < width; k++) drift += (w[k] - anchor[k]) * (w[k] - anchor[k]);
            if (drift > radius * radius) {
                outcome = STRAYED;
                break;
            }
        }
    }
    *progress = (Progress){row + lane, updates, read};
    return outcome;
}

/* Go round from progress->next_row until no row is wrong (SEPARATED), a mistake would pass
 * `update_limit` (PAUSED), or w is farther than `radius` from `anchor`, if given (STRAYED). */
Outcome VARIANT(perceptron_passes)(const double *panels, ptrdiff_t rows, ptrdiff_t width,
                                   double *w, const double *anchor, double radius,
                                   int64_t update_limit, Progress *progress) {
    if (width != 3) return passes(panels, rows, width, w, anchor, radius, update_limit, progress);
    double held[3] = {w[0], w[1], w[2]}; /* in the plane, the weights stay in registers */
    Outcome outcome = passes(panels, rows, 3, held, anchor, radius, update_limit, progress);
    for (int k = 0; k < 3; k++) w[k] = held[k];
    return outcome;
}
