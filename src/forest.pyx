"""Random forests on every prefix of every trial. The method is in simd/forest.c."""
from libc.stdint cimport uint32_t, uint64_t
from philox cimport Stream, next_word, open_stream
from runtime cimport poll, scratch
from trees cimport (
    SLACK, Forest, Node, grow_forest, new_list, room_for_trial, take_rows,
)

cdef enum:
    # A row is drawn over 7 times with a chance of 1e-5, and then takes a second word.
    WEIGHT_BITS = 3
    # Histograms get at least this many steps, which are 128 KiB.
    LEAST_ROOM = 4096


def vote(
    const uint32_t[:, ::1] ranks, const double[:, ::1] levels, const uint32_t[::1] counts,
    const Py_ssize_t[:, ::1] rows, const uint32_t[:, ::1] labels, const Py_ssize_t[::1] sizes,
    Py_ssize_t classes, Py_ssize_t trees, const uint64_t[::1] address, double[:, :, :, ::1] out,
):
    """Give the probabilities of each trial's test rows, and of the rows that trained each fit.

    A trial's `rows` end with those that `labels` are for, and `out` starts at zero. A row's or a
    rank's bits, a class's and at least one more must fit in 32.
    """
    cdef Py_ssize_t trial, s, length = rows.shape[1], n = labels.shape[1]
    cdef int row_bits = (<object>max(length, ranks.shape[1]) - 1).bit_length()
    cdef list memory = []
    cdef Stream stream
    cdef uint64_t seed
    cdef Forest f
    f.table = room_for_trial(memory, levels, counts, length)
    f.tests, f.classes, f.trees = length - n, classes, trees
    f.class_bits = (<object>classes - 1).bit_length()
    f.weight_bits = min(<int>WEIGHT_BITS, 32 - row_bits - f.class_bits)
    f.poll, f.work, f.stopped = poll, 0, False
    f.room = max(n + SLACK, <Py_ssize_t>LEAST_ROOM)
    f.keys, f.spreads = new_list(memory, 8 * f.room), <float*>new_list(memory, 8 * f.room)
    f.stacks = new_list(memory, 4 * (length + SLACK))
    f.by_class, f.draws, f.bagged = new_list(memory, n), new_list(memory, n), new_list(memory, n)
    f.present, f.totals = new_list(memory, classes), new_list(memory, classes)
    f.shuffled = new_list(memory, f.table.columns)
    f.waiting = <Node*>scratch(memory, n * sizeof(Node) // 8)
    with nogil:
        for trial in range(rows.shape[0]):
            take_rows(&f.table, ranks, &rows[trial, 0], &f.work)
            stream = open_stream(&address[0], trial)
            seed, f.labels = next_word(&stream), &labels[trial, 0]
            for s in range(sizes.shape[0]):
                f.n, f.random, f.votes = sizes[s], seed, &out[trial, s, 0, 0]
                grow_forest(&f)
