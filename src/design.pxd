# A trial's rows, packed for Newton's method, and the linear algebra that its solvers share.
#
# A packed row is 1, the centred features and zeros. The bias is free, so centring changes no fit,
# and it keeps the digits of a column that lies far from 0.
from libc.math cimport sqrt
from libc.string cimport memcpy, memset
from loops cimport (
    PANEL, add_squares, combine, eliminate, sum_rows, times_rows, whole_fours, whole_panels,
)
from runtime cimport dot, prefetch, scratch, spend


cdef enum:
    CHUNK = 64  # rows at a time, so that a second look at them finds them in the cache
    BAND = 32  # the same for a triangle's rows


ctypedef struct Design:
    const double* matrix
    const Py_ssize_t* rows
    Py_ssize_t d, stride
    Py_ssize_t n  # the rows packed so far
    Py_ssize_t width  # beyond it they are all 0, as in the triangle that span.pyx makes
    double* X
    double* centre
    double* spare  # CHUNK rows
    double work


cdef inline int open_design(
    Design* x, list memory, const double* matrix, Py_ssize_t d, Py_ssize_t most_rows
) except -1:
    x.matrix, x.d, x.stride, x.work = matrix, d, whole_fours(d + 1), 0
    if x.stride > 24:  # whole lines of the cache; at a multiple of 64, rows would compete for a few
        x.stride = whole_panels(x.stride) + PANEL * (whole_panels(x.stride) % 64 == 0)
    x.centre = <double*>scratch(memory, (1 + CHUNK + whole_fours(most_rows)) * x.stride)
    x.spare = x.centre + x.stride
    x.X = x.spare + CHUNK * x.stride
    return 0


cdef inline void begin_trial(Design* x, const Py_ssize_t* rows, Py_ssize_t first) noexcept nogil:
    """Centre on the mean of the first rows. A column that is constant there becomes exactly 0."""
    cdef const double* origin = x.matrix + rows[0] * x.d
    cdef const double* row
    cdef Py_ssize_t i, k
    x.rows, x.n, x.width = rows, 0, 4
    memset(x.centre, 0, x.d * sizeof(double))
    for i in range(first):
        row = x.matrix + rows[i] * x.d
        for k in range(x.d):
            x.centre[k] += row[k] - origin[k]
    for k in range(x.d):
        x.centre[k] = origin[k] + x.centre[k] / first


cdef inline int pack_rows(Design* x, Py_ssize_t n) except -1 nogil:
    """Take in the trial's rows up to the nth."""
    cdef Py_ssize_t i, k, d = x.d
    cdef const double* centre = x.centre
    cdef const double* row
    cdef double* to
    for i in range(x.n, n):
        prefetch(x.matrix + x.rows[min(i + 2, n - 1)] * d, d)
        row, to = x.matrix + x.rows[i] * d, x.X + i * x.stride
        to[0] = 1
        for k in range(d):
            to[k + 1] = row[k] - centre[k]
        for k in range(d, x.width - 1, -1):
            if to[k] != 0:
                x.width = whole_fours(k + 1)
                break
        spend(&x.work, 4 * d)
    x.n = n
    return 0


cdef inline int score_rows(Design* x, const double* w, double* out) except -1 nogil:
    times_rows(x.X, x.n, x.width, x.stride, w, out)
    return spend(&x.work, x.n * (x.width + 20))


cdef inline int add_curvature(
    Design* x, Py_ssize_t start, Py_ssize_t stop, const double* weights, double* H
) except -1 nogil:
    """Add `weights[i]` times the outer product of row i to the upper triangle of H."""
    cdef Py_ssize_t i, count = 0
    cdef const double* row
    for i in range(start, stop):
        if weights[i] > 0:
            row = x.X + i * x.stride
            combine(x.spare + count * x.stride, sqrt(weights[i]), row, 0, row, x.width)
            count += 1
        if count == CHUNK or (count and i == stop - 1):
            add_squares(x.spare, count, x.width, x.stride, 1, H)
            spend(&x.work, 0.2 * count * x.width * (x.width + 50))
            count = 0
    return 0


cdef inline int factor(
    Design* x, const double* H, double scale, double ridge, double* T
) except -1 nogil:
    """Factor `scale` times H, plus the ridge, as L L'. T has twice the cells of H."""
    cdef Py_ssize_t j = 0
    while j < x.width:
        eliminate(H, x.width, x.stride, scale, ridge, j, T)
        spend(&x.work, 2.0 * (j + 20) * x.width)
        j += 4
    return 0


cdef inline const double* inverse_row(Design* x, const double* T, Py_ssize_t j) noexcept nogil:
    """Row j of the inverse of L."""
    return T + 2 * j * x.stride + x.width


cdef inline void divide(Design* x, const double* T, double* v) noexcept nogil:
    """Replace v by the solution of L L'z = v."""
    cdef Py_ssize_t j = x.width, count
    cdef double[BAND] parts
    cdef const double* band
    memcpy(x.spare, v, x.width * sizeof(double))
    memset(v, 0, x.width * sizeof(double))
    while j:  # rows before the jth are 0 from column j on
        count = min(BAND, j)
        band = inverse_row(x, T, j - count)
        times_rows(band, count, j, 2 * x.stride, x.spare, parts)
        sum_rows(band, count, j, 2 * x.stride, parts, v)
        j -= count


cdef inline void write_weights(
    Design* x, double scale, const double* w, double* out
) noexcept nogil:
    """Write `scale` times w, for the features as they were before centring."""
    cdef Py_ssize_t k
    for k in range(x.d + 1):
        out[k] = scale * w[k]
    out[0] -= dot(out + 1, x.centre, x.d)
