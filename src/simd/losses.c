/* Losses of scores, and their derivatives. Arrays have room for whole vectors. */
#include "lanes.h"

/* exp(x) for x <= 0, to about two units in the last place. It stops at exp(-600), so that products
 * of the result stay clear of the slow subnormal numbers. */
INLINE lanes decay(lanes x) {
    static const double taylor[] = {
        1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
        1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};
    /* Adding this rounds to a whole number k, and leaves the exponent of 2^k in the low bits. */
    const lanes rounder = splat(0x1.8p52 + 1023);
    x = larger(x, splat(-600));
    lanes shifted = fused(x, splat(1.4426950408889634), rounder), k = shifted - rounder;
    x = fused(k, splat(-0x1.62e42feep-1), x); /* ln 2, in two parts */
    x = fused(k, splat(-0x1.a39ef35793c76p-33), x);
    lanes square = x * x, even = splat(taylor[12]), odd = splat(taylor[13]);
    for (int i = 10; i >= 0; i -= 2) {
        even = fused(even, square, splat(taylor[i]));
        odd = fused(odd, square, splat(taylor[i + 1]));
    }
    return fused(odd, x, even) * (lanes)(((words)shifted & 0x7ff) << 52);
}

/* One logarithm serves many rows, by way of their product. 64 rows cannot make that overflow. */
INLINE double log_of_product(lanes a) {
    EACH_BIT(apart) a *= partners(a, apart);
    return log(a[0]);
}

/* The summed log-loss of up to 64 log-odds, whose classes are -1 or 1. A residual is p - y. */
double VARIANT(logistic_loss)(const double *scores, const double *signs, ptrdiff_t count,
                              double *residuals) {
    const lanes zero = splat(0), one = splat(1);
    lanes linear = zero, product = one;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        lanes against = -load(signs + i), miss = against * load(scores + i);
        lanes odds = decay(-magnitude(miss)), sum = one + odds;
        store(residuals + i, against * if_less(miss, zero, odds, one) / sum);
        linear += within(count - i, larger(miss, zero), zero);
        product *= within(count - i, sum, one);
    }
    return total(linear) + log_of_product(product);
}

/* The same with a row of scores for each class, `stride` apart, and the classes' codes. */
double VARIANT(softmax_loss)(const double *scores, const double *codes, ptrdiff_t count,
                             ptrdiff_t classes, ptrdiff_t stride, double *residuals) {
    const lanes zero = splat(0), one = splat(1), half = splat(0.5);
    lanes linear = zero, product = one;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        lanes top = load(scores + i), code = load(codes + i), own = zero, others = zero, sum = zero;
        for (ptrdiff_t c = 1; c < classes; c++) top = larger(top, load(scores + c * stride + i));
        for (ptrdiff_t c = 0; c < classes; c++) {
            lanes score = load(scores + c * stride + i) - top, odds = decay(score);
            lanes apart = magnitude(code - (double)c);
            store(residuals + c * stride + i, odds);
            own = if_less(apart, half, score, own);
            others += if_less(apart, half, zero, odds);
            sum += odds;
        }
        lanes share = one / sum;
        for (ptrdiff_t c = 0; c < classes; c++) { /* p - 1 would lose a sure row's digits */
            double *at = residuals + c * stride + i;
            lanes apart = magnitude(code - (double)c);
            store(at, share * if_less(apart, half, -others, load(at)));
        }
        linear -= within(count - i, own, zero);
        product *= within(count - i, sum, one);
    }
    return total(linear) + log_of_product(product);
}

/* Clip the pulls to [0, limit], and turn them against the signs. Mark with 1 those that needed no
 * clipping, and return whether any mark changed. Beyond `count` the pulls must be 0. */
int VARIANT(clip_pulls)(const double *pulls, const double *signs, ptrdiff_t count, double limit,
                        double *forces, double *marks) {
    const lanes zero = splat(0), top = splat(limit);
    lanes changed = zero;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        lanes pull = load(pulls + i);
        lanes mark = if_less(zero, smaller(pull, top - pull), splat(1), zero);
        changed += magnitude(mark - load(marks + i));
        store(marks + i, mark);
        store(forces + i, -load(signs + i) * smaller(larger(pull, zero), top));
    }
    return total(changed) > 0;
}

/* How the rounded hinges bend where each pull has fallen by `shift` times its move: the sum of
 * move * (what the pull, clipped to [0, limit], has lost), and of move^2 where it is not clipped.
 * Beyond `count` the moves must be 0. */
Bend VARIANT(hinge_bend)(const double *pulls, const double *moves, ptrdiff_t count, double shift,
                         double limit) {
    const lanes zero = splat(0), top = splat(limit);
    lanes slope = zero, curvature = zero;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        lanes move = load(moves + i), before = load(pulls + i);
        lanes after = fused(splat(-shift), move, before);
        lanes lost = smaller(larger(before, zero), top) - smaller(larger(after, zero), top);
        lanes free = if_less(zero, smaller(after, top - after), move, zero);
        slope += move * lost;
        curvature += free * free;
    }
    return (Bend){total(slope), total(curvature)};
}

/* Twice the number of pairs in which the value is below the mark, plus the ties. */
int64_t VARIANT(count_below)(const double *values, ptrdiff_t count, const double *marks,
                             ptrdiff_t mark_count) {
    const lanes zero = splat(0), one = splat(1);
    lanes balance = zero;
    for (ptrdiff_t m = 0; m < mark_count; m++) {
        lanes mark = splat(marks[m]), below = zero, above = zero;
        for (ptrdiff_t i = 0; i < count; i += LANES) {
            lanes value = within(count - i, load(values + i), mark);
            below += if_less(value, mark, one, zero);
            above += if_less(mark, value, one, zero);
        }
        balance += below - above;
    }
    return (int64_t)total(balance) + mark_count * count;
}
