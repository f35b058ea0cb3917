/* Scores of rows that are stored in panels. */
#include "lanes.h"

INLINE Lowest score(const double *panels, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t width,
                    const double *restrict w, double *restrict scores) {
    Minimum minimum = no_minimum();
    start &= -PANEL;
    lanes place = (double)start + counting(), end = splat((double)stop);
    for (ptrdiff_t row = start; row < stop; row += PANEL) {
        lanes dots[PIECES];
        panel_dot(panels + row * width, width, w, dots);
        for (int p = 0; p < PIECES; p++, place += LANES) {
            dots[p] = if_less(place, end, dots[p], splat(INFINITY));
            store(scores + row + p * LANES, dots[p]);
            minimum = lower(minimum, dots[p], place);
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
    words found = {0}; /* a true comparison is -1 */
    for (ptrdiff_t i = 0; i < count; i += LANES) found -= load(scores + i) <= limit;
    ptrdiff_t sum = 0;
    for (int i = 0; i < LANES; i++) sum += found[i];
    return sum;
}
