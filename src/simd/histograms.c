/* The search for one node's split in gradient boosting, with a column in each lane.
 *
 * Let a split send the gradients G and g to its sides, with the Hessians H and h. To second order,
 * the loss falls in proportion to
 *
 *     G^2 / H + g^2 / h - (G + g)^2 / (H + h)  =  (G h - g H)^2 / (H h (H + h)).
 *
 * The right side does not cancel, so floats hold it to a millionth, and its last factor is the same
 * for all of a node's splits. The sums are integers, so the same split gets the same bits from a
 * histogram, from a difference of two, and from a sort. Of equal gains, the first column's first
 * bin wins. */
#define KEY_BITS 16
#include "network.h"

INLINE keys widen_bytes(const uint8_t *from) {
#if WIDTH == 8
    return (keys)_mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)from));
#else
    uint8_t __attribute__((vector_size(2 * WIDTH))) bytes;
    memcpy(&bytes, from, sizeof bytes);
    return __builtin_convertvector(bytes, keys);
#endif
}

/* The pairs of a vector of columns. They are quickest to take apart within each 16 bytes, so a
 * lane's pair has this place. */
typedef struct { words first, second; } Pairs;
#if WIDTH == 8
#define SLOT(lane) (((lane) & 1) | ((lane) & 2) << 1 | ((lane) & 4) >> 1)
#else
#define SLOT(lane) (lane)
#endif
#define HESSIAN(lane) 2 * SLOT(lane)
#define GRADIENT(lane) 2 * SLOT(lane) + 1

/* Whether a side of a total gets less than `least`, by one unsigned comparison. */
INLINE ints lopsided(ints left, int32_t total, int32_t least) {
    const uint32_t sign = 1u << 31;
    return (ints)((naturals)left + (sign - least)) > (int32_t)(sign + total - 2 * least);
}

/* The gain, but for its last factor, of the splits with these sums on the left. It is NaN for
 * those that are `barred`, or that leave a side too small a Hessian. */
INLINE floats gain(const Search *s, Pairs left, ints barred) {
    ints H = (ints)SELECT((floats)left.first, (floats)left.second, HESSIAN);
    ints G = (ints)SELECT((floats)left.first, (floats)left.second, GRADIENT);
    ints h = s->total.hessian - H, g = s->total.gradient - G;
    barred |= lopsided(H, s->total.hessian, s->least_hessian);
    floats apart = as_floats(G) * as_floats(h) - as_floats(g) * as_floats(H);
    return (floats)((ints)(apart * apart / (as_floats(H) * as_floats(h))) | barred);
}

/* Keep the peak, whose places are bins, if it beats the best split. */
INLINE void offer(Search *s, Peak peak, int column) {
    int lane = top_lane(peak.value);
    if (peak.value[lane] > s->gain)
        s->gain = peak.value[lane], s->column = column + lane, s->bin = peak.place[lane];
}

INLINE void add_rows(Bin *bins, const uint8_t *block, const uint32_t *rows, const Pair *pairs,
                     ptrdiff_t count, Filling how) {
    for (ptrdiff_t i = 0; i < count; i++) {
        uint64_t pair = how == REMOVING ? -pairs[i].both : pairs[i].both;
        const uint8_t *row = block + (size_t)rows[i] * BLOCK;
        UNROLLED for (int j = 0; j < HALF_BLOCK; j++) {
            Bin *bin = bins + row[j];
            bin->sums[SLOT(j)].both += pair;
            if (how != ADDING_PAIRS) bin->counts[j] += how == REMOVING ? -1 : 1;
        }
    }
}

/* Change the histograms of half a block by some rows. `pairs` are in the order of `rows`. */
void VARIANT(fill_histogram)(Bin *bins, const uint8_t *block, const uint32_t *rows,
                             const Pair *pairs, ptrdiff_t count, Filling how) {
    if (how == ADDING) add_rows(bins, block, rows, pairs, count, ADDING);
    else if (how == REMOVING) add_rows(bins, block, rows, pairs, count, REMOVING);
    else add_rows(bins, block, rows, pairs, count, ADDING_PAIRS);
}

void VARIANT(subtract_histogram)(Bin *bins, const Bin *less, int count) {
    for (int b = 0; b < count; b++) {
        for (int j = 0; j < HALF_BLOCK; j++) bins[b].sums[j].both -= less[b].sums[j].both;
        for (int j = 0; j < HALF_BLOCK; j++) bins[b].counts[j] -= less[b].counts[j];
    }
}

/* Try the cut after each of `count` bins but the last. */
void VARIANT(search_histogram)(Search *search, const Bin *bins, int count, int column) {
    Search s = *search;
    for (int j = 0; j < HALF_BLOCK; j += WIDTH) {
        Peak peak = peak_above(s.gain);
        Pairs left = {{0}, {0}};
        ints rows = {0}, place = {0};
        for (int b = 0; b < count - 1; b++, place += 1) {
            const Pairs *sums = (const Pairs *)(bins[b].sums + j);
            left.first += sums->first, left.second += sums->second;
            rows += *(const ints *)(bins[b].counts + j);
            peak = climb(peak, gain(&s, left, lopsided(rows, s.count, s.fewest_rows)), place);
        }
        offer(&s, peak, column + j);
    }
    *search = s;
}

/* Add the pairs of the rows that a key names, in its lanes from `first` on. */
INLINE Pairs add_pairs(Pairs sums, const Pair *pairs, const keys *key, int first) {
    const uint8_t *places = (const uint8_t *)key + 2 * first; /* the low bytes */
#define PAIR(slot) (int64_t)pairs[places[2 * SLOT(slot)]].both
#if WIDTH == 8
    sums.first += (words){PAIR(0), PAIR(1), PAIR(2), PAIR(3)};
    sums.second += (words){PAIR(4), PAIR(5), PAIR(6), PAIR(7)};
#else
    sums.first += (words){PAIR(0), PAIR(1)}, sums.second += (words){PAIR(2), PAIR(3)};
#endif
    return sums;
}

/* Their bins. */
INLINE ints bins_of(const keys *key, int first) {
#if WIDTH == 8
    return (ints)_mm256_cvtepu16_epi32(((const __m128i *)key)[first / WIDTH]) >> 8;
#else
#define KEY(lane) (*key)[first + lane]
    return (ints){ACROSS(KEY)} >> 8;
#endif
}

/* Try every cut of a block by sorting a small node. A key is a row's bin, and then its place. */
void VARIANT(search_sorted)(Search *search, const uint8_t *block, const uint32_t *rows,
                            const Pair *pairs, int column) {
    Search s = *search;
    keys key[MOST_SORTED + 8];
    for (int j = 0; j < BLOCK; j += 2 * WIDTH) {
        keys place = {0};
        for (int i = 0; i < s.count; i++, place += 1)
            key[i] = widen_bytes(block + (size_t)rows[i] * BLOCK + j) << 8 | place;
        sort_eights(key, pad(key, s.count));

        for (int half = 0; half < 2 * WIDTH; half += WIDTH) {
            Peak peak = peak_above(s.gain);
            Pairs left = {{0}, {0}};
            int i = 0;
            for (; i < s.fewest_rows - 1; i++) left = add_pairs(left, pairs, key + i, half);
            for (ints bin = bins_of(key + i, half); i < s.count - s.fewest_rows; i++) {
                ints next = bins_of(key + i + 1, half);
                left = add_pairs(left, pairs, key + i, half);
                peak = climb(peak, gain(&s, left, bin == next), bin);
                bin = next;
            }
            offer(&s, peak, column + j + half);
        }
    }
    *search = s;
}

ptrdiff_t VARIANT(divide_rows)(uint32_t *rows, ptrdiff_t count, const uint32_t *ranks, uint32_t cut,
                               uint32_t *spare) {
    uint32_t beyond[WIDTH]; /* another node's rows */
    memcpy(beyond, rows + count, sizeof beyond);
    ptrdiff_t left = divide(rows, count, 0, ranks, cut, spare);
    memcpy(rows + left, spare, sizeof *rows * (count - left));
    memcpy(rows + count, beyond, sizeof beyond);
    return left;
}
