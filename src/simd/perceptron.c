/* The perceptron's passes over signed rows s * (1, x). On every path they make the textbook loop's
 * sums, in its order. */
#include "lanes.h"

/* A bit for each row of the panel that w gets wrong. */
INLINE unsigned mistakes(const double *panel, ptrdiff_t width, const double *w) {
    lanes dots[PIECES];
    unsigned wrong = 0;
    panel_dot(panel, width, w, dots);
    for (int p = 0; p < PIECES; p++) wrong |= bits_at_most(dots[p], splat(0)) << p * LANES;
    return wrong;
}

INLINE int strayed(const double *w, const double *anchor, ptrdiff_t width, double radius) {
    double drift = (w[0] - anchor[0]) * (w[0] - anchor[0]);
    for (ptrdiff_t k = 1; k < width; k++) drift += (w[k] - anchor[k]) * (w[k] - anchor[k]);
    return drift > radius * radius;
}

INLINE Outcome passes(const double *restrict panels, ptrdiff_t rows, ptrdiff_t width,
                      double *restrict w, const double *restrict anchor, double radius,
                      int64_t update_limit, Progress *progress) {
    ptrdiff_t row = progress->next_row & -PANEL;
    unsigned pending = ~0u << (progress->next_row - row);
    int64_t updates = progress->updates, before = -1, read = 0;
    for (; updates != before; row = 0, pending = ~0u) {
        before = row == 0 && pending & 1 ? updates : -1; /* only a whole pass can be the last */
        read += rows - row;
        for (; row < rows; row += PANEL, pending = ~0u) {
            const double *panel = panels + row * width;
            unsigned real = rows - row < PANEL ? (1u << (rows - row)) - 1 : ~0u;
            unsigned wrong = mistakes(panel, width, w) & real & pending;
            if (!wrong) continue;
            /* A branch for each row lets the processor foresee the cycles of a long run. */
#pragma GCC unroll 8
            for (int lane = 0; lane < PANEL; lane++) {
                if (!(wrong >> lane & 1)) continue;
                if (updates == update_limit)
                    return *progress = (Progress){row + lane, updates, read}, PAUSED;
                for (ptrdiff_t k = 0; k < width; k++) w[k] += panel[k * PANEL + lane];
                updates++;
                if (anchor && strayed(w, anchor, width, radius))
                    return *progress = (Progress){row + lane + 1, updates, read}, STRAYED;
                wrong = mistakes(panel, width, w) & real;
            }
        }
    }
    return *progress = (Progress){0, updates, read}, SEPARATED;
}

/* Go round from progress->next_row until no row is wrong (SEPARATED), a mistake would pass
 * `update_limit` (PAUSED), or w is farther than `radius` from `anchor`, if given (STRAYED). */
Outcome VARIANT(perceptron_passes)(const double *panels, ptrdiff_t rows, ptrdiff_t width,
                                   double *w, const double *anchor, double radius,
                                   int64_t update_limit, Progress *progress) {
    if (width != 3) return passes(panels, rows, width, w, anchor, radius, update_limit, progress);
    double held[3] = {w[0], w[1], w[2]}; /* in the plane, the weights stay in registers */
    Outcome outcome = anchor ? passes(panels, rows, 3, held, anchor, radius, update_limit, progress)
                             : passes(panels, rows, 3, held, NULL, 0, update_limit, progress);
    for (int k = 0; k < 3; k++) w[k] = held[k];
    return outcome;
}

/* One pass of a team of perceptrons in the plane, each over its own rows. A row's three columns
 * and the three weights each span the team. Rows of NaN are never wrong. */
void VARIANT(team_pass)(const double *rows, ptrdiff_t count, double *w, int64_t *mistakes) {
    lanes held[3][TEAM_VECTORS];
    words made[TEAM_VECTORS] = {0};
    memcpy(held, w, sizeof held);
    const lanes (*z)[TEAM_VECTORS] = (const lanes (*)[TEAM_VECTORS])rows;
    for (ptrdiff_t i = 0; i < count; i++, z += 3)
#pragma GCC unroll 3
        for (int v = 0; v < TEAM_VECTORS; v++) {
            words wrong = held[0][v] * z[0][v] + held[1][v] * z[1][v] + held[2][v] * z[2][v] <= 0;
            for (int k = 0; k < 3; k++)
                held[k][v] = choose(wrong, held[k][v] + z[k][v], held[k][v]);
            made[v] -= wrong;
        }
    memcpy(w, held, sizeof held);
    memcpy(mistakes, made, sizeof made);
}
