# SciPy's BLAS and LAPACK for row-major matrices. Fortran sees each one transposed.
from blas_types cimport blas_int
from scipy.linalg.cython_blas cimport dsyrk, dtrsv
from scipy.linalg.cython_lapack cimport dgelsd, dgelss, dgemqrt, dgeqrt, dpotrf


cdef inline void add_gram(
    double* A, blas_int rows, blas_int width, blas_int stride, double* G
) noexcept nogil:
    """Add A'A to the upper triangle of G, which has the same stride."""
    cdef double one = 1
    dsyrk("L", "N", &width, &rows, &one, A, &stride, &one, G, &stride)


cdef inline bint cholesky(double* G, blas_int width, blas_int stride) noexcept nogil:
    """Replace the upper triangle of G by R with R'R = G, if G is positive definite."""
    cdef blas_int info
    dpotrf("L", &width, G, &stride, &info)
    return info == 0


cdef inline void solve_triangle(
    double* T, blas_int width, blas_int stride, bint upper, bint transposed, double* x
) noexcept nogil:
    """Replace x by the solution of T z = x, or of T'z = x."""
    cdef blas_int step = 1
    cdef char* part = "L"
    cdef char* form = "N"
    if not upper:
        part = "U"
    if not transposed:
        form = "T"
    dtrsv(part, form, "N", &width, T, &stride, x, &step)


cdef inline void factor_lq(
    double* A, blas_int rows, blas_int width, blas_int stride, double* tau, double* work
) noexcept nogil:
    """A = L Q, with Householder vectors right of the diagonal. `work` has 64 cells a row."""
    cdef blas_int info, i, panel = min(rows, 32 if rows > 256 else 8)
    dgeqrt(&width, &rows, &panel, A, &stride, work, &panel, work + panel * rows, &info)
    for i in range(rows):
        tau[i] = work[i * panel + i % panel]


cdef inline void reflect_to_triangle(
    double* A, blas_int rows, blas_int width, blas_int panel, double* blocks, double* work
) noexcept nogil:
    """A = L Q as in `factor_lq`, keeping Q's `blocks`. They and `work` have `panel` cells a row."""
    cdef blas_int info
    dgeqrt(&width, &rows, &panel, A, &width, blocks, &panel, work, &info)


cdef inline void reflect_back(
    double* A, blas_int rows, blas_int width, blas_int panel, double* blocks, double* B,
    blas_int b_rows, blas_int stride, double* work,
) noexcept nogil:
    """Replace B by B Q. `work` has `panel` cells for each row of B."""
    cdef blas_int info
    dgemqrt(
        "L", "N", &width, &b_rows, &rows, &panel, A, &width, blocks, &panel, B, &stride, work,
        &info)


cdef inline blas_int solve_by_svd(
    double* columns, blas_int rows, blas_int width, double* x, double cutoff, double* singular,
    double* work, blas_int work_size, blas_int* integers, bint plain,
) noexcept nogil:
    """Replace x by pinv(A) x for a column-major A. A work_size of -1 asks for the work's sizes.

    It divides and conquers, unless the slower `plain` QR iteration is asked for.
    """
    cdef blas_int one = 1, longer = max(rows, width), rank, info
    if plain:
        dgelss(
            &rows, &width, &one, columns, &rows, x, &longer, singular, &cutoff, &rank, work,
            &work_size, &info)
    else:
        dgelsd(
            &rows, &width, &one, columns, &rows, x, &longer, singular, &cutoff, &rank, work,
            &work_size, integers, &info)
    return info
