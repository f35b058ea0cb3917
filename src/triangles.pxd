# The triangle R of a QR factorization: how near to singular it is, and its pseudoinverse.
#
# Tables of categories make R singular by a wide gap: some singular values are rounding, and the
# others lie far above the cut-off. Two more QR updates then give what an SVD would, ten times
# sooner. The first leaves a zero row for each dependent column (Heath, "Some Extensions of an
# Algorithm for Sparse Linear Least Squares Problems"). The second factors the products of the rows
# that are left, whose shortest solution is the answer. Both sides of the gap are checked.
from lapack cimport solve_triangle
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs, sqrt
from libc.string cimport memcpy, memset
from loops cimport absorb_rows, back_substitute, whole_panels
from runtime cimport add_scaled, dot


cdef enum:
    HEADROOM = 4  # for an estimate of a singular value, which may be too high


ctypedef struct Triangles:
    Py_ssize_t stride
    double* probe  # numbers without a pattern
    double* x  # scratch, a cell for each column
    double* squares  # the same
    Py_ssize_t* order  # the same


cdef inline double least_singular(
    Triangles* t, double* T, Py_ssize_t size, bint upper
) noexcept nogil:
    """Estimate a triangle's least singular value by inverse iteration; 0 or NaN if singular."""
    cdef Py_ssize_t step, k
    cdef double shrink = 1
    memcpy(t.x, t.probe, size * sizeof(double))
    for step in range(6):
        solve_triangle(T, size, t.stride, upper, step & 1, t.x)
        shrink = 1 / sqrt(dot(t.x, t.x, size))
        for k in range(size):
            t.x[k] *= shrink
    return shrink


cdef inline (double, double) bracket_norm(Triangles* t, double* R, Py_ssize_t size) noexcept nogil:
    """Give limits for the largest singular value: the longest row or column, and the whole."""
    cdef Py_ssize_t j, k
    cdef double longest = 0, whole = 0
    cdef double* squares = t.squares
    cdef double* row
    memset(squares, 0, size * sizeof(double))
    for j in range(size):
        row = R + j * t.stride
        for k in range(j, size):
            squares[k] += row[k] * row[k]
        longest = max(longest, squares[j], dot(row + j, row + j, size - j))
        whole += squares[j]
    return sqrt(longest), sqrt(whole)


cdef inline double empty_dependent_rows(
    Triangles* t, double* R, Py_ssize_t size, double negligible, double* aside
) noexcept nogil:
    """Leave a zero row for each dependent column, and return the norm of what that drops.

    A pivot that is only rounding has swallowed a real row, which must be absorbed again.
    """
    cdef Py_ssize_t j, count = 0, length = whole_panels(size + 1) * sizeof(double)
    for j in range(size):
        if fabs(R[j * (t.stride + 1)]) <= negligible:
            memcpy(aside + count * t.stride, R + j * t.stride, length)
            memset(R + j * t.stride, 0, length)
            count += 1
    return sqrt(absorb_rows(R, aside, count, size, t.stride, negligible * negligible))


cdef inline Py_ssize_t factor_row_products(
    Triangles* t, double* R, Py_ssize_t size, double* B, double* aside
) noexcept nogil:
    """List R's other rows in `order`, last first, and count them. Make B'B their products.

    In that order their own columns, transposed, are a triangle, which absorbs the dependent ones.
    """
    cdef Py_ssize_t i, j, rank = 0, place = size, stride = t.stride
    cdef double* to
    for j in range(size - 1, -1, -1):
        if R[j * (stride + 1)] != 0:
            t.order[rank], rank = j, rank + 1
        else:
            t.order[place - 1], place = j, place - 1
    for i in range(size):
        to = B + i * stride if i < rank else aside + (i - rank) * stride
        memset(to, 0, whole_panels(rank + 1) * sizeof(double))
        for j in range(i if i < rank else 0, rank):
            to[j] = R[t.order[j] * stride + t.order[i]]
    absorb_rows(B, aside, size - rank, rank, stride, 0)
    return rank


cdef inline double solve_across_gap(
    Triangles* t, double* R, Py_ssize_t size, double cutoff, double* room, double* w
) noexcept nogil:
    """Set w to pinv(R) times the column beside R, and return its relative rounding error.

    It returns 0, with w as it was, if a singular value may lie near `cutoff` times the largest. It
    destroys R, and `room` must hold two more such matrices.
    """
    cdef Py_ssize_t _, i, j, rank, stride = t.stride
    cdef double low, high, dropped, least
    cdef double* aside = room + size * stride
    low, high = bracket_norm(t, R, size)
    dropped = empty_dependent_rows(t, R, size, cutoff * low, aside)
    if not dropped <= cutoff * low:
        return 0
    rank = factor_row_products(t, R, size, room, aside)
    least = least_singular(t, room, rank, True)
    if not least > HEADROOM * cutoff * high:
        return 0
    memset(w, 0, size * sizeof(double))
    for _ in range(2):  # the second round mends the first one's residual
        for i in range(rank):
            j = t.order[i]
            t.x[i] = R[j * stride + size] - dot(R + j * (stride + 1), w + j, size - j)
        solve_triangle(room, rank, stride, True, True, t.x)
        back_substitute(room, rank, stride, t.x)
        for i in range(rank):
            j = t.order[i]
            add_scaled(w + j, t.x[i], R + j * (stride + 1), size - j)
    return (8 * DBL_EPSILON * low + dropped) / least
