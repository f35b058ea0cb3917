/* The area on which a line and a target disagree, for four lines at a time.
 *
 * Seen from a point on the line, the wrongly labelled part of a polygon is a fan of triangles
 * over the wrongly labelled parts of its edges: the cut along the line has no area. An edge that
 * nearly lies on the line has an uncertain share but a flat triangle, so no case is delicate.
 */
#include "lanes.h"

INLINE lanes four_areas(const double *w, const Edge *edges, int edge_count) {
    const lanes zero = splat(0), half = splat(0.5), one = splat(1);
    lanes bias = four(w[0], w[3], w[6], w[9]);
    lanes a = four(w[1], w[4], w[7], w[10]), b = four(w[2], w[5], w[8], w[11]);
    lanes scale = larger(magnitude(bias), larger(magnitude(a), magnitude(b)));
    scale = if_less(zero, scale, scale, one);
    bias = divide(bias, scale), a = divide(a, scale), b = divide(b, scale);

    /* The line's point nearest the centre. With smaller slopes it misses, and any point serves. */
    lanes step = divide(add(bias, mul(half, add(a, b))),
                        larger(add(mul(a, a), mul(b, b)), splat(0.25)));
    lanes x = sub(half, mul(step, a)), y = sub(half, mul(step, b)), twice = zero;

    for (const Edge *e = edges; e < edges + edge_count; e++) {
        lanes x0 = splat(e->x0), y0 = splat(e->y0), x1 = splat(e->x1), y1 = splat(e->y1);
        lanes f0 = add(bias, add(mul(a, x0), mul(b, y0)));
        lanes f1 = add(bias, add(mul(a, x1), mul(b, y1)));
        lanes low = smaller(f0, f1), high = larger(f0, f1);
        lanes negative = if_less(low, zero, divide(low, sub(low, larger(high, zero))), zero);
        lanes triangle = sub(mul(sub(x0, x), sub(y1, y)), mul(sub(x1, x), sub(y0, y)));
        twice = add(twice, mul(e->label ? negative : sub(one, negative), triangle));
    }
    return smaller(larger(mul(half, twice), zero), one);
}

void VARIANT(error_areas)(const double *weights, ptrdiff_t count, const Edge *edges,
                          int edge_count, double *out) {
    ptrdiff_t done = 0;
    for (; done + 4 <= count; done += 4)
        store(out + done, four_areas(weights + 3 * done, edges, edge_count));
    if (done < count) {
        double rest[12] = {0}, areas[4];
        for (ptrdiff_t i = 3 * done; i < 3 * count; i++) rest[i - 3 * done] = weights[i];
        store(areas, four_areas(rest, edges, edge_count));
        for (ptrdiff_t i = done; i < count; i++) out[i] = areas[i - done];
    }
}
