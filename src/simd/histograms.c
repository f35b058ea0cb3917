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
#include "narrow.h"

typedef uint16_t keys __attribute__((vector_size(4 * WIDTH)));
typedef uint8_t bytes __attribute__((vector_size(2 * WIDTH)));

INLINE void order(keys *a, keys *b) {
#if WIDTH == 8
    keys low = (keys)_mm256_min_epu16((__m256i)*a, (__m256i)*b);
    *b = (keys)_mm256_max_epu16((__m256i)*a, (__m256i)*b), *a = low;
#else
    keys change = (*a ^ *b) & (keys)(*a > *b);
    *a ^= change, *b ^= change;
#endif
}

#include "network.h"

/* The pairs of a vector of columns. */
typedef struct { words first, second; } Pairs;

/* Taking the pairs apart is quickest within each 16 bytes. That leaves this column in a lane. */
#if WIDTH == 8
#define COLUMN_IN(lane) ((lane & 1) | (lane & 2) << 1 | (lane & 4) >> 1)
#else
#define COLUMN_IN(lane) (lane)
#endif
#define HESSIAN(lane) 2 * COLUMN_IN(lane)
#define GRADIENT(lane) 2 * COLUMN_IN(lane) + 1

/* The gain, but for its last factor, of the splits with these sums on the left. It is NaN for
 * those that are `barred`, or that leave a side too small a Hessian. */
INLINE floats gain(const Search *s, Pairs left, ints barred) {
    ints H = SELECT((ints)left.first, (ints)left.second, HESSIAN);
    ints G = SELECT((ints)left.first, (ints)left.second, GRADIENT);
    ints h = s->total.hessian - H, g = s->total.gradient - G;
    barred |= (H < s->least_hessian) | (h < s->least_hessian);
    floats apart = as_floats(G) * as_floats(h) - as_floats(g) * as_floats(H);
    return (floats)((ints)(apart * apart / (as_floats(H) * as_floats(h))) | barred);
}

/* Keep the peak, whose places are bins, if it beats the best split. */
INLINE void offer(Search *s, Peak peak, int column) {
    floats gains = SELECT(peak.value, peak.value, COLUMN_IN);
    int top = top_lane(gains);
    if (gains[top] > s->gain)
        s->gain = gains[top], s->column = column + top, s->bin = peak.place[COLUMN_IN(top)];
}

/* Add rows to the histograms of half a block. `pairs` are in the order of `rows`. */
void VARIANT(fill_histogram)(Bin *bins, const uint8_t *block, const uint32_t *rows,
                             const Pair *pairs, ptrdiff_t count, int counting) {
    for (ptrdiff_t i = 0; i < count; i++) {
        uint64_t row, pair = pairs[i].both;
        memcpy(&row, block + (size_t)rows[i] * BLOCK, sizeof row);
        UNROLLED for (int j = 0; j < HALF_BLOCK; j++) {
            Bin *bin = bins + (row >> 8 * j & 255);
            bin->sums[j].both += pair;
            if (counting) bin->counts[j]++;
        }
    }
}

/* Try the cut after each of `count` bins but the last, once `less` is taken from them, if given. */
void VARIANT(search_histogram)(Search *search, Bin *bins, const Bin *less, int count, int column) {
    Search s = *search;
    for (int j = 0; j < HALF_BLOCK; j += WIDTH) {
        Peak peak = peak_above(s.gain);
        Pairs left = {{0}, {0}};
        ints rows = {0}, place = {0};
        for (int b = 0; b < count - 1; b++, place += 1) {
            Pairs *sums = (Pairs *)(bins[b].sums + j);
            ints *counts = (ints *)(bins[b].counts + j);
            if (less) {
                const Pairs *taken = (const Pairs *)(less[b].sums + j);
                sums->first -= taken->first, sums->second -= taken->second;
                *counts -= *(const ints *)(less[b].counts + j);
            }
            left.first += sums->first, left.second += sums->second, rows += *counts;
            ints few = (rows < s.fewest_rows) | (rows > s.count - s.fewest_rows);
            few = SELECT(few, few, COLUMN_IN);
            peak = climb(peak, gain(&s, left, few), place);
        }
        offer(&s, peak, column + j);
    }
    *search = s;
}

/* Try every cut of a block by sorting a small node. A key is a row's bin, and then its place. */
void VARIANT(search_sorted)(Search *search, const uint8_t *block, const uint32_t *rows,
                            const Pair *pairs, int column) {
    Search s = *search;
    keys key[MOST_SORTED + 8];
    for (int j = 0; j < BLOCK; j += 2 * WIDTH) {
        keys place = {0};
        for (int i = 0; i < s.count; i++, place += 1) {
            bytes bins;
            memcpy(&bins, block + (size_t)rows[i] * BLOCK + j, sizeof bins);
            key[i] = __builtin_convertvector(bins, keys) << 8 | place;
        }
        sort_eights(key, pad(key, s.count));

        for (int half = 0; half < 2 * WIDTH; half += WIDTH) {
            Peak peak = peak_above(s.gain);
            Pairs left = {{0}, {0}};
#define PAIR(lane) pairs[((const uint8_t *)(key + i))[2 * (half + lane)]].both
#define BIN(lane) key[i][half + COLUMN_IN(lane)] >> 8
#define NEXT_BIN(lane) key[i + 1][half + COLUMN_IN(lane)] >> 8
            for (int i = 0; i < s.count - s.fewest_rows; i++) {
                uint64_t added[] = {ACROSS(PAIR)};
                Pairs more;
                memcpy(&more, added, sizeof more);
                left.first += more.first, left.second += more.second;
                if (i + 1 < s.fewest_rows) continue;
                ints bin = {ACROSS(BIN)};
                peak = climb(peak, gain(&s, left, bin == (ints){ACROSS(NEXT_BIN)}), bin);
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
