"""Score rows of a matrix by linear classifiers, and count their errors.

A trial's weights are laid out with a column for each classifier. One pass over a chunk of rows then
scores it for all the sizes that reach it, and reads each row where it lies in the matrix.
"""
cimport cython
from libc.stdint cimport uint16_t
from loops cimport PANEL, score_by_columns, whole_panels
from runtime cimport prefetch, scratch, spend


cdef enum:
    CHUNK = 32  # rows whose scores are held at a time


@cython.final
cdef class Scorer:
    cdef list memory
    cdef const double* matrix
    cdef Py_ssize_t inputs, columns, stride
    cdef double* weights
    cdef double* scores  # a row for each of the chunk's, and a column for each classifier
    cdef double work

    def __init__(self, const double[:, ::1] matrix, Py_ssize_t columns):
        self.memory, self.matrix, self.inputs = [], &matrix[0, 0], matrix.shape[1]
        self.columns, self.stride = columns, whole_panels(columns) | PANEL  # odd cache lines
        self.scores = <double*>scratch(self.memory, (CHUNK + 1 + self.inputs) * self.stride)
        self.weights = self.scores + CHUNK * self.stride

    cdef void take_weights(self, const double* weights) noexcept nogil:
        cdef Py_ssize_t c, k, width = self.inputs + 1, stride = self.stride
        cdef double* to = self.weights
        for c in range(self.columns):
            for k in range(width):
                to[k * stride + c] = weights[c * width + k]

    cdef int score(
        self, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t first
    ) except -1 nogil:
        """Score a chunk by the classifiers from the `first` on."""
        cdef const double* places[CHUNK]
        cdef Py_ssize_t i
        for i in range(CHUNK):  # a short test set ends in -1s
            places[i] = self.matrix + max(rows[min(i, count - 1)], 0) * self.inputs
            prefetch(places[i], min(self.inputs, 16))
        first &= -PANEL
        score_by_columns(
            places, count, self.inputs, self.weights + first, self.columns - first, self.stride,
            self.scores + first)
        return spend(&self.work, count * (0.2 * self.inputs + 2) * (self.columns - first + 20))


cdef inline int say(const double* scores, Py_ssize_t voters, bint vote) noexcept nogil:
    cdef Py_ssize_t c, best = 0, votes = 0
    cdef double top = scores[0]
    if vote:
        for c in range(voters):
            votes += scores[c] >= 0
        return 2 * votes >= voters
    for c in range(1, voters):
        best = c if scores[c] > top else best
        top = max(top, scores[c])
    return best


cdef inline double tally(
    const double* scores, Py_ssize_t stride, Py_ssize_t voters, bint vote, const uint16_t* labels,
    const double* mass, Py_ssize_t count,
) noexcept nogil:
    cdef Py_ssize_t i, wrong = 0
    cdef double total = 0
    for i in range(count):
        wrong += say(scores + i * stride, voters, vote) != labels[i]
    if mass == NULL or wrong == 0:
        return wrong
    for i in range(count):
        total += (say(scores + i * stride, voters, vote) != labels[i]) * mass[i]
    return total


def count_errors(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint16_t[:, ::1] labels,
    const Py_ssize_t[:, :] limits, const double[:, :, :, ::1] weights, bint vote,
    const double[::1] mass, double[:, ::1] out,
):
    """Add to `out[t, s]` the errors of `weights[t, s]` on its first `limits[t, s]` rows.

    Its rows of weights either `vote` between two classes, or score a class each, and then the
    first of the highest wins. An error on the ith row counts `mass[i]`, or 1 without a mass.
    """
    cdef Py_ssize_t fits = weights.shape[1], voters = weights.shape[2]
    cdef Scorer scorer = Scorer(matrix, fits * voters)
    cdef bint weighs = mass is not None
    cdef Py_ssize_t trial, s, first, start, count, longest, stride = scorer.stride
    cdef const double* masses
    cdef const uint16_t* truth
    with nogil:
        for trial in range(rows.shape[0]):
            longest = first = start = 0
            for s in range(fits):
                longest = max(longest, limits[trial, s])
            if longest:
                scorer.take_weights(&weights[trial, 0, 0, 0])
            while start < longest:
                while limits[trial, first] <= start:
                    first += 1
                scorer.score(&rows[trial, start], min(CHUNK, longest - start), first * voters)
                truth, masses = &labels[trial, start], &mass[start] if weighs else NULL
                for s in range(first, fits):
                    count = min(CHUNK, limits[trial, s] - start)
                    if voters == 1:  # lets the compiler drop the voting
                        out[trial, s] += tally(
                            scorer.scores + s, stride, 1, True, truth, masses, count)
                    else:
                        out[trial, s] += tally(
                            scorer.scores + s * voters, stride, voters, vote, truth, masses, count)
                start += CHUNK


def score(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const double[:, :, ::1] weights,
    double[:, :, ::1] out,
):
    """Set `out[t, j, i]` to the score of trial t's row i by `weights[t, j]`."""
    cdef Scorer scorer = Scorer(matrix, weights.shape[1])
    cdef Py_ssize_t trial, j, i, start, count
    with nogil:
        for trial in range(rows.shape[0]):
            scorer.take_weights(&weights[trial, 0, 0])
            start = 0
            while start < rows.shape[1]:
                count = min(CHUNK, rows.shape[1] - start)
                scorer.score(&rows[trial, start], count, 0)
                for j in range(scorer.columns):
                    for i in range(count):
                        out[trial, j, start + i] = scorer.scores[i * scorer.stride + j]
                start += count
