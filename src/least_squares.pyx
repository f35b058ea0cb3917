"""Minimum-norm least squares for every prefix of a trial.

With fewer distinct rows than weights, one LQ factorization serves all prefixes. From there on,
new rows update the triangle R of a QR factorization. triangles.pxd solves a singular one. Only a
prefix that may have a singular value near the pseudoinverse's cut-off goes to an SVD. That cut-off
is NumPy's, eps * max(rows, weights) of the largest: the rounding of a factorization.

A ridge adds rows to R in advance, and leaves one solution whatever the columns' scales. It needs
the SVD only where rounding has swallowed the ridge.

On tables of categories many scores are exactly 0, which is class 1. Rounding would scatter them to
both sides, so each fit's bias is raised by more than its scores' rounding error.
"""
cimport cython
from lapack cimport add_gram, blas_int, cholesky, factor_lq, solve_by_svd, solve_triangle
from libc.float cimport DBL_EPSILON
from libc.math cimport isnan, sin, sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memset
from loops cimport absorb_rows, back_substitute, copy_and_square, factor_few_rows, whole_panels
from runtime cimport add_scaled, dot, prefetch, scratch, spend
from triangles cimport HEADROOM, Triangles, least_singular, solve_across_gap


cdef enum:
    QR_ROWS = 32  # at a time, so that they stay in the nearest cache
    GRAM_ROWS = 256
    CACHED_CELLS = 60000  # beyond which LAPACK's blocks repay their calls

# The normal equations square the condition number; below this one they keep nine digits or more.
cdef double GRAM_CONDITION = 2e3
# A tie's allowance, relative to the terms of a score. It is about a thousand roundings, yet it
# hardly moves an exact error. The limit keeps it out of the way where huge weights cancel.
cdef double TIE = 2e-13, LARGEST_TIE = 1e-8
# For the SVD with a ridge, columns larger than this are scaled down to it, so that the cut-off
# spares the others. Smaller ones keep their scale, and so their share of the penalty.
cdef double OUTSIZED = 1e4


@cython.final
cdef class Solver:
    cdef list memory, room_memory
    cdef Triangles t
    cdef Py_ssize_t width, stride  # a row is 1, the features, the label and padding
    cdef double ridge, work
    cdef double offset  # taken off each label: 0, or 1/2 for targets of either sign
    # LQ and the SVD err in proportion to the whole matrix, not to each column as QR does. This is
    # what that adds to the rounding of the scores of the fit at hand.
    cdef double rounding
    cdef double least  # R's least singular value when last estimated; new rows never lower it
    cdef const double* matrix
    cdef const Py_ssize_t* rows
    cdef const uint8_t* labels
    cdef double* T  # L and its Householder vectors, and later R with Q'y beside it
    cdef double* spare  # a row larger than T
    cdef double* new_rows
    cdef double* probe
    cdef double* x
    cdef double* squares  # each column's sum of them, over the rows so far
    cdef double* scales
    # By distinct row: its first place in the trial, its copies so far and their labels' sum.
    cdef Py_ssize_t* first
    cdef double* copies
    cdef double* label_sums
    cdef double* fingerprints
    cdef double* tau
    cdef Py_ssize_t* distinct_of  # by place in the trial
    cdef double* room  # for singular prefixes, made when the first is met
    cdef Py_ssize_t room_size

    def __init__(self, Py_ssize_t n, Py_ssize_t width, double ridge):
        cdef Py_ssize_t k, height = width if ridge > 0 else min(n, width)
        self.memory = []
        self.width, self.ridge = width, ridge
        self.stride = (width + 8) // 8 * 8 | 8  # an odd number of cache lines
        self.T = <double*>scratch(self.memory, (2 * height + 1) * self.stride)
        self.spare = self.T + height * self.stride
        self.new_rows = <double*>scratch(self.memory, min(n, GRAM_ROWS) * self.stride + 64 * height)
        self.probe = <double*>scratch(self.memory, 10 * width + n)
        self.x = self.probe + width
        self.squares = self.x + width
        self.scales = self.squares + width
        self.copies = self.scales + width
        self.label_sums = self.copies + width
        self.fingerprints = self.label_sums + width
        self.tau = self.fingerprints + width
        self.first = <Py_ssize_t*>(self.tau + width)
        self.distinct_of = self.first + 2 * width
        self.t = Triangles(self.stride, self.probe, self.x, self.scales, self.first + width)
        for k in range(width):
            self.probe[k] = sin(1.0 + k * k)  # no pattern that data could share

    cdef inline const double* features(self, Py_ssize_t i) noexcept nogil:
        return self.matrix + self.rows[i] * (self.width - 1)

    cdef inline void copy_row(self, Py_ssize_t i, double* to, double* squares) noexcept nogil:
        """Copy a row with its 1 and its label, and add to each column's `squares`."""
        cdef Py_ssize_t k
        to[0] = 1
        squares[0] += 1
        copy_and_square(self.features(i), self.width - 1, to + 1, squares + 1)
        to[self.width] = self.labels[i] - self.offset
        for k in range(self.width + 1, whole_panels(self.width + 1)):
            to[k] = 0

    cdef inline double cutoff(self, Py_ssize_t n) noexcept nogil:
        return DBL_EPSILON * max(n, self.width)

    cdef inline double feature_squares(self) noexcept nogil:
        cdef Py_ssize_t k
        cdef double total = 0
        for k in range(1, self.width):
            total += self.squares[k]
        return total

    cdef inline bint is_regular(self, double least, Py_ssize_t n) noexcept nogil:
        cdef double total = n + self.feature_squares() + self.ridge * (self.width - 1)
        return least > HEADROOM * self.cutoff(n) * sqrt(total)

    cdef void allow_for_ties(self, Py_ssize_t n, double* w) noexcept nogil:
        cdef Py_ssize_t k
        cdef double terms, labels = 1
        for k in range(self.width):
            self.x[k] = w[k] * self.squares[k]
        if self.ridge > 0:  # a large one shrinks the scores, and their rounding with them
            labels = min(1.0, self.feature_squares() / self.ridge)
        terms = sqrt(dot(self.x, w, self.width) / n)
        w[0] += min(LARGEST_TIE, TIE * (labels + terms) + self.rounding * labels)
        self.rounding = 0

    cdef double* make_room(self, Py_ssize_t cells) except NULL nogil:
        if cells > self.room_size:
            with gil:
                self.room_memory, self.room_size = [], cells
                self.room = <double*>scratch(self.room_memory, cells)
        return self.room

    cdef int use_gap(self, Py_ssize_t size, Py_ssize_t n, double* w) except -1 nogil:
        """Solve the singular triangle in `spare`, or return False if that takes an SVD."""
        cdef double* room = self.make_room(2 * size * self.stride)
        self.rounding = solve_across_gap(&self.t, self.spare, size, self.cutoff(n), room, w)
        spend(&self.work, 2.0 * size * size * size)
        return self.rounding > 0

    cdef int use_svd(
        self, Py_ssize_t height, Py_ssize_t width, double cutoff, double* w
    ) except -1 nogil:
        """Solve the column-major system in `spare`, whose right-hand side is in `w`.

        Divide and conquer can fail on many equal singular values, which indicators bring. So it
        works on a copy, and QR iteration gets a second try.
        """
        cdef Py_ssize_t attempt, last, cells = height * width
        cdef double size
        cdef double* A
        cdef double* b
        cdef blas_int integers
        for attempt in range(2):
            solve_by_svd(self.spare, height, width, w, 0, self.x, &size, -1, &integers, attempt)
            A = self.make_room(cells + 129 * width + <Py_ssize_t>size)
            b = A + cells
            memcpy(A, self.spare, cells * sizeof(double))
            memcpy(b, w, width * sizeof(double))
            if not solve_by_svd(
                A, height, width, b, cutoff, self.x, b + 129 * width, <blas_int>size,
                <blas_int*>(b + width), attempt,
            ) and not isnan(dot(b, b, width)):
                memcpy(w, b, width * sizeof(double))
                last = height - 1  # of the singular values that were kept
                while last and self.x[last] <= cutoff * self.x[0]:
                    last -= 1
                self.rounding = 8 * DBL_EPSILON * self.x[0] / self.x[last]
                return spend(&self.work, 20.0 * height * height * width)
        raise ValueError("least squares: the singular value decomposition did not converge")

    cdef Py_ssize_t find_distinct(self, Py_ssize_t n) noexcept nogil:
        """Number the distinct rows; return the longest prefix with fewer of them than weights."""
        cdef Py_ssize_t i, j, k, count = 0, inputs = self.width - 1
        cdef double fingerprint
        for i in range(n):
            fingerprint = dot(self.features(i), self.probe, inputs)
            for j in range(count):
                if self.fingerprints[j] == fingerprint:
                    for k in range(inputs):
                        if self.features(i)[k] != self.features(self.first[j])[k]:
                            break
                    else:
                        break
            else:
                if count == inputs:
                    return i
                j, count = count, count + 1
                self.first[j], self.fingerprints[j] = i, fingerprint
                self.copies[j] = self.label_sums[j] = 0
            self.distinct_of[i] = j
        return n

    cdef void reflect_back(self, Py_ssize_t m, double* w) noexcept nogil:
        """Turn a solution for the first m rows of L into weights."""
        cdef Py_ssize_t j, rest
        cdef const double* vector
        cdef double part
        for j in range(m - 1, -1, -1):
            vector, rest = self.T + j * self.stride + j + 1, self.width - j - 1
            part = self.tau[j] * (w[j] + dot(vector, w + j + 1, rest))
            w[j] -= part
            add_scaled(w + j + 1, -part, vector, rest)

    cdef int solve_dependent_rows(self, Py_ssize_t m, Py_ssize_t n, double* w) except -1 nogil:
        """Fit m distinct rows to their mean labels in `w`. Each weighs as much as its copies."""
        cdef Py_ssize_t j, k
        cdef double part
        cdef double* to
        memset(self.spare, 0, m * self.stride * sizeof(double))
        for j in range(m):  # backwards in both directions, L is an upper triangle
            part, to = sqrt(self.copies[j]), self.spare + (m - 1 - j) * self.stride
            to[m] = w[j] = part * w[j]
            for k in range(j + 1):
                to[m - 1 - k] = part * self.T[j * self.stride + k]
        if self.use_gap(m, n, w):
            for j in range(m // 2):
                w[j], w[m - 1 - j] = w[m - 1 - j], w[j]
            self.reflect_back(m, w)
            return 0
        for j in range(m):
            self.spare[j] = part = sqrt(self.copies[j])
            for k in range(1, self.width):
                self.spare[k * m + j] = part * self.features(self.first[j])[k - 1]
        return self.use_svd(m, self.width, self.cutoff(n), w)

    cdef Py_ssize_t solve_wide(
        self, const Py_ssize_t* sizes, Py_ssize_t size_count, double* weights
    ) except -1 nogil:
        """Solve the prefixes with fewer distinct rows than weights; return their number."""
        cdef Py_ssize_t limit = self.find_distinct(sizes[size_count - 1]), width = self.width
        cdef Py_ssize_t s, i, j, m = 0, total = 0, wide = 0, done = 0
        cdef double part, least
        cdef double* w
        while wide < size_count and sizes[wide] <= limit:
            wide += 1
        if wide == 0:
            return 0
        for i in range(sizes[wide - 1]):
            if self.distinct_of[i] == total:
                self.copy_row(i, self.T + total * self.stride, self.squares)
                total += 1
        if total * width <= CACHED_CELLS:
            factor_few_rows(self.T, total, width, self.stride, self.tau, self.new_rows)
        else:
            factor_lq(self.T, total, width, self.stride, self.tau, self.new_rows)
        least = least_singular(&self.t, self.T, total, False)  # no shorter prefix has a smaller one
        memset(self.squares, 0, width * sizeof(double))
        for s in range(wide):
            w = weights + s * width
            for i in range(done, sizes[s]):
                j = self.distinct_of[i]
                m = max(m, j + 1)
                self.copies[j] += 1
                self.label_sums[j] += self.labels[i] - self.offset
                self.copy_row(i, self.spare, self.squares)
            done = sizes[s]
            for j in range(width):
                w[j] = self.label_sums[j] / self.copies[j] if j < m else 0
            if self.is_regular(least, done) or self.is_regular(
                least_singular(&self.t, self.T, m, False), done
            ):
                solve_triangle(self.T, m, self.stride, False, False, w)
                self.reflect_back(m, w)
            else:
                self.solve_dependent_rows(m, done, w)
            part = dot(w, w, width) * (1 + self.feature_squares() / done)
            self.rounding += 8 * DBL_EPSILON * sqrt(part)
            w[0] -= 0.5 - self.offset
            self.allow_for_ties(done, w)
            spend(&self.work, 8.0 * m * width)
        return wide

    cdef double squared_norm(self, double* R) noexcept nogil:
        cdef Py_ssize_t j
        cdef double total = 0
        for j in range(self.width):
            total += dot(R + j * (self.stride + 1), R + j * (self.stride + 1), self.width - j)
        return total

    cdef int add_by_gram(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        """Add many rows at half the cost; return False, with R as it was, if that loses digits."""
        cdef Py_ssize_t i, count, width = self.width, stride = self.stride
        cdef double least, needed
        memset(self.spare, 0, (width + 1) * stride * sizeof(double))
        memset(self.scales, 0, width * sizeof(double))  # the new rows' squares
        while start < stop:
            count = min(GRAM_ROWS, stop - start)
            for i in range(count):
                prefetch(self.features(min(start + i + 2, stop - 1)), width - 1)
                self.copy_row(start + i, self.new_rows + i * stride, self.scales)
            add_gram(self.new_rows, count, width + 1, stride, self.spare)
            spend(&self.work, 0.2 * count * width * (width + 50))
            start += count
        add_gram(self.T, width, width + 1, stride, self.spare)
        if not cholesky(self.spare, width, stride):
            return False
        needed = sqrt(self.squared_norm(self.spare)) / GRAM_CONDITION
        if not self.least > needed:
            least = least_singular(&self.t, self.spare, width, True)
            if not least > needed:
                return False
            self.least = least
        for i in range(width):
            self.x[i] = self.spare[i * stride + width]
        solve_triangle(self.spare, width, stride, True, True, self.x)
        for i in range(width):
            self.spare[i * stride + width] = self.x[i]
        memcpy(self.T, self.spare, width * stride * sizeof(double))
        add_scaled(self.squares, 1, self.scales, width)
        return True

    cdef int add_by_qr(self, Py_ssize_t start, Py_ssize_t stop) except -1 nogil:
        cdef Py_ssize_t i, count
        while start < stop:
            count = (stop - start) // ((stop - start + QR_ROWS - 1) // QR_ROWS)
            for i in range(count):
                self.copy_row(start + i, self.new_rows + i * self.stride, self.squares)
            absorb_rows(self.T, self.new_rows, count, self.width, self.stride, 0)
            spend(&self.work, 0.4 * count * self.width * (self.width + 50))
            start += count
        return 0

    cdef bint is_regular_once_scaled(self, Py_ssize_t n) noexcept nogil:
        """Judge R with columns of length 1. Its errors in each follow that column's own size."""
        cdef Py_ssize_t j, k, width = self.width, stride = self.stride
        for k in range(width):
            self.scales[k] = 1 / sqrt(self.squares[k] + (self.ridge if k else 0))
        for j in range(width):
            for k in range(j, width):
                self.spare[j * stride + k] = self.T[j * stride + k] * self.scales[k]
        cdef double least = least_singular(&self.t, self.spare, width, True)
        return least > HEADROOM * self.cutoff(n) * sqrt(width)

    cdef int ridge_by_svd(self, Py_ssize_t n, double* w) except -1 nogil:
        """Solve R w = w. Below its first row R is of the centred features, so the bias is free."""
        cdef Py_ssize_t j, k, inputs = self.width - 1
        cdef double noise = 0, size
        for k in range(inputs):
            self.scales[k] = min(1.0, OUTSIZED * sqrt(n / self.squares[k + 1]))
            noise += self.squares[k + 1] * self.scales[k] * self.scales[k]
            for j in range(inputs):
                self.spare[k * inputs + j] = self.T[(j + 1) * self.stride + k + 1] * self.scales[k]
        noise = self.cutoff(n) * sqrt(noise)
        size = sqrt(dot(self.spare, self.spare, inputs * inputs))
        if noise < size:
            self.use_svd(inputs, inputs, noise / size, w + 1)
        for k in range(inputs):
            w[k + 1] = w[k + 1] * self.scales[k] if noise < size else 0
        w[0] = (w[0] - dot(self.T + 1, w + 1, inputs)) / self.T[0]
        return 0

    cdef int solve_dependent_columns(self, Py_ssize_t n, double* w) except -1 nogil:
        """Solve R w = w with the least norm."""
        cdef Py_ssize_t j, k, width = self.width
        memcpy(self.spare, self.T, width * self.stride * sizeof(double))
        if self.use_gap(width, n, w):
            return 0
        for k in range(width):
            for j in range(width):
                self.spare[k * width + j] = self.T[j * self.stride + k]
        return self.use_svd(width, width, self.cutoff(n), w)

    cdef int solve_tall(
        self, const Py_ssize_t* sizes, Py_ssize_t size_count, double* weights
    ) except -1 nogil:
        cdef Py_ssize_t s, j, n, done = 0, ones = 0, width = self.width, stride = self.stride
        cdef bint many, regular, try_gram = True
        cdef double* w
        self.least = 0
        memset(self.T, 0, width * stride * sizeof(double))
        memset(self.squares, 0, width * sizeof(double))
        for j in range(1, width):
            self.T[j * stride + j] = sqrt(self.ridge)
        for s in range(size_count):
            n, w = sizes[s], weights + s * width
            many = n - done >= 2 * width + QR_ROWS
            if not (try_gram and many and self.add_by_gram(done, n)):
                try_gram &= not many
                self.add_by_qr(done, n)
            for j in range(width):
                w[j] = self.T[j * stride + width]
            regular = self.is_regular(self.least, n)
            if not regular:
                self.least = least_singular(&self.t, self.T, width, True)
                regular = self.is_regular(self.least, n)

            if self.ridge > 0:
                # Counted labels take off the half exactly. Under a large ridge, a balanced sample
                # has a bias far smaller than the rounding of 1/2.
                for j in range(done, n):
                    ones += self.labels[j]
                w[0] = self.T[0] * (ones - 0.5 * n) / n
                if regular or self.is_regular_once_scaled(n):
                    back_substitute(self.T, width, stride, w)
                else:
                    self.ridge_by_svd(n, w)
            else:
                if regular:
                    back_substitute(self.T, width, stride, w)
                else:
                    self.solve_dependent_columns(n, w)
                w[0] -= 0.5 - self.offset
            self.allow_for_ties(n, w)
            done = n
        return 0


def train(
    const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows, const uint8_t[:, ::1] labels,
    const Py_ssize_t[::1] sizes, double ridge, double offset, double[:, :, ::1] weights,
):
    """Fit each prefix's 0/1 labels less `offset`, and move the bias so that 0 lies between them."""
    cdef Py_ssize_t trial, s, count = sizes.shape[0]
    cdef Solver solver = Solver(sizes[count - 1], matrix.shape[1] + 1, ridge)
    solver.matrix, solver.offset = &matrix[0, 0], offset
    with nogil:
        for trial in range(rows.shape[0]):
            solver.rows, solver.labels = &rows[trial, 0], &labels[trial, 0]
            s = 0 if ridge > 0 else solver.solve_wide(&sizes[0], count, &weights[trial, 0, 0])
            if s < count:
                solver.solve_tall(&sizes[s], count - s, &weights[trial, s, 0])
