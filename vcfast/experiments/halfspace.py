"""Learn halfspaces in any dimension: the Bayes learner, label noise, exact errors."""

import argparse
import itertools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

import vcfast
from vcfast import _checks
from vcfast.experiments import options
from vcfast.experiments.plans import Plan, Planned
from vcfast.learners import as_learner
from vcfast.report.chapters import halfspace
from vcfast.report.content import Chapter, Result

DEFAULTS = "400", "1 to 20 examples for each weight; with noise, up to 2000"
INPUTS = {"cube": vcfast.UnitCube, "gaussian": vcfast.Gaussian}
MOST_CURVES = 200
_LOADS = (1, 2, 3, 5, 7, 10, 14, 20)
_NOISY_LOADS = (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add this command's options."""
    parser.add_argument(
        "--inputs", choices=INPUTS, default="cube", help="their distribution (default: cube)"
    )
    options.add_list(parser, "--dim", options.whole(), "numbers of inputs (default: 5)")
    options.add_list(
        parser,
        "--target",
        _target,
        "fixed (the inputs' sum), random (new in each trial), or weights with the bias first, such "
        "as 0:-1:1; default: fixed in the cube, random for gaussian",
    )
    options.add_list(
        parser, "--learner", options.LEARNERS, "default: svm, or least-squares with noise"
    )
    options.add_list(
        parser,
        "--noise",
        lambda text: _checks.real("it", options.number(text), 0, 0.5),
        "chances that a label is flipped (default: 0)",
    )
    add = parser.add_argument
    add("--estimator", metavar="MODULE:NAME", help=options.ESTIMATOR_HELP)
    add(
        "--draws",
        type=options.whole(),
        default=101,
        help="voters of the bayes learner (default: 101)",
    )
    add(
        "--test-size",
        type=options.whole(),
        default=10_000,
        help="points that estimate an error which is not exact (default: 10000)",
    )


def _target(text: str) -> str:
    if ":" in text:
        return ":".join(repr(float(options.number(part))) for part in text.split(":"))
    return _checks.choice("it, unless it is weights,", text.lower(), ("fixed", "random", "default"))


def plan(args: argparse.Namespace) -> Plan:
    """Sweep every combination of the lists."""
    noises = args.noise or [0.0]
    usual = "fixed" if args.inputs == "cube" else "random"
    targets = list(dict.fromkeys(usual if t == "default" else t for t in args.target or [usual]))
    names = args.learner or ([] if args.estimator else ["least-squares" if any(noises) else "svm"])
    learners = [(name, options.learner_title(name), _learner(name, args.draws)) for name in names]
    learners += [options.estimator(args.estimator)] if args.estimator else []
    lists = (args.dim or [5], targets, learners, noises)
    if (count := int(np.prod([len(values) for values in lists]))) > MOST_CURVES:
        raise ValueError(
            f"these lists make {count:,} curves; one report takes {MOST_CURVES} at most"
        )

    curves, skipped = [], set()
    for d, target, (name, title, learner), noise in itertools.product(*lists):
        if noise and "consistent" in as_learner(learner).facts:
            skipped.add(f"{name} needs separable labels, so it is not run with noise.")
            continue
        weights = [float(w) for w in target.split(":")] if ":" in target else None
        problem = INPUTS[args.inputs](
            d,
            target="random" if target == "random" else weights,
            noise=noise,
            test_size=args.test_size,
        )
        kind = f"given{targets.index(target) + 1}" if weights else target
        curves.append(
            Planned(
                f"halfspace-{args.inputs}{d}-{kind}-{name}" + f"-noise{noise}" * bool(noise),
                f"{title}: {args.inputs}, d = {d}, {kind} target"
                + f", noise {noise:g}" * bool(noise),
                problem,
                learner,
                [load * (d + 1) for load in (_NOISY_LOADS if noise else _LOADS)],
                int(DEFAULTS[0]),
            )
        )
    if not curves:
        raise ValueError(f"--noise: {' '.join(sorted(skipped))} Use least-squares or --estimator.")
    for message in sorted(skipped):
        warnings.warn(message, stacklevel=1)
    return Plan(curves, {"skipped": sorted(skipped)})


def _learner(name: str, draws: int) -> Any:
    return vcfast.BayesOptimal(draws=draws) if name == "bayes" else options.LEARNERS[name]()


def chapters(results: Sequence[Result], notes: dict[str, Any]) -> list[Chapter]:
    """Say what was found."""
    return [halfspace.chapter(results, notes)]
