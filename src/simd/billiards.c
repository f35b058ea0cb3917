/* One flight and bounce of the Gibbs sampler, as seen from each wall. */
#include "lanes.h"

/* Turn (height, speed) by an angle and add kick * overlap to the speeds. Returns the least
 * speed / height: that wall is met next, after an angle whose tangent is -1 / value.
 * The arrays are padded to a multiple of four. */
Lowest VARIANT(glide)(double *height, double *speed, const double *overlap, ptrdiff_t walls,
                      double cosine, double sine, double kick) {
    Minimum minimum = no_minimum();
    lanes place = four(0, 1, 2, 3), end = splat((double)walls);
    for (ptrdiff_t i = 0; i < walls; i += 4, place = add(place, splat(4))) {
        lanes h = load(height + i), s = load(speed + i);
        lanes turned = add(mul(splat(cosine), h), mul(splat(sine), s));
        s = add(sub(mul(splat(cosine), s), mul(splat(sine), h)),
                mul(splat(kick), load(overlap + i)));
        store(height + i, turned);
        store(speed + i, s);
        lanes approach = divide(s, larger(turned, splat(1e-200)));
        minimum = lower(minimum, if_less(place, end, approach, splat(INFINITY)), place);
    }
    return settle(minimum);
}
