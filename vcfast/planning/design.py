"""What to measure for a question: the split, the sizes, and each learner's trials and metrics."""

from collections.abc import Mapping

import numpy as np

from vcfast.learners import Learner
from vcfast.learners.logistic import Logistic
from vcfast.learners.trees import Trees
from vcfast.planning.question import Question
from vcfast.problems import Table
from vcfast.sweeps.comparing import Entry
from vcfast.sweeps.sizes import affordable_trials, largest_size

#: A table's own luck sets the range; these many trials widen it by 2% and by 7%.
_MOST_TRIALS, _MOST_SLOW_TRIALS, _FEWEST_TRIALS = 80, 20, 6
#: An estimator's work is counted as a forest's: rows × √(features × classes / 2). Beyond this much,
#: its trials fall as the root of the work, so that a large table still gets a few.
_SMALL_WORK = 2800
_SMALLEST_SIZE = 16


def keep_copies_together(table: Table, question: Question) -> Table:
    """Put identical rows on one side of each split, and note in the question what was done."""
    rows, groups = table.copies()
    found = f"identical inputs: {rows:,} of {len(table.labels):,} rows repeat an earlier one"
    if rows and groups is None:
        question.assumed.append(
            f"{found}, as chance explains with so few different values; they count as separate "
            "examples, so remove any that are copies"
        )
    elif groups is not None:
        can_split = table.sampling not in ("balanced", "replacement")
        if can_split and np.bincount(groups).max() <= table.test_size:
            question.assumed.append(f"{found}, and stay on its side of each split")
            return table.regrouped(groups)
        question.warnings.append(
            f"{found}, and this split cannot keep them together. If they are copies, remove them: "
            "a learner is tested on rows that it was trained on"
        )
    return table


def sizes(table: Table) -> list[int]:
    """Halve the largest size again and again; more finely where the extension rests on it."""
    largest = largest_size(table)
    fine = largest / 2 ** np.arange(0, 3.5, 0.5)
    coarse = largest / 2.0 ** np.arange(4, 9)
    chosen = np.ceil([*fine, *coarse[coarse >= _SMALLEST_SIZE]])
    return list(np.unique(chosen).astype(int).tolist())


def entries(
    table: Table, learners: Mapping[str, Learner], largest: int, question: Question
) -> dict[str, Entry]:
    """Give each learner its trials, and the metrics that it needs beside those asked for.

    All get the same trials, and so the same samples, but an estimator may stop sooner. Note in the
    question which are logistic models.
    """
    parts = {}
    for name, learner in learners.items():
        features = learner.n_features(table.d if learner.needs.own_rows else table.matrix.shape[1])
        metrics = []
        if isinstance(learner, Logistic) and table.n_classes == 2:
            question.parameters[name], metrics = features, ["log_loss"]  # for Riley's criteria
        parts[name] = Entry(learner, _trials(learner, largest, features, table), metrics)
    built_in = [name for name, learner in learners.items() if not learner.needs.own_rows]
    shared = min((parts[name].trials for name in built_in), default=_MOST_TRIALS)
    return {name: part._replace(trials=min(part.trials, shared)) for name, part in parts.items()}


def _trials(learner: Learner, rows: int, features: int, table: Table) -> int:
    """Choose the trials by the size of the work, and never by the clock."""
    if not isinstance(learner, Trees):
        features = min(features, rows)  # a wide table is solved in the span of its rows
    if learner.needs.own_rows:
        work = rows * np.sqrt(features * table.n_classes / 2)
        trials = int(_MOST_SLOW_TRIALS * min(1, _SMALL_WORK / work) ** 0.5)
    else:
        trials = min(_MOST_TRIALS, affordable_trials(learner, rows, features, table.n_classes))
    return max(_FEWEST_TRIALS, trials // 2 * 2)  # an even number keeps two cores busy
