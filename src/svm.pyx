"""The exact hard-margin SVM, by Goldfarb and Idnani's dual active-set method.

The slopes v minimize |v|^2 subject to v . (p - q) >= 2 for every p of class 1 and q of class 0.
Each step adds the most violated pair and drops pairs whose multiplier reaches zero. The solution
is unique, so each prefix of a trial starts from the one before. In the plane a step has a closed
form, which saves a fifth of a sweep.

The tolerances follow `reach`, the size of a score's terms, since eps times that is its rounding. A
pair is violated beyond 8 such roundings, and more once steps stop lengthening v. A row is on the
margin within 64 of them, plus 1e-9 for inputs that were rounded themselves. A margin under 100
roundings counts as none.
"""
cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, frexp, ldexp, sqrt
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy
from loops cimport PANEL, Lowest, count_at_most, panel_row, score_panels, whole_panels
from runtime cimport add_scaled, dot, scratch, spend


# The active pairs' differences N = R'Q, where the rows of Q are orthonormal.
ctypedef struct ActiveSet:
    Py_ssize_t count, capacity
    double* N
    double* Q
    double* R  # column j starts at j * capacity
    double* inverses  # of R's diagonal
    double* multipliers
    double* shift  # scratch, a cell for each pair
    double* v
    double reach  # the largest sum of |v_k N_jk|, which sets the rounding of a score


cdef inline double orthogonalize(ActiveSet* a, Py_ssize_t d) noexcept nogil:
    """Split the candidate, row `count` of N, over Q; return the squared length of the rest."""
    cdef double* rest = a.Q + a.count * d
    cdef double* column = a.R + a.count * a.capacity
    cdef Py_ssize_t j, _
    cdef double part, before, after
    for j in range(d):
        rest[j] = a.N[a.count * d + j]
    for j in range(a.count):
        column[j] = 0
    after = dot(rest, rest, d)
    for _ in range(6):  # columns on very different scales can need more than two rounds
        for j in range(a.count):
            part = dot(a.Q + j * d, rest, d)
            column[j] += part
            add_scaled(rest, -part, a.Q + j * d, d)
        if a.count == d:
            return 0
        before, after = after, dot(rest, rest, d)
        if after >= 0.01 * before:
            return after
    return 0


cdef inline void rotate(double* x, double* y, double cosine, double sine) noexcept nogil:
    x[0], y[0] = cosine * x[0] + sine * y[0], cosine * y[0] - sine * x[0]


cdef inline void drop(ActiveSet* a, Py_ssize_t d, Py_ssize_t gone) noexcept nogil:
    """Remove a pair, move the later ones and the candidate up, and restore R by rotations."""
    cdef Py_ssize_t j, k
    cdef double* column
    cdef double cosine, sine
    for j in range(gone, a.count):
        a.multipliers[j] = a.multipliers[j + 1]
        for k in range(d):
            a.N[j * d + k] = a.N[(j + 1) * d + k]
    a.count -= 1
    for j in range(gone, a.count):
        column = a.R + (j + 1) * a.capacity
        a.inverses[j] = 1 / sqrt(column[j] * column[j] + column[j + 1] * column[j + 1])
        cosine, sine = column[j] * a.inverses[j], column[j + 1] * a.inverses[j]
        for k in range(a.count - j):
            rotate(column + k * a.capacity + j, column + k * a.capacity + j + 1, cosine, sine)
        for k in range(d):
            rotate(a.Q + j * d + k, a.Q + (j + 1) * d + k, cosine, sine)
        for k in range(j + 1):
            a.R[j * a.capacity + k] = column[k]


cdef inline bint admit(ActiveSet* a, Py_ssize_t d, double violation) noexcept nogil:
    """Make the candidate active. False means that the constraints contradict each other."""
    cdef Py_ssize_t j, blocking
    cdef double rest, step, length
    a.multipliers[a.count] = 0
    while True:
        rest = orthogonalize(a, d)
        for j in range(a.count):
            a.shift[j] = a.R[a.count * a.capacity + j]
        for j in range(a.count - 1, -1, -1):
            a.shift[j] *= a.inverses[j]
            add_scaled(a.shift, -a.shift[j], a.R + j * a.capacity, j)
        step = violation / rest if rest > 0 else INFINITY
        blocking = -1
        for j in range(a.count):
            if a.shift[j] > 0 and a.multipliers[j] < step * a.shift[j]:
                step, blocking = a.multipliers[j] / a.shift[j], j
        if step == INFINITY:
            return False
        for j in range(a.count):
            a.multipliers[j] = max(a.multipliers[j] - step * a.shift[j], 0.0)
        a.multipliers[a.count] += step
        if blocking < 0:
            break
        violation = max(violation - step * rest, 0.0)
        drop(a, d, blocking)
    length = sqrt(rest)
    a.R[a.count * a.capacity + a.count] = length
    a.inverses[a.count] = 1 / length
    for j in range(d):
        a.Q[a.count * d + j] *= a.inverses[a.count]
    a.count += 1
    return a.count < a.capacity


cdef inline void solve_slopes(ActiveSet* a, Py_ssize_t d) noexcept nogil:
    """Solve N v = 2 afresh, so that no step's rounding outlives it, and refine if need be."""
    cdef Py_ssize_t j, k, _
    cdef double reach, worst
    for k in range(d):
        a.v[k] = 0
    for j in range(a.count):
        a.shift[j] = 2
    for _ in range(3):
        for j in range(a.count):
            a.shift[j] = (a.shift[j] - dot(a.R + j * a.capacity, a.shift, j)) * a.inverses[j]
            add_scaled(a.v, a.shift[j], a.Q + j * d, d)
        a.reach = worst = 0
        for j in range(a.count):
            a.shift[j] = 2 - dot(a.N + j * d, a.v, d)
            reach = 0
            for k in range(d):
                reach += fabs(a.v[k] * a.N[j * d + k])
            a.reach, worst = max(reach, a.reach), max(fabs(a.shift[j]), worst)
        if worst <= 2 * DBL_EPSILON * a.reach:
            break


cdef inline void step_in_plane(ActiveSet* a) noexcept nogil:
    """Do as `admit` and `solve_slopes` do, in a closed form that needs neither Q nor R.

    The optimum lies on the candidate c's line, v . c = 2: at the foot of the normal, or where the
    old pair that pushes it farthest from there allows. If another old pair forbids that point,
    the constraints contradict each other, and a violation remains that no later step removes.
    """
    cdef double cx = a.N[2 * a.count], cy = a.N[2 * a.count + 1], vx = cx, vy = cy
    cdef double x, y, push, turn, hardest = 0, its_turn = 1, scale
    cdef Py_ssize_t j, partner = -1
    for j in range(min(a.count, 2)):  # it is never more, and saying so unrolls the loop
        x, y = a.N[2 * j] - cx, a.N[2 * j + 1] - cy
        push, turn = -(cx * x + cy * y), fabs(cx * y - cy * x)
        if push > 0 and push * its_turn > hardest * turn:
            hardest, its_turn, partner, vx, vy = push, turn, j, y, -x
    scale = 2 / (vx * cx + vy * cy)
    a.v[0] = vx = vx * scale
    a.v[1] = vy = vy * scale
    a.reach = fabs(vx * cx) + fabs(vy * cy)
    a.count = partner >= 0
    if a.count:
        a.N[0], a.N[1] = a.N[2 * partner], a.N[2 * partner + 1]
        a.reach = max(a.reach, fabs(vx * a.N[0]) + fabs(vy * a.N[1]))
    a.N[2 * a.count], a.N[2 * a.count + 1] = cx, cy
    a.count += 1


@cython.final
cdef class Solver:
    cdef list memory
    cdef ActiveSet active
    cdef Py_ssize_t d, n
    cdef const double* matrix
    cdef const Py_ssize_t* rows
    cdef const uint8_t* labels
    cdef const double* centre  # one of the rows
    cdef double unit  # a power of two that brings the data near 1
    # By class: the centred rows (negated for class 0), their places in the trial, their scores.
    cdef double* panels[2]
    cdef Py_ssize_t* members[2]
    cdef double* scores[2]
    cdef Py_ssize_t[2] count
    cdef Lowest[2] lowest
    cdef Py_ssize_t* ones_before
    cdef double work

    def __init__(self, Py_ssize_t n, Py_ssize_t d):
        cdef Py_ssize_t label, capacity = min(d, n) + 1, padded = whole_panels(n)
        self.memory = []
        self.d, self.n = d, n
        self.active.capacity = capacity
        self.active.N = <double*>scratch(self.memory, capacity * (2 * d + capacity + 3) + d)
        self.active.Q = self.active.N + capacity * d
        self.active.R = self.active.Q + capacity * d
        self.active.inverses = self.active.R + capacity * capacity
        self.active.multipliers = self.active.inverses + capacity
        self.active.shift = self.active.multipliers + capacity
        self.active.v = self.active.shift + capacity
        self.ones_before = <Py_ssize_t*>scratch(self.memory, n + 1)
        for label in range(2):
            self.panels[label] = <double*>scratch(self.memory, padded * (d + 2))
            self.scores[label] = self.panels[label] + padded * d
            self.members[label] = <Py_ssize_t*>(self.scores[label] + padded)

    cdef inline const double* row(self, Py_ssize_t i) noexcept nogil:
        return self.matrix + self.rows[i] * self.d

    cdef inline const double* nearest(self, int label) noexcept nogil:
        return self.row(self.members[label][self.lowest[label].place])

    cdef inline void pack(self, Py_ssize_t d) noexcept nogil:
        cdef Py_ssize_t i, k, label, place, ones = 0
        cdef double[2] factor = [-self.unit, self.unit]
        cdef const double* x
        cdef double* to
        for i in range(self.n):
            label, x = self.labels[i], self.matrix + self.rows[i] * d
            place = i - ones + label * (2 * ones - i)
            to = panel_row(self.panels[label], place, d)
            for k in range(d):
                to[k * PANEL] = factor[label] * (x[k] - self.centre[k])
            self.members[label][place] = i
            ones += label
            self.ones_before[i + 1] = ones

    cdef void centre_on(self, const double* centre) noexcept nogil:
        self.centre = centre
        if self.d == 2:  # lets the compiler unroll the plane
            self.pack(2)
        else:
            self.pack(self.d)

    cdef void begin(self, const Py_ssize_t* rows, const uint8_t* labels) noexcept nogil:
        cdef Py_ssize_t i = 0, k
        cdef double spread = 0
        cdef int exponent
        self.rows, self.labels = rows, labels
        while i < self.n - 1 and labels[i] == labels[0]:
            i += 1
        for k in range(self.d):
            spread = max(spread, fabs(self.row(i)[k] - self.row(0)[k]))
            self.active.v[k] = 0
        frexp(spread, &exponent)
        self.unit = ldexp(1, min(-exponent, 1000))
        self.active.count = self.count[0] = self.count[1] = 0
        self.active.reach = 0
        self.centre_on(self.row(0))

    cdef inline double slack(self) noexcept nogil:
        """How far from the margin a row may score and still count as lying on it."""
        return 1e-9 + 64 * DBL_EPSILON * self.active.reach

    cdef inline bint grow(self, Py_ssize_t n) noexcept nogil:
        """Take in the first n rows, and say whether a new one reaches the margin."""
        cdef Py_ssize_t label, old
        cdef bint reached = self.active.count == 0
        for label in range(2):
            old = self.count[label]
            self.count[label] = self.ones_before[n] if label else n - self.ones_before[n]
            if not reached:
                reached = score_panels(
                    self.panels[label], old, self.count[label], self.d, self.active.v,
                    self.scores[label],
                ).value <= self.lowest[label].value + self.slack()
        return reached

    cdef inline int solve(self, Py_ssize_t d) except -1 nogil:
        """Reach the optimum for the rows taken in, or return False if there is none."""
        cdef ActiveSet* a = &self.active
        cdef Py_ssize_t label, k
        cdef double tolerance = 8 * DBL_EPSILON, violation, offset, before
        cdef const double* p
        cdef const double* q
        cdef double* candidate
        while True:
            for label in range(2):
                self.lowest[label] = score_panels(
                    self.panels[label], 0, self.count[label], d, a.v, self.scores[label])
            spend(&self.work, (self.count[0] + self.count[1] + 20 * a.count + 50) * d)
            p, q, candidate = self.nearest(1), self.nearest(0), a.N + a.count * d
            violation, offset = 2, 0
            for k in range(d):
                candidate[k] = (p[k] - q[k]) * self.unit
                violation -= a.v[k] * candidate[k]
                offset += fabs(a.v[k] * (p[k] - self.centre[k]))
            if violation > tolerance * a.reach:
                before = dot(a.v, a.v, d)
                if d == 2:
                    step_in_plane(a)
                elif admit(a, d, violation):
                    solve_slopes(a, d)
                else:
                    return False
                if not a.reach * DBL_EPSILON < 0.01:
                    return False
                if dot(a.v, a.v, d) <= before:  # only rounding is left: do not cycle on it
                    tolerance *= 2
            elif offset * self.unit > 64 * a.reach and tolerance < 1e-12:
                self.centre_on(p)  # the centre was an outlier, and blurred the scores
                tolerance *= 2
            else:
                return violation < 0.5

    cdef inline Py_ssize_t write(self, double* w) noexcept nogil:
        """Write the weights, and return the number of rows on the margin."""
        cdef Py_ssize_t k, label, total = 0
        for k in range(self.d):
            w[k + 1] = self.active.v[k] * self.unit
        w[0] = (self.lowest[0].value - self.lowest[1].value) / 2 - dot(w + 1, self.centre, self.d)
        for label in range(2):
            total += count_at_most(
                self.scores[label], self.count[label], self.lowest[label].value + self.slack())
        return total

    cdef void mark_margin(self, uint8_t* out) noexcept nogil:
        cdef Py_ssize_t label, i
        for label in range(2):
            for i in range(self.count[label]):
                out[self.members[label][i]] = (
                    self.scores[label][i] <= self.lowest[label].value + self.slack())


def train(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint8_t[:, ::1] labels,
    const Py_ssize_t[::1] sizes, double[:, :, ::1] weights, int64_t[:, ::1] support,
    uint8_t[:, ::1] on_margin=None,
):
    """Train on each prefix of each trial's rows, and count the rows that fix each solution.

    Returns None, or (trial, size) for the first prefix that cannot be separated. `on_margin`
    marks the rows on the margin of each trial's last fit.
    """
    cdef Py_ssize_t trial, s, k, d = matrix.shape[1]
    cdef Solver solver = Solver(sizes[sizes.shape[0] - 1], d)
    cdef bint changed, marks = on_margin is not None
    solver.matrix = &matrix[0, 0]
    with nogil:
        for trial in range(rows.shape[0]):
            solver.begin(&rows[trial, 0], &labels[trial, 0])
            for s in range(sizes.shape[0]):
                changed = solver.grow(sizes[s])
                if solver.count[0] == 0 or solver.count[1] == 0:
                    weights[trial, s, 0] = 1 if solver.count[1] else -1
                    for k in range(d):
                        weights[trial, s, k + 1] = 0
                    support[trial, s] = 1
                elif not changed:
                    memcpy(&weights[trial, s, 0], &weights[trial, s - 1, 0], 8 * (d + 1))
                    support[trial, s] = support[trial, s - 1]
                elif solver.solve(2) if d == 2 else solver.solve(d):
                    support[trial, s] = solver.write(&weights[trial, s, 0])
                else:
                    with gil:
                        return trial, sizes[s]
            if marks and solver.count[0] and solver.count[1]:
                solver.mark_margin(&on_margin[trial, 0])
