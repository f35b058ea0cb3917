/* Vectors of 32-bit numbers, for the trees. They stop at eight lanes, since a node seldom has more
 * columns to try. Every operation gives the same bits on every path. */
#pragma once
#define MOST_LANES 4
#include "lanes.h"
#include "trees.h"

#define WIDTH (2 * LANES)

typedef uint32_t naturals __attribute__((vector_size(4 * WIDTH)));
typedef int32_t ints __attribute__((vector_size(4 * WIDTH)));
typedef float floats __attribute__((vector_size(4 * WIDTH)));

/* A vector's lanes, as `lane` gives each from its place. */
#if WIDTH == 8
#define ACROSS(lane) lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)
#else
#define ACROSS(lane) lane(0), lane(1), lane(2), lane(3)
#endif
#define UNROLLED _Pragma("GCC unroll 16")

/* Lane i of the result is lane `from(i)` of a and b, laid end to end. */
#ifdef __clang__
#define SELECT(a, b, from) __builtin_shufflevector(a, b, ACROSS(from))
#else
#define SELECT(a, b, from) __builtin_shuffle(a, b, (ints){ACROSS(from)})
#endif

INLINE naturals load_naturals(const uint32_t *from) {
    naturals a;
    memcpy(&a, from, sizeof a);
    return a;
}
INLINE void store_naturals(uint32_t *to, naturals a) {
    typedef naturals unaligned __attribute__((aligned(4)));
    *(unaligned *)to = a;
}
INLINE floats as_floats(ints a) { return __builtin_convertvector(a, floats); }
INLINE ints lane_places(void) {
#define PLACE(i) i
    return (ints){ACROSS(PLACE)};
}
INLINE ints pick(ints test, ints yes, ints no) { return (test & yes) | (~test & no); }

/* Each lane's partner, whose place differs in the bit `apart`. */
INLINE ints opposite(ints a, int apart) {
#define OPPOSITE(i) a[i ^ apart]
    return (ints){ACROSS(OPPOSITE)};
}

INLINE int32_t sum_of(ints a) {
    UNROLLED for (int apart = WIDTH / 2; apart; apart /= 2) a += opposite(a, apart);
    return a[0];
}

/* Bit i says whether lane i of a comparison is true. */
INLINE unsigned true_lanes(ints test) {
#ifdef __x86_64__
#if WIDTH == 8
    return _mm256_movemask_ps((floats)test);
#else
    return _mm_movemask_ps((floats)test);
#endif
#else
    return sum_of(test & (1 << lane_places()));
#endif
}

/* `a` where it is the higher, and `b` elsewhere: also where `a` is NaN. */
INLINE floats higher(floats a, floats b) {
#if WIDTH == 8
    return _mm256_max_ps(a, b);
#elif defined __x86_64__
    return _mm_max_ps(a, b);
#else
    return (floats)pick(a > b, (ints)a, (ints)b);
#endif
}

/* A running maximum, with the place where each lane first met its own. NaNs are passed over. */
typedef struct { floats value; ints place; } Peak;

INLINE Peak peak_above(float floor) { return (Peak){floor - (floats){0}, {0}}; }
INLINE Peak climb(Peak peak, floats value, ints place) {
    return (Peak){higher(value, peak.value), pick(value > peak.value, place, peak.place)};
}
/* The first lane that holds the highest value. */
INLINE int top_lane(floats values) {
    floats top = values;
    UNROLLED for (int apart = WIDTH / 2; apart; apart /= 2)
        top = higher(top, (floats)opposite((ints)top, apart));
    return __builtin_ctz(true_lanes(values == top));
}

#if WIDTH == 8
/* For each set of lanes, their places in order, a byte each. */
#define KEPT(set, i) \
    ((set) >> i & 1 ? (uint64_t)i << 8 * __builtin_popcount((set) & ((1 << i) - 1)) : 0)
#define SETS_1(set) \
    KEPT(set, 1) | KEPT(set, 2) | KEPT(set, 3) | KEPT(set, 4) | KEPT(set, 5) | KEPT(set, 6) | \
    KEPT(set, 7)
#define SETS_4(set) SETS_1(set), SETS_1(set + 1), SETS_1(set + 2), SETS_1(set + 3)
#define SETS_16(set) SETS_4(set), SETS_4(set + 4), SETS_4(set + 8), SETS_4(set + 12)
#define SETS_64(set) SETS_16(set), SETS_16(set + 16), SETS_16(set + 32), SETS_16(set + 48)
static const uint64_t kept_places[256] = {SETS_64(0), SETS_64(64), SETS_64(128), SETS_64(192)};
#endif

/* Store the lanes of a set side by side, and return their end. It may write a whole vector. */
INLINE uint32_t *append(uint32_t *to, naturals a, unsigned set) {
#if WIDTH == 8
    __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kept_places[set]));
    store_naturals(to, (naturals)_mm256_permutevar8x32_epi32((__m256i)a, order));
    return to + __builtin_popcount(set);
#else
    UNROLLED for (int i = 0; i < WIDTH; i++) *to = a[i], to += set >> i & 1;
    return to;
#endif
}

/* The set of lanes that hold one of the `left` values still to come. */
INLINE unsigned lanes_within(ptrdiff_t left) { return (1u << (left < WIDTH ? left : WIDTH)) - 1; }

/* Keep the words whose rows rank at most `cut`, and move the others to `spare`, both in order.
 * Return how many stay. A word's row is above its `shift` low bits. A vector's worth of words past
 * the end is read and overwritten, so those too must name rows. */
INLINE ptrdiff_t divide(uint32_t *list, ptrdiff_t count, int shift, const uint32_t *ranks,
                        uint32_t cut, uint32_t *spare) {
    uint32_t *kept = list;
#define RANK(lane) ranks[list[i + lane] >> shift]
    for (ptrdiff_t i = 0; i < count; i += WIDTH) {
        naturals a = load_naturals(list + i);
        unsigned above = true_lanes((ints){ACROSS(RANK)} > (int32_t)cut);
        kept = append(kept, a, ~above & lanes_within(count - i));
        spare = append(spare, a, above & lanes_within(count - i));
    }
    return kept - list;
}
