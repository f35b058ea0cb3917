/* What the forest and boosting hand to their vector loops. */
#pragma once
#include "loops.h"

/* Rows whose values are known by rank. A column's *levels* are its distinct values, in order. */
typedef struct {
    ptrdiff_t rows, columns, level_stride;
    uint32_t *ranks;        /* (columns, rows) */
    const double *levels;   /* (columns, level_stride) */
    const uint32_t *counts; /* of each column's levels */
} Ranked;

/* The last rank whose level is at most midway between those of `low` and `high`. It is below `high`
 * even if the two levels are neighbouring doubles, so a cut there parts them. */
static inline uint32_t midway(const Ranked *table, ptrdiff_t column, uint32_t low, uint32_t high) {
    const double *levels = table->levels + column * table->level_stride;
    double middle = levels[low] / 2 + levels[high] / 2;
    for (uint32_t span = high - low; span > 1; span -= span / 2)
        low += span / 2 & -(levels[low + span / 2] <= middle);
    return low;
}

/* Lists and arrays have room for this many entries past their end, which loops may overwrite. */
#define SLACK 32

/* A node's rows. They lie on top of one of two stacks, and `spare` is the top of the other. */
typedef struct { uint32_t *words, *spare; ptrdiff_t count; } List;

/* A node of the forest: the rows that grow it, and those that are only asked about. */
typedef struct { List bag, asked; } Node;

/* One forest's work. The first `tests` rows are asked about, and the next `n` train it. */
typedef struct {
    Ranked table;
    ptrdiff_t tests, n, classes, trees;
    const uint32_t *labels; /* of the training rows */
    uint64_t random;
    int weight_bits, class_bits;
    double *votes; /* (classes, rows), or only class 1's of two; it starts at zero */

    int (*poll)(void); /* gives -1 to stop */
    double work;
    int stopped;

    /* Scratch: `stacks` has four lists of all the rows, and `keys` and `spreads` a vector of
     * eight for each of `room` steps. The rest have an entry for each row, class or column. */
    ptrdiff_t room;
    uint32_t *stacks, *keys, *by_class, *draws, *bagged, *present, *totals, *shuffled;
    float *spreads;
    Node *waiting;
} Forest;

LOOP(int, grow_forest, Forest *forest);

/* Boosting reads its columns in blocks, as one byte for each. */
#define BLOCK 16
#define HALF_BLOCK (BLOCK / 2)

/* A gradient and a Hessian in fixed point. One 64-bit addition sums both. */
typedef union { struct { int32_t hessian, gradient; }; uint64_t both; } Pair;

/* One bin of the histograms of half a block. */
typedef struct { Pair sums[HALF_BLOCK]; int32_t counts[HALF_BLOCK]; } Bin;

/* The root's counts are the same in every tree, so it adds only its pairs. */
typedef enum { ADDING, ADDING_PAIRS, REMOVING } Filling;

/* A node's totals, what each side of a split must have, and its best split so far. It is searched
 * only if it has enough for two sides. */
typedef struct {
    Pair total;
    int32_t count, fewest_rows, least_hessian;
    float gain;
    int32_t column, bin;
} Search;

/* The most rows that `search_sorted` takes, since a byte holds a row's place. */
#define MOST_SORTED 256

LOOP(ptrdiff_t, divide_rows, uint32_t *rows, ptrdiff_t count, const uint32_t *ranks, uint32_t cut,
     uint32_t *spare);
LOOP(void, fill_histogram, Bin *bins, const uint8_t *block, const uint32_t *rows,
     const Pair *pairs, ptrdiff_t count, Filling how);
LOOP(void, subtract_histogram, Bin *bins, const Bin *less, int count);
LOOP(void, search_histogram, Search *search, const Bin *bins, int count, int column);
LOOP(void, search_sorted, Search *search, const uint8_t *block, const uint32_t *rows,
     const Pair *pairs, int column);
