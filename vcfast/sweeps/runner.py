"""Run many trials of a learner on a problem."""

import inspect
import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from vcfast import _checks
from vcfast._types import Columns, Settings
from vcfast.bounds.bound import ARGUMENTS
from vcfast.curve import Curve
from vcfast.curve.gaps import with_vc_dim
from vcfast.curve.record import STANDARD, Record, trial_bytes
from vcfast.learners import as_learner
from vcfast.metrics import CATALOGUE, Metric, measuring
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
    metrics: Iterable[Metric | str] | Metric | str = (),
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
    metrics : list of Metric or str
        What to measure on test examples beside the error, such as "balanced_error".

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
    chosen = _resolve(metrics)
    each = trial_bytes(sizes, [metric.name for metric in chosen])
    _checks.reserve(f"the result of {trials:,} trials", trials * each)
    job = Job(problem, as_learner(learner), sizes, seed, bool(nested), chosen)
    record = with_vc_dim(job.blank_record(trials), vc_dim)
    if caution := job.caution():
        warnings.warn(caution, stacklevel=2)

    with ExitStack() as stack:
        stack.enter_context(workers.one_blas_thread())
        journal, done = None, []
        if checkpoint is not None:
            prints = {metric.name: measuring.fingerprint(metric) for metric in job.metrics}
            opened = open_journal(Path(checkpoint), job.settings, prints, _at_default(job))
            journal = stack.enter_context(opened)
            for block, part in journal.records():
                record.put(block.start, part)
                done.append(block)
            kept = [block.start for block in done if block.start < trials]
            if kept and job.has_own_code:
                _require_same_trial(job, record, min(kept), Path(checkpoint))
        todo = _missing(trials, done)
        advance = stack.enter_context(_progress_bar(progress, trials, sum(map(len, todo))))

        def deliver(block: range, part: Columns) -> None:
            if journal is not None:
                journal.append(block, part)
            record.put(block.start, part)
            advance(len(block))

        pool = stack.enter_context(workers.open_pool(job, executor, cores))
        workers.run_trials(job, todo, pool, deliver)

    for shortfall in _shortfalls(record):
        warnings.warn(shortfall, stacklevel=2)
    return Curve(record, job.replay)


def _resolve(metrics: Iterable[Metric | str] | Metric | str) -> list[Metric]:
    """List the metrics that are asked for beside the error."""
    items = metrics if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]
    chosen: dict[str, Metric] = {}
    for item in items:
        if not isinstance(item, Metric):
            what = "metrics, unless it is a Metric(name, function, …),"
            name = _checks.choice(what, item, ("error", *CATALOGUE))
            if name == "error":
                continue
            item = CATALOGUE[name]
        # Columns and constants share the names by which bounds ask for them.
        if item.name in (*STANDARD, *ARGUMENTS, *chosen):
            raise ValueError(f"metrics: the name {item.name!r} is taken")
        chosen[item.name] = item
    return list(chosen.values())


def _at_default(job: Job) -> Settings:
    """Give the settings that are at their defaults, which an older checkpoint may lack."""
    makers = (sweep, type(job.problem), type(job.learner))
    options = (p for maker in makers for p in inspect.signature(maker).parameters.values())
    defaults = {option.name: repr(option.default) for option in options}
    # A setting that is no JSON value, such as a basis, is its own repr.
    return {
        name: value
        for name, value in job.settings.items()
        if name in defaults and defaults[name] in (repr(value), value)
    }


def _require_same_trial(job: Job, record: Record, trial: int, folder: Path) -> None:
    """Run a stored trial again, to notice an edit or an option that `settings` leaves out."""

    def agree(first: Columns, second: Columns) -> bool:
        return all(np.allclose(first[name], second[name], equal_nan=True) for name in first)

    block = range(trial, trial + 1)
    stored = {name: column[trial] for name, column in record.columns.items()}
    now = job.run(block)
    # Code that has randomness of its own never repeats a trial, and so shows nothing.
    if not agree(stored, now) and agree(now, job.run(block)):
        raise ValueError(
            f"{folder} holds a different run: trial {trial} now gives other results, so the "
            "problem, the learner or a metric has changed"
        )


def _shortfalls(record: Record) -> Iterator[str]:
    """Say which fits stopped short, and which have no value of a metric."""
    fits = f"{record.errors.size:,} {record.settings['learner']} fits"
    if unfinished := np.count_nonzero(record.columns["unfinished"]):
        yield (
            f"{unfinished:,} of {fits} reached their cap before they converged; they are kept, "
            "and counted as unfinished"
        )
    for name in record.extra:
        if undefined := np.count_nonzero(np.isnan(record.columns[name])):
            yield f"{name} is undefined for {undefined:,} of {fits}; its summary leaves them out"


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
