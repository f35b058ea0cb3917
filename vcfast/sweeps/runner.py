"""`sweep` and `compare`: prepare a job, hand its trials to workers, and gather a curve."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from vcfast import exceptions
from vcfast._utils import checks, files
from vcfast._utils.blas import one_blas_thread
from vcfast.bounds import assumptions
from vcfast.curve import Curve
from vcfast.curve.comparison import Comparison
from vcfast.curve.gaps import with_vc_dim
from vcfast.curve.record import Record
from vcfast.learners import Learner, as_learner
from vcfast.metrics import Metric
from vcfast.problems import Problem
from vcfast.sweeps import checkpoints, workers
from vcfast.sweeps.batch import Observe
from vcfast.sweeps.facts import checked_by_results
from vcfast.sweeps.job import Job, Results
from vcfast.sweeps.options import DEFAULT_TRIALS, SweepOptions, default_sizes


def sweep(
    problem: Problem,
    learner: Any,
    sizes: ArrayLike | None = None,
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
    observe: Observe = (),
) -> Curve:
    """Measure how a learner's error falls with the number of training examples.

    Each trial draws a training sample, fits the learner to its first n examples for each size n,
    and scores every fit.

    Parameters
    ----------
    problem : Table, UnitSquare, Gaussian, Distribution or another problem
        The source of the examples, which also scores each fit.
    learner : vcfast learner, or scikit-learn classifier or pipeline
        The algorithm to train.
    sizes : array-like of int, optional
        The numbers of training examples, in rising order. By default about 20, up to all the rows
        that a table does not hold out, or else up to 20 for each weight and at least 200.
    trials : int
        The number of independent repetitions.
    seed : int
        The random seed. Results do not depend on the workers, a longer run starts with the trials
        of a shorter one, and all learners see the same samples.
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
        What to measure on test examples beside the error: "balanced_error", "auc", "log_loss",
        "brier", "calibration_slope", or your own. A problem with exact errors draws test points for
        these alone.
    observe : list of Quantity, Bound or str
        More columns, for bounds to use: "margin", "radius", your own `Quantity`, or a bound such as
        "pac_bayes_margin" for the built-in columns that it takes.

    Returns
    -------
    Curve
        Every trial's result at every size.

    Examples
    --------
    >>> import vcfast
    >>> curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [10, 100], trials=10_000)
    >>> curve.errors.mean(axis=0).round(2)
    array([0.1 , 0.01])
    """
    options = SweepOptions(
        sizes=sizes,
        trials=trials,
        seed=seed,
        nested=nested,
        vc_dim=vc_dim,
        metrics=metrics,
        observe=observe,
        n_jobs=n_jobs,
        progress=progress,
        executor=executor,
        checkpoint=checkpoint,
    )
    return Sweep(problem, learner, options).run()


def compare(
    problem: Problem,
    learners: Mapping[str, Any],
    sizes: ArrayLike | None = None,
    trials: int = 100,
    **options: Any,
) -> Comparison:
    """Measure several learners on the same training and test examples.

    Errors are exact only if every learner's can be. Otherwise all are scored on the test points.

    Parameters
    ----------
    problem : any that `sweep` takes
        The source of the examples.
    learners : dict
        vcfast learners or scikit-learn classifiers, by the names that you give them.
    sizes : array-like of int, optional
        The numbers of training examples, as for `sweep`.
    trials : int
        The number of independent repetitions.
    **options
        Those of `sweep`, such as `metrics` and `seed`. A `checkpoint` gets a folder for each name.

    Returns
    -------
    Comparison
        With `curves`, `differences`, `plot` and `report`.

    Examples
    --------
    >>> import vcfast
    >>> learners = {"svm": vcfast.SVM(), "squares": vcfast.LeastSquares()}
    >>> both = vcfast.compare(vcfast.UnitSquare(), learners, [100], trials=1000)
    >>> both.differences("squares", "svm").round(2)
         n  difference   low  high
    0  100        0.03  0.03  0.03
    """
    shared = SweepOptions(sizes=sizes, trials=trials, **options)
    built = named_learners(learners)
    _require_problem(problem)
    if sizes is None:
        shared = replace(shared, sizes=default_sizes(problem, built.values(), shared.vc_dim))
    return sweep_each(dict.fromkeys(built, problem), built, dict.fromkeys(built, shared))


class Sweep:
    """A sweep that has passed every check which needs no trial, and is ready to run."""

    def __init__(
        self, problem: Problem, learner: Any, options: SweepOptions, may_be_exact: bool = True
    ) -> None:
        _require_problem(problem)
        learner = as_learner(learner)
        if options.sizes is None:
            options = replace(options, sizes=default_sizes(problem, [learner], options.vc_dim))
        trials = DEFAULT_TRIALS if options.trials is None else options.trials
        trials = checks.whole("trials", trials)
        self.options, self.cores = options, workers.worker_count(options.n_jobs)
        self.job = Job(problem, learner, options, may_be_exact)
        #: `run` fills the record's columns; its theory and settings are known already.
        self.record = with_vc_dim(self.job.blank_record(trials), options.vc_dim)

    def run(self) -> Curve:
        """Run the trials that no checkpoint holds, and return the curve."""
        job, record, options = self.job, self.record, self.options
        for caution in job.cautions():
            exceptions.warn(caution)
        captured: Counter[exceptions.CapturedWarning] = Counter()
        with ExitStack() as stack:
            stack.enter_context(one_blas_thread())
            pool = workers.Workers(job, options.executor, self.cores)
            journal, done = None, list[range]()
            if options.checkpoint is not None:
                resumed = checkpoints.resumed(Path(options.checkpoint), pool, record)
                journal, done = stack.enter_context(resumed)
            todo = workers.missing([range(record.trials)], done)
            left = sum(map(len, todo))
            advance = stack.enter_context(_progress_bar(options.progress, record.trials, left))

            def deliver(block: range, results: Results) -> None:
                if journal is not None:
                    journal.append(block, results.columns)
                record.put(block.start, results.columns)
                captured.update(results.captured)
                advance(len(block))

            pool.run(todo, deliver)
        exceptions.reissue(captured)
        record = checked_by_results(record)
        for shortfall in _shortfalls(record):
            exceptions.warn(shortfall)
        return Curve(record, job.replay)


def sweep_each(
    problems: Mapping[str, Problem],
    learners: Mapping[str, Learner],
    options: Mapping[str, SweepOptions],
) -> Comparison:
    """Check each learner's sweep, and then run them all. A checkpoint has a folder for each.

    The problems must draw the same samples, though they may prepare them differently.
    """

    def prepared(name: str, may_be_exact: bool) -> Sweep:
        given = options[name]
        folder = None if given.checkpoint is None else Path(given.checkpoint, files.file_name(name))
        given = replace(given, checkpoint=folder, progress=given.progress and name)
        with _about(name):
            return Sweep(problems[name], learners[name], given, may_be_exact)

    sweeps = {name: prepared(name, True) for name in learners}
    if not all(one.job.exact for one in sweeps.values()):
        sweeps |= {name: prepared(name, False) for name, one in sweeps.items() if one.job.exact}
    for name, one in sweeps.items():  # before any of them adds to the checkpoint
        if one.options.checkpoint is not None:
            with _about(name):
                checkpoints.require_resumable(Path(one.options.checkpoint), one.job)
    return Comparison({name: one.run() for name, one in sweeps.items()})


def named_learners(learners: Mapping[str, Any]) -> dict[str, Learner]:
    """Return a user's dict of learners or estimators, checked and converted to `Learner`."""
    if not (isinstance(learners, Mapping) and learners):
        raise ValueError(
            f"learners must be a dict such as {{'logistic': Logistic()}}, not {learners!r:.80}"
        )
    if not all(isinstance(name, str) and name.strip() for name in learners):
        raise ValueError(f"learners must be named by text, not {checks.quoted(list(learners))}")
    built = {}
    for name, learner in learners.items():
        with _about(name):
            built[name] = as_learner(learner)
    return built


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Add the learner's name to any ValueError that is raised in the context."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"with the learner {name!r}: {error}") from error


def _require_problem(problem: object) -> None:
    if not isinstance(problem, Problem):
        raise ValueError(
            f"problem must be one such as UnitSquare() or Table(X, y), not {problem!r:.80}"
        )


def _shortfalls(record: Record) -> Iterator[str]:
    """Yield warnings about unconverged fits, undefined values and contradicted declarations."""
    fits = f"{record.errors.size:,} {record.settings['learner']} fits"
    if unfinished := np.count_nonzero(record.columns["unfinished"]):
        yield (
            f"{unfinished:,} of {fits} reached their cap before they converged; they are kept, "
            "and counted as unfinished"
        )
    for name in record.extra:
        if undefined := np.count_nonzero(np.isnan(record.columns[name])):
            yield f"{name} is undefined for {undefined:,} of {fits}; its summary leaves them out"
    for name in record.observed:
        if undefined := np.count_nonzero(np.isnan(record.columns[name])):
            yield (
                f"{name} is undefined for {undefined:,} of {fits}, which have no boundary; a bound "
                "that takes it is 1 there"
            )
    if false := assumptions.assumptions_using(record.theory.contradicted):
        yield f"the run contradicts what was declared ({', '.join(false)}); no bound relies on it"


@contextmanager
def _progress_bar(label: bool | str, trials: int, left: int) -> Iterator[Callable[[int], None]]:
    """Show a bar on standard error if there is a label, and yield the function that moves it."""
    if not label:
        yield lambda count: None
        return
    from rich import console, progress

    stderr = console.Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    # A terminal wipes the bar afterwards; a log keeps its last state as a line.
    with progress.Progress(*columns, console=stderr, transient=stderr.is_terminal) as bar:
        name = "sweep" if label is True else str(label)
        task = bar.add_task(name, total=trials, completed=trials - left)
        yield lambda count: bar.advance(task, count)
