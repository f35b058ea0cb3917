/* The area on which a line and a target disagree, for a vector of lines at a time.
 *
 * Seen from a point on the line, the wrongly labelled part of a polygon is a fan of triangles
 * over the wrongly labelled parts of its edges: the cut along the line has no area. An edge that
 * nearly lies on the line has an uncertain share but a flat triangle, so no case is delicate.
 */
#include "lanes.h"

INLINE lanes every_third(const double *w) { EACH(lanes, w[3 * i]); }

INLINE lanes areas(const double *w, const Edge *edges, int edge_count) {
    const lanes zero = splat(0), one = splat(1);
    lanes bias = every_third(w), a = every_third(w + 1), b = every_third(w + 2);
    lanes scale = larger(magnitude(bias), larger(magnitude(a), magnitude(b)));
    scale = if_less(zero, scale, scale, one);
    bias /= scale, a /= scale, b /= scale;

    /* The line's point nearest the centre. With smaller slopes it misses, and any point serves. */
    lanes step = (bias + 0.5 * (a + b)) / larger(a * a + b * b, splat(0.25));
    lanes x = 0.5 - step * a, y = 0.5 - step * b, twice = zero;

    for (const Edge *e = edges; e < edges + edge_count; e++) {
        lanes f0 = bias + (a * e->x0 + b * e->y0), f1 = bias + (a * e->x1 + b * e->y1);
        lanes low = smaller(f0, f1), high = larger(f0, f1);
        lanes negative = if_less(low, zero, low / (low - larger(high, zero)), zero);
        lanes triangle = (e->x0 - x) * (e->y1 - y) - (e->x1 - x) * (e->y0 - y);
        twice += (e->label ? negative : one - negative) * triangle;
    }
    return smaller(larger(0.5 * twice, zero), one);
}

void VARIANT(error_areas)(const double *weights, ptrdiff_t count, const Edge *edges,
                          int edge_count, double *out) {
    ptrdiff_t done = 0;
    for (; done + LANES <= count; done += LANES)
        store(out + done, areas(weights + 3 * done, edges, edge_count));
    if (done < count) {
        double rest[3 * LANES] = {0};
        memcpy(rest, weights + 3 * done, 3 * (count - done) * sizeof(double));
        store_within(count - done, out + done, areas(rest, edges, edge_count));
    }
}
