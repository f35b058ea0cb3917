"""Cut trials into blocks of a good length, and keep a few of them in flight."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait

from vcfast._types import Columns
from vcfast.sweeps.job import Job
from vcfast.sweeps.workers.pools import Pool
from vcfast.sweeps.workers.tasks import Done, Ticket, Unprepared, run_block

#: A block is at most this many times the trials timed so far, whose pace may be a fluke.
_MOST_GROWTH = 16


class _Blocks:
    """The trials still to hand out, cut by how long the finished ones took."""

    def __init__(self, todo: list[range], pool: Pool) -> None:
        self.todo, self.pool = deque(todo), pool
        self.left = sum(map(len, todo))
        self.finished, self.seconds = 0, 1e-9

    def take(self) -> range:
        wanted = self.finished / self.seconds * self.pool.block_seconds
        if self.pool.workers > 1:  # shorter towards the end, so that all workers finish together
            wanted = min(wanted, max(self.left / (2 * self.pool.workers), wanted / 10))
        count = max(1, min(int(wanted), _MOST_GROWTH * self.finished))
        trials = self.todo.popleft()
        if len(trials) > count:
            self.todo.appendleft(trials[count:])
        self.left -= len(trials[:count])
        return trials[:count]


def run_trials(
    job: Job, todo: list[range], pool: Pool, deliver: Callable[[range, Columns], None]
) -> None:
    """Run the trials in `todo`, and deliver each block's results in the calling thread.

    If blocks fail, the earliest one's error is raised, however many workers there are.
    """
    blocks, stop = _Blocks(todo, pool), threading.Event()
    ticket = Ticket(job, stop)
    flying: dict[Future[Done | Unprepared], range] = {}
    carriers: dict[tuple[str, int], Future[Done | Unprepared]] = {}
    failures: dict[int, BaseException] = {}

    def submit(trials: range, sent: Job | None) -> Future[Done | Unprepared]:
        future = pool.executor.submit(run_block, ticket, trials, sent)
        flying[future] = trials
        return future

    try:
        while True:
            # Each worker has a second block waiting, once one has shown how long a trial takes.
            room = pool.workers * (2 if blocks.finished else 1)
            while blocks.left and not failures and len(flying) < room:
                submit(blocks.take(), pool.shared_job)
            if failures and all(trials.start > min(failures) for trials in flying.values()):
                raise failures[min(failures)]
            if not flying:
                return
            # The time-out lets Ctrl-C through on systems where waiting blocks it.
            for future in wait(flying, 0.25, FIRST_COMPLETED).done:
                trials = flying.pop(future)
                if (error := future.exception()) is not None:
                    failures[trials.start] = error
                elif isinstance(result := future.result(), Done):
                    blocks.finished += len(trials)
                    blocks.seconds += result.seconds
                    deliver(trials, result.columns)
                elif carriers.get(result.worker) in flying:  # the job is on its way there
                    submit(trials, None)
                else:
                    carriers[result.worker] = submit(trials, job)
    finally:
        stop.set()
        for future in flying:
            future.cancel()
