"""A column's ranks, which are all that a tree needs to know of its values."""
from libc.stdint cimport uint32_t


def assign(
    double[:, ::1] values, const Py_ssize_t[:, ::1] order, uint32_t[:, ::1] ranks,
    double[:, ::1] levels, uint32_t[::1] counts,
):
    """Number each row of `values` by its distinct values, given the `order` that sorts it.

    Those values become the first `counts[j]` of `levels[j]`.
    """
    cdef Py_ssize_t i, j
    cdef uint32_t rank
    cdef double value, before
    with nogil:
        for j in range(values.shape[0]):
            rank, before = 0, values[j, order[j, 0]]
            for i in range(values.shape[1]):
                value = values[j, order[j, i]]
                rank += value != before
                ranks[j, order[j, i]] = rank
                levels[j, rank] = before = value
            counts[j] = rank + 1
