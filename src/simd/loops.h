/* The vector loops. Each exists twice; FASTEST(name) picks at run time. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* A panel holds PANEL rows column by column, so that one vector spans several rows. */
#define PANEL 8

typedef struct { double value; ptrdiff_t place; } Lowest;

/* `length` monomials from `column` on: those from `source` on, times one input. */
typedef struct { ptrdiff_t column, source, input, length; } Run;

/* A directed edge of one of the two polygons into which a target cuts the square. */
typedef struct { double x0, y0, x1, y1; int label; } Edge;

typedef enum { SEPARATED, PAUSED, STRAYED } Outcome;
typedef struct { ptrdiff_t next_row; int64_t updates, rows_read; } Progress;

/* The slope and the curvature of a function along a line. */
typedef struct { double slope, curvature; } Bend;

#define LOOP(type, name, ...) type name##_portable(__VA_ARGS__); type name##_avx2(__VA_ARGS__)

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
LOOP(void, absorb_rows, double *R, double *added, ptrdiff_t rows, ptrdiff_t width,
     ptrdiff_t stride);
LOOP(Lowest, glide, double *height, double *speed, const double *overlap, ptrdiff_t walls,
     double cosine, double sine, double kick);

LOOP(double, inner, const double *a, const double *b, ptrdiff_t width);
LOOP(void, combine, double *out, double p, const double *a, double q, const double *b,
     ptrdiff_t width);
LOOP(void, times_rows, const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
     const double *w, double *out);
LOOP(void, sum_rows, const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
     const double *factors, double *out);
LOOP(void, add_squares, const double *X, ptrdiff_t rows, ptrdiff_t width, ptrdiff_t stride,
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

#ifdef HAVE_AVX2
static int use_avx2(void) {
    static _Atomic int answer = -1;
    if (answer < 0)
        answer = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                 !getenv("VCFAST_PORTABLE");
    return answer;
}
#define FASTEST(name) (use_avx2() ? name##_avx2 : name##_portable)
#else
#define use_avx2() 0
#define FASTEST(name) name##_portable
#endif
