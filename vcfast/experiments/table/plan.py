"""What `vcfast table` measures."""

import argparse
import warnings
from typing import Any

import numpy as np

import vcfast
from vcfast.experiments import learners
from vcfast.experiments.plans import Plan, Planned
from vcfast.experiments.table.data import read
from vcfast.learners import as_learner
from vcfast.report.escapes import printable

#: The budgets of a whole sweep, each some seconds of work.
_MOST_OPERATIONS, _MOST_ROWS_DRAWN = 10**11, 2 * 10**7
_FEWEST_TRIALS = 10


def plan(args: argparse.Namespace) -> Plan:
    """Read the file, and choose sizes and trials to suit it."""
    name, title, learner = learners.one_learner(args)
    if args.sampling == "groups" and args.group is None:
        raise ValueError("--sampling groups needs --group, the column that names each row's group")
    data = read(args)
    print(printable(data.summary), flush=True)
    takes_gaps = args.estimator and args.scale != "standard"
    if args.group is not None and args.sampling == "shuffle" and args.target_error:
        data.notes["warnings"].append(
            "the training rows come from all groups at once. If you collect whole groups, as a "
            "study recruits patients, it takes more rows: measure that with --sampling groups"
        )
    for message in data.notes["warnings"]:
        warnings.warn(message, stacklevel=1)
    problem = vcfast.Table(
        data.X,
        data.labels,
        positive=[data.labels[data.y.argmax()]],
        groups=data.groups,
        test_size=args.test_size,
        sampling=args.sampling,
        scale=args.scale,
        impute="median" if args.keep_missing and not takes_gaps else None,
    )
    largest = problem.max_size or len(data.y) - problem.test_rows
    sizes = _sizes(largest, args.vc_dim or learners.theory(learner, problem.d).vc_dim)
    trials = _trials(learner, largest, as_learner(learner).n_features(problem.d))
    planned = Planned(f"table-{name}", title, problem, learner, sizes, trials, args.vc_dim)
    return Plan([planned], data.notes | {"target_error": args.target_error})


def _sizes(largest: int, vc_dim: int | None) -> list[int]:
    """Spread sizes evenly on a logarithmic axis, and more closely where the extension is fitted."""
    smallest = min(10, max(1, largest // 8))
    past_peak = max(2 * (vc_dim or 0), smallest)
    if not smallest < past_peak < largest:
        sizes = np.geomspace(smallest, largest, 20)
    else:
        sizes = np.append(
            np.geomspace(smallest, past_peak, 7), np.geomspace(past_peak, largest, 16)
        )
    return list(np.unique(sizes.round()).astype(int).tolist())


def _trials(learner: Any, rows: int, n_features: int) -> int:
    """Choose as many trials as pay, by the size of the work and never by the clock."""
    # More than this would not narrow a range that the table's own luck sets.
    most = 200 if isinstance(learner, vcfast.LeastSquares | vcfast.SVM) else 40
    # A row costs about the square of its features, and an overhead worth 30 more.
    by_arithmetic = _MOST_OPERATIONS // (rows * (n_features + 30) ** 2)
    return max(_FEWEST_TRIALS, min(most, by_arithmetic, _MOST_ROWS_DRAWN // rows))
