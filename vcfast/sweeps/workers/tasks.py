"""What a worker does, and how it comes by the job without getting a copy for each block."""

import os
import socket
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from threadpoolctl import ThreadpoolController

from vcfast._kernels import interrupts
from vcfast._types import Columns
from vcfast.sweeps.job import Job

#: The latest jobs that were sent to this process, by their tickets' names.
_received: dict[str, Job] = {}
_KEPT_JOBS = 2

_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@dataclass(frozen=True)
class Ticket:
    """A job's name. A thread finds the job on it; another process gets the name alone."""

    job: Job | None
    stop: threading.Event | None
    name: str = field(default_factory=lambda: uuid.uuid4().hex)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ticket, (None, None, self.name)


class Done(NamedTuple):
    """A block's results."""

    columns: Columns
    seconds: float


class Unprepared(NamedTuple):
    """The answer of a worker that has not been sent the job."""

    worker: tuple[str, int]


def run_block(ticket: Ticket, trials: range, sent: Job | None) -> Done | Unprepared:
    """Measure a block of trials, keeping the job if it was sent along."""
    with _lock:
        if sent is not None:
            _received[ticket.name] = sent
            for name in list(_received)[:-_KEPT_JOBS]:
                del _received[name]
        job = ticket.job or _received.get(ticket.name)
    if job is None:
        return Unprepared((socket.gethostname(), os.getpid()))
    interrupts.obey(ticket.stop)
    try:
        with one_blas_thread():
            start = time.perf_counter()
            return Done(job.run(trials), time.perf_counter() - start)
    finally:
        interrupts.obey(None)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Keep BLAS to one thread. The limit is process-wide, so the last to leave lifts it."""
    global _blas_users
    with _lock:
        if _blas_users == 0:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()
