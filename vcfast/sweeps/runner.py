"""Run many trials of a learner on a problem."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from vcfast import _checks
from vcfast.curve import Curve
from vcfast.curve.gaps import with_vc_dim
from vcfast.curve.record import Measurements, Trials
from vcfast.learners import as_learner
from vcfast.problems import Problem
from vcfast.sweeps import workers
from vcfast.sweeps.checkpoints import open_journal
from vcfast.sweeps.job import Job


def sweep(
    problem: Problem,
    learner: Any,
    sizes: ArrayLike,
    trials: int = 100,
    *,
    seed: int = 0,
    nested: bool = True,
    vc_dim: SupportsIndex | None = None,
    n_jobs: int | None = -1,
    progress: bool | str = False,
    executor: Any = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> Curve:
    """Measure how a learner's error falls with the number of training examples.

    Parameters
    ----------
    problem : UnitSquare, UnitCube, Gaussian or Table
    learner : vcfast learner, or scikit-learn classifier or pipeline
    sizes : array-like of int
        The numbers of training examples, in rising order.
    trials : int
    seed : int
        Randomness belongs to (seed, trial). Results do not depend on the workers, a longer run
        starts with the trials of a shorter one, and all learners see the same samples.
    nested : bool
        Whether a trial is one growing sample. False draws afresh for each size.
    vc_dim : int or result of `estimate_vc_dim`, optional
        Overrides the learner's VC dimension; the bounds that use it then carry a caveat.
    n_jobs : int or None
        The local cores to use: -1 is all, None is one.
    progress : bool or str
        Show a progress bar on standard error; a string is its label.
    executor : concurrent.futures.Executor or dask.distributed.Client, optional
        Runs the blocks in place of the local cores.
    checkpoint : path, optional
        A folder that keeps finished blocks. The same call again runs only the missing trials.

    Returns
    -------
    Curve

    Examples
    --------
    >>> import vcfast
    >>> curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [10, 100], trials=10_000)
    >>> curve.errors.mean(axis=0).round(2)
    array([0.1 , 0.01])
    """
    if not isinstance(problem, Problem):
        raise ValueError(
            f"problem must be one such as UnitSquare() or Table(X, y), not {problem!r:.80}"
        )
    sizes, trials = _checks.sizes(sizes), _checks.whole("trials", trials)
    seed, cores = _checks.whole("seed", seed, 0, 2**128), workers.worker_count(n_jobs)
    trial_bytes = sum(array.nbytes for array in Measurements.zeros(1, sizes))
    _checks.reserve(f"the result of {trials:,} trials", trials * trial_bytes)
    job = Job(problem, as_learner(learner), sizes, seed, bool(nested))
    record = with_vc_dim(_blank_record(job, trials), vc_dim)

    with ExitStack() as stack:
        journal, done = None, []
        if checkpoint is not None:
            journal = stack.enter_context(open_journal(Path(checkpoint), job.settings))
            for block, part in journal.records():
                record.measured.put(block.start, part)
                done.append(block)
        todo = _missing(trials, done)
        advance = stack.enter_context(_progress_bar(progress, trials, sum(map(len, todo))))

        def deliver(block: range, part: Measurements) -> None:
            if journal is not None:
                journal.append(block, part)
            record.measured.put(block.start, part)
            advance(len(block))

        stack.enter_context(workers.one_blas_thread())
        pool = stack.enter_context(workers.open_pool(job, executor, cores))
        workers.run_trials(job, todo, pool, deliver)

    if unfinished := np.count_nonzero(record.measured.unfinished):
        warnings.warn(
            f"{unfinished:,} of {trials * len(sizes):,} {job.settings['learner']} fits reached "
            "their cap before they converged; they are kept, and counted as unfinished",
            stacklevel=2,
        )
    return Curve(record, job.replay)


def _blank_record(job: Job, trials: int) -> Trials:
    problem, learner = job.problem, job.learner
    return Trials(
        sizes=job.sizes,
        measured=Measurements.zeros(trials, job.sizes),
        facts=problem.facts | learner.facts | ({"exact"} if job.exact else set()),
        vc_dim=learner.vc_dim(job.width),
        max_compression=learner.max_compression(job.width),
        table_rows=None if problem.matrix is None else len(problem.matrix),
        settings=job.settings,
    )


def _missing(trials: int, done: list[range]) -> list[range]:
    todo, start = [], 0
    for block in [*sorted(done, key=lambda block: block.start), range(trials, trials)]:
        todo.append(range(start, min(block.start, trials)))
        start = max(start, block.stop)
    return [block for block in todo if block]


@contextmanager
def _progress_bar(label: bool | str, trials: int, left: int) -> Iterator[Callable[[int], None]]:
    if not label:
        yield lambda count: None
        return
    from vcfast.sweeps.progress import progress_bar

    with progress_bar("sweep" if label is True else str(label), trials, trials - left) as advance:
        yield advance
