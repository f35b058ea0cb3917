"""Reproduce the study of Marques de Sá, Sereno and Alexandre on the unit square."""

import argparse
import warnings
from collections.abc import Sequence
from typing import Any

import vcfast
from vcfast.experiments import options
from vcfast.experiments.plans import Plan, Planned
from vcfast.report.chapters import square
from vcfast.report.content import Chapter, Result

DEFAULTS = "2000", "10:150:10"
SAMPLE_SIZE = 20  #: of the one sample that is drawn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    options.add_list(parser, "--learner", ("perceptron", "svm"), "default: both")
    parser.add_argument(
        "--init",
        choices=("zero", "random"),
        default="zero",
        help="the perceptron's starting weights (default: zero)",
    )


def plan(args: argparse.Namespace) -> Plan:
    """Sweep each learner, and keep one sample to draw."""
    learners = {
        "perceptron": (f"Perceptron, from {args.init} weights", vcfast.Perceptron(init=args.init)),
        "svm": ("Hard-margin SVM", vcfast.SVM()),
    }
    problem, sizes = vcfast.UnitSquare(), options.sizes(DEFAULTS[1])
    curves = [
        Planned(
            f"square-{name}",
            f"{title}, on the unit square",
            problem,
            learner,
            sizes,
            int(DEFAULTS[0]),
        )
        for name, (title, learner) in learners.items()
        if name in (args.learner or learners)
    ]
    with warnings.catch_warnings(action="ignore"):
        first = vcfast.sweep(problem, curves[-1].learner, SAMPLE_SIZE, 1, seed=args.seed)
    fit = first.replay(0, SAMPLE_SIZE)
    sample: dict[str, Any] = {name: getattr(fit, name).tolist() for name in ("X", "y", "weights")}
    learner = "SVM" if curves[-1].name == "square-svm" else "perceptron"
    return Plan(curves, {"sample": sample | {"error": first.errors.item(), "learner": learner}})


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Say what was found."""
    return [square.chapter(results, notes)]
