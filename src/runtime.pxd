# What every kernel needs: scratch memory, a way to be interrupted, and small vector algebra.
from cpython.exc cimport PyErr_CheckSignals
from cpython.module cimport PyImport_ImportModule


cdef extern from * nogil:
    void __builtin_prefetch(const void* address)


cdef inline void prefetch(const double* row, Py_ssize_t count) noexcept nogil:
    """Start to fetch a row of a table that is too large for the caches."""
    cdef Py_ssize_t i
    for i in range(0, count, 8):
        __builtin_prefetch(row + i)


cdef inline void* scratch(list owner, Py_ssize_t count) except NULL:
    """`count` zeroed 8-byte cells on a cache line, which live as long as `owner`.

    A loop may read a few cells beyond them.
    """
    cdef unsigned char[::1] memory = PyImport_ImportModule("numpy").zeros(8 * count + 128, "u1")
    owner.append(memory.base)
    return &memory[0] + (64 - <size_t>&memory[0] % 64) % 64


cdef inline int poll() except -1 with gil:
    PyErr_CheckSignals()
    PyImport_ImportModule("vcfast._kernels.interrupts").poll()
    return 0


cdef inline int spend(double* work, double operations) except -1 nogil:
    """Count arithmetic, and look for Ctrl-C after every few hundredths of a second of it."""
    work[0] += operations
    if work[0] > 1e8:
        work[0] = 0
        poll()
    return 0


cdef inline double dot(const double* a, const double* b, Py_ssize_t count) noexcept nogil:
    cdef double even = 0, odd = 0
    cdef Py_ssize_t i
    for i in range(0, count - 1, 2):
        even += a[i] * b[i]
        odd += a[i + 1] * b[i + 1]
    if count & 1:
        even += a[count - 1] * b[count - 1]
    return even + odd


cdef inline void add_scaled(
    double* to, double factor, const double* source, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        to[i] += factor * source[i]
