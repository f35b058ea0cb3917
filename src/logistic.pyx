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

On a large sample most passes are quick ones, which find in single precision how the scores and the
gradient have changed. They err in proportion to the steps since the last exact pass, so a fit ends
only within 100 tolerances of one. If they make no headway, exact passes take over.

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
    combine, inner, largest_magnitude, logistic_loss, softmax_loss, whole_fours, whole_panels,
)
from passes cimport (
    Passes, add_rows_times, add_scores, copy_row, open_singles, take_weights, write_scores,
)
from runtime cimport scratch, spend


cdef enum:
    HISTORY = 12  # the steps that L-BFGS remembers
    MOST_STEPS = 3000
    MOST_RETREATS = 60  # of one step, each to half its length or less
    MOST_QUICK_STEPS = 100
    # Single precision pays from this many features on, and this many products in a pass.
    QUICK_WIDTH = 24
    QUICK_WORK = 100000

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
# With quick passes, a Hessian leaves out the rows with under this share of the mean curvature.
cdef double FAINT = 0.1
# Quick passes serve until a step is this share of all those since the last exact pass, and only for
# features below the limit.
cdef double TRUSTED = 1e-4, QUICK_LIMIT = 1e6


cdef inline bint is_large(Py_ssize_t n, Py_ssize_t width, Py_ssize_t outputs) noexcept nogil:
    return width >= QUICK_WIDTH and n * width * outputs * outputs >= QUICK_WORK


@cython.final
cdef class Solver:
    cdef list memory
    cdef Design x
    cdef Levels levels
    cdef Passes passes
    cdef bint is_quick  # whether a pass may work in single precision
    cdef Py_ssize_t known  # the rows whose scores, residuals and sums are those of `evaluated`
    cdef double* evaluated
    cdef double* sums  # the gradient without the ridge
    cdef double* differences  # of a chunk's residuals
    cdef double ridge, loss, drift
    cdef double rounded  # the steps that were taken since the last exact pass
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
        self.levels.most = whole_fours(levels)
        self.pitch = self.x.stride + self.levels.most
        self.passes.x, self.passes.levels = &self.x, &self.levels
        self.passes.pitch, self.passes.room = self.pitch, self.room
        if is_large(n, self.x.stride, outputs):
            open_singles(&self.passes, self.memory, outputs)
        self.differences = <double*>scratch(self.memory, outputs * CHUNK)
        cdef Py_ssize_t length = outputs * self.pitch
        self.slots = <Py_ssize_t*>scratch(self.memory, classes + outputs * sizeof(Hessian) // 8)
        self.hessians = <Hessian*>(self.slots + classes)
        open_hessians(self.hessians, outputs, self.memory, &self.x, &self.levels)
        self.targets = <double*>scratch(self.memory, (2 + 2 * outputs) * self.room)
        self.by_row = self.targets + self.room
        self.scores = self.by_row + self.room
        self.residuals = self.scores + outputs * self.room
        self.w = <double*>scratch(self.memory, (10 + 2 * HISTORY) * length)
        self.gradient = self.w + length
        self.step = self.gradient + length
        self.start = self.step + length
        self.start_gradient = self.start + length
        self.best = self.start_gradient + length
        self.evaluated = self.best + length
        self.sums = self.evaluated + length
        self.spare = self.sums + length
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
        for i in range(old, n):
            if i == self.x.n:
                pack_rows(&self.x, min(n, i + CHUNK))
            row = self.x.X + i * self.x.stride
            for k in range(self.x.width):
                reach[k] = max(reach[k], fabs(row[k]))
            if self.passes.rows:
                copy_row(&self.passes, i)
            if self.levels.most:
                k = self.levels.of_row[i]
                self.levels.count = max(self.levels.count, whole_fours(k + 1))
                reach[self.x.stride + k] = max(reach[self.x.stride + k], self.levels.heights[i])
            if self.slots[labels[i]] < 0:
                self.slots[labels[i]] = self.present
                self.present += 1
        self.passes.outputs = self.outputs = self.present if self.present > 2 else 1
        self.length = (self.outputs - 1) * self.pitch + self.x.stride + self.levels.count
        for i in range(old if self.present == known else 0, n):
            k = self.slots[labels[i]]
            self.targets[i] = k if self.outputs > 1 else 2 * k - 1
        return self.present > known

    cdef void start_cold(self) noexcept nogil:
        """Start from the best fit without slopes."""
        cdef Py_ssize_t i, pitch = self.pitch
        memset(self.w, 0, self.outputs * pitch * sizeof(double))
        self.covered = self.known = 0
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

    cdef inline double chunk_loss(self, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
        """Turn the scores from row i on into residuals, and sum their losses."""
        if self.outputs == 1:
            return logistic_loss(self.scores + i, self.targets + i, count, self.residuals + i)
        return softmax_loss(
            self.scores + i, self.targets + i, count, self.outputs, self.room, self.residuals + i)

    cdef int evaluate(self) except -1 nogil:
        """Find the loss and its gradient at w, in one pass over the rows.

        A quick pass finds only how those of the known rows have changed.
        """
        cdef Py_ssize_t c, count, i = 0, known = self.known if self.is_quick else 0
        if known:
            combine(self.spare, 1, self.w, -1, self.evaluated, self.length)
            take_weights(&self.passes, self.spare)
        else:
            self.rounded = 0
            memset(self.sums, 0, self.outputs * self.pitch * sizeof(double))
            memset(self.evaluated, 0, self.outputs * self.pitch * sizeof(double))
        self.loss = 0
        while i < self.x.n:
            count = min(CHUNK, self.x.n - i)
            if i < known:
                self.update_chunk(i, count, min(count, known - i))
            else:
                write_scores(&self.passes, self.w, i, count, self.scores)
                self.loss += self.chunk_loss(i, count)
                add_rows_times(
                    &self.passes, self.residuals + i, self.room, i, count, True, self.sums)
            spend(&self.x.work, CHUNK * self.outputs * (self.x.width + 20))
            i += CHUNK
        memcpy(self.evaluated, self.w, self.length * sizeof(double))
        self.known = self.x.n
        combine(self.gradient, self.ridge, self.w, 0, self.w, self.length)
        for c in range(self.outputs):
            self.gradient[c * self.pitch] = 0
        self.loss += inner(self.gradient, self.w, self.length) / 2
        combine(self.gradient, 1, self.gradient, 1, self.sums, self.length)
        if self.outputs > 1:  # as it does, but for rounding
            self.sum_to_zero(self.gradient)
        return 0

    cdef void update_chunk(self, Py_ssize_t i, Py_ssize_t count, Py_ssize_t known) noexcept nogil:
        """Add a chunk's loss, and the change in its sums. If some rows are new, do so exactly."""
        cdef Py_ssize_t c
        cdef double* before
        for c in range(self.outputs):
            before = self.differences + c * CHUNK
            memcpy(before, self.residuals + c * self.room + i, known * sizeof(double))
            memset(before + known, 0, (CHUNK - known) * sizeof(double))
        if known == count:
            add_scores(&self.passes, self.spare, i, count, self.scores)
        else:
            write_scores(&self.passes, self.w, i, count, self.scores)
        self.loss += self.chunk_loss(i, count)
        for c in range(self.outputs):
            before = self.differences + c * CHUNK
            combine(before, 1, self.residuals + c * self.room + i, -1, before, whole_fours(count))
        add_rows_times(&self.passes, self.differences, CHUNK, i, count, known < count, self.sums)

    cdef int update_hessians(self, bint afresh) except -1 nogil:
        """Add the rows that they lack, or all rows afresh, at the weights last evaluated."""
        cdef Py_ssize_t c, i, first = 0 if afresh else self.covered
        cdef double miss, total, least
        for c in range(self.outputs):
            if first == 0:
                clear(self.hessians + c)
            total = 0
            for i in range(first, self.x.n):
                miss = fabs(self.residuals[c * self.room + i])
                self.by_row[i] = miss * (1 - miss)
                total += self.by_row[i]
            least = self.is_quick * FAINT * total / max(1, self.x.n - first)
            for i in range(first, self.x.n):
                if self.by_row[i] < least:
                    self.by_row[i] = 0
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
        self.known = 0
        while i < self.x.n:
            write_scores(&self.passes, self.step, i, min(CHUNK, self.x.n - i), self.scores)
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
        cdef bint is_sure
        for _ in range(MOST_QUICK_STEPS if self.is_quick else MOST_STEPS):
            size = self.choose_step()
            if size > SLOW * previous and age >= patience and self.drift > DRIFT:
                self.update_hessians(True)
                size, age = self.choose_step(), 0
            is_sure = self.rounded <= 100 * tolerance
            if size <= (tolerance if is_sure else max(TRUSTED * self.rounded, 30 * tolerance)):
                combine(self.w, 1, self.w, 1, self.step, self.length)
                if is_sure:
                    return True
                self.known = 0
                self.evaluate()
                continue
            if size == INFINITY:
                return False
            slope = inner(self.gradient, self.step, self.length)
            # Scores that still run, for no gain, belong to rows that can be separated.
            if self.ridge == 0 and -slope < 1e-8 and self.step_moves_a_score(0.05):
                return False
            # Where the ridge is lost in rounding, steps can stay large with nothing left to gain.
            stalls = stalls + 1 if size >= least and -slope < 1e-15 * self.loss else 0
            if stalls > 10 + patience or not self.advance(slope):
                return not (self.is_quick or self.step_moves_a_score(1e-6))
            self.drift += size
            self.rounded += size * self.is_quick
            previous, least, age = size, min(least, size), age + 1
        return False

    cdef int fit(self, double ridge, bint roughly) except -1 nogil:
        cdef double tolerance = TOLERANCE if self.outputs == 1 else BLOCK_TOLERANCE
        self.ridge = ridge
        self.is_quick = (
            ridge > 0 and not roughly and is_large(self.x.n, self.x.width, self.outputs)
            and largest_magnitude(self.reach, self.x.stride + self.levels.count) < QUICK_LIMIT)
        self.evaluate()
        self.update_hessians(False)
        if self.is_quick:
            if self.solve(tolerance):
                return True
            self.is_quick = False
            self.evaluate()
            self.update_hessians(True)
        return self.solve(ROUGH if roughly else tolerance)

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
        self.known = 0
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
