"""Each kind of worker behind one interface, and the choice of a kind and a number for a sweep.

A job that holds the GIL gets joblib's worker processes. A set of processes serves one sweep at a
time, so that ending them cannot harm another sweep. They wait a minute for the next sweep, which
reuses them only if they would act as new ones do.
"""

import multiprocessing
import os
import shutil
import sys
import tempfile
import time
import uuid
import warnings
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any, NamedTuple

from vcfast import exceptions
from vcfast._utils import checks, machine
from vcfast.sweeps.job import Job
from vcfast.sweeps.workers import tasks
from vcfast.sweeps.workers.tasks import Answer, OtherCode, Ticket, run_block

#: How long running blocks get to stop: short enough that Ctrl-C ends a run within a second.
GRACE_SECONDS = 0.2
#: How often a Dask cluster's threads are counted.
_RECOUNT_SECONDS = 0.5
#: How long idle processes wait for another sweep.
_IDLE_SECONDS = 60


class _Idle(NamedTuple):
    executor: Any
    #: All that a new process would start from, but for the code; a worker checks that itself.
    origin: tuple[object, ...]


#: Idle processes by their parent's id, so that a forked child leaves its parent's alone.
_idle: dict[int, deque[_Idle]] = {}
#: The same for threads, by their number too.
_idle_threads: dict[tuple[int, int], Executor] = {}


class Pool:
    """Any executor's workers, for one job."""

    #: How long a block should take: long beside the cost of handing it over.
    block_seconds = 0.2
    #: Whether its workers are threads that release the GIL, and run none of a user's functions.
    runs_kernels = False

    def __init__(self, job: Job, executor: Executor, workers: int) -> None:
        self.job, self.executor, self._workers = job, executor, workers
        #: The name by which a worker recognizes a job that it has been sent.
        self.name = uuid.uuid4().hex
        #: The blocks that were handed out, and have not been answered.
        self.in_flight: dict[Future[Answer], range] = {}

    def workers(self) -> int:
        """Return the number of blocks that can run at once."""
        return self._workers

    def submit(self, ticket: Ticket, trials: range, with_job: bool = False) -> Future[Answer]:
        """Hand a block to a worker, and return its future."""
        future = self.executor.submit(run_block, ticket, trials, self._sent(with_job))
        self.in_flight[future] = trials
        return future

    def _sent(self, with_job: bool) -> Any:
        return self.job if with_job else None

    def cancel_blocks(self) -> None:
        """Cancel the waiting blocks, and give the running ones a moment to stop."""
        if running := [future for future in self.in_flight if not future.cancel()]:
            wait(running, GRACE_SECONDS)

    def successor(self, error: BrokenExecutor) -> "Pool":
        """Return the pool that takes over after this one broke, or raise `error` if none can."""
        raise error

    def close(self) -> None:
        """Release the workers. A user's executor stays open."""


class Threads(Pool):
    """Threads of this process: several for a learner that releases the GIL, and else one."""

    def __init__(self, job: Job, workers: int) -> None:
        checks.require_memory(f"n_jobs={workers} trials at once", workers * job.worker_bytes)
        self.runs_kernels, self._kind = not job.holds_gil, (os.getpid(), workers)
        kept = _idle_threads.pop(self._kind, None) if self.runs_kernels else None
        super().__init__(job, kept or ThreadPoolExecutor(workers), workers)
        if not job.needs.gil:  # a kernel's block costs next to nothing to set up
            self.block_seconds = 0.05

    def close(self) -> None:
        """Keep kernels' idle threads. End others, without waiting for a fit that cannot stop."""
        if self.runs_kernels and not self.in_flight:
            _idle_threads[self._kind] = self.executor
        else:
            self.executor.shutdown(wait=False)


class DaskPool(Pool):
    """A Dask cluster, which brings the job to each of its workers by itself."""

    block_seconds = 0.5

    def __init__(self, job: Job, client: Any) -> None:
        super().__init__(job, client.get_executor(pure=False), 1)
        self._client, self._counted_at = client, -float("inf")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Unlike scattered data, a task's result comes back after every holder of it has died.
            self._shared = client.submit(_same, job, pure=False)

    def workers(self) -> int:
        """Return the number of the cluster's threads, recounted at times since they come and go."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._workers = sum(self._client.nthreads().values()) or 1
            self._counted_at = time.monotonic()
        return self._workers

    def _sent(self, with_job: bool) -> Any:
        return self._shared


def _same(job: Job) -> Job:
    return job


class ThisThread(Executor):
    """An executor that runs each block at once, in the calling thread."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """Run a function, and return its finished future."""
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **options))
        return future


class Processes(Pool):
    """Local processes. Each reads the job once, from a private file."""

    def __init__(self, job: Job, workers: int) -> None:
        from joblib.externals.loky.backend import reduction, resource_tracker

        self._folder = tempfile.mkdtemp(prefix="vcfast-")
        resource_tracker.register(self._folder, "folder")  # it is removed even if we are killed
        self._file = Path(self._folder, "job.pickle")
        try:
            with self._file.open("wb") as file:
                reduction.dump(job, file, protocol=5)
            each = self._file.stat().st_size + job.worker_bytes
            checks.require_memory(
                f"n_jobs={workers} processes, each with the table,", workers * each
            )
        except BaseException as error:
            self._remove_file()
            if isinstance(error, ValueError | OSError) or not isinstance(error, Exception):
                raise
            raise ValueError(
                "the learner or a function cannot be sent to other processes, so pass n_jobs=1: "
                f"{error}"
            ) from error

        self._origin = workers, os.getcwd(), list(sys.path), dict(os.environ)
        kept = _take_idle(self._origin)
        self._is_kept, self._is_ended = kept is not None, False
        super().__init__(job, kept or _start(workers), workers)

    def _sent(self, with_job: bool) -> Path:
        return self._file

    def cancel_blocks(self) -> None:
        """Wait a moment for the blocks to end. loky cannot end its workers after a cancellation."""
        wait(self.in_flight, GRACE_SECONDS)

    def successor(self, error: BrokenExecutor) -> Pool:
        """Restart reused processes. If new ones hold other code too, return a one-thread pool."""
        _end(self.executor)
        if self._is_kept:  # they may have died while idle, or hold code from before an edit
            self.executor, self._is_kept = _start(self._workers), False
            return self
        self._is_ended = True
        if not isinstance(error, OtherCode):
            raise error
        exceptions.warn(f"the sweep runs in this process, on one core, since {error}")
        return Threads(self.job, 1)

    def close(self) -> None:
        """Keep the processes for another sweep if they are idle, and end them otherwise."""
        at_rest = not self._is_ended and all(future.done() for future in self.in_flight)
        # A child of `multiprocessing` cannot exit before its own children have.
        if at_rest and multiprocessing.parent_process() is None:
            _idle.setdefault(os.getpid(), deque()).append(_Idle(self.executor, self._origin))
        else:
            _end(self.executor)
        self._remove_file()

    def _remove_file(self) -> None:
        from joblib.externals.loky.backend import resource_tracker

        shutil.rmtree(self._folder, ignore_errors=True)
        resource_tracker.unregister(self._folder, "folder")


def _take_idle(origin: tuple[object, ...]) -> Any:
    """Return an idle executor with this origin, or None. End any others met on the way."""
    while True:
        try:
            idle = _idle[os.getpid()].pop()
        except LookupError:
            return None
        if idle.origin == origin:
            return idle.executor
        _end(idle.executor)


def _start(workers: int) -> Any:
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, initializer=machine.follow, initargs=(os.getpid(),)
    )


def _end(executor: Any) -> None:
    executor.shutdown(kill_workers=True)


def worker_count(n_jobs: int | None) -> int:
    """Return the cores for `n_jobs` as in scikit-learn: -1 is all, -2 all but one, None is one."""
    count = 1 if n_jobs is None else checks.whole("n_jobs", n_jobs, -1024, 1024)
    if count == 0:
        raise ValueError("n_jobs must not be 0: use 1 for one core, or -1 for all")
    if count > 0:
        return count
    import joblib

    return max(1, int(joblib.cpu_count()) + 1 + count)


def open_pool(job: Job, executor: Any, workers: int) -> Pool:
    """Return a pool on the executor given, or else of up to `workers` local workers."""
    if isinstance(executor, Executor):
        return Pool(job, executor, getattr(executor, "_max_workers", workers))
    if hasattr(executor, "get_executor"):
        return DaskPool(job, executor)
    if executor is not None:
        raise ValueError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}"
        )
    if tasks.is_within_a_block():  # a sweep within a fit keeps to that fit's core
        return Pool(job, ThisThread(), 1)
    if not job.holds_gil:
        return Threads(job, workers)
    # Estimators take turns in a process, so a thread would wait for a fit that Ctrl-C left behind.
    if (workers > 1 or tasks.has_abandoned_block()) and machine.may_start_processes():
        return Processes(job, workers)
    return Threads(job, 1)
