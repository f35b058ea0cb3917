"""What `vcfast capacity` measures."""

import argparse
import sys
from dataclasses import asdict

import numpy as np

import vcfast
from vcfast.experiments import learners
from vcfast.experiments.halfspace.options import INPUTS
from vcfast.experiments.plans import Plan, Planned
from vcfast.sweeps import runner


def plan(args: argparse.Namespace) -> Plan:
    """Estimate the dimension, then sweep true labels with bounds that use the estimate."""
    problem = INPUTS[args.inputs](args.dim)
    (name, title, learner), *others = learners.chosen(args, "least-squares")
    if others:
        raise ValueError("capacity measures one learner: give one --learner or one --estimator")
    runner.prepare(problem, learner, [2], 1, args.seed, True, None, args.metric or ())  # to refuse
    estimate = vcfast.estimate_vc_dim(
        problem, learner, args.seed, n_jobs=args.jobs, progress=sys.stderr.isatty()
    )
    notes = {
        "estimate": {key: np.asarray(value).tolist() for key, value in asdict(estimate).items()},
        "weights": learners.theory(learner, args.dim).vc_dim,
    }
    title = f"{title}: {args.inputs}, d = {args.dim}"
    sizes = (2 * estimate.sizes).tolist()
    return Plan([Planned(f"capacity-{name}", title, problem, learner, sizes, 100, estimate)], notes)
