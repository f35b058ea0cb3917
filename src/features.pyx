"""Polynomial and inverse-multiquadric expansions.

Each monomial is one multiplication, so the stores set the pace. Each multiquadric is a root and a
division, which share a slow unit; approximations would change the bits that a seed gives.
"""
from loops cimport (
    PANEL, Run, chosen_path, imq_rows, largest_magnitude, monomial_rows, panel_row, whole_panels,
)
from runtime cimport scratch, spend


PATHS = ("baseline", "avx2", "avx512")


def path():
    """Name the build of the vector loops that runs."""
    return PATHS[chosen_path()]


def magnitude(const double[::1] values):
    """The largest absolute value; NaN if any value is NaN or infinite."""
    cdef double largest
    with nogil:
        largest = largest_magnitude(&values[0], values.shape[0])
    return largest


def column_ranges(
    const double[:, ::1] matrix, const Py_ssize_t[:, :] rows, double[:, ::1] low,
    double[:, ::1] high,
):
    """Write the least and the greatest value of each column, over each trial's rows."""
    cdef Py_ssize_t trial, i, k, d = matrix.shape[1]
    cdef const double* row
    cdef double* least
    cdef double* most
    with nogil:
        for trial in range(rows.shape[0]):
            least, most = &low[trial, 0], &high[trial, 0]
            for k in range(d):
                least[k] = most[k] = matrix[rows[trial, 0], k]
            for i in range(rows.shape[1]):
                row = &matrix[rows[trial, i], 0]
                for k in range(d):
                    least[k], most[k] = min(row[k], least[k]), max(row[k], most[k])


def polynomial(const double[:, ::1] X, Py_ssize_t degree, double[:, ::1] out):
    """Fill `out` with monomials by rising degree, each an earlier one times an input."""
    cdef Py_ssize_t inputs = X.shape[1], width = out.shape[1], run_count = (degree - 1) * inputs
    cdef list memory = []
    cdef Run* runs = <Run*>scratch(memory, 4 * run_count)
    cdef Py_ssize_t r, source, stop = inputs, column = inputs, row = 0, count
    cdef double work = 0
    with nogil:
        for r in range(run_count):
            # Input k multiplies the last degree's monomials that have no earlier input.
            if r % inputs == 0:
                stop = column
            source = r if r < inputs else runs[r - inputs].column
            runs[r] = Run(column, source, r % inputs, stop - source)
            column += stop - source
        while row < X.shape[0]:
            count = min(1 + 1000000 // width, X.shape[0] - row)
            monomial_rows(&X[row, 0], count, inputs, runs, run_count, width, &out[row, 0])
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
