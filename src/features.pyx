"""Polynomial and inverse-multiquadric expansions."""
from libc.stddef cimport ptrdiff_t
from loops cimport (
    PANEL, imq_rows, largest_magnitude, monomial_rows, panel_row, use_avx2, whole_panels,
)
from runtime cimport scratch, spend


def uses_avx2():
    """Whether the vector loops run on AVX2."""
    return use_avx2()


def magnitude(const double[::1] values):
    """The largest absolute value; NaN if any value is NaN or infinite."""
    cdef double largest
    with nogil:
        largest = largest_magnitude(&values[0], values.shape[0])
    return largest


def polynomial(const double[:, ::1] X, double[:, ::1] out):
    """Fill `out` with monomials by rising degree, each an earlier one times an input."""
    cdef Py_ssize_t inputs = X.shape[1], width = out.shape[1]
    cdef list memory = []
    cdef double* four_rows = <double*>scratch(memory, 6 * width)
    cdef ptrdiff_t* parent = <ptrdiff_t*>(four_rows + 4 * width)
    cdef ptrdiff_t* factor = parent + width
    cdef Py_ssize_t k, source, start = 0, stop = inputs, column = inputs, row = 0, count
    cdef double work = 0
    with nogil:
        for k in range(inputs):
            factor[k] = k
        while column < width:
            # [start, stop) holds the last degree, in order of each monomial's lowest input.
            for k in range(inputs):
                while factor[start] < k:
                    start += 1
                for source in range(start, stop):
                    parent[column] = source
                    factor[column] = k
                    column += 1
            start, stop = stop, column
        while row < X.shape[0]:
            count = min(4 + 4 * (250000 // width), X.shape[0] - row)
            monomial_rows(&X[row, 0], count, inputs, parent, factor, width, four_rows, &out[row, 0])
            spend(&work, 4 * count * width)
            row += count


def inverse_multiquadric(
    const double[:, :, ::1] X, const double[:, :, ::1] centres, double[:, :, ::1] out
):
    """Expand each set of rows about its own set of centres."""
    cdef Py_ssize_t inputs = X.shape[2], width = centres.shape[1], group, c, k, row, count
    cdef list memory = []
    cdef double* panels = <double*>scratch(memory, whole_panels(width) * inputs)
    cdef double work = 0
    with nogil:
        for group in range(X.shape[0]):
            for c in range(width):
                for k in range(inputs):
                    panel_row(panels, c, inputs)[k * PANEL] = centres[group, c, k]
            row = 0
            while row < X.shape[1]:
                count = min(1 + 1000000 // (width * inputs), X.shape[1] - row)
                imq_rows(&X[group, row, 0], count, inputs, panels, width, &out[group, row, 0])
                spend(&work, count * width * (inputs + 4))
                row += count
