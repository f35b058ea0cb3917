"""Sweep several learners on the same samples."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from vcfast import _checks, _files
from vcfast.curve.comparison import Comparison
from vcfast.curve.record import Record
from vcfast.learners import Learner, as_learner
from vcfast.metrics import Metric
from vcfast.problems import Problem
from vcfast.sweeps import checkpoints, runner
from vcfast.sweeps.job import Job
from vcfast.sweeps.sizes import default_sizes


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
    call = inspect.signature(runner.sweep).bind(problem, None, sizes, trials, **options)
    call.apply_defaults()
    given = call.arguments
    built = named_learners(learners)
    runner.require_problem(problem)
    if sizes is None:
        given["sizes"] = default_sizes(problem, built.values(), given["vc_dim"])
    metrics = runner.resolve_metrics(given["metrics"])
    entries = {name: Entry(learner, trials, metrics) for name, learner in built.items()}
    return sweep_each(problem, entries, given)


def named_learners(learners: Mapping[str, Any]) -> dict[str, Learner]:
    """Check a user's dict of learners."""
    if not (isinstance(learners, Mapping) and learners):
        raise ValueError(
            f"learners must be a dict such as {{'logistic': Logistic()}}, not {learners!r:.80}"
        )
    if not all(isinstance(name, str) and name.strip() for name in learners):
        raise ValueError(f"learners must be named by text, not {_checks.quoted(list(learners))}")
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
    folders = {name: root and root / _files.file_name(name) for name in entries}
    shared = {option: given[option] for option in ("seed", "nested", "vc_dim", "observe")}
    shared["sizes"] = _checks.sizes(given["sizes"])

    def prepared(name: str, may_be_exact: bool) -> tuple[Job, Record]:
        folder, own = folders[name], entries[name]._asdict()
        stored = None if folder is None else checkpoints.stored_settings(folder)
        with _about(name):
            job, record = runner.prepare(
                problem, **own, **shared, stored=stored, may_be_exact=may_be_exact
            )
            if folder and stored:  # before another learner's sweep adds to the checkpoint
                checkpoints.require_same_learner(folder, stored, job.settings)
        return job, record

    jobs = {name: prepared(name, True) for name in entries}
    if not all(job.exact for job, _ in jobs.values()):
        jobs |= {name: prepared(name, False) for name, (job, _) in jobs.items() if job.exact}
    curves, cores, executor = {}, given["n_jobs"], given["executor"]
    for name, (job, record) in jobs.items():
        label = given["progress"] and name
        curves[name] = runner.run(job, record, cores, label, executor, folders[name], depth=2)
    return Comparison(curves)


@contextmanager
def _about(name: str) -> Iterator[None]:
    """Say which learner a refusal is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"with the learner {name!r}: {error}") from error
