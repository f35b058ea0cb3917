"""Each kind of worker behind the one interface of `concurrent.futures`."""

import os
import signal
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from vcfast import _checks
from vcfast.sweeps.job import Job


class Pool(NamedTuple):
    """Workers, and what suits them."""

    executor: Executor
    workers: int
    #: How long a block should take: long beside the cost of handing it over.
    block_seconds: float
    #: A stand-in for the job that the executor itself resolves on each worker, if it has one.
    shared_job: Any = None


def worker_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: -1 is every core, -2 all but one, None is one."""
    count = 1 if n_jobs is None else _checks.whole("n_jobs", n_jobs, -1024, 1024)
    if count == 0:
        raise ValueError("n_jobs must not be 0: use 1 for one core, or -1 for all")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return count if count > 0 else max(1, (cores or 1) + 1 + count)


@contextmanager
def open_pool(job: Job, executor: Any, workers: int) -> Iterator[Pool]:
    """Use the executor given, or else `workers` local ones."""
    if isinstance(executor, Executor):
        yield Pool(executor, getattr(executor, "_max_workers", workers), 0.2)
    elif hasattr(executor, "get_executor"):
        yield _dask_pool(job, executor)
    elif executor is not None:
        raise ValueError(
            f"executor must be a concurrent.futures.Executor or a Dask Client, not {executor!r}"
        )
    elif not job.learner.needs.gil or workers == 1:
        _checks.reserve(f"n_jobs={workers} trials at once", workers * job.worker_bytes)
        threads = ThreadPoolExecutor(workers)
        try:
            yield Pool(threads, workers, 0.05)
        finally:
            threads.shutdown(wait=False)
    else:
        processes = _processes(workers)
        try:
            yield Pool(processes, workers, 0.2)
        except BaseException:
            _processes.cache_clear()
            processes.shutdown(kill_workers=True)
            raise


def _dask_pool(job: Job, client: Any) -> Pool:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # Unlike scattered data, a task's result comes back after every holder of it has died.
        shared = client.submit(_same, job, pure=False)
    return Pool(client.get_executor(pure=False), sum(client.nthreads().values()) or 1, 0.5, shared)


def _same(job: Job) -> Job:
    return job


@cache
def _processes(workers: int) -> Any:
    """Start processes for learners that hold the GIL. They stay a minute for the next sweep."""
    from joblib.externals.loky import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, timeout=60, initializer=_follow, initargs=(os.getpid(),))


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent process, and end when it ends."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
