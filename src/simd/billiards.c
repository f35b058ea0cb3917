/* One flight and bounce of the Gibbs sampler, as seen from each wall. */
#include "lanes.h"

/* Turn (height, speed) by an angle and add kick * overlap to the speeds. Returns the least
 * speed / height: that wall is met next, after an angle whose tangent is -1 / value.
 * The arrays are padded to whole vectors. */
Lowest VARIANT(glide)(double *height, double *speed, const double *overlap, ptrdiff_t walls,
                      double cosine, double sine, double kick) {
    Minimum minimum = no_minimum();
    lanes place = counting();
    for (ptrdiff_t i = 0; i < walls; i += LANES, place += LANES) {
        lanes h = load(height + i), s = load(speed + i), turned = cosine * h + sine * s;
        s = (cosine * s - sine * h) + kick * load(overlap + i);
        store(height + i, turned);
        store(speed + i, s);
        lanes approach = s / larger(turned, splat(1e-200));
        minimum = lower(minimum, within(walls - i, approach, splat(INFINITY)), place);
    }
    return settle(minimum);
}
