"""The soft-margin SVM for every prefix of a trial, certified by its duality gap.

It minimizes |v|^2 / 2 + C * sum(max(r, 0)), where r = 1 - y (b + v . x) is a row's shortfall and y
is -1 or 1. The dual gives each row a multiplier a in [0, C], with sum(a y) = 0.

The method is the augmented Lagrangian (Yan and Li, "An efficient augmented Lagrangian method for
support vector machine"). For fixed multipliers and a stiffness s, a row pulls with the force
a + s r, clipped to [0, C]. That rounds the hinge's corner and makes the objective piecewise
quadratic, so Newton's method with a line search ends at its exact minimum. The clipped pulls are
then the new multipliers, and s grows. Unlike an active set, it does not mind repeated rows, or
thousands on the margin. Each size starts from the weights and multipliers of the last.

With u = sum(a y x), the objective exceeds the dual by |v - u|^2 / 2 + sum(C max(r, 0) - a r). No
term of that is negative, so it can be summed to full precision.

Where a range of biases is equally good, it takes the middle one, as LIBSVM does.
"""
cimport cython
from design cimport (
    Design, add_curvature, begin_trial, divide, factor, open_design, pack_rows, score_rows,
    write_weights,
)
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset
from loops cimport (
    Bend, clip_pulls, combine, hinge_bend, inner, largest_magnitude, sum_rows, whole_panels,
)
from runtime cimport dot, scratch


cdef enum:
    MOST_ROUNDS = 60  # of new multipliers
    MOST_STEPS = 500  # of Newton's method in one round
    MOST_PROBES = 60  # of one line search

# The gap, as a share of the objective, at which a fit ends; and the largest at which it counts as
# finished when rounding keeps it from that.
cdef double GOAL = 1e-12, CERTIFIED = 1e-9
# How near the margin the free rows must end, so that scores which should tie do.
cdef double SETTLED = 1e-11
# Rows aim at a margin just beyond 1, or a large C would multiply their rounding into the objective.
cdef double MARGIN = 1 + 2e-13
# The stiffness, in units of C: at first, its growth in a round, and the most that rounding allows.
# Faster growth takes fewer rounds, but more steps in all.
cdef double SOFTEST = 3, GROWTH = 6, STIFFEST = 1e6
# A share so small that the gap cannot tell it from 0.
cdef double UNRESOLVED = 1e-8


@cython.final
cdef class Solver:
    cdef list memory
    cdef Design x
    cdef double C, stiffness
    cdef Py_ssize_t ones
    # By row.
    cdef double* signs
    cdef double* multipliers
    cdef double* pulls  # before they are clipped
    cdef double* scores
    cdef double* moves  # of the margins, by a whole step
    cdef double* forces  # the loss's derivatives by the scores: the clipped pulls, with a sign
    cdef double* free  # 1 where the pull is not clipped
    # By column.
    cdef double* w
    cdef double* gradient
    cdef double* step
    cdef double* best
    cdef double* H  # the free rows' products
    cdef double* T
    cdef double factored  # the stiffness of T, or 0 if H has changed
    cdef bint any_free

    def __init__(self, const double[:, ::1] matrix, Py_ssize_t n, double C):
        cdef Py_ssize_t room = whole_panels(n)
        self.memory, self.C = [], C
        open_design(&self.x, self.memory, &matrix[0, 0], matrix.shape[1], n)
        cdef Py_ssize_t stride = self.x.stride
        self.signs = <double*>scratch(self.memory, 7 * room)
        self.multipliers = self.signs + room
        self.pulls = self.multipliers + room
        self.scores = self.pulls + room
        self.moves = self.scores + room
        self.forces = self.moves + room
        self.free = self.forces + room
        self.w = <double*>scratch(self.memory, (4 + 3 * stride) * stride)
        self.gradient = self.w + stride
        self.step = self.gradient + stride
        self.best = self.step + stride
        self.H = self.best + stride
        self.T = self.H + stride * stride

    cdef void begin(self, const Py_ssize_t* rows, Py_ssize_t first) noexcept nogil:
        begin_trial(&self.x, rows, first)
        memset(self.w, 0, 4 * self.x.stride * sizeof(double))
        self.ones = 0

    cdef int grow(self, const uint8_t* labels, Py_ssize_t n) except -1 nogil:
        cdef Py_ssize_t i
        for i in range(self.x.n, whole_panels(n)):
            self.signs[i] = 2 * labels[i] - 1 if i < n else 0
            self.multipliers[i] = self.pulls[i] = self.free[i] = 0
            self.ones += self.signs[i] > 0
        self.factored = 0
        return pack_rows(&self.x, n)

    cdef bint take_pulls(self) noexcept nogil:
        """Find the gradient, and return whether other rows are free than before."""
        cdef Py_ssize_t n = self.x.n
        cdef bint changed = clip_pulls(self.pulls, self.signs, n, self.C, self.forces, self.free)
        memcpy(self.gradient, self.w, self.x.width * sizeof(double))
        self.gradient[0] = 0
        sum_rows(self.x.X, n, self.x.width, self.x.stride, self.forces, self.gradient)
        if changed:
            self.factored = 0
        return changed

    cdef int choose_step(self) except -1 nogil:
        cdef Py_ssize_t i
        if self.factored == 0:
            memset(self.H, 0, self.x.width * self.x.stride * sizeof(double))
            add_curvature(&self.x, 0, self.x.n, self.free, self.H)
            self.any_free = self.H[0] > 0
            if not self.any_free:  # nothing bends along the bias, so the line search must decide
                self.H[0] = 1
        if self.factored != self.stiffness:
            factor(&self.x, self.H, self.stiffness, 1, self.T)
            self.factored = self.stiffness
        combine(self.step, -1, self.gradient, 0, self.gradient, self.x.width)
        divide(&self.x, self.T, self.step)
        score_rows(&self.x, self.step, self.moves)
        for i in range(whole_panels(self.x.n)):
            self.moves[i] *= self.signs[i]
        return 0

    cdef double search_line(self, double slope) noexcept nogil:
        """Find the share of the step at which the slope, which is piecewise linear, reaches 0."""
        cdef double square = self.squared_slopes(self.step)
        cdef double share = 1, low = 0, high = INFINITY, now
        cdef Py_ssize_t _
        cdef Bend bend
        for _ in range(MOST_PROBES):
            bend = hinge_bend(self.pulls, self.moves, self.x.n, share * self.stiffness, self.C)
            now = slope + share * square + bend.slope
            if fabs(now) <= -0.05 * slope:
                return share
            if now < 0:
                low = share
            else:
                high = share
            share -= now / (square + self.stiffness * bend.curvature)
            if not low < share < high:
                share = 4 * low if high == INFINITY else (low + high) / 2
        return low

    cdef int predict(self) except -1 nogil:
        """Step to the new minimum as if the same rows stayed free. Most of them do."""
        cdef Py_ssize_t i, n = self.x.n
        cdef double excess
        for i in range(n):
            excess = self.scores[i] - MARGIN * self.signs[i]
            self.moves[i] = self.free[i] * self.stiffness * excess
        sum_rows(self.x.X, n, self.x.width, self.x.stride, self.moves, self.gradient)
        self.choose_step()
        combine(self.w, 1, self.w, 1, self.step, self.x.width)
        for i in range(n):
            self.scores[i] += self.moves[i] * self.signs[i]
        return 0

    cdef int minimize(self) except -1 nogil:
        """Minimize the rounded objective, from the scores of w."""
        cdef Py_ssize_t _, i, n = self.x.n
        cdef double slope, share, steepest = 0
        for i in range(n):
            self.pulls[i] = self.multipliers[i] + self.stiffness * (
                MARGIN - self.signs[i] * self.scores[i])
        self.take_pulls()
        for _ in range(MOST_STEPS):
            self.choose_step()
            slope = inner(self.gradient, self.step, self.x.width)
            if not -INFINITY < slope < 0:
                break
            steepest = min(steepest, slope)
            share = self.search_line(slope)
            combine(self.w, 1, self.w, share, self.step, self.x.width)
            combine(self.pulls, 1, self.pulls, -share * self.stiffness, self.moves, whole_panels(n))
            if not self.take_pulls() and share == 1 and self.any_free:
                break  # a whole step within one quadratic piece ends at its minimum
            if share == 0 or slope >= 1e-24 * steepest:  # only rounding is left
                break
        return 0

    cdef double relative_gap(self) noexcept nogil:
        """The objective less the dual's value at the clipped pulls, summed without cancelling."""
        cdef Py_ssize_t i
        cdef double shortfall, hinge, objective = self.squared_slopes(self.w) / 2
        cdef double gap = self.squared_slopes(self.gradient) / 2
        for i in range(self.x.n):
            shortfall = 1 - self.signs[i] * self.scores[i]
            hinge = self.C * max(shortfall, 0.0)
            objective += hinge
            gap += hinge - fabs(self.forces[i]) * shortfall
        # The dual asks that the forces balance. What they lack could be worth this much.
        gap += fabs(self.gradient[0]) * (1 + fabs(self.w[0]))
        return gap / objective

    cdef inline double squared_slopes(self, const double* v) noexcept nogil:
        return dot(v + 1, v + 1, self.x.width - 1)

    cdef bint free_rows_have_settled(self) noexcept nogil:
        """Whether they lie on the margin. The gap hardly sees one with next to no pull."""
        cdef Py_ssize_t i
        for i in range(self.x.n):
            if self.free[i] * fabs(MARGIN - self.signs[i] * self.scores[i]) > SETTLED:
                return False
        return True

    cdef int solve(self) except -1 nogil:
        """Reach the optimum for the rows taken in, and return whether the gap certifies it."""
        cdef Py_ssize_t _, i, stalls = 0
        cdef double gap, least = INFINITY
        self.stiffness = SOFTEST * min(self.C, 100.0)  # a huge C often stands for a hard margin
        memcpy(self.best, self.w, self.x.width * sizeof(double))
        score_rows(&self.x, self.w, self.scores)
        for _ in range(MOST_ROUNDS):
            self.minimize()
            score_rows(&self.x, self.w, self.scores)
            for i in range(self.x.n):
                self.multipliers[i] = fabs(self.forces[i])
            gap = self.relative_gap()
            stalls = stalls + 1 if gap > least / 2 else 0
            if gap < max(least, GOAL):
                least = gap
                memcpy(self.best, self.w, self.x.width * sizeof(double))
            if least <= CERTIFIED and stalls > 1:
                break
            if least <= GOAL and self.free_rows_have_settled():
                break
            self.stiffness = min(GROWTH * self.stiffness, STIFFEST * max(self.C, 1.0))
            self.predict()
        memcpy(self.w, self.best, self.x.width * sizeof(double))
        return least <= CERTIFIED

    cdef bint is_flat(self) noexcept nogil:
        """Whether the slopes are truly 0, as for a rare class, so that only noise would rank rows.

        They then move no score, and are what is left of far larger terms.
        """
        cdef Py_ssize_t i
        cdef double terms = 0
        if largest_magnitude(self.scores, self.x.n) > UNRESOLVED:
            return False
        for i in range(self.x.n):
            terms += self.multipliers[i] * sqrt(self.squared_slopes(self.x.X + i * self.x.stride))
        return sqrt(self.squared_slopes(self.w)) <= sqrt(UNRESOLVED) * terms

    cdef int write(self, double* out) except -1 nogil:
        """Write the weights, with the middle one of the best biases."""
        cdef Py_ssize_t i, n = self.x.n
        cdef double low = -INFINITY, high = INFINITY, on_margin
        cdef double rounding = UNRESOLVED * largest_magnitude(self.multipliers, n)
        cdef bint pulls, may_pull_more
        memcpy(self.step, self.w, self.x.stride * sizeof(double))
        self.step[0] = 0
        score_rows(&self.x, self.step, self.scores)
        if self.is_flat():
            memset(out, 0, (self.x.d + 1) * sizeof(double))
            out[0] = (2 * self.ones > n) - (2 * self.ones < n)
            return 0
        # A row that pulls is not beyond its margin, and one that could pull more is not short.
        for i in range(n):
            on_margin = self.signs[i] - self.scores[i]
            pulls = self.multipliers[i] > rounding
            may_pull_more = self.multipliers[i] < self.C - rounding
            if (may_pull_more if self.signs[i] > 0 else pulls):
                low = max(low, on_margin)
            if (pulls if self.signs[i] > 0 else may_pull_more):
                high = min(high, on_margin)
        self.step[0] = (low + high) / 2 if UNRESOLVED < high - low < INFINITY else self.w[0]
        write_weights(&self.x, 1, self.step, out)
        return 0


def train(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint8_t[:, ::1] labels,
    const Py_ssize_t[::1] sizes, double C, double[:, :, :, ::1] weights, uint8_t[:, :] unfinished,
    double[:, ::1] multipliers=None,
):
    """Fit each prefix of each trial's rows. `multipliers` gets those of each last fit."""
    cdef Py_ssize_t trial, s, count = sizes.shape[0]
    cdef Solver solver = Solver(matrix, sizes[count - 1], C)
    cdef bint keeps = multipliers is not None
    with nogil:
        for trial in range(rows.shape[0]):
            solver.begin(&rows[trial, 0], sizes[0])
            for s in range(count):
                solver.grow(&labels[trial, 0], sizes[s])
                unfinished[trial, s] = 0 < solver.ones < sizes[s] and not solver.solve()
                solver.write(&weights[trial, s, 0, 0])
            if keeps:
                memcpy(&multipliers[trial, 0], solver.multipliers, solver.x.n * sizeof(double))
