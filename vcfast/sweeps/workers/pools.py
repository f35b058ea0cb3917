"""Each kind of worker behind one interface."""

import time
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from typing import Any

from vcfast import _checks
from vcfast.sweeps.job import Job
from vcfast.sweeps.workers.tasks import Answer, Ticket, run_block

#: Short enough that Ctrl-C still stops a run within a second.
GRACE_SECONDS = 0.2
_RECOUNT_SECONDS = 0.5


class Pool:
    """Any executor's workers, for one job."""

    #: How long a block should take: long beside the cost of handing it over.
    block_seconds = 0.2

    def __init__(self, job: Job, executor: Executor, workers: int) -> None:
        self.job, self.executor, self._workers = job, executor, workers
        #: By this a worker knows a job that it has been sent.
        self.name = uuid.uuid4().hex
        #: The workers' hashes of the user's modules that are known to act as this process's do.
        self.trusted: set[str | None] = {None}
        #: The blocks that were handed out, and have not been answered.
        self.flying: dict[Future[Answer], range] = {}

    def workers(self) -> int:
        """Count the blocks that can run at once."""
        return self._workers

    def submit(self, ticket: Ticket, trials: range, with_job: bool = False) -> Future[Answer]:
        """Hand out a block."""
        future = self.executor.submit(run_block, ticket, trials, self._sent(with_job))
        self.flying[future] = trials
        return future

    def _sent(self, with_job: bool) -> Any:
        return self.job if with_job else None

    def call_off(self) -> None:
        """Withdraw the waiting blocks, and give the running ones a moment to tidy up."""
        if running := [future for future in self.flying if not future.cancel()]:
            wait(running, GRACE_SECONDS)

    def renew(self) -> bool:
        """Replace broken workers, if the break may be no fault of this job; say whether it did."""
        return False

    def close(self) -> None:
        """Let go of the workers. A user's executor stays open."""


class Threads(Pool):
    """Threads of this process: several for a learner that releases the GIL, and else one."""

    def __init__(self, job: Job, workers: int) -> None:
        _checks.reserve(f"n_jobs={workers} trials at once", workers * job.worker_bytes)
        super().__init__(job, ThreadPoolExecutor(workers), workers)
        if not job.needs.gil:  # a kernel's block costs next to nothing to set up
            self.block_seconds = 0.05

    def close(self) -> None:
        """End the threads, without waiting for a fit that cannot be interrupted."""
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
        """Count the cluster's threads now and then, since they come and go."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._workers = sum(self._client.nthreads().values()) or 1
            self._counted_at = time.monotonic()
        return self._workers

    def _sent(self, with_job: bool) -> Any:
        return self._shared


def _same(job: Job) -> Job:
    return job


class ThisThread(Executor):
    """Runs each block at once."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **options: Any) -> Any:
        """Run a function, and return its finished future."""
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **options))
        return future
