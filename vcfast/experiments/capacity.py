"""Estimate a learner's VC dimension from how well it fits random labels."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

import vcfast
from vcfast.experiments import options
from vcfast.experiments.halfspace import INPUTS
from vcfast.experiments.plans import Plan, Planned
from vcfast.learners import as_learner
from vcfast.report.chapters import capacity
from vcfast.report.content import Chapter, Result

DEFAULTS = "100; the estimate itself takes 40", "1 to 60 times the estimate"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    add = parser.add_argument
    add(
        "--inputs",
        choices=INPUTS,
        default="gaussian",
        help="their distribution (default: gaussian)",
    )
    add("--dim", type=options.whole(), default=20, help="the number of inputs (default: 20)")
    options.add_learner_arguments(parser, options.LEARNERS)


def plan(args: argparse.Namespace) -> Plan:
    """Estimate the dimension, then sweep true labels with bounds that use the estimate."""
    name, title, learner = options.one_learner(args)
    problem = INPUTS[args.inputs](args.dim)
    estimate = vcfast.estimate_vc_dim(
        problem, learner, args.seed, n_jobs=args.jobs, progress=sys.stderr.isatty()
    )
    built = as_learner(learner)
    notes = {
        "estimate": {key: np.asarray(value).tolist() for key, value in asdict(estimate).items()},
        "weights": built.vc_dim(args.dim if built.basis is None else built.basis.width(args.dim)),
    }
    title = f"{title}: {args.inputs}, d = {args.dim}"
    sizes = (2 * estimate.sizes).tolist()
    return Plan([Planned(f"capacity-{name}", title, problem, learner, sizes, 100, estimate)], notes)


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Say what was found."""
    return [capacity.chapter(results, notes)]
