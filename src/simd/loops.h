/* The vector loops. Each is compiled for every path, and FASTEST(name) picks one at run time. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* A panel holds PANEL rows column by column, so that one vector spans several rows. */
#define PANEL 8

typedef struct { double value; ptrdiff_t place; } Lowest;

/* `length` monomials from `column` on: those from `source` on, times one input. */
typedef struct { ptrdiff_t column, source, input, length; } Run;

/* A directed edge of one of the two polygons into which a target cuts the square. */
typedef struct { double x0, y0, x1, y1; int label; } Edge;

typedef enum { SEPARATED, PAUSED, STRAYED } Outcome;
typedef struct { ptrdiff_t next_row; int64_t updates, rows_read; } Progress;

/* The vectors across a team of perceptrons, which has one in each lane. */
#define TEAM_VECTORS 3
#define LARGEST_TEAM (TEAM_VECTORS * PANEL) /* no vector is longer than a panel */

/* The slope and the curvature of a function along a line. */
typedef struct { double slope, curvature; } Bend;

/* A matrix, with the steps from a cell to the one below it and to the one beside it. */
typedef struct { void *at; ptrdiff_t down, across; } Cells;

#define LOOP(type, name, ...) \
    type name##_baseline(__VA_ARGS__), name##_avx2(__VA_ARGS__), name##_avx512(__VA_ARGS__)

LOOP(double, largest_magnitude, const double *values, ptrdiff_t count);
LOOP(void, monomial_rows, const double *X, ptrdiff_t rows, ptrdiff_t inputs, const Run *runs,
     ptrdiff_t run_count, ptrdiff_t width, double *out);
LOOP(void, imq_rows, const double *X, ptrdiff_t rows, ptrdiff_t inputs, const double *panels,
     ptrdiff_t centres, double *out);
LOOP(void, error_areas, const double *weights, ptrdiff_t count, const Edge *edges,
     int edge_count, double *out);
LOOP(Lowest, score_panels, const double *panels, ptrdiff_t start, ptrdiff_t stop,
     ptrdiff_t width, const double *w, double *scores);
LOOP(ptrdiff_t, count_at_most, const double *scores, ptrdiff_t count, double limit);
LOOP(Outcome, perceptron_passes, const double *panels, ptrdiff_t rows, ptrdiff_t width,
     double *w, const double *anchor, double radius, int64_t update_limit, Progress *progress);
LOOP(void, team_pass, const double *rows, ptrdiff_t count, double *w, int64_t *mistakes);
LOOP(void, fill_uniform, const uint64_t *address, uint64_t trial, double *out, ptrdiff_t count);
LOOP(void, copy_and_square, const double *row, ptrdiff_t count, double *to, double *squares);
LOOP(void, back_substitute, const double *R, ptrdiff_t size, ptrdiff_t stride, double *x);
LOOP(void, score_by_columns, const double *const *rows, ptrdiff_t count, ptrdiff_t inputs,
     const double *weights, ptrdiff_t columns, ptrdiff_t stride, double *scores);
LOOP(double, absorb_rows, double *R, double *added, ptrdiff_t rows, ptrdiff_t width,
     ptrdiff_t stride, double negligible);
LOOP(void, factor_few_rows, double *A, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
     double *tau, double *v);
LOOP(Lowest, glide, double *height, double *speed, const double *overlap, ptrdiff_t walls,
     double cosine, double sine, double kick);

LOOP(double, inner, const double *a, const double *b, ptrdiff_t width);
LOOP(void, combine, double *out, double p, const double *a, double q, const double *b,
     ptrdiff_t width);
LOOP(void, times_rows, const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
     const double *w, double *out);
LOOP(void, sum_rows, const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
     const double *factors, double *out);
LOOP(void, add_product, const Cells *A, const Cells *B, const Cells *out, ptrdiff_t rows,
     ptrdiff_t columns, ptrdiff_t depth, double sign);
LOOP(void, add_single_product, const Cells *A, const Cells *B, const Cells *out, ptrdiff_t rows,
     ptrdiff_t columns, ptrdiff_t depth);
LOOP(void, add_single_scores, const float *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
     const float *w, double *out);
LOOP(void, add_squares, double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride, double sign,
     double *H);
LOOP(void, eliminate, const double *H, ptrdiff_t width, ptrdiff_t stride, double scale,
     double ridge, ptrdiff_t j, double *T);
LOOP(double, logistic_loss, const double *scores, const double *signs, ptrdiff_t count,
     double *residuals);
LOOP(double, softmax_loss, const double *scores, const double *codes, ptrdiff_t count,
     ptrdiff_t classes, ptrdiff_t stride, double *residuals);
LOOP(int, clip_pulls, const double *pulls, const double *signs, ptrdiff_t count, double limit,
     double *forces, double *marks);
LOOP(Bend, hinge_bend, const double *pulls, const double *moves, ptrdiff_t count, double shift,
     double limit);
LOOP(int64_t, count_below, const double *values, ptrdiff_t count, const double *marks,
     ptrdiff_t mark_count);

typedef enum { BASELINE, AVX2, AVX512 } Path;

#ifdef HAVE_X86_PATHS
/* The widest path that the processor has, and that VCFAST_LOOPS allows. */
Path find_path(void);

static inline Path chosen_path(void) {
    static _Atomic int path = -1;
    if (path < 0) path = find_path();
    return path;
}
#define FASTEST(name) \
    (chosen_path() == AVX512 ? name##_avx512 \
     : chosen_path() == AVX2 ? name##_avx2 : name##_baseline)
#else
#define chosen_path() BASELINE
#define FASTEST(name) name##_baseline
#endif

#define team_size() (TEAM_VECTORS * 2 << chosen_path())
