"""What `vcfast table` measures."""

import argparse
import warnings
from functools import cache

import vcfast
from vcfast.experiments import learners
from vcfast.experiments.plans import Plan, Planned
from vcfast.experiments.table.data import read
from vcfast.learners import Learner, as_learner
from vcfast.report.escapes import printable
from vcfast.sweeps.sizes import default_sizes

#: The budgets of a whole sweep, each some seconds of work.
_MOST_OPERATIONS, _MOST_ROWS_DRAWN = 10**11, 2 * 10**7
_FEWEST_TRIALS = 10


def plan(args: argparse.Namespace) -> Plan:
    """Read the file, and choose sizes and trials to suit it."""
    chosen = learners.chosen(args, "least-squares")
    if args.sampling == "groups" and args.group is None:
        raise ValueError("--sampling groups needs --group, the column that names each row's group")
    data = read(args)
    print(printable(data.summary), flush=True)
    if args.group is not None and args.sampling == "shuffle" and args.target_error:
        data.notes["warnings"].append(
            "the training rows come from all groups at once. If you collect whole groups, as a "
            "study recruits patients, it takes more rows: measure that with --sampling groups"
        )
    for message in data.notes["warnings"]:
        warnings.warn(message, stacklevel=1)

    @cache
    def table(impute: bool) -> vcfast.Table:
        return vcfast.Table(
            data.X,
            data.labels,
            positive=[data.labels[data.y.argmax()]] if data.notes["positive"] else None,
            groups=data.groups,
            test_size=args.test_size,
            sampling=args.sampling,
            scale=args.scale,
            impute="median" if impute else None,
        )

    def problem_for(learner: Learner) -> vcfast.Table:
        takes_gaps = learner.needs.own_rows and args.scale != "standard"
        return table(args.keep_missing and not takes_gaps)

    built = [as_learner(one.learner) for one in chosen]
    widest = max(map(problem_for, built), key=lambda problem: problem.d)
    sizes, curves = default_sizes(widest, built, args.vc_dim), []
    for (name, title, given), learner in zip(chosen, built, strict=True):
        problem = problem_for(learner)
        if problem.n_classes > 2 and learner.needs.two_classes:
            raise ValueError(
                f"{title} takes two classes, and the label has {problem.n_classes:,}: use "
                "--learner logistic or forest, or say which labels are class 1 with --positive"
            )
        trials = _trials(learner, sizes[-1], learner.n_features(problem.d), problem.n_classes)
        curves.append(Planned(f"table-{name}", title, problem, given, sizes, trials, args.vc_dim))
    notes = {"target_error": args.target_error, "luck": widest.table_luck()}
    return Plan(curves, data.notes | notes)


def _trials(learner: Learner, rows: int, n_features: int, n_classes: int) -> int:
    """Choose as many trials as pay, by the size of the work and never by the clock."""
    # More than this would not narrow a range that the table's own luck sets.
    most = 200 if isinstance(learner, vcfast.LeastSquares | vcfast.Logistic | vcfast.SVM) else 40
    # A row costs about the square of its features, and an overhead worth 30 more.
    operations = rows * (n_features + 30) ** 2
    if n_classes > 2:  # each has its own weights, and together they take more steps
        operations *= 3 * n_classes
    if isinstance(learner, vcfast.Logistic) and learner.ridge == "auto":
        operations *= 10  # about as many ridges are tried
    by_arithmetic = _MOST_OPERATIONS // operations
    return max(_FEWEST_TRIALS, min(most, by_arithmetic, _MOST_ROWS_DRAWN // rows))
