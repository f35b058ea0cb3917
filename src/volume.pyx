"""The exact volume of the unit cube on which two halfspaces disagree.

The set is a cone about any point p that lies on both planes, so it splits into pyramids over
the facets. On a face with k free coordinates its share is the weighted mean

    (1 / k) sum_i [p_i share(x_i = 0) + (1 - p_i) share(x_i = 1)],

in which nothing cancels. One halfspace's share obeys the same rule, with p on its own plane.
"""
cimport cython
from libc.math cimport INFINITY, fabs, frexp, ldexp
from runtime cimport scratch, spend


cdef enum:
    MOST = 12  # dimensions
    BOTH = 2  # in place of a plane's number, 0 or 1: where the two disagree

MAX_DIMENSION = MOST

ctypedef struct Face:
    unsigned free  # a bit for each free coordinate
    Py_ssize_t key  # base 3: free, fixed at 0, fixed at 1
    double[2] bias  # with the fixed coordinates included


cdef void normalize(const double* w, int count, double* out) noexcept nogil:
    cdef int i, exponent
    cdef double largest = 0
    for i in range(count):
        largest = max(largest, fabs(w[i]))
    frexp(largest, &exponent)
    for i in range(count):
        out[i] = ldexp(w[i], -exponent)
        if fabs(out[i]) < ldexp(1, -100):
            out[i] = 0


cdef void argsort(const double* keys, int count, int* order) noexcept nogil:
    cdef int i, j
    for i in range(count):
        j = i
        while j > 0 and keys[order[j - 1]] > keys[i]:
            order[j] = order[j - 1]
            j -= 1
        order[j] = i


@cython.final
cdef class Cube:
    cdef list memory
    cdef int d
    cdef double[2][MOST] slope  # the first plane's are >= 0; sorted by second / first
    cdef int[2][MOST] steepest
    cdef Py_ssize_t[MOST] digit
    cdef double* known  # by face and kind, valid where `stamp` is that of this pair of planes
    cdef Py_ssize_t* stamp
    cdef Py_ssize_t pair

    def __init__(self, int d):
        cdef Py_ssize_t i, faces = 1
        for i in range(d):
            self.digit[i] = faces
            faces *= 3
        self.memory = []
        self.known = <double*>scratch(self.memory, 3 * faces)
        self.stamp = <Py_ssize_t*>scratch(self.memory, 3 * faces)

    cdef double measure(self, const double* w, const double* target, int d) noexcept nogil:
        cdef double[MOST + 1] f, g
        cdef double[MOST] keys
        cdef int[MOST] order
        cdef int i, plane
        normalize(w, d + 1, f)
        normalize(target, d + 1, g)
        for i in range(1, d + 1):
            if f[i] < 0 or (f[i] == 0 and g[i] < 0):  # reflect this coordinate
                f[0], f[i] = f[0] + f[i], -f[i]
                g[0], g[i] = g[0] + g[i], -g[i]
            keys[i - 1] = g[i] / f[i] if f[i] > 0 else INFINITY
        argsort(keys, d, order)
        self.d = 0
        for i in range(d):
            if f[order[i] + 1] != 0 or g[order[i] + 1] != 0:
                self.slope[0][self.d] = f[order[i] + 1]
                self.slope[1][self.d] = g[order[i] + 1]
                self.d += 1
        for plane in range(2):
            for i in range(self.d):
                keys[i] = -fabs(self.slope[plane][i])
            argsort(keys, self.d, self.steepest[plane])
        self.pair += 1
        cdef Face whole
        whole.free, whole.key = (1 << self.d) - 1, 0
        whole.bias[0], whole.bias[1] = f[0], g[0]
        return min(max(self.share(BOTH, &whole), 0), 1)

    cdef double share(self, int kind, const Face* face) noexcept nogil:
        cdef Py_ssize_t slot = 3 * face.key + kind
        if self.stamp[slot] != self.pair:
            self.known[slot] = self.differing(face) if kind == BOTH else self.positive(kind, face)
            self.stamp[slot] = self.pair
        return self.known[slot]

    cdef double pyramids(self, int kind, const Face* face, const double* p) noexcept nogil:
        cdef Face facet
        cdef double total = 0
        cdef int i, count = 0
        for i in range(self.d):
            if face.free >> i & 1:
                count += 1
                facet = face[0]
                facet.free ^= 1 << i
                facet.key += self.digit[i]
                if p[i] > 0:
                    total += p[i] * self.share(kind, &facet)
                if p[i] < 1:
                    facet.key += self.digit[i]
                    facet.bias[0] += self.slope[0][i]
                    facet.bias[1] += self.slope[1][i]
                    total += (1 - p[i]) * self.share(kind, &facet)
        return total / count

    cdef inline int side(self, int plane, const Face* face, double* least) noexcept nogil:
        """The label that a plane gives to the whole face, or -1 if it cuts the face."""
        cdef double low = face.bias[plane], high = low
        cdef int i
        for i in range(self.d):
            if face.free >> i & 1:
                low += min(self.slope[plane][i], 0.0)
                high += max(self.slope[plane][i], 0.0)
        least[0] = low
        return 1 if low >= 0 else 0 if high <= 0 else -1

    cdef double positive(self, int plane, const Face* face) noexcept nogil:
        cdef double[MOST] p
        cdef double value, slope, moved
        cdef int rank, i, label = self.side(plane, face, &value)
        if label >= 0:
            return label
        for rank in range(self.d):  # from the lowest corner up to the plane
            i = self.steepest[plane][rank]
            if face.free >> i & 1:
                slope = self.slope[plane][i]
                moved = 0 if value >= 0 else 1 if fabs(slope) <= -value else -value / fabs(slope)
                value = value + fabs(slope) if moved == 1 else 0
                p[i] = moved if slope >= 0 else 1 - moved
        return self.pyramids(plane, face, p)

    cdef double differing(self, const Face* face) noexcept nogil:
        cdef double[MOST] p
        cdef double least, f, g
        cdef int plane, label, edge
        for plane in range(2):
            label = self.side(plane, face, &least)
            if label >= 0:
                return fabs(label - self.share(1 - plane, face))
        edge = self.find_crossing(face, p)
        if edge < 0:
            return self.pyramids(BOTH, face, p)
        f, g = self.share(0, face), self.share(1, face)
        return fabs(f - g) if self.slope[1][edge] > 0 else 1 - fabs(f + g - 1)

    cdef int find_crossing(self, const Face* face, double* p) noexcept nogil:
        """Put a point of both planes in `p` and return -1, if the face holds one.

        Lay the coordinates end to end, each as long as its slope in the first plane. A window
        of length -bias covers a point of that plane, and sliding it to the right raises the
        second. Without a crossing, return the coordinate at the window's inner edge: its slope
        in the second plane is positive if one halfspace contains the other.
        """
        cdef const double* a = self.slope[0]
        cdef const double* b = self.slope[1]
        cdef int[MOST] line
        cdef int i, j, count = 0, tail = 0, head = 0
        cdef double length = -face.bias[0], g = face.bias[1], leaves, enters, gain
        for i in range(self.d):
            p[i] = 0
            if face.free >> i & 1 and a[i] > 0:
                if length > 0:
                    p[i] = min(length / a[i], 1.0)
                    length -= a[i]
                    g += b[i] * p[i]
                    head = count
                line[count] = i
                count += 1
        if g >= 0:
            return line[head]
        while True:
            head = max(head, tail + 1)
            if head >= count:
                break
            i, j = line[tail], line[head]
            if p[i] * a[i] < (1 - p[j]) * a[j]:
                leaves, enters = p[i], p[i] * a[i] / a[j]
                tail += 1
            else:
                leaves, enters = (1 - p[j]) * a[j] / a[i], 1 - p[j]
                head += 1
            gain = enters * b[j] - leaves * b[i]
            length = 1 if g + gain < 0 else -g / gain
            p[i] = max(p[i] - length * leaves, 0.0)
            p[j] = min(p[j] + length * enters, 1.0)
            g += gain
            if g >= 0:
                return -1
        for i in range(self.d):
            if face.free >> i & 1 and a[i] == 0:
                p[i] = min(-g / b[i], 1.0)
                g += b[i]
                if g >= 0:
                    return -1
        return line[tail]


def disagreement(const double[:, :, ::1] weights, const double[:, ::1] targets, double[:, ::1] out):
    """Set `out[t, i]` to the volume on which `weights[t, i]` and `targets[t]` differ."""
    cdef int d = weights.shape[2] - 1
    cdef Cube cube = Cube(d)
    cdef Py_ssize_t t, i
    cdef double work = 0
    with nogil:
        for t in range(weights.shape[0]):
            for i in range(weights.shape[1]):
                out[t, i] = cube.measure(&weights[t, i, 0], &targets[t, 0], d)
                spend(&work, 60.0 * d * cube.digit[d - 1])
