"""Cut trials into blocks of a good length, and keep a few of them in flight."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from vcfast._utils import hashing
from vcfast._utils.threads import LONGEST_WAIT
from vcfast._utils.types import Columns
from vcfast.sweeps.job import Job, Results
from vcfast.sweeps.workers.pools import Pool, Threads, open_pool
from vcfast.sweeps.workers.tasks import Answer, Done, Ticket

#: A block is at most this many times the trials timed so far, whose pace may be untypical.
_MOST_GROWTH = 16


@dataclass
class _Timing:
    trials: int = 0
    seconds: float = 0.0


@lru_cache(64)
def _timing(*work: object) -> _Timing:
    """Return the timing that like sweeps share, so that only the first needs small blocks."""
    return _Timing()


class _Blocks:
    """The trials still to hand out, cut into blocks by how long the finished ones took."""

    def __init__(self, todo: list[range], pool: Pool) -> None:
        self.todo, self.pool = deque(todo), pool
        self.left = self.total = sum(map(len, todo))
        self.timed = _Timing()
        if pool.runs_kernels:
            self.timed = _timing(repr({**pool.job.settings, "seed": None}), pool.job.columns)
        self._round: list[int] = []

    def take(self) -> range:
        self._round = self._round or self._next_round()
        count, trials = self._round.pop(), self.todo.popleft()
        if len(trials) > count:
            self.todo.appendleft(trials[count:])
        self.left -= len(trials[:count])
        return trials[:count]

    def _next_round(self) -> list[int]:
        """Return the length of one block for each worker."""
        workers = self.pool.workers()
        share = -(-self.left // workers)
        if not self.timed.trials:
            first = self.pool.job.batch_trials // _MOST_GROWTH if self.pool.runs_kernels else 1
            return [max(1, min(first, share // 4))] * workers
        wanted = self.timed.trials / (self.timed.seconds + 1e-9) * self.pool.block_seconds
        # A short sweep takes one round. Others' blocks get shorter, so that all finish together.
        if workers > 1 and share > wanted / (2 if self.left == self.total else 10):
            share = -(-share // 2)
        return [max(1, min(int(wanted), share, _MOST_GROWTH * self.timed.trials))] * workers


def missing(wanted: list[range], done: list[range]) -> list[range]:
    """Return the ranges of trials that are wanted and not done."""
    todo, done = [], sorted(done, key=lambda block: block.start)
    for trials in wanted:
        start = trials.start
        for block in [*done, range(trials.stop, trials.stop)]:
            todo.append(range(start, min(block.start, trials.stop)))
            start = max(start, block.stop)
    return [block for block in todo if block]


class Workers:
    """Runs a job's trials on an executor, or else on `cores` local cores."""

    def __init__(self, job: Job, executor: Any, cores: int) -> None:
        self.job, self._executor, self._cores = job, executor, cores

    def run(self, todo: list[range], deliver: Callable[[range, Results], None]) -> None:
        """Run the trials in `todo`, and deliver each block's results in the calling thread.

        If blocks fail, the earliest one's error is raised, however many workers there are.
        """
        done: list[range] = []
        with ExitStack() as pools:
            pool = pools.enter_context(closing(open_pool(self.job, self._executor, self._cores)))
            while True:
                try:
                    with closing(_answers(pool, missing(todo, done))) as answers:
                        for trials, results in answers:
                            deliver(trials, results)
                            done.append(trials)
                    return
                except BrokenExecutor as error:
                    if (successor := pool.successor(error)) is not pool:
                        pool = pools.enter_context(closing(successor))

    def columns_of(self, trials: Iterable[int]) -> dict[int, Columns]:
        """Run some trials, and return each trial's results by its number."""
        found: dict[int, Columns] = {}

        def keep(block: range, results: Results) -> None:
            found[block.start] = {name: column[0] for name, column in results.columns.items()}

        self.run([range(trial, trial + 1) for trial in trials], keep)
        return found


def _answers(pool: Pool, todo: list[range]) -> Generator[tuple[range, Results], None, None]:
    blocks, stop = _Blocks(todo, pool), threading.Event()
    code = {} if isinstance(pool, Threads) else hashing.imported_code_digests(pool.job.user_code)
    ticket, in_flight = Ticket(pool.job, stop, pool.name, code), pool.in_flight
    carriers: dict[tuple[str, int], Future[Answer]] = {}
    failures: dict[int, BaseException] = {}
    in_flight.clear()
    try:
        while True:
            # Each worker has a second block waiting, once one has shown how long a trial takes.
            room = pool.workers() * (2 if blocks.timed.trials else 1)
            while blocks.left and not failures and len(in_flight) < room:
                pool.submit(ticket, blocks.take())
            if failures and all(trials.start > min(failures) for trials in in_flight.values()):
                raise failures[min(failures)]
            if not in_flight:
                return
            for future in wait(in_flight, LONGEST_WAIT, FIRST_COMPLETED).done:
                trials = in_flight.pop(future)
                if (error := future.exception()) is not None:
                    failures[trials.start] = error
                elif isinstance(answer := future.result(), Done):
                    blocks.timed.trials += len(trials)
                    blocks.timed.seconds += answer.seconds
                    yield trials, answer.results
                elif carriers.get(answer.worker) in in_flight:  # the job is on its way there
                    pool.submit(ticket, trials)
                else:
                    carriers[answer.worker] = pool.submit(ticket, trials, with_job=True)
    finally:
        stop.set()
        pool.cancel_blocks()
