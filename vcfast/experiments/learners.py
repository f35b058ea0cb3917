"""The options that choose a learner, and the learners that they name."""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Collection
from typing import Any

import vcfast
from vcfast.bases import Basis
from vcfast.experiments.arguments import number, reading
from vcfast.learners import Learner, as_learner
from vcfast.learners.inheritance import claimed_theory
from vcfast.theory import Theory

LEARNERS: dict[str, type[Learner]] = {
    "least-squares": vcfast.LeastSquares,
    "perceptron": vcfast.Perceptron,
    "svm": vcfast.SVM,
    "gibbs": vcfast.Gibbs,
    "bayes": vcfast.BayesOptimal,
}
_TITLES = {"least-squares": "Least squares", "svm": "SVM", "bayes": "Bayes vote"}
ESTIMATOR_HELP = (
    "a scikit-learn classifier: a class, an instance, or a function that makes one, such as "
    "sklearn.ensemble:RandomForestClassifier"
)


def add_learner_arguments(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    """Add the options that choose one learner."""
    add = parser.add_argument_group("the learner").add_argument
    add("--learner", choices=names, help="default: least-squares")
    add(
        "--basis",
        metavar="NAME",
        help="polyN for degree N, or imqN for N weights, such as poly2 or imq70",
    )
    add("--ridge", type=reading(number), help="penalize least squares; this flattens its peak")
    add("--estimator", metavar="MODULE:NAME", help=ESTIMATOR_HELP)


def basis(name: str, fresh: bool = False) -> Basis:
    """Read polyN or imqN."""
    match = re.fullmatch(r"(poly|imq)([1-9]\d*)", name.lower())
    if match is None or match[0] == "imq1":
        raise ValueError(f"--basis must be like poly2 (a degree) or imq70 (weights), not {name!r}")
    size = int(match[2])
    return (
        vcfast.Polynomial(size)
        if match[1] == "poly"
        else vcfast.InverseMultiquadric(size - 1, fresh=fresh)
    )


def learner_title(name: str) -> str:
    """Name a built-in learner at the start of a title."""
    return _TITLES.get(name, name.capitalize())


def one_learner(args: argparse.Namespace) -> tuple[str, str, Any]:
    """Build the learner that the options ask for; return a name for files, a title, and it."""
    if args.estimator:
        if args.learner or args.basis or args.ridge is not None:
            raise ValueError("--estimator takes the place of --learner, --basis and --ridge")
        return estimator(args.estimator)
    name = args.learner or "least-squares"
    if args.ridge is not None and name != "least-squares":
        raise ValueError(f"--ridge is for least squares, not for --learner {name}")
    options: dict[str, Any] = {"ridge": args.ridge} if args.ridge else {}
    title = learner_title(name) + (f", ridge {args.ridge:g}" if args.ridge else "")
    if not args.basis:
        return name, title, LEARNERS[name](**options)
    learner = LEARNERS[name](basis=basis(args.basis), **options)
    return f"{name}-{args.basis.lower()}", f"{title}, {args.basis.lower()}", learner


def estimator(address: str) -> tuple[str, str, Any]:
    """Import MODULE:NAME, also from the current folder; return as `one_learner` does."""
    module, _, name = address.partition(":")
    if not (module and name.isidentifier()):
        raise ValueError(
            f"--estimator must be MODULE:NAME, such as sklearn.svm:SVC, not {address!r}"
        )
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = getattr(importlib.import_module(module), name)
        model = found() if isinstance(found, type) or not hasattr(found, "fit") else found
    except (Exception, SystemExit) as error:
        raise ValueError(f"--estimator {address}: {type(error).__name__}: {error}") from error
    return name.lower(), name, model


def theory(learner: Any, inputs: int) -> Theory:
    """Give what a learner or an estimator claims, on this many inputs."""
    built = as_learner(learner)
    return claimed_theory(built, built.n_features(inputs))
