"""Gradient-boosted trees on binned columns (Friedman, "Greedy Function Approximation").

The scores start at the classes' log-odds in the sample. Each round takes the gradient p - y and
the Hessian p (1 - p) of the log-loss at every row, grows a tree on them, and moves each leaf's rows
by a tenth of Newton's step. More than two classes have a score and a tree each. A tree always
splits the leaf that gains most, and simd/histograms.c finds each leaf's split. The test rows follow
the training rows down, so no tree is kept.

The search sums gradients and Hessians in fixed point, scaled in each tree so that their totals are
2^30. So a difference of two histograms is exact, and only the smaller child's is built. The steps
themselves come from sums of doubles.
"""
cimport cython
from libc.math cimport INFINITY, ceil, copysign, exp, fabs, log
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset
from runtime cimport scratch, spend
from trees cimport (
    ADDING, ADDING_PAIRS, BLOCK, HALF_BLOCK, REMOVING, Bin, Filling, Pair, Ranked, Search,
    divide_rows, fill_histogram, midway, new_list, room_for_trial, search_histogram, search_sorted,
    subtract_histogram, take_rows,
)

# The defaults of scikit-learn's HistGradientBoostingClassifier.
cdef enum:
    MOST_BINS = 255
    MOST_LEAVES = 31
    FEWEST_ROWS = 20
cdef double LEARNING_RATE = 0.1, LEAST_HESSIAN = 1e-3
MIN_SAMPLES_LEAF = FEWEST_ROWS

# What a tree's gradients, and its Hessians, sum to. Rounding adds under 1 for each row.
cdef double FULL_SCALE = 2 ** 30


ctypedef struct Leaf:
    Search search  # its gain is 0 if it has no split
    uint32_t* rows
    uint32_t* tests
    Py_ssize_t test_count
    Bin* histograms  # a small leaf has no use for them


cdef inline bint can_split(const Leaf* leaf) noexcept nogil:
    return (
        leaf.search.count >= 2 * FEWEST_ROWS
        and leaf.search.total.hessian // 2 >= leaf.search.least_hessian
    )


@cython.final
cdef class Booster:
    """Room for one fit at a time. The table's first `tests` rows are only scored."""

    cdef list memory
    cdef Ranked table
    cdef Py_ssize_t tests, n, halves
    cdef double work
    # Each row's bins, as (blocks, rows, BLOCK), and the last rank of each bin of each column.
    cdef uint8_t* binned
    cdef uint32_t* cuts
    # Where each half block's bins start in a leaf's histograms, and last, where they all end.
    cdef uint32_t* starts
    cdef Py_ssize_t small  # a leaf of up to this many rows is sorted, and has no histograms
    cdef Bin* pool  # the root's counts, and then room for every leaf's histograms
    cdef Bin* next_free
    cdef Leaf leaves[MOST_LEAVES]
    cdef double* scores  # (a tree of the round, rows)
    cdef double* chances  # (a tree of the round, training rows)
    cdef Pair* pairs  # by row
    cdef Pair* gathered  # in the order of a leaf's rows
    cdef uint32_t* lists
    cdef uint32_t* spare
    cdef uint32_t* tallies  # of a column's levels, or of the classes
    cdef uint32_t* present  # the classes in the sample

    def __init__(self, levels, counts, Py_ssize_t rows, Py_ssize_t n, Py_ssize_t classes):
        cdef Py_ssize_t columns = len(counts), outputs = 1 if classes == 2 else classes
        cdef list memory = []
        self.memory, self.tests = memory, rows - n
        self.table = room_for_trial(memory, levels, counts, rows)
        self.halves = (columns + HALF_BLOCK - 1) // HALF_BLOCK
        self.binned = <uint8_t*>scratch(memory, (self.halves + 1) * rows)
        self.cuts = new_list(memory, columns * MOST_BINS)
        self.starts = new_list(memory, self.halves + 1)
        bins = self.halves * min(int(counts.max()), n, MOST_BINS)
        self.pool = <Bin*>scratch(memory, (1 + most_leaves(n)) * bins * sizeof(Bin) // 8)
        self.scores = <double*>scratch(memory, outputs * rows)
        self.chances = <double*>scratch(memory, outputs * n)
        self.pairs, self.gathered = <Pair*>scratch(memory, rows), <Pair*>scratch(memory, n)
        self.lists, self.spare = new_list(memory, rows), new_list(memory, rows)
        self.tallies = new_list(memory, max(levels.shape[1], classes))
        self.present = new_list(memory, classes)

    cdef inline uint8_t* bins_of(self, Py_ssize_t column) noexcept nogil:
        """The first row's bin; the others follow at steps of BLOCK."""
        return self.binned + column // BLOCK * self.table.rows * BLOCK + column % BLOCK

    cdef int bin_column(self, Py_ssize_t column) noexcept nogil:
        """Bin a column by the training rows alone, and count its bins.

        Up to MOST_BINS values are cut midway between neighbours. More are cut at their quantiles,
        each of which is a value, or is midway between two where it falls exactly between rows.
        """
        cdef const uint32_t* ranks = self.table.ranks + column * self.table.rows
        cdef uint32_t* cuts = self.cuts + column * MOST_BINS
        cdef uint32_t* tallies = self.tallies
        cdef uint8_t* binned = self.bins_of(column)
        cdef Py_ssize_t i, distinct = 0, seen = 0, quantile = 1, n = self.n
        cdef uint32_t rank, before = 0, levels = self.table.counts[column]
        cdef int last = 0
        memset(tallies, 0, 4 * levels)
        for i in range(self.tests, self.tests + n):
            distinct += not tallies[ranks[i]]
            tallies[ranks[i]] += 1
        for rank in range(levels):
            if not tallies[rank]:
                continue
            if seen and (distinct <= MOST_BINS or seen * MOST_BINS == quantile * n):
                cuts[last] = midway(&self.table, column, before, rank)
                last, quantile = last + 1, quantile + 1
            seen += tallies[rank]
            tallies[rank], before = last, rank  # from here on, the level's bin
            if distinct > MOST_BINS and seen * MOST_BINS > quantile * n:
                cuts[last] = rank
                last, quantile = last + 1, (seen * MOST_BINS + n - 1) // n
        for i in range(self.tests, self.tests + n):
            binned[i * BLOCK] = tallies[ranks[i]]
        return tallies[before] + 1

    cdef int bin_table(self) except -1 nogil:
        """Bin every column, and count the root's histograms, which is the same for every tree."""
        cdef Py_ssize_t half, column, columns = self.table.columns
        cdef int most
        cdef Leaf* root = self.plant()
        memset(self.gathered, 0, self.n * sizeof(Pair))
        for half in range(self.halves):
            most = 1
            for column in range(HALF_BLOCK * half, min(HALF_BLOCK * (half + 1), columns)):
                most = max(most, self.bin_column(column))
                spend(&self.work, 20.0 * self.n + 4.0 * self.table.counts[column])
            self.starts[half + 1] = self.starts[half] + most
            self.fill(self.pool, half, root, ADDING)
        # Searching a bin costs about as much as sorting 3/4 of a row. So this is under MOST_SORTED.
        self.small = self.starts[self.halves] // self.halves * 3 // 4
        return 0

    cdef Leaf* plant(self) noexcept nogil:
        """Put all the rows in the first leaf."""
        cdef Leaf* root = self.leaves
        cdef Py_ssize_t i
        cdef uint32_t* lists = self.lists
        for i in range(self.tests + self.n):
            lists[i] = i
        root.rows, root.search.count = lists + self.tests, self.n
        root.tests, root.test_count = lists, self.tests
        root.search.gain, root.search.fewest_rows = 0, FEWEST_ROWS
        return root

    cdef inline int bins_in(self, Py_ssize_t half) noexcept nogil:
        return self.starts[half + 1] - self.starts[half]

    cdef inline int fill(
        self, Bin* histograms, Py_ssize_t half, const Leaf* leaf, Filling how
    ) except -1 nogil:
        """Change half a block's histograms by a leaf, whose pairs are in `gathered`."""
        cdef Bin* bins = histograms + self.starts[half]
        if how == ADDING:
            memset(bins, 0, self.bins_in(half) * sizeof(Bin))
        elif how == ADDING_PAIRS:
            memcpy(bins, self.pool + self.starts[half], self.bins_in(half) * sizeof(Bin))
        fill_histogram(
            bins, self.bins_of(half * HALF_BLOCK), leaf.rows, self.gathered, leaf.search.count, how
        )
        return spend(&self.work, 40.0 * (leaf.search.count + self.bins_in(half)))

    cdef inline void search_half(self, Py_ssize_t half, Leaf* leaf) noexcept nogil:
        if can_split(leaf):
            search_histogram(
                &leaf.search, leaf.histograms + self.starts[half], self.bins_in(half),
                half * HALF_BLOCK,
            )

    cdef Pair gather(self, const Leaf* leaf) noexcept nogil:
        """Put a leaf's pairs in `gathered`, and sum them."""
        cdef Pair* gathered = self.gathered
        cdef const Pair* pairs = self.pairs
        cdef const uint32_t* rows = leaf.rows
        cdef Py_ssize_t i
        cdef Pair total, pair
        total.both = 0
        for i in range(leaf.search.count):
            gathered[i] = pair = pairs[rows[i]]
            total.both += pair.both
        return total

    cdef int search_small(self, Leaf* leaf) except -1 nogil:
        """Find the split of a leaf whose pairs are in `gathered`, without histograms."""
        cdef Py_ssize_t block
        if can_split(leaf):
            for block in range((self.halves + 1) // 2):
                search_sorted(
                    &leaf.search, self.bins_of(block * BLOCK), leaf.rows, self.gathered,
                    block * BLOCK,
                )
            spend(&self.work, 8.0 * leaf.search.count * self.table.columns)
        return 0

    cdef int search_root(self, Leaf* root) except -1 nogil:
        cdef Py_ssize_t half
        root.search.total = self.gather(root)
        if self.n <= self.small:
            return self.search_small(root)
        self.next_free = self.pool + self.starts[self.halves]
        root.histograms = self.take_room()
        for half in range(self.halves):
            self.fill(root.histograms, half, root, ADDING_PAIRS)
            self.search_half(half, root)
        return 0

    cdef int search_children(self, Leaf* lesser, Leaf* greater) except -1 nogil:
        """Find two new leaves' splits. Both still have their parent's total and histograms."""
        cdef Py_ssize_t half, start
        lesser.search.total = self.gather(lesser)
        greater.search.total.both -= lesser.search.total.both
        if lesser.search.count > self.small:
            lesser.histograms = self.take_room()
            for half in range(self.halves):
                start = self.starts[half]
                self.fill(lesser.histograms, half, lesser, ADDING)
                self.search_half(half, lesser)
                subtract_histogram(
                    greater.histograms + start, lesser.histograms + start, self.bins_in(half)
                )
                self.search_half(half, greater)
            return 0
        self.search_small(lesser)
        if greater.search.count > self.small:
            for half in range(self.halves):
                self.fill(greater.histograms, half, lesser, REMOVING)
                self.search_half(half, greater)
            return 0
        self.gather(greater)
        return self.search_small(greater)

    cdef inline Bin* take_room(self) noexcept nogil:
        self.next_free += self.starts[self.halves]
        return self.next_free - self.starts[self.halves]

    cdef void split(self, Leaf* left, Leaf* right) noexcept nogil:
        """Make a leaf its own left child."""
        cdef Py_ssize_t column = left.search.column
        cdef const uint32_t* ranks = self.table.ranks + column * self.table.rows
        cdef uint32_t cut = self.cuts[column * MOST_BINS + left.search.bin]
        left.search.gain = 0
        right[0] = left[0]
        left.search.count = divide_rows(left.rows, left.search.count, ranks, cut, self.spare)
        left.test_count = divide_rows(left.tests, left.test_count, ranks, cut, self.spare)
        right.rows += left.search.count
        right.search.count -= left.search.count
        right.tests += left.test_count
        right.test_count -= left.test_count

    cdef int grow_tree(self, int32_t least_hessian) except -1 nogil:
        """Grow a tree on `pairs`, and count its leaves."""
        cdef Leaf* leaves = self.plant()
        cdef Leaf* best
        cdef int count, i
        cdef double gain, most
        leaves.search.least_hessian = least_hessian
        self.search_root(leaves)
        for count in range(1, MOST_LEAVES):
            best, most = NULL, 0
            for i in range(count):
                gain = <double>leaves[i].search.gain / max(leaves[i].search.total.hessian, 1)
                if gain > most:
                    best, most = leaves + i, gain
            if not best:
                return count
            spend(&self.work, 10.0 * (best.search.count + best.test_count))
            self.split(best, leaves + count)
            if count + 1 == MOST_LEAVES:
                break
            if best.search.count < leaves[count].search.count:
                self.search_children(best, leaves + count)
            else:
                self.search_children(leaves + count, best)
        return MOST_LEAVES

    cdef bint boost(
        self, const uint32_t* labels, uint32_t label, const double* chances, double* scores
    ) except -1 nogil:
        """Move one class's scores by a tree. Return False if the root has no split, and no step."""
        cdef Py_ssize_t i, row, tests = self.tests
        cdef Pair* pairs = self.pairs + tests
        cdef double p, step, gradients = 0, hessians = 0
        cdef int k, count
        cdef Leaf* leaf
        for i in range(self.n):
            p = chances[i]
            gradients += fabs(p - (labels[i] == label))
            hessians += p * (1 - p)
        spend(&self.work, 100.0 * (tests + self.n))
        if hessians < 2 * LEAST_HESSIAN:
            return False
        gradients, hessians = FULL_SCALE / gradients, FULL_SCALE / hessians
        for i in range(self.n):
            p = chances[i]
            step = (p - (labels[i] == label)) * gradients
            pairs[i].gradient = <int32_t>(step + copysign(0.5, step))
            pairs[i].hessian = <int32_t>(p * (1 - p) * hessians + 0.5)
        count = self.grow_tree(<int32_t>ceil(LEAST_HESSIAN * hessians))
        if count == 1:
            return False
        for k in range(count):
            leaf = self.leaves + k
            gradients = hessians = 0
            for i in range(leaf.search.count):
                row = leaf.rows[i] - tests
                gradients += chances[row] - (labels[row] == label)
                hessians += chances[row] * (1 - chances[row])
            step = -LEARNING_RATE * gradients / hessians
            for i in range(leaf.search.count):
                scores[leaf.rows[i]] += step
            for i in range(leaf.test_count):
                scores[leaf.tests[i]] += step
        return True

    cdef int to_chances(
        self, Py_ssize_t outputs, Py_ssize_t first, Py_ssize_t count, double* out, Py_ssize_t stride
    ) except -1 nogil:
        """Give some rows' probabilities, from one score by the logistic or from more by softmax."""
        cdef const double* scores = self.scores + first
        cdef Py_ssize_t i, k, rows = self.table.rows
        cdef double top, total
        if outputs == 1:
            for i in range(count):
                out[i] = 1 / (1 + exp(-scores[i]))
            return 0
        for i in range(count):
            top, total = -INFINITY, 0
            for k in range(outputs):
                top = max(top, scores[k * rows + i])
            for k in range(outputs):
                out[k * stride + i] = exp(scores[k * rows + i] - top)
                total += out[k * stride + i]
            for k in range(outputs):
                out[k * stride + i] /= total
            spend(&self.work, 50.0 * outputs)
        return 0

    cdef int fit(
        self, const uint32_t* labels, Py_ssize_t n, Py_ssize_t classes, Py_ssize_t rounds,
        double* out,
    ) except -1 nogil:
        """Fit the classes that the sample holds. The others' probabilities stay 0."""
        cdef Py_ssize_t i, k, found = 0, outputs, rows = self.table.rows, used = self.tests + n
        cdef uint32_t* present = self.present
        cdef double start
        cdef bint moved
        self.n = n
        memset(self.tallies, 0, 4 * classes)
        for i in range(n):
            self.tallies[labels[i]] += 1
        for k in range(classes):
            present[found] = k
            found += self.tallies[k] > 0
        outputs = 1 if found <= 2 else found
        present += found == 2  # from here on, the class of each score
        for k in range(outputs):
            start = self.tallies[present[k]]
            start = INFINITY if found == 1 else log(start / (n - start if found == 2 else n))
            for i in range(used):
                self.scores[k * rows + i] = start

        if found > 1 and n >= 2 * FEWEST_ROWS:
            self.bin_table()
            for _ in range(rounds):
                self.to_chances(outputs, self.tests, n, self.chances, n)
                moved = False
                for k in range(outputs):
                    moved |= self.boost(
                        labels, present[k], self.chances + k * n, self.scores + k * rows
                    )
                if not moved:
                    break

        self.to_chances(outputs, 0, used, self.scores, rows)
        if classes == 2:
            memcpy(out, self.scores, 8 * used * present[0])
            return 0
        for k in range(outputs):
            memcpy(out + present[k] * rows, self.scores + k * rows, 8 * used)
        for i in range(used if found == 2 else 0):
            out[self.present[0] * rows + i] = 1 - self.scores[i]
        return 0


cdef inline int most_leaves(Py_ssize_t n) noexcept nogil:
    return max(1, min(n // FEWEST_ROWS, <Py_ssize_t>MOST_LEAVES))


def vote(
    const uint32_t[:, ::1] ranks, levels, counts, const Py_ssize_t[:, ::1] rows,
    const uint32_t[:, ::1] labels, const Py_ssize_t[::1] sizes, Py_ssize_t classes,
    Py_ssize_t rounds, double[:, :, :, ::1] out,
):
    """Give the probabilities of each trial's test rows, and of the rows that trained each fit.

    A trial's `rows` end with those that `labels` are for, and `out` starts at zero.
    """
    cdef Booster booster = Booster(levels, counts, rows.shape[1], labels.shape[1], classes)
    cdef Py_ssize_t trial, s
    with nogil:
        for trial in range(rows.shape[0]):
            take_rows(&booster.table, ranks, &rows[trial, 0], &booster.work)
            for s in range(sizes.shape[0]):
                booster.fit(&labels[trial, 0], sizes[s], classes, rounds, &out[trial, s, 0, 0])
