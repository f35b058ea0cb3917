# The vector loops of simd/, and the panels in which they read rows.
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int64_t, uint64_t


cdef extern from "simd/loops.h" nogil:
    enum: PANEL, LARGEST_TEAM

    ctypedef struct Lowest:
        double value
        ptrdiff_t place

    ctypedef struct Run:
        ptrdiff_t column, source, input, length

    ctypedef struct Edge:
        double x0, y0, x1, y1
        int label

    ctypedef enum Outcome:
        SEPARATED, PAUSED, STRAYED

    ctypedef struct Progress:
        ptrdiff_t next_row
        int64_t updates, rows_read

    ctypedef struct Bend:
        double slope, curvature

    ctypedef struct Cells:
        void* at
        ptrdiff_t down, across

    int chosen_path()
    int team_size()
    double largest_magnitude "FASTEST(largest_magnitude)"(const double* values, ptrdiff_t count)
    void monomial_rows "FASTEST(monomial_rows)"(
        const double* X, ptrdiff_t rows, ptrdiff_t inputs, const Run* runs, ptrdiff_t run_count,
        ptrdiff_t width, double* out)
    void imq_rows "FASTEST(imq_rows)"(
        const double* X, ptrdiff_t rows, ptrdiff_t inputs, const double* panels,
        ptrdiff_t centres, double* out)
    void error_areas "FASTEST(error_areas)"(
        const double* weights, ptrdiff_t count, const Edge* edges, int edge_count, double* out)
    Lowest score_panels "FASTEST(score_panels)"(
        const double* panels, ptrdiff_t start, ptrdiff_t stop, ptrdiff_t width, const double* w,
        double* scores)
    ptrdiff_t count_at_most "FASTEST(count_at_most)"(
        const double* scores, ptrdiff_t count, double limit)
    Outcome perceptron_passes "FASTEST(perceptron_passes)"(
        const double* panels, ptrdiff_t rows, ptrdiff_t width, double* w, const double* anchor,
        double radius, int64_t update_limit, Progress* progress)
    void team_pass "FASTEST(team_pass)"(
        const double* rows, ptrdiff_t count, double* w, int64_t* mistakes)
    void fill_uniform "FASTEST(fill_uniform)"(
        const uint64_t* address, uint64_t trial, double* out, ptrdiff_t count)
    void copy_and_square "FASTEST(copy_and_square)"(
        const double* row, ptrdiff_t count, double* to, double* squares)
    void back_substitute "FASTEST(back_substitute)"(
        const double* R, ptrdiff_t size, ptrdiff_t stride, double* x)
    void score_by_columns "FASTEST(score_by_columns)"(
        const double** rows, ptrdiff_t count, ptrdiff_t inputs, const double* weights,
        ptrdiff_t columns, ptrdiff_t stride, double* scores)
    double absorb_rows "FASTEST(absorb_rows)"(
        double* R, double* added, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
        double negligible)
    void factor_few_rows "FASTEST(factor_few_rows)"(
        double* A, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, double* tau, double* v)
    Lowest glide "FASTEST(glide)"(
        double* height, double* speed, const double* overlap, ptrdiff_t walls, double cosine,
        double sine, double kick)

    double inner "FASTEST(inner)"(const double* a, const double* b, ptrdiff_t width)
    void combine "FASTEST(combine)"(
        double* out, double p, const double* a, double q, const double* b, ptrdiff_t width)
    void times_rows "FASTEST(times_rows)"(
        const double* X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, const double* w,
        double* out)
    void sum_rows "FASTEST(sum_rows)"(
        const double* X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, const double* factors,
        double* out)
    void add_product "FASTEST(add_product)"(
        const Cells* A, const Cells* B, const Cells* out, ptrdiff_t rows, ptrdiff_t columns,
        ptrdiff_t depth, double sign)
    void add_single_product "FASTEST(add_single_product)"(
        const Cells* A, const Cells* B, const Cells* out, ptrdiff_t rows, ptrdiff_t columns,
        ptrdiff_t depth)
    void add_single_scores "FASTEST(add_single_scores)"(
        const float* X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, const float* w,
        double* out)
    void add_squares "FASTEST(add_squares)"(
        double* X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, double sign, double* H)
    void eliminate "FASTEST(eliminate)"(
        const double* H, ptrdiff_t width, ptrdiff_t stride, double scale, double ridge,
        ptrdiff_t j, double* T)
    double logistic_loss "FASTEST(logistic_loss)"(
        const double* scores, const double* signs, ptrdiff_t count, double* residuals)
    double softmax_loss "FASTEST(softmax_loss)"(
        const double* scores, const double* codes, ptrdiff_t count, ptrdiff_t classes,
        ptrdiff_t stride, double* residuals)
    bint clip_pulls "FASTEST(clip_pulls)"(
        const double* pulls, const double* signs, ptrdiff_t count, double limit, double* forces,
        double* marks)
    Bend hinge_bend "FASTEST(hinge_bend)"(
        const double* pulls, const double* moves, ptrdiff_t count, double shift, double limit)
    int64_t count_below "FASTEST(count_below)"(
        const double* values, ptrdiff_t count, const double* marks, ptrdiff_t mark_count)


cdef inline Py_ssize_t whole_fours(Py_ssize_t count) noexcept nogil:
    """A width that simd/dense.c takes."""
    return (count + 3) & -4


cdef inline Py_ssize_t whole_panels(Py_ssize_t rows) noexcept nogil:
    """Room for whole panels, and so for whole vectors on every path."""
    return (rows + PANEL - 1) & -PANEL


cdef inline double* panel_row(double* panels, Py_ssize_t row, Py_ssize_t width) noexcept nogil:
    """The row's first entry; the others follow at steps of PANEL."""
    return panels + (row & -PANEL) * width + (row & (PANEL - 1))
