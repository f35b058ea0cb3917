"""`plan`: measure a table's curves, and answer from them."""

import inspect
from collections.abc import Iterable, Mapping
from typing import Any

from vcfast import _checks
from vcfast.learners.logistic import Logistic
from vcfast.learners.trees import Boosting, Forest
from vcfast.metrics import Metric
from vcfast.planning import design
from vcfast.planning.answer import Answer
from vcfast.planning.question import Question, ask
from vcfast.problems import Table
from vcfast.sweeps import runner
from vcfast.sweeps.comparing import Entry, named_learners, sweep_each

_NAMED = {"logistic": Logistic(ridge="auto"), "forest": Forest(), "boosting": Boosting()}
_DEFAULTS = ("logistic", "forest")


def plan(
    table: Table,
    learners: Mapping[str, Any] | Any = None,
    *,
    metric: Metric | str | None = None,
    target: float | None = None,
    at: Iterable[int] | int | None = None,
    assurance: float | None = None,
    **options: Any,
) -> Answer:
    """Say from a pilot which learner is best, what more data would gain, and how much is needed.

    Parameters
    ----------
    table : Table
        With groups, give it ``sampling="groups"``; with a rare class, ``sampling="stratified"``.
    learners : dict, or one learner, optional
        vcfast learners or scikit-learn classifiers, by the names that you give them. By default
        "logistic", with ``ridge="auto"``, and a random "forest". Those two and "boosting" may
        be given by name alone, and then get the table with its gaps filled.
    metric : str or Metric, optional
        By default "error", or "auc" where the smallest class has under 40% of an even share.
    target : float, optional
        The value of that metric that you want.
    at : list of int, optional
        The training sizes to predict for; by default 2, 4 and 10 times the table.
    assurance : float, optional
        The share of training samples that must meet the target. By default their mean must.
    **options
        Those of `sweep`, such as `seed`, `trials` and `executor`. A `checkpoint` gets a folder for
        each learner.

    Returns
    -------
    Answer
        Print it; it also has `to_dict`, `comparison` and `report`.

    Examples
    --------
    >>> import vcfast
    >>> table = vcfast.Table(*vcfast.load_vowels())
    >>> answer = vcfast.plan(table, {"logistic": vcfast.Logistic()}, target=0.02)
    >>> answer.to_dict()["learners"]["logistic"]["needed"]["status"]
    'measured'
    """
    if not isinstance(table, Table):
        raise ValueError(f"table must be a Table(X, y), not {table!r:.80}")
    call = inspect.signature(runner.sweep).bind(table, None, **options)
    call.apply_defaults()
    given = call.arguments
    question = ask(table, metric, target, at, assurance)
    table = design.keep_copies_together(table, question)
    names = _DEFAULTS if learners is None else learners
    names = [names] if isinstance(names, str) else names
    if isinstance(names, list | tuple) and all(isinstance(name, str) for name in names):
        table, learners = _with_named_learners(table, names, question)
    elif not isinstance(learners, Mapping):
        several = learners if isinstance(learners, list | tuple) else [learners]
        learners = {type(learner).__name__: learner for learner in several}
        if len(learners) < len(several):
            raise ValueError("learners has two of one kind: name them, in a dict")
    built = named_learners(learners)
    given["sizes"] = _checks.sizes(
        design.sizes(table) if given["sizes"] is None else given["sizes"]
    )
    asked = [*runner.resolve_metrics([metric or question.metric])]
    asked += runner.resolve_metrics(given["metrics"])
    entries = {
        name: Entry(learner, options.get("trials", trials), runner.merged_metrics(asked, own))
        for name, (learner, trials, own) in design.entries(
            table, built, int(given["sizes"][-1]), question
        ).items()
    }
    return Answer(question, sweep_each(table, entries, given))


def _with_named_learners(
    table: Table, names: Iterable[str], question: Question
) -> tuple[Table, dict[str, Any]]:
    learners = {name: _NAMED[_checks.choice("learners", name, _NAMED)] for name in names}
    if table.impute is None and table.has_gaps():
        question.assumed.append("missing values are filled with their column's median")
    return table.imputed(), learners
