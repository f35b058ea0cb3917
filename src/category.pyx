"""Find a category among a trial's features, and give each row its level in place of the indicators.

Indicators lie side by side, and each has its least value in all rows but its own, whatever its
scale. So a category is a run of columns in which no row has two cells above their columns' least.
"""
cimport cython
from libc.string cimport memcpy
from runtime cimport dot, prefetch, scratch, spend


@cython.final
cdef class Category:
    """The longest such run in some rows: the columns from `start`, and `width` of them.

    Its `count` levels are the columns that those rows use, numbered as they first appear.
    """

    cdef readonly Py_ssize_t start, width, count
    cdef list memory
    cdef const double[:, ::1] matrix
    cdef const Py_ssize_t[::1] rows
    cdef double* least
    cdef Py_ssize_t* columns  # of the levels
    cdef double work

    def __cinit__(self, const double[:, ::1] matrix, const Py_ssize_t[::1] rows):
        cdef Py_ssize_t i, k, after, start = 0, d = matrix.shape[1]
        cdef const double* row
        self.memory, self.matrix, self.rows = [], matrix, rows
        cdef double* least = <double*>scratch(self.memory, 3 * d)
        cdef Py_ssize_t* earliest = <Py_ssize_t*>(least + d)  # where a run up to here may start
        self.least, self.columns = least, earliest + d
        with nogil:
            memcpy(least, self.row(0), d * sizeof(double))
            for i in range(rows.shape[0]):
                row = self.row(i)
                for k in range(d):
                    least[k] = row[k] if row[k] < least[k] else least[k]
            for i in range(rows.shape[0]):
                row, after = self.row(i), 0
                k = first_raised(row, least, 0, d)
                while k < d:
                    earliest[k], after = max(earliest[k], after), k + 1
                    k = first_raised(row, least, after, d)
            for k in range(d):
                start = max(start, earliest[k])
                if k + 1 - start > self.width:
                    self.start, self.width = start, k + 1 - start

    cdef inline const double* row(self, Py_ssize_t i) except NULL nogil:
        cdef Py_ssize_t d = self.matrix.shape[1]
        prefetch(&self.matrix[self.rows[min(i + 2, self.rows.shape[0] - 1)], 0], d)
        spend(&self.work, 2 * d)
        return &self.matrix[self.rows[i], 0]

    def split(self, double[:, ::1] others, Py_ssize_t[::1] levels, double[::1] heights):
        """Write each row's other features, its level, and its cell's height above the least.

        A row without a level has the height 0.
        """
        cdef Py_ssize_t i, k, stop = self.start + self.width, d = self.matrix.shape[1]
        cdef Py_ssize_t* numbers = <Py_ssize_t*>scratch(self.memory, d)  # from 1 on
        cdef const double* row
        with nogil:
            for i in range(self.rows.shape[0]):
                row = self.row(i)
                memcpy(&others[i, 0], row, self.start * sizeof(double))
                memcpy(&others[i, self.start], row + stop, (d - stop) * sizeof(double))
                k = first_raised(row, self.least, self.start, stop)
                levels[i], heights[i] = 0, 0
                if k < stop:
                    if not numbers[k]:
                        self.columns[self.count], numbers[k] = k, self.count + 1
                        self.count += 1
                    levels[i], heights[i] = numbers[k] - 1, row[k] - self.least[k]

    def restore(self, const double[:, ::1] fitted, double[:, ::1] weights):
        """Turn weights over the other features and then the levels into weights over all."""
        cdef Py_ssize_t j, k, others = self.matrix.shape[1] - self.width
        with nogil:
            for j in range(weights.shape[0]):
                weights[j, :] = 0
                for k in range(others + 1):
                    weights[j, k if k <= self.start else k + self.width] = fitted[j, k]
                for k in range(self.count):
                    weights[j, 1 + self.columns[k]] = fitted[j, 1 + others + k]
                weights[j, 0] -= dot(
                    &weights[j, 1 + self.start], self.least + self.start, self.width)


cdef inline Py_ssize_t first_raised(
    const double* row, const double* least, Py_ssize_t k, Py_ssize_t stop
) noexcept nogil:
    while k < stop and row[k] == least[k]:
        k += 1
    return k
