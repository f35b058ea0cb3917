/* Sort every lane of an array of vectors at once, without a branch on the values.
 *
 * The keys are unsigned, and the file that includes this defines KEY_BITS as 16 or 32.
 *
 * Runs of up to 16 are sorted in registers, and then merged (Batcher, "Sorting Networks and Their
 * Applications"). Every comparison sends the higher key to the later place. So a run whose length
 * is no power of two sorts as if infinite keys followed, whose comparisons can be skipped. */
#pragma once
#include "narrow.h"
#ifdef __aarch64__
#include <arm_neon.h>
#endif

#define PASTE(before, bits, after) before##bits##after
#define WITH_BITS(before, bits, after) PASTE(before, bits, after)
#define SIZED(before, after) WITH_BITS(before, KEY_BITS, after)

typedef SIZED(uint, _t) keys __attribute__((vector_size(4 * WIDTH)));

/* Leave the lower of each lane in *a, and the higher in *b. SSE2 has no unsigned minimum. */
INLINE void order(keys *a, keys *b) {
#if WIDTH == 8
    keys low = (keys)SIZED(_mm256_min_epu, )((__m256i)*a, (__m256i)*b);
    *b = (keys)SIZED(_mm256_max_epu, )((__m256i)*a, (__m256i)*b), *a = low;
#elif defined __aarch64__
    keys low = SIZED(vminq_u, )(*a, *b);
    *b = SIZED(vmaxq_u, )(*a, *b), *a = low;
#else
    keys change = (*a ^ *b) & (keys)(*a > *b);
    *a ^= change, *b ^= change;
#endif
}

/* Odd-even merge sort, of 2^levels keys. */
INLINE void sort_in_registers(keys *run, int levels) {
    keys x[16];
    UNROLLED for (int i = 0; i < 1 << levels; i++) x[i] = run[i];
    UNROLLED for (int level = 0; level < levels; level++)
        UNROLLED for (int step = 0; step < levels; step++)
            UNROLLED for (int i = 0; i < 1 << levels; i++) {
                int apart = 1 << level >> step, j = i + apart;
                if (apart && !(i & apart) == !step && i >> level >> 1 == j >> level >> 1)
                    order(x + i, x + j);
            }
    UNROLLED for (int i = 0; i < 1 << levels; i++) run[i] = x[i];
}

/* Turn a bitonic run into 2^levels bitonic parts of `part` keys, each below the next. */
INLINE void separate(keys *run, ptrdiff_t part, int levels) {
    for (keys *first = run; first < run + part; first++) {
        keys x[16];
        UNROLLED for (int i = 0; i < 1 << levels; i++) x[i] = first[i * part];
        UNROLLED for (int level = 1; level <= levels; level++)
            UNROLLED for (int i = 0; i < 1 << levels; i++) {
                int apart = 1 << (levels - level);
                if (!(i & apart)) order(x + i, x + i + apart);
            }
        UNROLLED for (int i = 0; i < 1 << levels; i++) first[i * part] = x[i];
    }
}

/* The largest power of two below `count`. */
INLINE ptrdiff_t first_half(ptrdiff_t count) {
    return (ptrdiff_t)1 << (63 - __builtin_clzll(count - 1));
}

/* Sort a bitonic run whose length is a power of two, 8 or more. */
static void finish_whole(keys *run, ptrdiff_t count) {
    ptrdiff_t part = count / 8;
    if (count == 8) separate(run, 1, 3);
    else if (count == 16) separate(run, 1, 4);
    else if (count == 32) {
        separate(run, 8, 2);
        for (int i = 0; i < 32; i += 8) separate(run + i, 1, 3);
    } else {
        separate(run, part, 3);
        for (ptrdiff_t i = 0; i < count; i += part) finish_whole(run + i, part);
    }
}

/* The same for any multiple of 8. */
INLINE void finish(keys *run, ptrdiff_t count) {
    while (count & (count - 1)) {
        ptrdiff_t half = first_half(count);
        for (ptrdiff_t i = half; i < count; i++) order(run + i - half, run + i);
        finish_whole(run, half);
        run += half, count -= half;
    }
    finish_whole(run, count);
}

/* Merge the two sorted runs that meet at `first_half(count)`. */
INLINE void merge(keys *run, ptrdiff_t count) {
    ptrdiff_t half = first_half(count);
    for (ptrdiff_t i = 0; i < count - half; i++) order(run + half - 1 - i, run + half + i);
    finish_whole(run, half);
    finish(run + half, count - half);
}

static void sort_eights(keys *run, ptrdiff_t count) {
    if (count == 8) sort_in_registers(run, 3);
    else if (count == 16) sort_in_registers(run, 4);
    else {
        ptrdiff_t half = first_half(count);
        sort_eights(run, half);
        sort_eights(run + half, count - half);
        merge(run, count);
    }
}

/* Fill a run up to a multiple of 8 with the highest key, and return its new length. */
INLINE ptrdiff_t pad(keys *run, ptrdiff_t count) {
    UNROLLED for (int i = 0; i < 7; i++) run[count + i] = ~(keys){0};
    return (count + 7) & -8;
}
