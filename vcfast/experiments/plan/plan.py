"""What `vcfast plan` measures."""

import argparse

from vcfast.experiments.plan.options import LEARNERS
from vcfast.experiments.plans import Plan
from vcfast.experiments.table.plan import plan_for


def plan(args: argparse.Namespace) -> Plan:
    """Plan the curves for the metric and the target that were asked for."""
    metric, target = args.metric[0] if args.metric else None, args.target
    if args.target_error is not None:
        if target is not None or metric not in (None, "error"):
            raise ValueError(
                "--target-error stands for --metric error --target: give one or the other"
            )
        metric, target = "error", args.target_error
    return plan_for(args, LEARNERS, metric=metric, target=target)
