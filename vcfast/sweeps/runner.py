"""A progress bar on standard error.

Sweep several learners on the same samples.

Run many trials of a learner on a problem.
"""

import inspect
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from vcfast import exceptions
from vcfast._utils import checks, files
from vcfast._utils.types import Settings
from vcfast.bounds import assumptions
from vcfast.bounds.bound import ARGUMENTS
from vcfast.curve import Curve
from vcfast.curve.comparison import Comparison
from vcfast.curve.gaps import with_vc_dim
from vcfast.curve.record import STANDARD, Record, trial_bytes
from vcfast.exceptions import Heard
from vcfast.learners import Learner, as_learner
from vcfast.metrics import CATALOGUE, Metric
from vcfast.problems import Problem
from vcfast.sweeps import workers
from vcfast.sweeps.batch import Observe, Observed
from vcfast.sweeps.checkpoint import require_same_learner, resumed, stored_settings
from vcfast.sweeps.defaults import default_sizes
from vcfast.sweeps.facts import checked_by_results
from vcfast.sweeps.job import Job, Results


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

    Parameters
    ----------
    problem : UnitSquare, UnitCube, UnitBox, Gaussian, Table, Finite or Distribution
    learner : vcfast learner, or scikit-learn classifier or pipeline
    sizes : array-like of int, optional
        The numbers of training examples, in rising order. By default about 20, up to all the rows
        that a table does not hold out, or else up to 20 for each weight and at least 200.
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
        What to measure on test examples beside the error: "balanced_error", "auc", "log_loss",
        "brier", "calibration_slope", or your own.
    observe : list of Quantity, Bound or str
        More columns, for bounds to use: "margin", "radius", your own `Quantity`, or a bound such as
        "pac_bayes_margin" for the built-in columns that it takes.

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
    folder = None if checkpoint is None else Path(checkpoint)
    stored = None if folder is None else stored_settings(folder)
    job, record = prepare(
        problem, learner, sizes, trials, seed, nested, vc_dim, metrics, stored, observe=observe
    )
    return run(job, record, n_jobs, progress, executor, folder)


def run(
    job: Job,
    record: Record,
    n_jobs: int | None,
    progress: bool | str,
    executor: Any,
    folder: Path | None,
    depth: int = 1,
) -> Curve:
    """Fill a prepared record. Its warnings point at the user's line, above `depth` of our calls."""
    cores = workers.worker_count(n_jobs)
    for caution in job.cautions():
        warnings.warn(caution, stacklevel=2 + depth)

    heard: Counter[Heard] = Counter()
    with ExitStack() as stack:
        stack.enter_context(workers.one_blas_thread())
        pool = stack.enter_context(closing(workers.open_pool(job, executor, cores)))
        journal = None
        done: list[range] = []
        if folder is not None:
            journal, done = stack.enter_context(resumed(folder, pool, record))
        todo = workers.missing([range(record.trials)], done)
        bar = _progress_bar(progress, record.trials, sum(map(len, todo)))
        advance = stack.enter_context(bar)

        def deliver(block: range, results: Results) -> None:
            if journal is not None:
                journal.append(block, results.columns)
            record.put(block.start, results.columns)
            heard.update(results.heard)
            advance(len(block))

        workers.run_trials(pool, todo, deliver)

    exceptions.repeat(heard)
    record = checked_by_results(record)
    for shortfall in _shortfalls(record):
        warnings.warn(shortfall, stacklevel=2 + depth)
    return Curve(record, job.replay)


def prepare(
    problem: Problem,
    learner: Any,
    sizes: ArrayLike | None,
    trials: int,
    seed: int,
    nested: bool,
    vc_dim: SupportsIndex | None,
    metrics: Iterable[Metric | str] | Metric | str = (),
    stored: Settings | None = None,
    may_be_exact: bool = True,
    observe: Observe = (),
) -> tuple[Job, Record]:
    """Check all that can be checked before a sweep runs, and make room for its results."""
    require_problem(problem)
    learner = as_learner(learner)
    if sizes is None:
        sizes = default_sizes(problem, [learner], vc_dim)
    sizes, trials = checks.sizes(sizes), checks.whole("trials", trials)
    seed, chosen = checks.whole("seed", seed, 0, 2**128), resolve_metrics(metrics)
    observed = Observed(observe)
    names = [metric.name for metric in chosen]
    for name in observed.names:
        if name in (*STANDARD, *ARGUMENTS, "class_size", *names):
            raise ValueError(f"observe: the name {name!r} is taken")
        names.append(name)
    each = trial_bytes(sizes, names)
    checks.reserve(f"the result of {trials:,} trials", trials * each)
    job = Job(problem, learner, sizes, seed, bool(nested), chosen, stored, may_be_exact, observed)
    return job, with_vc_dim(job.blank_record(trials), vc_dim)


def require_problem(problem: object) -> None:
    """Refuse anything else in a problem's place."""
    if not isinstance(problem, Problem):
        raise ValueError(
            f"problem must be one such as UnitSquare() or Table(X, y), not {problem!r:.80}"
        )


def resolve_metrics(metrics: Iterable[Metric | str] | Metric | str) -> list[Metric]:
    """List the metrics that are asked for beside the error."""
    items = checks.one_or_many(metrics)
    chosen: dict[str, Metric] = {}
    for item in items:
        if not isinstance(item, Metric):
            what = "metrics, unless it is a Metric(name, function, …),"
            name = checks.choice(what, item, ("error", *CATALOGUE))
            if name == "error":
                continue
            item = CATALOGUE[name]
        # Columns and constants share the names by which bounds ask for them.
        if item.name in (*STANDARD, *ARGUMENTS, *chosen):
            raise ValueError(f"metrics: the name {item.name!r} is taken")
        chosen[item.name] = item
    return list(chosen.values())


def merged_metrics(*lists: Iterable[Metric | str]) -> list[Metric | str]:
    """Join lists of metrics, with each name once."""
    named: dict[str, Metric | str] = {}
    for metric in chain(*lists):
        named.setdefault(metric.name if isinstance(metric, Metric) else metric, metric)
    return list(named.values())


def _shortfalls(record: Record) -> Iterator[str]:
    """Say which fits stopped short or lack a value, and which declared facts are false."""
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
    if false := assumptions.resting_on(record.theory.contradicted):
        yield f"the run contradicts what was declared ({', '.join(false)}); no bound relies on it"


@contextmanager
def _progress_bar(label: bool | str, trials: int, left: int) -> Iterator[Callable[[int], None]]:
    if not label:
        yield lambda count: None
        return
    pass

    with progress_bar("sweep" if label is True else str(label), trials, trials - left) as advance:
        yield advance


class Entry(NamedTuple):
    """What may differ between sweeps on the same samples."""

    learner: Learner
    trials: int
    metrics: Sequence[Metric | str]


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
    learners : dict
        vcfast learners or scikit-learn classifiers, by the names that you give them.
    sizes : array-like of int, optional
    trials : int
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
    call = inspect.signature(sweep).bind(problem, None, sizes, trials, **options)
    call.apply_defaults()
    given = call.arguments
    built = named_learners(learners)
    require_problem(problem)
    if sizes is None:
        given["sizes"] = default_sizes(problem, built.values(), given["vc_dim"])
    metrics = resolve_metrics(given["metrics"])
    entries = {name: Entry(learner, trials, metrics) for name, learner in built.items()}
    return sweep_each(problem, entries, given)


def named_learners(learners: Mapping[str, Any]) -> dict[str, Learner]:
    """Check a user's dict of learners."""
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


def sweep_each(
    problem: Problem, entries: Mapping[str, Entry], given: Mapping[str, Any]
) -> Comparison:
    """Check all the sweeps, and then run them. `given` has the other arguments of `sweep`."""
    root = None if given["checkpoint"] is None else Path(given["checkpoint"])
    folders = {name: root and root / files.file_name(name) for name in entries}
    shared = {option: given[option] for option in ("seed", "nested", "vc_dim", "observe")}
    shared["sizes"] = checks.sizes(given["sizes"])

    def prepared(name: str, may_be_exact: bool) -> tuple[Job, Record]:
        folder, own = folders[name], entries[name]._asdict()
        stored = None if folder is None else stored_settings(folder)
        with _about(name):
            job, record = prepare(
                problem, **own, **shared, stored=stored, may_be_exact=may_be_exact
            )
            if folder and stored:  # before another learner's sweep adds to the checkpoint
                require_same_learner(folder, stored, job.settings)
        return job, record

    jobs = {name: prepared(name, True) for name in entries}
    if not all(job.exact for job, _ in jobs.values()):
        jobs |= {name: prepared(name, False) for name, (job, _) in jobs.items() if job.exact}
    curves, cores, executor = {}, given["n_jobs"], given["executor"]
    for name, (job, record) in jobs.items():
        label = given["progress"] and name
        curves[name] = run(job, record, cores, label, executor, folders[name], depth=2)
    return Comparison(curves)


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Say which learner a refusal is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"with the learner {name!r}: {error}") from error


@contextmanager
def progress_bar(label: str, total: int, done: int) -> Iterator[Callable[[int], None]]:
    """Show a bar while work goes on, and yield the function that moves it."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    # A terminal wipes the bar afterwards; a log keeps its last state as a line.
    with Progress(*columns, console=console, transient=console.is_terminal) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda count: bar.advance(task, count)
