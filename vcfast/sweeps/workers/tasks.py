"""What a worker does, and how it gets the job without being sent a copy for each block."""

import os
import pickle
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias, cast

from vcfast._kernels import interrupts
from vcfast._utils import hashing
from vcfast._utils.blas import one_blas_thread
from vcfast.sweeps.job import Job, Results

#: The latest jobs that were sent to this process, by their tickets' names.
_received: dict[str, Job] = {}
_KEPT_JOBS = 2
#: The threads that are in a block, each with its signal to stop.
_running: dict[int, threading.Event | None] = {}

_lock = threading.Lock()


def _forget_threads() -> None:
    """Reset the module's state in a forked child, which lacks the parent's other threads."""
    global _lock
    _lock = threading.Lock()
    _running.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def _this_process() -> tuple[str, int]:
    return socket.gethostname(), os.getpid()


class OtherCode(BrokenExecutor):
    """A worker cannot import the user's code, or imported another version than the sender's."""


@dataclass(frozen=True)
class Ticket:
    """A reference to a job. A thread gets the job with it; pickling drops the job."""

    job: Job | None
    stop: threading.Event | None
    name: str
    #: The hashes of what the job uses from the user's modules, as the sender holds them.
    code: dict[str, str]
    sender: tuple[str, int] = field(default_factory=_this_process)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ticket, (None, None, self.name, self.code, self.sender)


class Done(NamedTuple):
    """A block's results, and the seconds that they took."""

    results: Results
    seconds: float


class Unprepared(NamedTuple):
    """The answer of a worker that has not been sent the job."""

    worker: tuple[str, int]


Answer: TypeAlias = Done | Unprepared


def run_block(ticket: Ticket, trials: range, sent: Job | Path | None) -> Answer:
    """Run a block of trials and return the answer. Keep the job if it, or its file, was sent."""
    job = ticket.job or _receive(ticket, sent)
    if job is None:
        return Unprepared(_this_process())
    try:
        with _obeying(ticket.stop), one_blas_thread():
            start = time.perf_counter()
            return Done(job.run(trials), time.perf_counter() - start)
    except SystemExit as error:
        raise ValueError(
            f"the problem, the learner or a metric called sys.exit({error.code!r})"
        ) from error


def _receive(ticket: Ticket, sent: Job | Path | None) -> Job | None:
    if (known := _received.get(ticket.name)) is not None or sent is None:
        return known
    job = _read(sent) if isinstance(sent, Path) else sent
    if ticket.sender != _this_process():
        _require_same_code(ticket.code, hashing.imported_code_digests(job.user_code))
    with _lock:
        _received[ticket.name] = job
        for name in list(_received)[:-_KEPT_JOBS]:
            del _received[name]
    return job


def _require_same_code(sent: dict[str, str], here: dict[str, str]) -> None:
    if changed := sorted({name for name, _ in sent.items() ^ here.items()}):
        raise OtherCode(
            f"a worker holds other code of yours than this process does, in "
            f"{', '.join(changed[:5])}. Workers import your modules from their files: restart them "
            "or reload a module after an edit, and make a global that changes a parameter instead"
        )


def _read(path: Path) -> Job:
    try:
        with path.open("rb") as file:
            return cast(Job, pickle.load(file))
    except Exception as error:
        raise OtherCode(f"a worker process cannot load your code: {error!r}") from error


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
    """Return whether this thread is running a block of some sweep."""
    return threading.get_ident() in _running


def has_abandoned_block() -> bool:
    """Return whether a thread is still in a fit whose sweep has ended."""
    return any(stop is not None and stop.is_set() for stop in list(_running.values()))
