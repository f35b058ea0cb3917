"""`plan`: measure a table's learning curves, and estimate a sample size from them."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from typing import Any

from vcfast._utils import checks
from vcfast.curve.comparison import Comparison
from vcfast.learners import Learner
from vcfast.learners.logistic import Logistic
from vcfast.learners.trees import Boosting, Forest
from vcfast.metrics import Metric
from vcfast.planning import enough
from vcfast.planning.answer import Answer
from vcfast.planning.design import Request, assumed_question, design, sweep_options
from vcfast.problems import Table
from vcfast.reading.cells import suggestion
from vcfast.sweeps import SweepOptions
from vcfast.sweeps.runner import named_learners, sweep_each
from vcfast.user_data import column_names

_NAMED = {"logistic": Logistic(ridge="auto"), "forest": Forest(), "boosting": Boosting()}
_DEFAULTS = ("logistic", "forest")


def plan(
    table: Any = None,
    learners: Mapping[str, Any] | Any = None,
    *,
    label: str | int | None = None,
    group: Any = None,
    time: str | int | None = None,
    independent: bool = False,
    metric: Metric | str | None = None,
    target: float | None = None,
    at: Iterable[int] | int | None = None,
    within: float | None = None,
    assurance: float | None = None,
    prevalence: float | None = None,
    parameters: int | None = None,
    auc: float | None = None,
    **options: Any,
) -> Answer:
    """Estimate the rows that a study needs, from a pilot or from assumed figures.

    The answer is the size at which logistic regression comes near the AUC that it reaches with
    ample data. A pilot also shows the best learner now, and the gain from more data.

    Identifiers are left out. The split is by groups or by time where a split by rows would leak.

    Parameters
    ----------
    table : DataFrame, path or Table, optional
        A frame or a file is read as by ``vcfast plan``, and gives the same answer. A `Table` gets
        the same checks, and keeps the groups, the time or the sampling that you gave it.
    learners : dict, list or one learner, optional
        vcfast learners or scikit-learn classifiers, by the names that you give them. By default
        "logistic", with ``ridge="auto"``, and a random "forest". Those two and "boosting" may
        be given by name alone, and then get the table with its missing values imputed. An estimator
        gets the rows of a `Table` as they are, and those of a frame or a file imputed and one-hot
        encoded.
    label : str or int
        The column to predict, unless `table` is a `Table`.
    group : str or list of str, optional
        Columns that identify each row's group, such as a patient. Each test group is then new.
    time : str, optional
        A column of dates or numbers, or "order" for the order of the rows. Each trial then trains
        on the past, and tests what follows.
    independent : bool
        Split by rows, whatever the table shows.
    metric : str or Metric, optional
        What the learners are judged by. By default "error", or "auc" with a `prevalence` or where
        the smallest class has under 40% of an even share.
    target : float, optional
        The value of that metric that you want. It gets a size only where the pilot can tell.
        Without a `metric`, a target below 0.5 is an error rate.
    at : list of int, optional
        The training sizes to predict for; by default 2, 4 and 10 times the table.
    within : float, optional
        How near to its best AUC logistic regression must come; by default 0.02.
    assurance : float, optional
        The share of training samples that must do so; by default 0.8. If it is given, that share
        must also meet a target, and otherwise their mean must.
    prevalence : float, optional
        The share of events in the rows to collect; by default the pilot's.
    parameters : int, optional
        Without a pilot, the model's weights apart from the intercept.
    auc : float, optional
        Without a pilot, the AUC that the model would reach with ample data.
    **options
        Those of `sweep`, such as `seed`, `trials` and `executor`. A `checkpoint` gets a folder for
        each learner. `keep` names columns to use though they look like identifiers. For a frame or
        a file, also the options of `read_table`, and `sampling`, `test_size` and `scale`.

    Returns
    -------
    Answer
        Print it for a summary, or use its `to_dict`, `comparison` and `report`.

    Examples
    --------
    >>> import vcfast
    >>> answer = vcfast.plan(parameters=15, prevalence=0.2, auc=0.8)
    >>> 500 < answer.to_dict()["enough"]["n"] < 700
    True
    """
    if not (isinstance(table, Table | str | os.PathLike | None) or column_names(table)):
        raise ValueError(f"table must be a Table(X, y), a DataFrame or a path, not {table!r:.80}")
    if options.get("sampling") == "population":
        raise ValueError("sampling 'population' holds no rows out, so it cannot plan a study")
    of_table = {f.name: options.pop(f.name) for f in fields(Request) if f.name in options}
    known = [field.name for field in (*fields(SweepOptions), *fields(Request))]
    for name in options.keys() - known:
        raise TypeError(f"plan has no keyword {name!r}; {suggestion(name, known)}")
    shared, (built, by_name) = SweepOptions(**options), _named(learners)
    asked: dict[str, Any] = {"metric": metric, "target": target, "at": at, "assurance": assurance}
    asked |= {"within": within, "prevalence": prevalence, "parameters": parameters, "auc": auc}
    request = Request(
        label=label, group=group, time=time, independent=independent, **of_table, **asked
    )
    if table is None:
        question = assumed_question(request, shared, learners is not None)
        return Answer(question, Comparison({}), enough.from_figures(question, shared))
    for_estimator = any(learner.needs.raw_inputs for learner in built.values())
    rows, sizes, question = design(table, request, for_estimator=for_estimator)
    filled = rows
    if by_name or not isinstance(table, Table):
        if isinstance(table, Table) and table.impute is None and rows.has_missing():
            whose = " for the built-in learners" * for_estimator
            question.assumed.append(f"missing values are filled with their column's median{whose}")
        filled = rows.imputed()
    if isinstance(table, Table) and filled.impute and filled.has_missing():
        question = replace(question, is_imputed=True)
    # An estimator gets a user's Table as it is.
    for_estimators = rows if isinstance(table, Table) else filled
    problems = {n: for_estimators if one.needs.raw_inputs else filled for n, one in built.items()}
    metrics = [metric or question.metric, *checks.one_or_many(shared.metrics)]
    shared = replace(shared, sizes=sizes if shared.sizes is None else shared.sizes, metrics=metrics)
    comparison = sweep_each(problems, built, sweep_options(filled, built, shared))
    assert isinstance(filled, Table)
    return Answer(question, comparison, enough.from_pilot(filled, built, question, shared))


def _named(learners: Any) -> tuple[dict[str, Learner], bool]:
    """Return the learners by name, and whether any was given by name alone."""
    learners = _DEFAULTS if learners is None else learners
    if not isinstance(learners, Mapping):
        several = learners if isinstance(learners, list | tuple) else [learners]
        kinds = [type(one).__name__ for one in several if not isinstance(one, str)]
        if len(set(kinds)) < len(kinds):
            raise ValueError("learners has two of one kind: name them, in a dict")
        learners = {one if isinstance(one, str) else type(one).__name__: one for one in several}
    by_name = {
        name: _NAMED[checks.choice("learners", one, _NAMED)]
        for name, one in learners.items()
        if isinstance(one, str)
    }
    return named_learners({**learners, **by_name}), bool(by_name)
