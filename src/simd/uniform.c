/* The bulk of a sweep's random numbers. No path multiplies 64 bits by 64 in lanes, so several
 * blocks go through the rounds side by side instead. */
#include "../philox.h"
#include "lanes.h"

#define BLOCKS 2

/* The first `count` uniform numbers of a trial's stream. */
void VARIANT(fill_uniform)(const uint64_t *address, uint64_t trial, double *out, ptrdiff_t count) {
    Stream s = open_stream(address, trial);
    ptrdiff_t i = 0;
    for (; i + 4 * BLOCKS <= count; i += 4 * BLOCKS) {
        uint64_t blocks[4 * BLOCKS];
        next_blocks(&s, BLOCKS, blocks);
        for (int k = 0; k < 4 * BLOCKS; k++) out[i + k] = to_unit(blocks[k]);
    }
    for (; i < count; i++) out[i] = next_uniform(&s);
}
