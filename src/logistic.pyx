"""Logistic regression with a ridge and a free bias, for every prefix of a trial.

It minimizes the summed log-loss plus ridge / 2 times the squared slopes. Two classes have one row
of weights. More have a row each, under the softmax, and the rows sum to 0. Only the classes that a
prefix holds count, as in scikit-learn.

A Hessian costs as much as many passes over the rows, so it serves only as the starting matrix of
L-BFGS, which corrects it from the gradients. A new size starts from the last one's weights, and
adds just its new rows to the Hessian; that is computed afresh when the steps shrink slowly. With
many classes it is cut down to one block for each, and L-BFGS learns how they interact.

The tolerance on a step keeps the weights within 1e-6 of the best at the usual ridges. Changes of
the loss under 1e-14 of it are the rounding of its sum, so there a step is judged by its slope.

To choose the ridge, each candidate is scored by its log-loss under leave-one-out. One Newton step
predicts that: without row x, its score z becomes z + r h / (1 - h p (1 - p)), where r = p - y and
h = x' H^-1 x (Rad and Maleki, "A scalable estimate of the out-of-sample prediction error via
approximate leave-one-out cross-validation"). With many classes, each uses its own block.
"""
cimport cython
from design cimport CHUNK, Design, begin_trial, open_design, pack_rows, write_weights
from hessian cimport (
    Hessian, Levels, add_rows, clear, divide_by, factor_with, find_leverages, open_hessians,
)
from libc.math cimport INFINITY, fabs, log
from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset
from loops cimport (
    Cells, add_product, combine, inner, largest_magnitude, logistic_loss, softmax_loss, sum_rows,
    times_rows, whole_fours, whole_panels,
)
from runtime cimport scratch, spend


cdef enum:
    HISTORY = 12  # the steps that L-BFGS remembers
    MOST_STEPS = 3000
    MOST_RETREATS = 60  # of one step, each to half its length or less
    COLUMN = CHUNK + 8  # the cells of a chunk's column: an odd number of cache lines

# A fit ends with a step that changes no weight, and no term of a score, by more than this. The
# blocks of many classes can understate a step, so they go further.
cdef double TOLERANCE = 2e-7, BLOCK_TOLERANCE = 2e-8
# A ridge's leave-one-out loss needs only rough weights.
cdef double ROUGH = 1e-3
# The bias of a class that a sample lacks. Its true value is minus infinity, and at this one its
# probability is already exactly 0.
cdef double NEVER = -1000
# The Hessians are computed afresh when a step is more than SLOW times the last, unless the steps
# since they were have moved the scores by less than DRIFT, and so hardly changed them.
cdef double SLOW = 0.3, DRIFT = 1.5
# The classes compete, which gives up to twice the curvature that their own blocks show.
cdef double BLOCK_STEP = 0.75


@cython.final
cdef class Solver:
    cdef list memory
    cdef Design x
    cdef Levels levels
    cdef double* columns  # with many classes, each chunk of rows once more, column by column
    cdef double ridge, loss, drift
    cdef Py_ssize_t classes, present
    cdef Py_ssize_t* slots  # by class: its place among those present, or -1
    # The rows of weights; the cells of one, its features' and then its levels'; and those in use.
    cdef Py_ssize_t outputs, pitch, length
    cdef Py_ssize_t room  # the cells of an array that has one for each row
    cdef double* targets  # -1 or 1, or the slot
    cdef double* scores
    cdef double* residuals
    cdef double* by_row
    cdef double* reach  # by column: the most that a unit of its weight moves a score, or 1
    cdef double* w
    cdef double* gradient
    cdef double* step
    cdef double* start
    cdef double* start_gradient
    cdef double* best
    cdef double* spare
    cdef Hessian* hessians
    cdef Py_ssize_t covered  # the rows that the Hessians hold
    cdef double* moves  # L-BFGS's steps, and the changes of the gradient over them
    cdef double* changes
    cdef double[HISTORY] curvatures
    cdef Py_ssize_t remembered

    def __init__(
        self, const double[:, ::1] matrix, Py_ssize_t n, Py_ssize_t classes, Py_ssize_t levels
    ):
        cdef Py_ssize_t outputs = 1 if classes == 2 else classes
        self.memory, self.classes, self.room = [], classes, whole_panels(n)
        open_design(&self.x, self.memory, &matrix[0, 0], matrix.shape[1], n)
        if classes > 2:
            self.columns = <double*>scratch(self.memory, (n // CHUNK + 1) * self.x.stride * COLUMN)
        self.levels.most = whole_fours(levels)
        self.pitch = self.x.stride + self.levels.most
        cdef Py_ssize_t length = outputs * self.pitch
        self.slots = <Py_ssize_t*>scratch(self.memory, classes + outputs * sizeof(Hessian) // 8)
        self.hessians = <Hessian*>(self.slots + classes)
        open_hessians(self.hessians, outputs, self.memory, &self.x, &self.levels)
        self.targets = <double*>scratch(self.memory, (2 + 2 * outputs) * self.room)
        self.by_row = self.targets + self.room
        self.scores = self.by_row + self.room
        self.residuals = self.scores + outputs * self.room
        self.w = <double*>scratch(self.memory, (8 + 2 * HISTORY) * length)
        self.gradient = self.w + length
        self.step = self.gradient + length
        self.start = self.step + length
        self.start_gradient = self.start + length
        self.best = self.start_gradient + length
        self.spare = self.best + length
        self.reach = self.spare + length
        self.moves = self.reach + length
        self.changes = self.moves + HISTORY * length

    cdef void begin(self, const Py_ssize_t* rows, Py_ssize_t first) noexcept nogil:
        cdef Py_ssize_t k
        begin_trial(&self.x, rows, first)
        self.present = self.levels.count = 0
        for k in range(self.classes):
            self.slots[k] = -1
        for k in range(self.pitch):
            self.reach[k] = 1
        for k in range(self.x.d):  # a slope moves the bias too, once the centring is undone
            self.reach[k + 1] = max(1.0, min(fabs(self.x.centre[k]), 1e4))

    cdef int grow(self, const uint16_t* labels, Py_ssize_t n) except -1 nogil:
        """Take in the rows up to the nth, and say whether they bring a new class."""
        cdef Py_ssize_t i, k, old = self.x.n, known = self.present
        cdef double* reach = self.reach
        cdef const double* row
        pack_rows(&self.x, n)
        for i in range(old, n):
            row = self.x.X + i * self.x.stride
            for k in range(self.x.width):
                reach[k] = max(reach[k], fabs(row[k]))
            for k in range(self.x.stride if self.columns else 0):
                self.chunk_columns(i)[k * COLUMN + i % CHUNK] = row[k]
            if self.levels.most:
                k = self.levels.of_row[i]
                self.levels.count = max(self.levels.count, whole_fours(k + 1))
                reach[self.x.stride + k] = max(reach[self.x.stride + k], self.levels.heights[i])
            if self.slots[labels[i]] < 0:
                self.slots[labels[i]] = self.present
                self.present += 1
        self.outputs = self.present if self.present > 2 else 1
        self.length = (self.outputs - 1) * self.pitch + self.x.stride + self.levels.count
        for i in range(old if self.present == known else 0, n):
            k = self.slots[labels[i]]
            self.targets[i] = k if self.outputs > 1 else 2 * k - 1
        return self.present > known

    cdef inline double* chunk_columns(self, Py_ssize_t i) noexcept nogil:
        return self.columns + i // CHUNK * self.x.stride * COLUMN

    cdef void start_cold(self) noexcept nogil:
        """Start from the best fit without slopes."""
        cdef Py_ssize_t i, pitch = self.pitch
        memset(self.w, 0, self.outputs * pitch * sizeof(double))
        self.covered = 0
        if self.outputs == 1:
            for i in range(self.x.n):
                self.w[0] += self.targets[i] > 0
            self.w[0] = log(self.w[0] / (self.x.n - self.w[0]))
            return
        for i in range(self.x.n):
            self.w[<Py_ssize_t>self.targets[i] * pitch] += 1
        for i in range(self.outputs):
            self.w[i * pitch] = log(self.w[i * pitch])
        self.sum_to_zero(self.w)

    cdef void sum_to_zero(self, double* v) noexcept nogil:
        """Take off what all classes share. It changes no probability, and only adds penalty."""
        cdef Py_ssize_t c, width = self.x.stride + self.levels.count
        cdef double* total = self.spare
        memcpy(total, v, width * sizeof(double))
        for c in range(1, self.outputs):
            combine(total, 1, total, 1, v + c * self.pitch, width)
        for c in range(self.outputs):
            combine(v + c * self.pitch, 1, v + c * self.pitch, -1.0 / self.outputs, total, width)

    cdef void score_chunk(self, double* w, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        """Write the scores of the rows from the ith on."""
        cdef Py_ssize_t c, j, stride = self.x.stride
        cdef Cells weights = Cells(w, self.pitch, 1), out = Cells(self.scores + i, self.room, 1)
        cdef Cells columns
        if self.outputs == 1:
            times_rows(self.x.X + i * stride, count, self.x.width, stride, w, out.at)
        else:
            for c in range(self.outputs):
                memset(out.at + c * self.room, 0, whole_panels(count) * sizeof(double))
            columns = Cells(self.chunk_columns(i), COLUMN, 1)
            add_product(
                &weights, &columns, &out, self.outputs, whole_panels(count), self.x.width, 1)
        for c in range(self.outputs if self.levels.count else 0):
            for j in range(i, i + count):
                self.scores[c * self.room + j] += (
                    self.levels.heights[j] * w[c * self.pitch + stride + self.levels.of_row[j]])

    cdef void add_to_gradient(self, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        """Add the rows from the ith on, each times its residuals."""
        cdef Py_ssize_t c, j, stride = self.x.stride
        cdef Cells residuals = Cells(self.residuals + i, self.room, 1)
        cdef Cells rows = Cells(self.x.X + i * stride, stride, 1)
        cdef Cells out = Cells(self.gradient, self.pitch, 1)
        if self.outputs == 1:
            sum_rows(rows.at, count, self.x.width, stride, residuals.at, out.at)
        else:
            add_product(&residuals, &rows, &out, self.outputs, self.x.width, count, 1)
        for c in range(self.outputs if self.levels.count else 0):
            for j in range(i, i + count):
                out.at[c * self.pitch + stride + self.levels.of_row[j]] += (
                    self.levels.heights[j] * self.residuals[c * self.room + j])

    cdef inline double chunk_loss(self, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        """Turn the scores from row i on into residuals, and sum their losses."""
        if self.outputs == 1:
            return logistic_loss(self.scores + i, self.targets + i, count, self.residuals + i)
        return softmax_loss(
            self.scores + i, self.targets + i, count, self.outputs, self.room, self.residuals + i)

    cdef int evaluate(self) except -1 nogil:
        """Find the loss and its gradient at w, in one pass over the rows."""
        cdef Py_ssize_t c, count, i = 0
        combine(self.gradient, self.ridge, self.w, 0, self.w, self.length)
        for c in range(self.outputs):
            self.gradient[c * self.pitch] = 0
        self.loss = inner(self.gradient, self.w, self.length) / 2
        while i < self.x.n:
            count = min(CHUNK, self.x.n - i)
            self.score_chunk(self.w, i, count)
            self.loss += self.chunk_loss(i, count)
            self.add_to_gradient(i, count)
            spend(&self.x.work, CHUNK * self.outputs * (self.x.width + 20))
            i += CHUNK
        return 0

    cdef int update_hessians(self, bint afresh) except -1 nogil:
        """Add the rows that they lack, or all rows afresh, at the weights last evaluated."""
        cdef Py_ssize_t c, i, first = 0 if afresh else self.covered
        cdef double miss
        for c in range(self.outputs):
            if first == 0:
                clear(self.hessians + c)
            for i in range(first, self.x.n):
                miss = fabs(self.residuals[c * self.room + i])
                self.by_row[i] = miss * (1 - miss)
            add_rows(self.hessians + c, &self.x, &self.levels, first, self.by_row)
            factor_with(self.hessians + c, &self.x, &self.levels, self.ridge)
        self.covered, self.remembered = self.x.n, 0
        if first == 0:
            self.drift = 0
        return 0

    cdef double choose_step(self) noexcept nogil:
        """Apply L-BFGS's two loops to the gradient, and return the size of the step."""
        cdef Py_ssize_t c, j, k, length = self.length, width = self.x.stride + self.levels.count
        cdef Py_ssize_t oldest = max(0, self.remembered - HISTORY)
        cdef double[HISTORY] parts
        cdef double part, size = 0
        cdef double* step = self.step
        combine(step, -1, self.gradient, 0, self.gradient, length)
        for j in range(self.remembered - 1, oldest - 1, -1):
            k = j % HISTORY
            parts[k] = inner(self.moves + k * length, step, length) / self.curvatures[k]
            combine(step, 1, step, -parts[k], self.changes + k * length, length)
        for c in range(self.outputs):
            divide_by(self.hessians + c, &self.x, &self.levels, step + c * self.pitch)
        if self.outputs > 1:
            self.sum_to_zero(step)
            combine(step, BLOCK_STEP, step, 0, step, length)
        for j in range(oldest, self.remembered):
            k = j % HISTORY
            part = inner(self.changes + k * length, step, length) / self.curvatures[k]
            combine(step, 1, step, parts[k] - part, self.moves + k * length, length)
        for c in range(self.outputs):
            for k in range(width):
                self.spare[k] = step[c * self.pitch + k] * self.reach[k]
            part = largest_magnitude(self.spare, width)
            size = max(size, part) if part < INFINITY else INFINITY
        return size

    cdef int advance(self, double slope) except -1 nogil:
        """Take as much of the step as lowers the loss, and return whether any does."""
        cdef Py_ssize_t _, length = self.length, k = self.remembered % HISTORY
        cdef double share = 1, before = self.loss, after, rounding = 1e-14 * (self.loss + self.x.n)
        memcpy(self.start, self.w, length * sizeof(double))
        memcpy(self.start_gradient, self.gradient, length * sizeof(double))
        for _ in range(MOST_RETREATS):
            combine(self.w, 1, self.start, share, self.step, length)
            self.evaluate()
            after = inner(self.gradient, self.step, length)
            if self.loss < before + 1e-4 * share * slope - rounding:
                break
            # Near the end the loss changes by less than its rounding, but its slope still tells.
            if self.loss <= before + rounding and after <= -0.8 * slope:
                break
            share *= max(0.05, min(0.5, slope / (slope - after)))
        else:
            memcpy(self.w, self.start, length * sizeof(double))
            self.evaluate()
            return False
        if after > slope:  # as it is for any convex loss, but for rounding
            combine(self.moves + k * length, share, self.step, 0, self.step, length)
            combine(self.changes + k * length, 1, self.gradient, -1, self.start_gradient, length)
            self.curvatures[k] = share * (after - slope)
            self.remembered += 1
        return True

    cdef int step_moves_a_score(self, double limit) except -1 nogil:
        """A long step along collinear columns moves none."""
        cdef Py_ssize_t c, i = 0
        while i < self.x.n:
            self.score_chunk(self.step, i, min(CHUNK, self.x.n - i))
            spend(&self.x.work, CHUNK * self.outputs * (self.x.width + 20))
            i += CHUNK
        for c in range(self.outputs):
            if not largest_magnitude(self.scores + c * self.room, self.x.n) < limit:
                return True
        return False

    cdef int solve(self, double tolerance) except -1 nogil:
        """Go on from weights that have been evaluated, and return whether they converged."""
        cdef Py_ssize_t _, age = 0, stalls = 0
        cdef Py_ssize_t patience = self.x.width // 16  # a Hessian costs a few times as many passes
        cdef double size, slope, previous = INFINITY, least = INFINITY
        for _ in range(MOST_STEPS):
            size = self.choose_step()
            if size > SLOW * previous and age >= patience and self.drift > DRIFT:
                self.update_hessians(True)
                size, age = self.choose_step(), 0
            if size <= tolerance:
                combine(self.w, 1, self.w, 1, self.step, self.length)
                return True
            if size == INFINITY:
                return False
            slope = inner(self.gradient, self.step, self.length)
            # Scores that still run, for no gain, belong to rows that can be separated.
            if self.ridge == 0 and -slope < 1e-8 and self.step_moves_a_score(0.05):
                return False
            # Where the ridge is lost in rounding, steps can stay large with nothing left to gain.
            stalls = stalls + 1 if size >= least and -slope < 1e-15 * self.loss else 0
            if stalls > 10 + patience or not self.advance(slope):
                return not self.step_moves_a_score(1e-6)
            self.drift += size
            previous, least, age = size, min(least, size), age + 1
        return False

    cdef int fit(self, double ridge, bint roughly) except -1 nogil:
        self.ridge = ridge
        self.evaluate()
        self.update_hessians(False)
        return self.solve(ROUGH if roughly else TOLERANCE if self.outputs == 1 else BLOCK_TOLERANCE)

    cdef double left_out_loss(self) except? -1 nogil:
        """Predict the summed loss of each row under the fit without it."""
        cdef Py_ssize_t c, k, count, i = 0
        cdef double[CHUNK] leverage
        cdef double r, total = 0
        self.evaluate()
        self.update_hessians(True)
        while i < self.x.n:
            count = min(CHUNK, self.x.n - i)
            for c in range(self.outputs):
                find_leverages(self.hessians + c, &self.x, &self.levels, i, count, leverage)
                for k in range(count):
                    r = self.residuals[c * self.room + i + k]
                    self.scores[c * self.room + i + k] += r * leverage[k] / max(
                        1 - leverage[k] * fabs(r) * (1 - fabs(r)), 1e-12)
            total += self.chunk_loss(i, count)
            i += CHUNK
        return total

    cdef double choose_ridge(self, const double[::1] ridges) except -1 nogil:
        """Go down the ridges until two in a row are worse. Leave w at the best, and return it."""
        cdef Py_ssize_t j, best = 0
        cdef double loss, least = INFINITY
        self.start_cold()
        for j in range(ridges.shape[0]):
            self.fit(ridges[j], True)
            loss = self.left_out_loss()
            if loss < least or j == 0:
                best, least = j, loss
                memcpy(self.best, self.w, self.length * sizeof(double))
            elif j == best + 2:
                break
        memcpy(self.w, self.best, self.length * sizeof(double))
        self.covered = 0
        return ridges[best]

    cdef void write(self, double* out, Py_ssize_t width) noexcept nogil:
        """Write a row of weights for each class, or with two classes one row for class 1."""
        cdef Py_ssize_t c, slot
        memset(out, 0, (1 if self.classes == 2 else self.classes) * width * sizeof(double))
        if self.classes == 2 and self.present == 2:
            self.write_row(2 * self.slots[1] - 1, self.w, out, width)
        elif self.classes == 2:
            out[0] = NEVER if self.slots[1] < 0 else -NEVER
        else:
            for c in range(self.classes):
                slot = self.slots[c]
                if slot < 0:
                    out[c * width] = NEVER
                elif self.present == 2:
                    self.write_row(slot - 0.5, self.w, out + c * width, width)
                elif self.present > 2:
                    self.write_row(1, self.w + slot * self.pitch, out + c * width, width)

    cdef void write_row(
        self, double scale, const double* w, double* out, Py_ssize_t width
    ) noexcept nogil:
        cdef Py_ssize_t k
        write_weights(&self.x, scale, w, out)
        for k in range(width - 1 - self.x.d):
            out[1 + self.x.d + k] = scale * w[self.x.stride + k]


def train(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint16_t[:, ::1] labels,
    const Py_ssize_t[::1] sizes, const double[::1] ridges, double[:, :, :, ::1] weights,
    uint8_t[:, :] unfinished, double[:, :] chosen, const Py_ssize_t[::1] levels=None,
    const double[::1] heights=None,
):
    """Fit each prefix of each trial's rows, with the best of the falling `ridges`.

    `weights[trial, size]` has a row for each class, or just one for two classes. A single trial
    may have the `levels` and `heights` of a `Category`, whose weights then follow the features'.
    """
    cdef Py_ssize_t trial, s, count = sizes.shape[0], width = weights.shape[3]
    cdef Solver solver = Solver(
        matrix, sizes[count - 1], max(2, weights.shape[2]), width - 1 - matrix.shape[1])
    cdef bint warm, converged = False
    if levels is not None:
        solver.levels.of_row, solver.levels.heights = &levels[0], &heights[0]
    with nogil:
        for trial in range(rows.shape[0]):
            solver.begin(&rows[trial, 0], sizes[0])
            for s in range(count):
                warm = not solver.grow(&labels[trial, 0], sizes[s]) and converged
                chosen[trial, s] = ridges[0]
                if solver.present == 1:
                    converged = True
                elif ridges.shape[0] > 1:
                    chosen[trial, s] = solver.choose_ridge(ridges)
                    converged = solver.fit(chosen[trial, s], False)
                # The last size's weights can be so sure of a new row that no step mends them.
                elif not (warm and solver.fit(ridges[0], False)):
                    solver.start_cold()
                    converged = solver.fit(ridges[0], False)
                unfinished[trial, s] = not converged
                solver.write(&weights[trial, s, 0, 0], width)
