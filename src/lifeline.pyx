"""End a worker process when its parent ends, even while a fit holds the GIL."""

cdef extern from * nogil:
    """
    #ifdef _WIN32
    #include <windows.h>
    static void outlive(long parent) {
        HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, parent);
        if (process) WaitForSingleObject(process, INFINITE);
    }
    #else
    #include <poll.h>
    #include <unistd.h>
    /* An orphan gets a new parent. Polling nothing is a sleep, here of 100 ms. */
    static void outlive(long parent) {
        while (getppid() == parent) poll(NULL, 0, 100);
    }
    #endif
    """
    void outlive(long parent)
    void _Exit(int status)


def end_with(long parent):
    """Wait for the parent to end, without the GIL, and then end this process."""
    with nogil:
        outlive(parent)
        _Exit(1)
