"""The textbook perceptron, which skips only rows that provably cannot be mistakes.

While the weights stay within `radius` of an anchor, a row whose score at the anchor exceeds
`radius` times its length is classified correctly. Long runs therefore go round a short list of
the other rows, and make the same updates in the same order. The one tolerance widens that list by
45 roundings for each weight, so it can cost time but never change an update.

Each update waits for the one before, and a young fit's mistakes cannot be foreseen. So in the plane
the fits begin as a team, one in each lane, without a branch. The few long ones go on alone.
"""
cimport cython
from libc.math cimport NAN, sqrt
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy
from loops cimport (
    LARGEST_TEAM, PANEL, SEPARATED, STRAYED, Outcome, Progress, panel_row, perceptron_passes,
    score_panels, team_pass, team_size, whole_panels,
)
from runtime cimport dot, scratch, spend


@cython.final
cdef class Trainer:
    cdef list memory
    cdef Py_ssize_t width
    cdef double* panels  # the signed rows s * (1, x)
    cdef double* lengths
    cdef double* scores
    cdef double* anchor
    cdef double* near  # the short list, as panels
    cdef Py_ssize_t* near_rows
    cdef Progress progress
    cdef double work

    def __init__(self, Py_ssize_t rows, Py_ssize_t width):
        rows = whole_panels(rows)
        self.memory = []
        self.width = width
        self.panels = <double*>scratch(self.memory, rows * (2 * width + 3) + width)
        self.near = self.panels + rows * width
        self.lengths = self.near + rows * width
        self.scores = self.lengths + rows
        self.near_rows = <Py_ssize_t*>(self.scores + rows)
        self.anchor = self.scores + 2 * rows

    cdef inline void set_row(self, Py_ssize_t row, const double* x, double sign) noexcept nogil:
        cdef double* to = panel_row(self.panels, row, self.width)
        cdef Py_ssize_t k
        to[0] = sign
        for k in range(1, self.width):
            to[k * PANEL] = sign * x[k - 1]
        self.lengths[row] = sqrt(1 + dot(x, x, self.width - 1))

    cdef Py_ssize_t shortlist(self, Py_ssize_t n, const double* w, double radius) noexcept nogil:
        """Anchor at `w` and list the rows that could turn wrong; 0 if that saves too little."""
        cdef Py_ssize_t i, k, count = 0, width = self.width
        cdef double* source
        cdef double* to
        cdef double reach = radius + 1e-14 * width * (radius + sqrt(dot(w, w, width)))
        memcpy(self.anchor, w, width * sizeof(double))
        score_panels(self.panels, 0, n, width, w, self.scores)
        for i in range(n):
            self.near_rows[count] = i
            count += self.scores[i] <= reach * self.lengths[i]
        if 2 * count > n:
            return 0
        for i in range(count):
            source = panel_row(self.panels, self.near_rows[i], width)
            to = panel_row(self.near, i, width)
            for k in range(width):
                to[k * PANEL] = source[k * PANEL]
        return count

    cdef Outcome pass_near(
        self, Py_ssize_t count, double* w, double radius, int64_t limit
    ) noexcept nogil:
        cdef Py_ssize_t i, behind = 0
        for i in range(count):
            behind += self.near_rows[i] < self.progress.next_row
        self.progress.next_row = behind
        cdef Outcome outcome = perceptron_passes(
            self.near, count, self.width, w, self.anchor, radius, limit, &self.progress)
        behind = min(self.progress.next_row, count)
        self.progress.next_row = self.near_rows[behind - 1] + 1 if behind else 0
        return outcome

    cdef int train(
        self, Py_ssize_t n, double* w, int64_t updates, int64_t max_updates
    ) except -1 nogil:
        """Go on from the start of a pass over the first n rows; say whether they were separated."""
        cdef int64_t longest = 1 + 200000000 // ((n + 32) * self.width)  # between two polls
        cdef int64_t patience = min(24, longest)
        cdef double radius = 1.5 * self.lengths[0]
        cdef Py_ssize_t count = 0
        cdef Outcome outcome
        self.progress = Progress(0, updates, 0)
        while True:
            if count:
                outcome = self.pass_near(
                    count, w, radius, min(max_updates, self.progress.updates + longest))
                # Aim for lists that last a few times as long as they take to make.
                if outcome == STRAYED:
                    radius *= 1.3 if self.progress.rows_read < 3 * n else 0.9
            else:
                outcome = perceptron_passes(
                    self.panels, n, self.width, w, NULL, 0,
                    min(max_updates, self.progress.updates + patience), &self.progress)
                patience = min(patience + patience // 2, longest)
            spend(&self.work, (self.progress.rows_read + n) * (self.width + 4))
            if outcome == SEPARATED:
                return True
            if outcome != STRAYED and self.progress.updates == max_updates:
                return False
            count = self.shortlist(n, w, radius) if n > PANEL else 0
            if not count:
                radius = max(0.8 * radius, 1.5 * self.lengths[0])


cdef enum:
    # The rows that a fit reads in the team, after which short lists serve it better. The team takes
    # the sizes that this lets pass over their rows often enough to repay their packing.
    TEAM_READS = 40000
    FEWEST_PASSES = 20


cdef int begin_in_teams(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint8_t[:, ::1] labels,
    const Py_ssize_t[::1] sizes, int64_t reads, double[:, :, ::1] weights,
    int64_t[:, ::1] updates, uint8_t[:, ::1] unfinished,
) except -1:
    """Give each fit whole passes, until it is finished or has made up to `reads` of rows.

    They join by rising size, so the rows of a lane past its own size are still NaN.
    """
    cdef Py_ssize_t lane, i, k, t, s, n = 0, taken = 0, team = team_size(), trials = rows.shape[0]
    cdef Py_ssize_t[LARGEST_TEAM] trial_of, size_of
    cdef int64_t[LARGEST_TEAM] mistakes, reads_left
    cdef double[3 * LARGEST_TEAM] w
    cdef list memory = []
    cdef Py_ssize_t cells = 3 * team * sizes[sizes.shape[0] - 1]
    cdef double* signed_rows = <double*>scratch(memory, cells)
    cdef double* to
    cdef const double* x
    cdef double work = 0
    with nogil:
        for i in range(cells):
            signed_rows[i] = NAN
        for lane in range(team):
            reads_left[lane] = 0
        while True:
            for lane in range(team):
                if reads_left[lane] > 0:
                    continue
                if taken == trials * sizes.shape[0]:
                    return 0
                t, s = trial_of[lane], size_of[lane] = taken % trials, taken // trials
                n, taken, reads_left[lane] = sizes[s], taken + 1, reads - sizes[s]
                for i in range(n):
                    x, to = &matrix[rows[t, i], 0], signed_rows + 3 * team * i + lane
                    to[0] = 2.0 * labels[t, i] - 1
                    to[team], to[2 * team] = to[0] * x[0], to[0] * x[1]
                for k in range(3):
                    w[k * team + lane] = weights[t, s, k]
            team_pass(signed_rows, n, w, mistakes)
            spend(&work, 2 * team * n)
            for lane in range(team):
                t, s = trial_of[lane], size_of[lane]
                for k in range(3):
                    weights[t, s, k] = w[k * team + lane]
                updates[t, s] += mistakes[lane]
                unfinished[t, s] = mistakes[lane] > 0
                reads_left[lane] = reads_left[lane] - sizes[s] if mistakes[lane] else 0


def train(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint8_t[:, ::1] labels,
    const Py_ssize_t[::1] sizes, int64_t max_updates, double[:, :, ::1] weights,
    int64_t[:, ::1] updates, uint8_t[:, ::1] unfinished,
):
    """Train on each prefix of each trial's rows, starting from the `weights` given."""
    cdef Py_ssize_t trial, i, s, packed, small = 0
    cdef int64_t reads = min(TEAM_READS, max_updates)  # so the team never passes the cap
    cdef Trainer trainer = Trainer(sizes[sizes.shape[0] - 1], matrix.shape[1] + 1)
    updates[:, :] = 0
    unfinished[:, :] = True
    while small < sizes.shape[0] and FEWEST_PASSES * sizes[small] <= reads:
        small += 1
    if matrix.shape[1] == 2 and small * rows.shape[0] >= team_size():
        begin_in_teams(matrix, rows, labels, sizes[:small], reads, weights, updates, unfinished)
    with nogil:
        for trial in range(rows.shape[0]):
            packed = 0
            for s in range(sizes.shape[0]):
                if not unfinished[trial, s]:
                    continue
                for i in range(packed, sizes[s]):
                    trainer.set_row(i, &matrix[rows[trial, i], 0], 2.0 * labels[trial, i] - 1)
                packed = sizes[s]
                unfinished[trial, s] = not trainer.train(
                    packed, &weights[trial, s, 0], updates[trial, s], max_updates)
                updates[trial, s] = trainer.progress.updates
