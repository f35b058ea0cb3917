from libc.stdint cimport uint64_t


cdef extern from "philox.h" nogil:
    ctypedef struct Stream:
        pass

    Stream open_stream(const uint64_t* address, uint64_t trial)
    uint64_t next_word(Stream* stream)
    double next_uniform(Stream* stream)
    Py_ssize_t next_below(Stream* stream, Py_ssize_t count)
    void fill_normal(Stream* stream, double* out, Py_ssize_t count)
