/* Scores of rows that are stored in panels. */
#include "lanes.h"

INLINE Lowest score(const double *panels, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t width,
                    const double *restrict w, double *restrict scores) {
    Minimum minimum = no_minimum();
    start &= -PANEL;
    lanes place = add(splat((double)start), four(0, 1, 2, 3)), end = splat((double)stop);
    for (ptrdiff_t row = start; row < stop; row += PANEL) {
        lanes dots[2];
        panel_dot(panels + row * width, width, w, dots);
        for (int i = 0; i < 2; i++, place = add(place, splat(4))) {
            dots[i] = if_less(place, end, dots[i], splat(INFINITY));
            store(scores + row + 4 * i, dots[i]);
            minimum = lower(minimum, dots[i], place);
        }
    }
    return settle(minimum);
}

/* Score the panels that hold rows [start, stop). Rows from `stop` on score infinity. */
Lowest VARIANT(score_panels)(const double *panels, ptrdiff_t start, ptrdiff_t stop,
                             ptrdiff_t width, const double *w, double *scores) {
    return width == 2 ? score(panels, start, stop, 2, w, scores)
                      : score(panels, start, stop, width, w, scores);
}

/* How many of the scores that score_panels wrote are at most `limit`. */
ptrdiff_t VARIANT(count_at_most)(const double *scores, ptrdiff_t count, double limit) {
    static const char ones[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    ptrdiff_t total = 0;
    for (ptrdiff_t i = 0; i < count; i += PANEL)
        total += ones[bits_at_most(load(scores + i), splat(limit))] +
                 ones[bits_at_most(load(scores + i + 4), splat(limit))];
    return total;
}
