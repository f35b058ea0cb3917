/* Four doubles at a time: AVX2 registers, or plain C that rounds in the same way.
 *
 * The one exception is `fused`, a * b + c, which rounds once with AVX2 and twice without. It is for
 * solvers that run to a tolerance, whose last bits mean nothing. */
#pragma once
#include <math.h>
#include <string.h>

#include "loops.h"

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#else
#define INLINE static __forceinline
#endif

#ifdef BUILD_AVX2
#include <immintrin.h>
#define VARIANT(name) name##_avx2

typedef __m256d lanes;
#define load _mm256_loadu_pd
#define store _mm256_storeu_pd
#define splat _mm256_set1_pd
#define four _mm256_setr_pd
#define add _mm256_add_pd
#define sub _mm256_sub_pd
#define mul _mm256_mul_pd
#define fused _mm256_fmadd_pd
#define divide _mm256_div_pd
#define root _mm256_sqrt_pd
#define smaller _mm256_min_pd
#define larger _mm256_max_pd

INLINE lanes if_less(lanes a, lanes b, lanes yes, lanes no) {
    return _mm256_blendv_pd(no, yes, _mm256_cmp_pd(a, b, _CMP_LT_OQ));
}
INLINE unsigned bits_at_most(lanes a, lanes b) {
    return _mm256_movemask_pd(_mm256_cmp_pd(a, b, _CMP_LE_OQ));
}
INLINE lanes swap_pairs(lanes a) { return _mm256_permute_pd(a, 5); }
INLINE lanes swap_halves(lanes a) { return _mm256_permute2f128_pd(a, a, 1); }
INLINE double first(lanes a) { return _mm256_cvtsd_f64(a); }
INLINE lanes totals(lanes a, lanes b, lanes c, lanes d) {
    lanes ab = _mm256_hadd_pd(a, b), cd = _mm256_hadd_pd(c, d);
    return add(_mm256_blend_pd(ab, cd, 12), _mm256_permute2f128_pd(ab, cd, 0x21));
}
INLINE lanes low_bits_as_exponent(lanes a) {
    return _mm256_castsi256_pd(_mm256_slli_epi64(_mm256_castpd_si256(a), 52));
}

#else
#define VARIANT(name) name##_portable

typedef struct { double at[4]; } lanes;
#define EACH(value) lanes out; for (int i = 0; i < 4; i++) out.at[i] = (value); return out
INLINE lanes load(const double *from) { EACH(from[i]); }
INLINE void store(double *to, lanes a) { for (int i = 0; i < 4; i++) to[i] = a.at[i]; }
INLINE lanes splat(double x) { EACH(x); }
INLINE lanes four(double a, double b, double c, double d) { return (lanes){{a, b, c, d}}; }
INLINE lanes add(lanes a, lanes b) { EACH(a.at[i] + b.at[i]); }
INLINE lanes sub(lanes a, lanes b) { EACH(a.at[i] - b.at[i]); }
INLINE lanes mul(lanes a, lanes b) { EACH(a.at[i] * b.at[i]); }
INLINE lanes fused(lanes a, lanes b, lanes c) { EACH(a.at[i] * b.at[i] + c.at[i]); }
INLINE lanes divide(lanes a, lanes b) { EACH(a.at[i] / b.at[i]); }
INLINE lanes root(lanes a) { EACH(sqrt(a.at[i])); }
INLINE lanes smaller(lanes a, lanes b) { EACH(a.at[i] < b.at[i] ? a.at[i] : b.at[i]); }
INLINE lanes larger(lanes a, lanes b) { EACH(a.at[i] > b.at[i] ? a.at[i] : b.at[i]); }
INLINE lanes if_less(lanes a, lanes b, lanes yes, lanes no) {
    EACH(a.at[i] < b.at[i] ? yes.at[i] : no.at[i]);
}
INLINE unsigned bits_at_most(lanes a, lanes b) {
    unsigned bits = 0;
    for (int i = 0; i < 4; i++) bits |= (unsigned)(a.at[i] <= b.at[i]) << i;
    return bits;
}
INLINE lanes swap_pairs(lanes a) { EACH(a.at[i ^ 1]); }
INLINE lanes swap_halves(lanes a) { EACH(a.at[i ^ 2]); }
INLINE double first(lanes a) { return a.at[0]; }
INLINE lanes totals(lanes a, lanes b, lanes c, lanes d) {
    const lanes of[4] = {a, b, c, d};
    EACH((of[i].at[0] + of[i].at[1]) + (of[i].at[2] + of[i].at[3]));
}
INLINE lanes low_bits_as_exponent(lanes a) {
    uint64_t bits[4];
    memcpy(bits, a.at, sizeof bits);
    for (int i = 0; i < 4; i++) bits[i] <<= 52;
    memcpy(a.at, bits, sizeof bits);
    return a;
}
#endif

INLINE double total(lanes a) {
    a = add(a, swap_pairs(a));
    return first(add(a, swap_halves(a)));
}

/* `a` in the lanes that hold one of the `left` values still to come, and `other` beyond them. */
INLINE lanes within(ptrdiff_t left, lanes a, lanes other) {
    return left >= 4 ? a : if_less(four(0, 1, 2, 3), splat((double)left), a, other);
}

INLINE lanes magnitude(lanes a) { return larger(a, sub(splat(0), a)); }

/* The least of the four values, in every lane. */
INLINE lanes least(lanes a) {
    a = smaller(a, swap_pairs(a));
    return smaller(a, swap_halves(a));
}

/* A running minimum, with the place where each lane met its own. */
typedef struct { lanes value, place; } Minimum;

INLINE Minimum no_minimum(void) { return (Minimum){splat(INFINITY), splat(0)}; }
INLINE Minimum lower(Minimum m, lanes value, lanes place) {
    return (Minimum){smaller(value, m.value), if_less(value, m.value, place, m.place)};
}
INLINE Lowest settle(Minimum m) {
    lanes value = least(m.value);
    lanes place = least(if_less(value, m.value, splat(INFINITY), m.place));
    return (Lowest){first(value), (ptrdiff_t)first(place)};
}

/* w . row for the rows of one panel, summed from left to right as a plain loop does. */
INLINE void panel_dot(const double *panel, ptrdiff_t width, const double *w, lanes out[2]) {
    out[0] = mul(splat(w[0]), load(panel));
    out[1] = mul(splat(w[0]), load(panel + 4));
    for (ptrdiff_t k = 1; k < width; k++) {
        out[0] = add(out[0], mul(splat(w[k]), load(panel + k * PANEL)));
        out[1] = add(out[1], mul(splat(w[k]), load(panel + k * PANEL + 4)));
    }
}
