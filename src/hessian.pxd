# The Hessian of one row of a logistic model's weights: its features', and then its levels'.
#
# No row has two levels of a category, so their block is a diagonal D. With B for their products
# with the features, and F = B / sqrt(D), only the features' block less F'F needs a factor.
from design cimport CHUNK, Design, add_curvature, divide, factor, inverse_row
from libc.math cimport sqrt
from libc.string cimport memcpy, memset
from loops cimport add_squares, combine, sum_rows, times_rows, whole_fours
from runtime cimport scratch, spend


ctypedef struct Levels:
    const Py_ssize_t* of_row
    const double* heights  # by row: the feature of its level, or 0 if it has none
    Py_ssize_t count  # in the rows packed so far, rounded up to four
    Py_ssize_t most


ctypedef struct Hessian:
    double* features
    double* B
    double* D
    double* T  # the factor
    double* F
    double* scales  # 1 / sqrt(D), with the ridge
    double* spare  # for the features' block, or for two values of each level


cdef inline int open_hessians(
    Hessian* all, Py_ssize_t count, list memory, Design* x, Levels* levels
) except -1:
    cdef Py_ssize_t c, square = x.stride * x.stride, border = levels.most * x.stride
    cdef Py_ssize_t cells = 3 * square + 2 * (border + levels.most)
    cdef Py_ssize_t shared = square + 2 * levels.most if levels.most else 0
    cdef double* spare = <double*>scratch(memory, shared + count * cells)
    for c in range(count):
        all[c].spare, all[c].features = spare, spare + shared + c * cells
        all[c].B = all[c].features + square
        all[c].D = all[c].B + border
        all[c].T = all[c].D + levels.most
        all[c].F = all[c].T + 2 * square
        all[c].scales = all[c].F + border
    return 0


cdef inline void clear(Hessian* H) noexcept nogil:
    memset(H.features, 0, (H.T - H.features) * sizeof(double))


cdef inline int add_rows(
    Hessian* H, Design* x, Levels* levels, Py_ssize_t first, const double* weights
) except -1 nogil:
    """Add `weights[i]` times the outer product of each row i from the `first` on."""
    cdef Py_ssize_t i
    cdef double part
    cdef double* border
    for i in range(first, x.n if levels.count else 0):
        part, border = weights[i] * levels.heights[i], H.B + levels.of_row[i] * x.stride
        combine(border, 1, border, part, x.X + i * x.stride, x.width)
        H.D[levels.of_row[i]] += part * levels.heights[i]
    return add_curvature(x, first, x.n, weights, H.features)


cdef inline int factor_with(Hessian* H, Design* x, Levels* levels, double ridge) except -1 nogil:
    """Factor it with a ridge, which must be above 0 if there are levels."""
    cdef Py_ssize_t k, at, count
    if not levels.count:
        return factor(x, H.features, 1, ridge, H.T)
    memcpy(H.spare, H.features, x.width * x.stride * sizeof(double))
    for k in range(levels.count):
        # All the levels together are the bias, of which rounding must leave a little.
        at, H.scales[k] = k * x.stride, 1 / sqrt(H.D[k] * (1 + 1e-13) + ridge)
        combine(H.F + at, H.scales[k], H.B + at, 0, H.B + at, x.width)
        if (k + 1) % CHUNK == 0 or k + 1 == levels.count:
            count = k % CHUNK + 1
            add_squares(H.F + (k + 1 - count) * x.stride, count, x.width, x.stride, -1, H.spare)
            spend(&x.work, 0.2 * count * x.width * (x.width + 50))
    return factor(x, H.spare, 1, ridge, H.T)


cdef inline void divide_by(Hessian* H, Design* x, Levels* levels, double* v) noexcept nogil:
    """Replace v by the solution of H z = v. Its levels follow a whole stride of features."""
    cdef Py_ssize_t k
    cdef double* of_levels = v + x.stride
    cdef double* taken = H.spare + levels.count
    for k in range(levels.count):
        H.spare[k] = -H.scales[k] * of_levels[k]
    if levels.count:
        sum_rows(H.F, levels.count, x.width, x.stride, H.spare, v)
    divide(x, H.T, v)
    times_rows(H.F, levels.count, x.width, x.stride, v, taken)
    for k in range(levels.count):
        of_levels[k] = -H.scales[k] * (H.spare[k] + taken[k])


cdef inline int find_leverages(
    Hessian* H, Design* x, Levels* levels, Py_ssize_t first, Py_ssize_t count, double* out
) except -1 nogil:
    """Write x' H^-1 x for a chunk of rows x."""
    cdef Py_ssize_t j, k, level
    cdef double[CHUNK] part
    cdef const double* X = x.X + first * x.stride
    memset(out, 0, count * sizeof(double))
    if levels.count:
        for k in range(count):
            level = levels.of_row[first + k]
            out[k] = H.scales[level] * levels.heights[first + k]
            combine(
                x.spare + k * x.stride, 1, X + k * x.stride, -out[k], H.F + level * x.stride,
                x.width)
            out[k] *= out[k]
        X = x.spare
    for j in range(x.width):
        times_rows(X, count, whole_fours(j + 1), x.stride, inverse_row(x, H.T, j), part)
        for k in range(count):
            out[k] += part[k] * part[k]
    return spend(&x.work, 0.3 * CHUNK * x.width * (x.width + 50))
