# What the forest and boosting share: rows known by rank, and the vector loops of simd/trees.h.
from libc.stddef cimport ptrdiff_t
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from runtime cimport scratch, spend


cdef extern from "simd/trees.h" nogil:
    enum: SLACK, BLOCK, HALF_BLOCK

    ctypedef struct Ranked:
        ptrdiff_t rows, columns, level_stride
        uint32_t* ranks
        const double* levels
        const uint32_t* counts

    ctypedef struct Node:
        pass

    ctypedef struct Forest:
        Ranked table
        ptrdiff_t tests, n, classes, trees, room
        const uint32_t* labels
        uint64_t random
        int weight_bits, class_bits, stopped
        double* votes
        int (*poll)() except -1 nogil
        double work
        uint32_t* stacks
        uint32_t* keys
        uint32_t* by_class
        uint32_t* draws
        uint32_t* bagged
        uint32_t* present
        uint32_t* totals
        uint32_t* shuffled
        float* spreads
        Node* waiting

    ctypedef union Pair:
        int32_t hessian, gradient
        uint64_t both

    ctypedef struct Bin:
        pass

    ctypedef enum Filling:
        ADDING, ADDING_PAIRS, REMOVING

    ctypedef struct Search:
        Pair total
        int32_t count, fewest_rows, least_hessian, column, bin
        float gain

    uint32_t midway(const Ranked* table, ptrdiff_t column, uint32_t low, uint32_t high)
    int grow_forest "FASTEST(grow_forest)"(Forest* forest) except -1
    ptrdiff_t divide_rows "FASTEST(divide_rows)"(
        uint32_t* rows, ptrdiff_t count, const uint32_t* ranks, uint32_t cut, uint32_t* spare)
    void fill_histogram "FASTEST(fill_histogram)"(
        Bin* bins, const uint8_t* block, const uint32_t* rows, const Pair* pairs, ptrdiff_t count,
        Filling how)
    void subtract_histogram "FASTEST(subtract_histogram)"(Bin* bins, const Bin* less, int count)
    void search_histogram "FASTEST(search_histogram)"(
        Search* search, const Bin* bins, int count, int column)
    void search_sorted "FASTEST(search_sorted)"(
        Search* search, const uint8_t* block, const uint32_t* rows, const Pair* pairs, int column)


cdef inline uint32_t* new_list(list owner, Py_ssize_t count) except NULL:
    return <uint32_t*>scratch(owner, (count + SLACK + 1) // 2)


cdef inline Ranked room_for_trial(
    list owner, const double[:, ::1] levels, const uint32_t[::1] counts, Py_ssize_t rows
) except *:
    """Make a table for one trial's rows, whose ranks are among the levels of a larger one."""
    cdef Py_ssize_t columns = levels.shape[0]
    return Ranked(
        rows, columns, levels.shape[1], new_list(owner, rows * columns), &levels[0, 0], &counts[0]
    )


cdef inline int take_rows(
    Ranked* table, const uint32_t[:, ::1] ranks, const Py_ssize_t* rows, double* work
) except -1 nogil:
    cdef Py_ssize_t i, j, count = table.rows
    cdef uint32_t* taken = table.ranks
    for j in range(table.columns):
        for i in range(count):
            taken[j * count + i] = ranks[j, rows[i]]
        spend(work, 10.0 * count)
    return 0
