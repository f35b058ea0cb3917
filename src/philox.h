/* Philox4x64-10 (Salmon, Moraes, Dror and Shaw, "Parallel Random Numbers: As Easy as 1, 2, 3").
 * It gives the bits of numpy.random.Philox, but a stream costs nothing to open. */
#pragma once
#include <math.h>
#include <stddef.h>
#include <stdint.h>

static inline uint64_t multiply(uint64_t a, uint64_t b, uint64_t *high) {
    unsigned __int128 product = (unsigned __int128)a * b;
    *high = (uint64_t)(product >> 64);
    return (uint64_t)product;
}

typedef struct {
    uint64_t key[2], counter[4], words[4];
    int used;
} Stream;

/* `address` is (key, key, first trial, purpose, draw). */
static inline Stream open_stream(const uint64_t *address, uint64_t trial) {
    return (Stream){{address[0], address[1]},
                    {0, address[2] + trial, address[3], address[4]}, {0}, 4};
}

/* Write the next `count` blocks of four words. */
static inline void next_blocks(Stream *s, int count, uint64_t *out) {
    const uint64_t m0 = 0xD2E7470EE14C6C93u, m1 = 0xCA5A826395121157u;
    uint64_t k0 = s->key[0], k1 = s->key[1];
    for (uint64_t *x = out; x < out + 4 * count; x += 4)
        x[0] = ++s->counter[0], x[1] = s->counter[1], x[2] = s->counter[2], x[3] = s->counter[3];
#pragma GCC unroll 10
    for (int round = 0; round < 10; round++) {
        for (uint64_t *x = out; x < out + 4 * count; x += 4) {
            uint64_t high0, low0 = multiply(m0, x[0], &high0);
            uint64_t high1, low1 = multiply(m1, x[2], &high1);
            x[0] = high1 ^ x[1] ^ k0, x[1] = low1, x[2] = high0 ^ x[3] ^ k1, x[3] = low0;
        }
        k0 += 0x9E3779B97F4A7C15u, k1 += 0xBB67AE8584CAA73Bu;
    }
}

static inline uint64_t next_word(Stream *s) {
    if (s->used == 4) next_blocks(s, 1, s->words), s->used = 0;
    return s->words[s->used++];
}

static inline double to_unit(uint64_t word) { return (double)(int64_t)(word >> 11) * 0x1p-53; }
static inline double next_uniform(Stream *s) { return to_unit(next_word(s)); }

/* Uniform on [0, count), to within count / 2^64. */
static inline ptrdiff_t next_below(Stream *s, ptrdiff_t count) {
    uint64_t high;
    multiply(next_word(s), (uint64_t)count, &high);
    return (ptrdiff_t)high;
}

/* Marsaglia's polar method. */
static inline void fill_normal(Stream *s, double *out, ptrdiff_t count) {
    for (ptrdiff_t i = 0; i < count;) {
        double x = 2 * next_uniform(s) - 1, y = 2 * next_uniform(s) - 1, r = x * x + y * y;
        if (r >= 1 || r == 0) continue;
        r = sqrt(-2 * log(r) / r);
        out[i++] = x * r;
        if (i < count) out[i++] = y * r;
    }
}
