"""Count the errors of linear classifiers, and of votes among them, on rows of a matrix."""
from lapack cimport row_products
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy
from runtime cimport prefetch, scratch, spend


cdef enum:
    CHUNK = 64  # rows in one matrix product


cdef inline Py_ssize_t count_wrong(
    const double* scores, Py_ssize_t voters, Py_ssize_t stride, const uint8_t* labels,
    Py_ssize_t count,
) noexcept nogil:
    cdef uint8_t[CHUNK] says
    cdef int[CHUNK] votes
    cdef Py_ssize_t i, voter
    cdef int wrong = 0
    if voters == 1:
        for i in range(count):
            says[i] = scores[i] >= 0
    else:
        for i in range(count):
            votes[i] = 0
        for voter in range(voters):
            for i in range(count):
                votes[i] += scores[voter * stride + i] >= 0
        for i in range(count):
            says[i] = 2 * votes[i] >= voters
    for i in range(count):
        wrong += says[i] ^ labels[i]
    return wrong


def count_errors(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint8_t[:, ::1] labels,
    const Py_ssize_t[:, :] limits, const double[:, :, :, ::1] weights, int64_t[:, ::1] out,
):
    """Add to `out[t, s]` the errors of the vote `weights[t, s]` on its first `limits[t, s]` rows.

    One matrix product scores a chunk of rows for all the sizes that reach it.
    """
    cdef Py_ssize_t fits = weights.shape[1], voters = weights.shape[2], width = weights.shape[3]
    cdef list memory = []
    cdef double* chunk = <double*>scratch(memory, CHUNK * (width + fits * voters))
    cdef double* scores = chunk + CHUNK * width
    cdef Py_ssize_t trial, s, i, first, start, count, longest
    cdef double work = 0
    with nogil:
        for trial in range(rows.shape[0]):
            longest = first = start = 0
            for s in range(fits):
                longest = max(longest, limits[trial, s])
            while start < longest:
                count = min(CHUNK, longest - start)
                while limits[trial, first] <= start:
                    first += 1
                for i in range(count):
                    prefetch(&matrix[rows[trial, min(start + i + 2, longest - 1)], 0], width - 1)
                    chunk[i * width] = 1
                    memcpy(chunk + i * width + 1, &matrix[rows[trial, start + i], 0], 8 * width - 8)
                row_products(
                    <double*>&weights[trial, first, 0, 0], (fits - first) * voters, chunk, count,
                    width, scores)
                for s in range(first, fits):
                    out[trial, s] += count_wrong(
                        scores + (s - first) * voters * count, voters, count,
                        &labels[trial, start], min(count, limits[trial, s] - start))
                spend(&work, count * (0.2 * width + 2) * ((fits - first) * voters + 20))
                start += count
