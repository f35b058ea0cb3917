"""Random numbers for a batch of trials, each from its own stream, and labels for them."""
from libc.stdint cimport uint8_t, uint64_t
from loops cimport fill_uniform
from philox cimport Stream, fill_normal, open_stream
from runtime cimport spend


def uniform(const uint64_t[::1] address, double[:, ::1] out):
    """Fill each trial's row with numbers that are uniform on [0, 1)."""
    cdef Py_ssize_t trial
    with nogil:
        for trial in range(out.shape[0]):
            fill_uniform(&address[0], trial, &out[trial, 0], out.shape[1])


def normal(const uint64_t[::1] address, double[:, ::1] out):
    """Fill each trial's row with standard normal numbers."""
    cdef Py_ssize_t trial, start, count
    cdef Stream stream
    cdef double work = 0
    with nogil:
        for trial in range(out.shape[0]):
            stream = open_stream(&address[0], trial)
            for start in range(0, out.shape[1], 65536):
                count = min(65536, out.shape[1] - start)
                fill_normal(&stream, &out[trial, start], count)
                spend(&work, 30 * count)


cdef inline void label_points(
    const double* x, Py_ssize_t count, Py_ssize_t inputs, const double* w, uint8_t* out
) noexcept nogil:
    cdef Py_ssize_t i, k
    cdef double score
    for i in range(count):
        score = w[0]
        for k in range(inputs):
            score += w[k + 1] * x[i * inputs + k]
        out[i] = score >= 0


def label(const double[:, :, ::1] points, const double[:, ::1] targets, uint8_t[:, ::1] out):
    """Label each trial's points by its own target."""
    cdef Py_ssize_t trial, count = points.shape[1], inputs = points.shape[2]
    with nogil:
        for trial in range(points.shape[0]):
            if inputs == 2:  # lets the compiler unroll the plane
                label_points(&points[trial, 0, 0], count, 2, &targets[trial, 0], &out[trial, 0])
            else:
                label_points(
                    &points[trial, 0, 0], count, inputs, &targets[trial, 0], &out[trial, 0])
