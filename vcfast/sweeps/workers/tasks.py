"""What a worker does, and how it comes by the job without getting a copy for each block."""

import os
import pickle
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

from threadpoolctl import ThreadpoolController

from vcfast._kernels import interrupts
from vcfast.sweeps.job import Job, Results
from vcfast.sweeps.workers import freshness

#: The latest jobs that were sent to this process, by their tickets' names. Beside each is a hash of
#: the user's modules as this process had them.
_received: dict[str, tuple[Job, str | None]] = {}
_KEPT_JOBS = 2
#: The threads that are in a block, each with its signal to stop.
_running: dict[int, threading.Event | None] = {}

_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


def _forget_threads() -> None:
    """Begin anew in a forked child, where the parent's other threads do not live on."""
    global _lock
    _lock = threading.Lock()
    _running.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def _this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


@dataclass(frozen=True)
class Ticket:
    """A job's name. A thread finds the job on it; another process gets the name alone."""

    job: Job | None
    stop: threading.Event | None
    name: str
    sender: tuple[str, int] = field(default_factory=_this_process)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ticket, (None, None, self.name, self.sender)


class Done(NamedTuple):
    """A block's results."""

    results: Results
    seconds: float
    #: A hash of the user's modules, if another process than the sender's imported any.
    code: str | None


class Unprepared(NamedTuple):
    """The answer of a worker that has not been sent the job."""

    worker: tuple[str, int]


Answer: TypeAlias = Done | Unprepared


def run_block(ticket: Ticket, trials: range, sent: Job | Path | None) -> Answer:
    """Measure a block of trials, keeping the job if it, or its file, was sent along."""
    job, code = (ticket.job, None) if ticket.job else _receive(ticket, sent)
    if job is None:
        return Unprepared(_this_process())
    try:
        with _obeying(ticket.stop), one_blas_thread():
            start = time.perf_counter()
            return Done(job.run(trials), time.perf_counter() - start, code)
    except SystemExit as error:
        raise ValueError(
            f"the problem, the learner or a metric called sys.exit({error.code!r})"
        ) from error
    finally:
        if ticket.job is None:
            freshness.note_new_modules()


def _receive(ticket: Ticket, sent: Job | Path | None) -> tuple[Job | None, str | None]:
    if (known := _received.get(ticket.name)) is not None or sent is None:
        return known or (None, None)
    if is_remote := ticket.sender != _this_process():
        freshness.require_fresh_modules()
    job = _read(sent) if isinstance(sent, Path) else sent
    code = job.imported_code() if is_remote else None
    with _lock:
        _received[ticket.name] = job, code
        for name in list(_received)[:-_KEPT_JOBS]:
            del _received[name]
    return job, code


def _read(path: Path) -> Job:
    try:
        with path.open("rb") as file:
            return cast(Job, pickle.load(file))
    except Exception as error:
        raise BrokenExecutor(
            f"a worker process cannot load the learner, so pass n_jobs=1: {error!r}"
        ) from error


@contextmanager
def _obeying(stop: threading.Event | None) -> Iterator[None]:
    if is_within_a_block():  # the outer sweep's signal stays in force
        yield
        return
    _running[threading.get_ident()] = stop
    interrupts.obey(stop)
    try:
        yield
    finally:
        interrupts.obey(None)
        _running.pop(threading.get_ident(), None)


def is_within_a_block() -> bool:
    """Whether this thread is at work on some sweep's block."""
    return threading.get_ident() in _running


def has_abandoned_block() -> bool:
    """Whether a thread is still in a fit whose sweep has ended."""
    return any(stop is not None and stop.is_set() for stop in list(_running.values()))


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
