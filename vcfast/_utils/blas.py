"""Keep BLAS to one thread while trials run, so that a seed gives the same bits on any worker.

MKL, and OpenBLAS with OpenMP, keep a limit for each thread, so every worker sets and restores its
own. Plain OpenBLAS has one limit for the process, which only the thread that set it may restore. A
keeper thread therefore holds the limit from the first worker's entry to the last one's exit, and
the workers find it at 1 and leave it at 1.
"""

import os
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _limit() -> Any:
    return _libraries().limit(limits=1)


class _Keeper:
    """Holds the BLAS limit on a dedicated thread, for as long as any thread is inside `held`."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.lock, self.users, self.limit = threading.Lock(), 0, ExitStack()
        self.thread = ThreadPoolExecutor(1, "vcfast-blas")

    @contextmanager
    def held(self) -> Iterator[None]:
        try:
            with self.lock:
                self.users += 1
                if self.users == 1:
                    self.thread.submit(lambda: self.limit.enter_context(_limit())).result()
            yield
        finally:
            with self.lock:
                self.users -= 1
                if self.users == 0:
                    self.thread.submit(self.limit.close).result()


_keeper = _Keeper()
if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=_keeper.reset)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread in the calling thread, and restore the limit afterwards."""
    with _keeper.held(), _limit():
        yield
