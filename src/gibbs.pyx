"""Draws from N(0, I) restricted to the weights that fit a sample.

This is exact Hamiltonian Monte Carlo (Pakman and Paninski, "Exact Hamiltonian Monte Carlo for
Truncated Multivariate Gaussians"): the weights follow ellipses w cos t + v sin t, and bounce off
the wall that each example sets. The walls form a cone, so the length of w is drawn separately.
"""
cimport cython
from libc.math cimport atan2, cos, hypot, sin, sqrt
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy
from loops cimport PANEL, Lowest, glide, panel_row, score_panels, whole_panels
from philox cimport Stream, fill_normal, next_uniform, open_stream
from runtime cimport dot, scratch, spend


cdef enum:
    TUNING_FLIGHTS = 8
    BURN_IN_FLIGHTS = 16
    BOUNCES_PER_WEIGHT = 4  # that a flight should last, at least
    OVERLAP_CELLS = 4000000  # memory for the walls' dot products

cdef double QUARTER_TURN = 1.5707963267948966


@cython.final
cdef class Chain:
    cdef list memory
    cdef Py_ssize_t n, width, slots
    cdef double* walls  # unit normals, as panels
    cdef double* overlaps  # dot products of a wall with all the others, made when it is first hit
    cdef Py_ssize_t* owners
    cdef double* height
    cdef double* speed
    cdef double* w
    cdef double* v
    cdef double* normal
    cdef double* saved
    cdef Stream stream
    cdef double work

    def __init__(self, Py_ssize_t n, Py_ssize_t width):
        cdef Py_ssize_t padded = whole_panels(n)
        self.memory = []
        self.n, self.width = n, width
        self.slots = max(1, min(n, OVERLAP_CELLS // n))
        self.walls = <double*>scratch(self.memory, padded * (width + 2 + self.slots))
        self.height = self.walls + padded * width
        self.speed = self.height + padded
        self.overlaps = self.speed + padded
        self.owners = <Py_ssize_t*>scratch(self.memory, self.slots)
        self.w = <double*>scratch(self.memory, 4 * width)
        self.v = self.w + width
        self.normal = self.v + width
        self.saved = self.normal + width

    cdef void set_wall(self, Py_ssize_t i, const double* x, double sign) noexcept nogil:
        cdef double* to = panel_row(self.walls, i, self.width)
        cdef Py_ssize_t k
        to[0] = sign / sqrt(1 + dot(x, x, self.width - 1))
        for k in range(1, self.width):
            to[k * PANEL] = to[0] * x[k - 1]
        self.owners[i % self.slots] = -1

    cdef inline double project(self, const double* vector, double* out) noexcept nogil:
        self.work += self.n * self.width
        return score_panels(self.walls, 0, self.n, self.width, vector, out).value

    cdef inline void turn(self, double cosine, double sine) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.width):
            self.w[k], self.v[k] = (
                cosine * self.w[k] + sine * self.v[k], cosine * self.v[k] - sine * self.w[k])

    cdef inline Lowest bounce(self, Py_ssize_t wall, double cosine, double sine) noexcept nogil:
        """Fly to a wall, reflect the velocity there, and find the next wall."""
        cdef Py_ssize_t k, slot = wall % self.slots
        cdef double* overlap = self.overlaps + slot * whole_panels(self.n)
        cdef double* source = panel_row(self.walls, wall, self.width)
        cdef double kick = -2 * (cosine * self.speed[wall] - sine * self.height[wall])
        self.turn(cosine, sine)
        for k in range(self.width):
            self.normal[k] = source[k * PANEL]
            self.v[k] += kick * self.normal[k]
        if self.owners[slot] != wall:
            self.owners[slot] = wall
            self.project(self.normal, overlap)
        return glide(self.height, self.speed, overlap, self.n, cosine, sine, kick)

    cdef double fly(self, double duration, Py_ssize_t most_bounces) except -1 nogil:
        """Fly for `duration` or `most_bounces`, whichever ends first; return the time left."""
        cdef Py_ssize_t k, _
        cdef double stretch, time, length
        cdef Lowest hit
        memcpy(self.saved, self.w, self.width * sizeof(double))
        fill_normal(&self.stream, self.v, self.width)
        stretch = sqrt(dot(self.v, self.v, self.width) / dot(self.w, self.w, self.width))
        for k in range(self.width):
            self.w[k] *= stretch
        fill_normal(&self.stream, self.v, self.width)
        self.project(self.w, self.height)
        self.project(self.v, self.speed)
        hit = glide(self.height, self.speed, self.overlaps, self.n, 1, 0, 0)
        for _ in range(most_bounces):
            time = atan2(1, -hit.value)
            if time >= duration:
                self.turn(cos(duration), sin(duration))
                duration = 0
                break
            duration -= time
            length = hypot(1, hit.value)
            hit = self.bounce(hit.place, -hit.value / length, 1 / length)
            spend(&self.work, 4 * (self.n + self.width) + 100)
        else:  # leave the wall, halfway to the next
            time = min(atan2(1, -hit.value), duration) / 2
            self.turn(cos(time), sin(time))
        if not self.project(self.w, self.height) > 0:  # rounding took it through a wall
            self.go_back()
        return duration

    cdef inline void go_back(self) noexcept nogil:
        memcpy(self.w, self.saved, self.width * sizeof(double))

    cdef int run(self, const double* start, double* out, Py_ssize_t draws) except -1 nogil:
        """Write the draws, and say whether the chain moved freely."""
        cdef Py_ssize_t flight, stuck = 0, bounces = BOUNCES_PER_WEIGHT * (self.width + 4)
        cdef double duration = 0
        memcpy(self.w, start, self.width * sizeof(double))
        for _ in range(TUNING_FLIGHTS):
            duration += (QUARTER_TURN - self.fly(QUARTER_TURN, bounces)) / TUNING_FLIGHTS
        # A typical version space is about 2 width / n across, however narrow its other sides.
        duration = min(max(duration, 4.0 * self.width / self.n), QUARTER_TURN)
        for flight in range(-BURN_IN_FLIGHTS, draws):
            # Refusing a flight for its number of bounces leaves the distribution as it is.
            if self.fly(duration * (1 - next_uniform(&self.stream) / 2), 1000 * bounces):
                self.go_back()
                stuck += 1
            if flight >= 0:
                memcpy(out + flight * self.width, self.w, self.width * sizeof(double))
        return 4 * stuck <= BURN_IN_FLIGHTS + draws


def sample(
    const uint64_t[::1] address, const double[:, ::1] matrix, const Py_ssize_t[:, ::1] rows,
    const uint8_t[:, ::1] labels, Py_ssize_t n, const double[:, ::1] starts,
    double[:, :, ::1] out, uint8_t[::1] unfinished,
):
    """Draw weights that fit each trial's first n rows, from a start that fits them too."""
    cdef Chain chain = Chain(n, matrix.shape[1] + 1)
    cdef Py_ssize_t trial, i
    with nogil:
        for trial in range(rows.shape[0]):
            for i in range(n):
                chain.set_wall(i, &matrix[rows[trial, i], 0], 2.0 * labels[trial, i] - 1)
            chain.stream = open_stream(&address[0], trial)
            unfinished[trial] = not chain.run(&starts[trial, 0], &out[trial, 0, 0], out.shape[1])
