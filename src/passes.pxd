# The two halves of a pass over a chunk of rows: from weights to scores, and from a factor for each
# score to a sum of the rows. Each is exact, or works on a copy of the rows in single precision.
from design cimport CHUNK, Design
from hessian cimport Levels
from loops cimport (
    Cells, add_product, add_single_product, add_single_scores, sum_rows, times_rows, whole_panels,
)
from runtime cimport scratch


cdef enum:
    COLUMN = CHUNK + 16  # the floats of a chunk's column: an odd number of cache lines


ctypedef struct Passes:
    Design* x
    Levels* levels
    Py_ssize_t outputs  # the rows of weights, and of scores
    Py_ssize_t pitch, room  # the cells of one of each
    Py_ssize_t stride  # of the floats
    float* rows
    float* columns  # for many outputs: each chunk once more, column by column
    float* weights
    float* factors


cdef inline int open_singles(Passes* p, list memory, Py_ssize_t outputs) except -1:
    p.stride = (p.x.stride + 15) & -16
    p.factors = <float*>scratch(memory, outputs * (CHUNK + p.stride) // 2 + p.room * p.stride // 2)
    p.weights = p.factors + outputs * CHUNK
    p.rows = p.weights + outputs * p.stride
    if outputs > 1:
        p.columns = <float*>scratch(memory, (p.room // CHUNK + 1) * p.stride * COLUMN // 2)
    return 0


cdef inline float* columns_of(Passes* p, Py_ssize_t i) noexcept nogil:
    return p.columns + i // CHUNK * p.stride * COLUMN + i % CHUNK


cdef inline void copy_row(Passes* p, Py_ssize_t i) noexcept nogil:
    cdef Py_ssize_t k
    cdef const double* row = p.x.X + i * p.x.stride
    cdef float* to = p.rows + i * p.stride
    for k in range(p.x.stride):
        to[k] = <float>row[k]
    for k in range(p.x.stride if p.columns else 0):
        columns_of(p, i)[k * COLUMN] = to[k]


cdef inline float single(double value) noexcept nogil:
    """Round it, and take a tiny value to 0: subnormal numbers are slow."""
    return <float>(value + 1e-9 - 1e-9)


cdef inline void take_weights(Passes* p, const double* w) noexcept nogil:
    """Round the weights that `add_scores` will get."""
    cdef Py_ssize_t c, k
    for c in range(p.outputs):
        for k in range(p.x.stride):
            p.weights[c * p.stride + k] = single(w[c * p.pitch + k])


cdef inline void write_scores(
    Passes* p, const double* w, Py_ssize_t i, Py_ssize_t count, double* scores
) noexcept nogil:
    """Write the exact scores of a chunk, whose first row is the ith."""
    cdef Py_ssize_t c, stride = p.x.stride
    for c in range(p.outputs):
        times_rows(
            p.x.X + i * stride, count, p.x.width, stride, w + c * p.pitch, scores + c * p.room + i)
    add_levels(p, w, i, count, scores)


cdef inline void add_scores(
    Passes* p, const double* w, Py_ssize_t i, Py_ssize_t count, double* scores
) noexcept nogil:
    """Add its scores in single precision."""
    cdef Cells weights = Cells(p.weights, p.stride, 1), out = Cells(scores + i, p.room, 1), columns
    if p.outputs == 1:
        add_single_scores(p.rows + i * p.stride, count, p.x.width, p.stride, p.weights, scores + i)
    else:
        columns = Cells(columns_of(p, i), COLUMN, 1)
        add_single_product(&weights, &columns, &out, p.outputs, whole_panels(count), p.x.width)
    add_levels(p, w, i, count, scores)


cdef inline void add_levels(
    Passes* p, const double* w, Py_ssize_t i, Py_ssize_t count, double* scores
) noexcept nogil:
    cdef Py_ssize_t c, j
    for c in range(p.outputs if p.levels.count else 0):
        for j in range(i, i + count):
            scores[c * p.room + j] += (
                p.levels.heights[j] * w[c * p.pitch + p.x.stride + p.levels.of_row[j]])


cdef inline void add_rows_times(
    Passes* p, double* factors, Py_ssize_t apart, Py_ssize_t i, Py_ssize_t count, bint exactly,
    double* sums,
) noexcept nogil:
    """Add a chunk's rows to each output's sums. Its factors lie `apart` from the next output's."""
    cdef Py_ssize_t c, j, stride = p.x.stride
    cdef Cells by = Cells(factors, apart, 1), rows = Cells(p.x.X + i * stride, stride, 1)
    cdef Cells out = Cells(sums, p.pitch, 1)
    if not exactly:
        for c in range(p.outputs):
            for j in range(count):
                p.factors[c * CHUNK + j] = single(factors[c * apart + j])
        by, rows = Cells(p.factors, CHUNK, 1), Cells(p.rows + i * p.stride, p.stride, 1)
        add_single_product(&by, &rows, &out, p.outputs, p.x.width, count)
    elif p.outputs == 1:
        sum_rows(p.x.X + i * stride, count, p.x.width, stride, factors, sums)
    else:
        add_product(&by, &rows, &out, p.outputs, p.x.width, count, 1)
    for c in range(p.outputs if p.levels.count else 0):
        for j in range(count):
            sums[c * p.pitch + stride + p.levels.of_row[i + j]] += (
                p.levels.heights[i + j] * factors[c * apart + j])
