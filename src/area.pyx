"""The exact area of the unit square on which two lines disagree.

The target cuts the square into two polygons, and simd/area.c sums over their edges, without a
tolerance.
"""
from libc.math cimport fabs, frexp, ldexp
from loops cimport Edge, error_areas
from runtime cimport spend


cdef int cut_square(const double* target, Edge* edges) noexcept nogil:
    """Write the anticlockwise edges of the target's two regions; there are at most eight."""
    cdef double[5] x = [0, 1, 1, 0, 0]
    cdef double[5] y = [0, 0, 1, 1, 0]
    cdef double[5] f
    cdef double[2] cross_x, cross_y  # where the rim enters the region of each label
    cdef double share
    cdef int i, exponent, here, there, count = 0
    cdef bint is_cut = False
    frexp(max(fabs(target[0]), fabs(target[1]), fabs(target[2])), &exponent)
    for i in range(5):
        f[i] = ldexp(target[0], -exponent) + (
            ldexp(target[1], -exponent) * x[i] + ldexp(target[2], -exponent) * y[i])
    for i in range(4):
        here, there = f[i] >= 0, f[i + 1] >= 0
        if here == there:
            edges[count] = Edge(x[i], y[i], x[i + 1], y[i + 1], here)
            count += 1
            continue
        is_cut = True
        share = f[i] / (f[i] - f[i + 1])
        cross_x[there] = x[i] + share * (x[i + 1] - x[i])
        cross_y[there] = y[i] + share * (y[i + 1] - y[i])
        if share > 0:
            edges[count] = Edge(x[i], y[i], cross_x[there], cross_y[there], here)
            count += 1
        if share < 1:
            edges[count] = Edge(cross_x[there], cross_y[there], x[i + 1], y[i + 1], there)
            count += 1
    if is_cut:
        for i in range(2):
            edges[count] = Edge(cross_x[1 - i], cross_y[1 - i], cross_x[i], cross_y[i], i)
            count += 1
    return count


def disagreement(const double[:, :, ::1] weights, const double[:, ::1] targets, double[:, ::1] out):
    """Set `out[t, i]` to the area on which `weights[t, i]` and `targets[t]` differ."""
    cdef Edge[8] edges
    cdef Py_ssize_t t, start, count
    cdef int edge_count
    cdef double work = 0
    with nogil:
        for t in range(weights.shape[0]):
            edge_count = cut_square(&targets[t, 0], edges)
            for start in range(0, weights.shape[1], 65536):
                count = min(65536, weights.shape[1] - start)
                error_areas(&weights[t, start, 0], count, edges, edge_count, &out[t, start])
                spend(&work, 20 * count)
