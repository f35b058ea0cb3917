"""Coordinates in the span of a trial's rows, for samples with fewer rows than features.

Under a penalty on their length, the slopes lie in the span of the rows' differences. With those
differences factored as L Q, the rows of L are as good as the features: a fit u to them gives the
slopes u Q. L is a triangle, so the first n rows use only n columns, and one factoring serves all
the sizes.
"""
cimport cython
from lapack cimport reflect_back, reflect_to_triangle
from libc.string cimport memcpy, memset
from runtime cimport dot, scratch


@cython.final
cdef class Span:
    """The span of some rows of a matrix. It writes their `coordinates`, which must start as 0."""

    cdef list memory
    cdef Py_ssize_t n, d, panel
    cdef double* origin
    cdef double* A
    cdef double* blocks

    def __cinit__(
        self, const double[:, ::1] matrix, const Py_ssize_t[::1] rows, double[:, ::1] coordinates
    ):
        cdef Py_ssize_t i, k, n = rows.shape[0], d = matrix.shape[1]
        self.memory, self.n, self.d, self.panel = [], n, d, min(n, 32)
        self.origin = <double*>scratch(self.memory, (n + 1) * d)
        self.A = self.origin + d
        self.blocks = <double*>scratch(self.memory, 2 * self.panel * n)
        with nogil:
            memcpy(self.origin, &matrix[rows[0], 0], d * sizeof(double))
            for i in range(n):
                for k in range(d):
                    self.A[i * d + k] = matrix[rows[i], k] - self.origin[k]
            reflect_to_triangle(self.A, n, d, self.panel, self.blocks, self.blocks + self.panel * n)
            for i in range(n):
                memcpy(&coordinates[i, 0], self.A + i * d, (i + 1) * sizeof(double))

    def restore(self, const double[:, ::1] fitted, double[:, ::1] weights):
        """Turn weights over the coordinates into weights over the features."""
        cdef Py_ssize_t j, count = weights.shape[0]
        cdef list memory = []
        cdef double* work = <double*>scratch(memory, self.panel * count)
        with nogil:
            for j in range(count):
                memset(&weights[j, 0], 0, (self.d + 1) * sizeof(double))
                memcpy(&weights[j, 0], &fitted[j, 0], (self.n + 1) * sizeof(double))
            reflect_back(
                self.A, self.n, self.d, self.panel, self.blocks, &weights[0, 1], count, self.d + 1,
                work)
            for j in range(count):
                weights[j, 0] -= dot(&weights[j, 1], self.origin, self.d)
