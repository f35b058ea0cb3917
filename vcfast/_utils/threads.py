"""Run work in another thread, and wait for it in a way that Ctrl-C can end."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from vcfast._kernels import interrupts

_T = TypeVar("_T")
#: Windows delivers Ctrl-C to a waiting thread only when the wait ends, so none is longer.
LONGEST_WAIT = 0.1


def awaited(future: Future[_T]) -> _T:
    """Wait for a future, and return its result."""
    while not future.done():
        wait([future], LONGEST_WAIT)
    return future.result()


def interruptibly(work: Callable[[], _T]) -> _T:
    """Return ``work()`` from its own thread. Ctrl-C ends the wait, and stops the work's kernels."""
    stop = threading.Event()
    pool = ThreadPoolExecutor(1, initializer=interrupts.obey, initargs=(stop,))
    try:
        return awaited(pool.submit(work))
    finally:
        stop.set()
        pool.shutdown(wait=False)
