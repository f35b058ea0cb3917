/* A random forest that votes as it grows, and keeps no tree (Breiman, "Random Forests").
 *
 * Each tree takes a bootstrap sample, its *bag*. At each node it tries the square root of the
 * number of columns, and splits where the Gini impurity falls most, until the node is pure. Let a
 * split send the weights L and R to its sides, of which l and r are of one class. Then the impurity
 * falls in proportion to
 *
 *     the sum over the classes of (l R - r L)^2 / (L R).
 *
 * Two classes have equal terms, so one serves. The weights are summed as integers. The quotient is
 * a float: splits within a millionth of each other may swap places, but the same split gets the
 * same bits however it is found.
 *
 * A row in the bag is one word: its row, its class and its weight, from the high bits to the low.
 * With the row's rank in place of its row, the word is a *key*. The columns to try lie in the lanes
 * of a vector, so that one sort and one pass over the keys tries every cut of them all. Where the
 * columns have few levels beside the node's rows, a histogram is quicker than the sort.
 *
 * The rows that are not in the bag follow it down the tree, and each leaf gives them its vote. */
#define KEY_BITS 32
#include "../philox.h"
#include "network.h"

/* Columns are drawn this many at a time on every path, so that a seed gives the same trees. */
#define DRAWN_TOGETHER 8
/* A sort of this many keys takes a few milliseconds. */
#define LONG_SORT (1 << 16)

/* A node's classes: there are `classes` of them, listed in the forest's `present` and `totals`. */
typedef struct { int32_t classes, weight; } Tally;

/* The best cut so far, between two ranks that neighbour in the node. */
typedef struct { float gain; uint32_t column, low, high; } Split;

/* Count arithmetic, and look for Ctrl-C after every few hundredths of a second of it. */
INLINE int must_stop(Forest *f, double operations) {
    if ((f->work += operations) > 1e8 && !f->stopped) f->work = 0, f->stopped = f->poll();
    return f->stopped;
}

/* SplitMix64 (Steele, Lea and Flood, "Fast Splittable Pseudorandom Number Generators"). A node
 * needs only a few draws, and would wait too long for a block of Philox. */
INLINE uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += 0x9E3779B97F4A7C15u;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9u;
    z = (z ^ z >> 27) * 0x94D049BB133111EBu;
    return z ^ z >> 31;
}

/* Draw from [0, count) with the high bits of a random word, and leave it the bits that remain. */
INLINE uint32_t take_below(uint64_t *word, uint32_t count) {
    uint64_t high;
    *word = multiply(*word, count, &high);
    return (uint32_t)high;
}

INLINE int row_shift(const Forest *f) { return f->weight_bits + f->class_bits; }
INLINE uint32_t weight_mask(const Forest *f) { return (1u << f->weight_bits) - 1; }
INLINE uint32_t class_mask(const Forest *f) { return (1u << row_shift(f)) - 1 - weight_mask(f); }
INLINE const uint32_t *ranks_of(const Forest *f, uint32_t column) {
    return f->table.ranks + column * f->table.rows;
}

/* Weigh the classes of a bag that has several. Its words are in the order of their classes. */
INLINE Tally tally(Forest *f, List bag) {
    const uint32_t of_class = class_mask(f), of_weight = weight_mask(f);
    uint32_t *present = f->present, *totals = f->totals;
    uint32_t first = bag.words[0] & of_class, last = bag.words[bag.count - 1] & of_class;
    ints all = {0}, of_first = {0}, between = {0};
    for (ptrdiff_t i = 0; i < bag.count; i += WIDTH) {
        naturals word = load_naturals(bag.words + i), class = word & of_class;
        ints weight = (ints)(word & of_weight) & (lane_places() < (int32_t)(bag.count - i));
        all += weight, of_first += weight & (class == first);
        between |= weight & ~((class == first) | (class == last));
    }
    Tally t = {2, sum_of(all)};
    present[0] = first, present[1] = last;
    totals[0] = sum_of(of_first), totals[1] = t.weight - totals[0];
    if (!true_lanes(between > 0)) return t;

    uint32_t k = 0, so_far = 0, before = first;
    for (ptrdiff_t i = 0; i < bag.count; i++) {
        uint32_t class = bag.words[i] & of_class;
        k += class != before, so_far += bag.words[i] & of_weight;
        present[k] = before = class, totals[k] = so_far;
    }
    t.classes = k + 1;
    for (; k; k--) totals[k] -= totals[k - 1];
    return t;
}

/* (l R - r L)^2 for a class of weight `total`, in a node of weight `weight`. */
INLINE floats spread(ints of_class, int32_t total, ints left, int32_t weight) {
    floats apart = as_floats(of_class) * as_floats(weight - left) -
                   as_floats(total - of_class) * as_floats(left);
    return apart * apart;
}
/* With an empty side this is 0 / 0, which is never a peak. */
INLINE floats gain(floats spreads, ints left, int32_t weight) {
    return spreads / (as_floats(left) * as_floats(weight - left));
}

static void sort_long(Forest *f, keys *run, ptrdiff_t count) {
    if (count <= LONG_SORT) {
        sort_eights(run, count);
        return;
    }
    ptrdiff_t half = first_half(count);
    sort_long(f, run, half);
    if (!must_stop(f, 300.0 * count)) sort_long(f, run + half, count - half);
    if (!f->stopped) merge(run, count);
}

/* Try every cut of a vector of columns, by sorting the bag. */
INLINE void search_by_sorting(Forest *f, List bag, Tally t, const uint32_t *columns, Split *best) {
    const uint32_t of_class = class_mask(f), of_weight = weight_mask(f);
    const int shift = row_shift(f);
    const ptrdiff_t cuts = bag.count - 1;
    keys *key = (keys *)f->keys;
    floats *spreads = (floats *)f->spreads;

#define COLUMN(lane) ranks_of(f, columns[lane])
#define RANK_OF_ROW(lane) ranks[lane][row]
    const uint32_t *ranks[] = {ACROSS(COLUMN)};
    for (ptrdiff_t i = 0; i < bag.count; i++) {
        size_t row = bag.words[i] >> shift;
        naturals word = bag.words[i] + (naturals){0};
        key[i] = (keys){ACROSS(RANK_OF_ROW)} << shift | (word & (of_class | of_weight));
    }
    ptrdiff_t padded = pad(key, bag.count);
    if (bag.count <= 4) sort_in_registers(key, 2);
    else sort_long(f, key, padded);
    if (f->stopped) return;

    for (int c = 1; t.classes > 2 && c < t.classes && !must_stop(f, 8.0 * cuts); c++) {
        const uint32_t class = f->present[c], total = f->totals[c];
        ints left = {0}, own = {0};
        for (ptrdiff_t i = 0; i < cuts; i++) {
            ints weight = (ints)(key[i] & of_weight);
            left += weight, own += weight & ((key[i] & of_class) == class);
            floats term = spread(own, total, left, t.weight);
            spreads[i] = c == 1 ? term : spreads[i] + term;
        }
    }
    const uint32_t class = f->present[0], total = f->totals[0];
    Peak peak = peak_above(best->gain);
    ints left = {0}, own = {0}, place = {0};
    for (ptrdiff_t i = 0; i < cuts; i++, place += 1) {
        ints weight = (ints)(key[i] & of_weight);
        left += weight, own += weight & ((key[i] & of_class) == class);
        floats term = spread(own, total, left, t.weight);
        if (t.classes > 2) term += spreads[i];
        ints tied = ((key[i] ^ key[i + 1]) & ~(of_class | of_weight)) == 0; /* all ones is a NaN */
        peak = climb(peak, (floats)((ints)gain(term, left, t.weight) | tied), place);
    }
    int lane = top_lane(peak.value), at = peak.place[lane];
    if (peak.value[lane] > best->gain)
        *best = (Split){peak.value[lane], columns[lane], key[at][lane] >> shift,
                        key[at + 1][lane] >> shift};
}

/* The same by a histogram for each class, over the first `levels` ranks. */
INLINE void search_by_counting(Forest *f, List bag, Tally t, const uint32_t *columns,
                               ptrdiff_t levels, Split *best) {
    const uint32_t of_class = class_mask(f), of_weight = weight_mask(f);
    const int shift = row_shift(f);
    const uint32_t *ranks[] = {ACROSS(COLUMN)};
    const ptrdiff_t end = levels * t.classes;
    ints *weights = memset(f->keys, 0, sizeof *weights * end); /* (classes, levels) */

    uint32_t *cells = f->keys, before = f->present[0];
    for (ptrdiff_t i = 0; i < bag.count; i++) {
        uint32_t word = bag.words[i];
        cells += levels * WIDTH & -((word & of_class) != before), before = word & of_class;
        UNROLLED for (int lane = 0; lane < WIDTH; lane++)
            cells[(size_t)ranks[lane][word >> shift] * WIDTH + lane] += word & of_weight;
    }

    Peak peak = peak_above(best->gain);
    ints place = {0};
    for (ints *own = weights; own < weights + levels - 1; own++, place += 1) {
        ints left = {0}; /* each level's weights become those up to it */
        for (ptrdiff_t at = 0; at < end; at += levels) left += own[at], own[at + 1] += own[at];
        floats terms = {0};
        for (ptrdiff_t c = 1; t.classes > 2 && c < t.classes; c++)
            terms += spread(own[c * levels], f->totals[c], left, t.weight);
        terms += spread(own[0], f->totals[0], left, t.weight);
        peak = climb(peak, gain(terms, left, t.weight), place);
    }
    int lane = top_lane(peak.value);
    if (!(peak.value[lane] > best->gain)) return;
    uint32_t low = peak.place[lane], high = low;
    for (int32_t more = 0; !more;) {
        high++;
        for (ptrdiff_t at = 0; at < end; at += levels)
            more |= weights[at + high][lane] - weights[at + low][lane];
    }
    *best = (Split){peak.value[lane], columns[lane], low, high};
}

/* Try some columns. Of equal gains, the first column's first cut wins. */
static void search(Forest *f, List bag, Tally t, const uint32_t *drawn, int count, Split *best) {
    for (int first = 0; first < count && !must_stop(f, 100.0 * bag.count); first += WIDTH) {
        uint32_t columns[WIDTH];
        ptrdiff_t levels = 0;
        UNROLLED for (int lane = 0; lane < WIDTH; lane++) { /* spare lanes repeat the last */
            columns[lane] = drawn[first + lane < count ? first + lane : count - 1];
            ptrdiff_t own = f->table.counts[columns[lane]];
            levels = own > levels ? own : levels;
        }
        if (levels <= bag.count && levels * t.classes <= f->room)
            search_by_counting(f, bag, t, columns, levels, best);
        else
            search_by_sorting(f, bag, t, columns, best);
    }
}

/* Draw `count` more columns, after the `first` that the node has tried. */
INLINE const uint32_t *draw_columns(Forest *f, uint32_t first, int count) {
    uint32_t *column = f->shuffled;
    uint64_t word = 0;
    for (uint32_t i = first; i < first + count; i++) {
        if ((i - first) % 2 == 0) word = next_random(&f->random);
        uint32_t j = i + take_below(&word, f->table.columns - i), drawn = column[j];
        column[j] = column[i], column[i] = drawn;
    }
    return column + first;
}

INLINE int varies(const Forest *f, List bag, uint32_t column) {
    const uint32_t *ranks = ranks_of(f, column), first = ranks[bag.words[0] >> row_shift(f)];
    for (ptrdiff_t i = 1; i < bag.count; i++)
        if (ranks[bag.words[i] >> row_shift(f)] != first) return 1;
    return 0;
}

/* Find a node's split; its gain is negative if there is none. As in scikit-learn, constant columns
 * count among those tried, and if all were constant, more are drawn until one is not. */
INLINE Split choose_split(Forest *f, List bag, Tally t, int tries) {
    Split best = {.gain = -1};
    float product = (float)f->totals[0] * (float)f->totals[1];
    float perfect = t.classes == 2 ? product * product / product : INFINITY;
    for (int tried = 0; tried < tries && best.gain < perfect; tried += DRAWN_TOGETHER) {
        int count = tries - tried < DRAWN_TOGETHER ? tries - tried : DRAWN_TOGETHER;
        search(f, bag, t, draw_columns(f, tried, count), count, &best);
    }
    for (int tried = tries; best.gain < 0 && tried < f->table.columns; tried++) {
        const uint32_t *column = draw_columns(f, tried, 1);
        if (must_stop(f, 4.0 * bag.count)) break;
        if (varies(f, bag, *column)) search(f, bag, t, column, 1, &best);
    }
    return best;
}

/* The votes for a word's class; NULL for class 0 of two, which has the rest. */
INLINE double *votes_for(const Forest *f, uint32_t word) {
    ptrdiff_t class = (word & class_mask(f)) >> f->weight_bits;
    if (f->classes == 2) return class ? f->votes : NULL;
    return f->votes + class * f->table.rows;
}

INLINE void vote(const Forest *f, List rows, uint32_t class, double share) {
    double *votes = votes_for(f, class);
    const int shift = row_shift(f);
    for (ptrdiff_t i = 0; votes && i < rows.count; i++) votes[rows.words[i] >> shift] += share;
}

/* A leaf of equal rows whose classes differ gives each class its share. The rows in its bag take
 * that in place of the vote for their own class, which `draw_bag` counted on. */
static void share_votes(Forest *f, Node leaf, Tally t) {
    List bag = {leaf.bag.words, NULL, 0};
    for (ptrdiff_t i = 0; i < leaf.bag.count; i++) /* a heavy row has several words in a row */
        if (!i || (bag.words[i] ^ bag.words[bag.count - 1]) > weight_mask(f))
            bag.words[bag.count++] = bag.words[i];
    for (int c = 0; c < t.classes && !must_stop(f, 2.0 * (bag.count + leaf.asked.count)); c++) {
        vote(f, leaf.asked, f->present[c], (double)f->totals[c] / t.weight);
        vote(f, bag, f->present[c], (double)f->totals[c] / t.weight);
    }
    for (ptrdiff_t i = 0; i < bag.count; i++)
        f->bagged[(bag.words[i] >> row_shift(f)) - f->tests]--;
}

/* Leave in a list the rows that go left, and return those that go right. The left ones are used up
 * first, so the lists stay on top of their stacks, however deep the tree. */
INLINE List split_list(const Forest *f, List *list, uint32_t column, uint32_t cut) {
    List right = {list->spare, list->words, list->count};
    const uint32_t *ranks = ranks_of(f, column);
    list->count = divide(list->words, list->count, row_shift(f), ranks, cut, right.words);
    right.count -= list->count, list->spare += right.count;
    return right;
}

static void grow_tree(Forest *f, Node node, int tries) {
    for (Node *waiting = f->waiting; !f->stopped;) {
        uint32_t first = node.bag.words[0], last = node.bag.words[node.bag.count - 1];
        if ((first ^ last) & class_mask(f)) {
            Tally t = tally(f, node.bag);
            Split split = choose_split(f, node.bag, t, tries);
            if (must_stop(f, 4.0 * node.asked.count)) return;
            if (split.gain >= 0) {
                waiting->bag = split_list(f, &node.bag, split.column, split.low);
                uint32_t cut = midway(&f->table, split.column, split.low, split.high);
                waiting++->asked = split_list(f, &node.asked, split.column, cut);
                continue;
            }
            share_votes(f, node, t);
        } else {
            vote(f, node.asked, first, 1);
        }
        if (waiting == f->waiting) return;
        node = *--waiting;
    }
}

/* List the training rows' words, without weights, in the order of their classes. */
static void sort_by_class(Forest *f) {
    uint32_t *next = memset(f->totals, 0, sizeof *next * (f->classes + 1));
    for (ptrdiff_t i = 0; i < f->n; i++) next[f->labels[i] + 1]++;
    for (ptrdiff_t c = 1; c < f->classes; c++) next[c] += next[c - 1];
    for (ptrdiff_t i = 0; i < f->n; i++)
        f->by_class[next[f->labels[i]]++] =
            (uint32_t)(f->tests + i) << row_shift(f) | f->labels[i] << f->weight_bits;
}

/* Draw a bootstrap sample, and return the root. A row in the bag will end in a leaf of its own
 * class, so its vote is known: `bagged` starts at all the trees, and loses those that leave it out.
 */
static Node draw_bag(Forest *f) {
    const ptrdiff_t n = f->n, length = f->table.rows + SLACK;
    const uint32_t heaviest = weight_mask(f);
    const int shift = row_shift(f);
    uint32_t *draws = memset(f->draws, 0, sizeof *draws * n);
    uint64_t random = f->random;
    for (ptrdiff_t i = 0; i < n; i += 2) {
        uint64_t word = next_random(&random);
        draws[take_below(&word, n)]++;
        draws[take_below(&word, n)] += i + 1 < n;
    }
    f->random = random;

    uint32_t *bag = f->stacks, *asked = bag + 2 * length, *bag_end = bag, *end = asked + f->tests;
    for (ptrdiff_t i = 0; i < f->tests; i++) asked[i] = (uint32_t)i << shift;
    for (ptrdiff_t i = 0; i < n; i += WIDTH) {
        naturals words = load_naturals(f->by_class + i), weights = load_naturals(draws + i);
        unsigned within = lanes_within(n - i), drawn = true_lanes(weights != 0) & within;
        end = append(end, words, within & ~drawn);
        if (!(true_lanes((ints)weights > (int32_t)heaviest) & within))
            bag_end = append(bag_end, words | weights, drawn);
        else /* a weight that overflows its bits is shared among several words */
            for (ptrdiff_t j = i; j < i + WIDTH && j < n; j++)
                for (int64_t left = draws[j]; left > 0; left -= heaviest)
                    *bag_end++ = f->by_class[j] | (left < heaviest ? left : heaviest);
    }
    for (uint32_t *word = asked + f->tests; word < end; word++)
        f->bagged[(*word >> shift) - f->tests]--;
    return (Node){{bag, bag + length, bag_end - bag}, {asked, asked + length, end - asked}};
}

/* Turn `votes` into each row's probabilities. Return -1 if `poll` stopped it. */
int VARIANT(grow_forest)(Forest *f) {
    sort_by_class(f);
    for (ptrdiff_t j = 0; j < f->table.columns; j++) f->shuffled[j] = j;
    for (ptrdiff_t i = 0; i < f->n; i++) f->bagged[i] = f->trees;
    for (ptrdiff_t tree = 0; tree < f->trees && !must_stop(f, 20.0 * (f->n + f->tests)); tree++)
        grow_tree(f, draw_bag(f), (int)sqrt(f->table.columns));
    for (ptrdiff_t i = 0; i < f->n; i++) {
        double *votes = votes_for(f, f->labels[i] << f->weight_bits);
        if (votes) votes[f->tests + i] += f->bagged[i];
    }
    for (ptrdiff_t c = f->classes == 2; c < f->classes && !must_stop(f, 4.0 * f->table.rows); c++) {
        double *votes = votes_for(f, c << f->weight_bits);
        for (ptrdiff_t i = 0; i < f->tests + f->n; i++) votes[i] /= f->trees;
    }
    return f->stopped;
}
