/* A vector of doubles, in the vector types of GCC and Clang: + - * / act on each lane.
 *
 * Every loop is compiled once for each path, with PATH its name and PATH_LANES its vectors' length.
 * All operations round alike on every path, except `fused` and the sums across lanes. */
#pragma once
#include <math.h>
#include <string.h>

#include "loops.h"

#define INLINE static inline __attribute__((always_inline))
#define JOIN(name, path) name##_##path
#define ON_PATH(name, path) JOIN(name, path)
#define VARIANT(name) ON_PATH(name, PATH)

#if defined MOST_LANES && MOST_LANES < PATH_LANES
#define LANES MOST_LANES
#else
#define LANES PATH_LANES
#endif

typedef double lanes __attribute__((vector_size(8 * LANES)));
typedef int64_t words __attribute__((vector_size(8 * LANES)));

#define EACH(type, value) type out; for (int i = 0; i < LANES; i++) out[i] = (value); return out

INLINE lanes load(const double *from) {
    lanes a;
    memcpy(&a, from, sizeof a);
    return a;
}
INLINE void store(double *to, lanes a) {
    typedef lanes unaligned __attribute__((aligned(8)));
    *(unaligned *)to = a;
}
INLINE lanes splat(double x) { return x - (lanes){0}; }
INLINE words places(void) { EACH(words, i); }
INLINE lanes counting(void) { EACH(lanes, i); }

/* Lane i of the result is lane index[i] of a and b, laid end to end. */
INLINE lanes shuffle(lanes a, lanes b, words index) {
#ifdef __clang__
    EACH(lanes, index[i] < LANES ? a[index[i] % LANES] : b[index[i] % LANES]);
#else
    return __builtin_shuffle(a, b, index);
#endif
}

/* `test` comes from a comparison, whose true lanes are -1. */
INLINE lanes choose(words test, lanes yes, lanes no) {
    return (lanes)((test & (words)yes) | (~test & (words)no));
}
INLINE lanes if_less(lanes a, lanes b, lanes yes, lanes no) { return choose(a < b, yes, no); }

/* The few operations that have no operator. GCC does not find x86's instructions for them. */
#ifdef __x86_64__
#include <immintrin.h>
#if LANES == 8
#define X86(name) _mm512_##name##_pd
#elif LANES == 4
#define X86(name) _mm256_##name##_pd
#else
#define X86(name) _mm_##name##_pd
#endif
#define root X86(sqrt)
#define smaller X86(min)
#define larger X86(max)
#else
INLINE lanes root(lanes a) { EACH(lanes, sqrt(a[i])); }
INLINE lanes smaller(lanes a, lanes b) { return if_less(a, b, a, b); }
INLINE lanes larger(lanes a, lanes b) { return if_less(b, a, a, b); }
#endif

/* a * b + c, which rounds once where the processor can. */
INLINE lanes fused(lanes a, lanes b, lanes c) {
#if defined __FMA__
    return X86(fmadd)(a, b, c);
#elif defined __aarch64__
    EACH(lanes, fma(a[i], b[i], c[i]));
#else
    return a * b + c;
#endif
}

/* Bit i says whether a[i] <= b[i]. */
INLINE unsigned bits_at_most(lanes a, lanes b) {
#if LANES == 8
    return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
#elif defined __x86_64__
    return X86(movemask)((lanes)(a <= b));
#else
    words bits = (a <= b) & (1 << places());
    return bits[0] | bits[1];
#endif
}

INLINE lanes magnitude(lanes a) { return (lanes)((words)a & INT64_MAX); }

/* `a` in the lanes that hold one of the `left` values still to come, and `other` beyond them. */
INLINE lanes within(ptrdiff_t left, lanes a, lanes other) {
    return left >= LANES ? a : if_less(counting(), splat((double)left), a, other);
}

/* Store the `left` values still to come, or a whole vector of them. */
INLINE void store_within(ptrdiff_t left, double *to, lanes a) {
    if (left >= LANES) store(to, a);
    else for (int i = 0; i < LANES - 1; i++) if (i < left) to[i] = a[i];
}

/* Add to the `left` values still to come, a multiple of four, or to a whole vector of them. */
INLINE void add_fours(double *to, lanes a, ptrdiff_t left) {
    if (LANES <= 4 || left >= LANES) store(to, load(to) + a);
    else for (int i = 0; i < LANES / 2; i++) to[i] += a[i];
}

/* Each lane's partner, whose place differs in the bit `apart`. */
INLINE lanes partners(lanes a, int apart) { return shuffle(a, a, places() ^ apart); }

#define EACH_BIT(bit) _Pragma("GCC unroll 3") for (int bit = 1; bit < LANES; bit *= 2)

INLINE double total(lanes a) {
    EACH_BIT(apart) a += partners(a, apart);
    return a[0];
}

/* The least of the values, in every lane. */
INLINE lanes least(lanes a) {
    EACH_BIT(apart) a = smaller(a, partners(a, apart));
    return a;
}

/* Swap a's lanes whose place has the bit `apart` with b's lanes whose place has not. */
INLINE void exchange(lanes *a, lanes *b, int apart) {
    words upper = (places() & apart) != 0;
    lanes low = shuffle(*a, *b, places() + (upper & (LANES - apart)));
    *b = shuffle(*a, *b, places() + (upper & LANES) + (~upper & apart));
    *a = low;
}

INLINE void transpose(lanes rows[LANES]) {
    EACH_BIT(apart)
        for (int r = 0; r < LANES; r++)
            if (!(r & apart)) exchange(rows + r, rows + r + apart, apart);
}

/* Lane r is the total of rows[r]. The rows are destroyed. */
INLINE lanes totals(lanes rows[LANES]) {
    EACH_BIT(apart)
        for (int r = 0; r < LANES; r++)
            if (r % (2 * apart) == 0) {
                exchange(rows + r, rows + r + apart, apart);
                rows[r] += rows[r + apart];
            }
    return rows[0];
}

/* A running minimum, with the place where each lane met its own. */
typedef struct { lanes value, place; } Minimum;

INLINE Minimum no_minimum(void) { return (Minimum){splat(INFINITY), splat(0)}; }
INLINE Minimum lower(Minimum m, lanes value, lanes place) {
    return (Minimum){smaller(value, m.value), if_less(value, m.value, place, m.place)};
}
/* The least value, and its first place. */
INLINE Lowest settle(Minimum m) {
    lanes value = least(m.value);
    lanes place = least(if_less(value, m.value, splat(INFINITY), m.place));
    return (Lowest){value[0], (ptrdiff_t)place[0]};
}

/* The vectors that span a panel's rows. */
#define PIECES (PANEL / LANES)

/* w . row for the rows of one panel, summed from left to right as a plain loop does. */
INLINE void panel_dot(const double *panel, ptrdiff_t width, const double *w, lanes out[PIECES]) {
    for (int p = 0; p < PIECES; p++) out[p] = w[0] * load(panel + p * LANES);
    for (ptrdiff_t k = 1; k < width; k++)
        for (int p = 0; p < PIECES; p++) out[p] += w[k] * load(panel + k * PANEL + p * LANES);
}
