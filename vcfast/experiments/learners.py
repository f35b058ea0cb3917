"""The options that choose a learner, and the learners that they name."""

import argparse
import re
from collections.abc import Collection
from dataclasses import fields
from typing import Any, NamedTuple

import vcfast
from vcfast.bases import Basis
from vcfast.experiments.addresses import imported
from vcfast.experiments.arguments import Gather, add_list, gathered, number, reading
from vcfast.learners import Learner, as_learner
from vcfast.learners.inheritance import claimed_theory
from vcfast.theory import Theory

#: Each one's title and class.
LEARNERS: dict[str, tuple[str, type[Learner]]] = {
    "least-squares": ("Least squares", vcfast.LeastSquares),
    "logistic": ("Logistic", vcfast.Logistic),
    "perceptron": ("Perceptron", vcfast.Perceptron),
    "svm": ("SVM", vcfast.SVM),
    "gibbs": ("Gibbs", vcfast.Gibbs),
    "bayes": ("Bayes vote", vcfast.BayesOptimal),
    "forest": ("Random forest", vcfast.Forest),
    "boosting": ("Gradient boosting", vcfast.Boosting),
}
#: The options that go to those of the chosen learners that take them, and which those are.
_OPTIONS = {
    "ridge": "least squares or logistic, and auto for logistic alone",
    "C": "svm",
    "basis": "vcfast's own learners",
}


class Chosen(NamedTuple):
    """A learner, with a name for files and a title for readers."""

    name: str
    title: str
    learner: Any


def add_learner_arguments(
    parser: argparse.ArgumentParser, names: Collection[str], default: str = "least-squares"
) -> None:
    """Add the options that choose learners."""
    group = parser.add_argument_group("the learners")
    add_list(group, "--learner", names, f"default: {default}", spaces=False)
    group.add_argument(
        "--basis",
        metavar="NAME",
        help="polyN for degree N, or imqN for N weights, such as poly2 or imq70",
    )
    add_learner_options(group)


def add_learner_options(parser: Any) -> None:
    """Add the options that set learners' penalties, or bring other learners."""
    parser.add_argument(
        "--ridge",
        type=reading(lambda text: "auto" if text.lower() == "auto" else number(text)),
        help="the penalty of least-squares (default: 0), or of logistic, which also takes auto "
        "(default: 1, but auto in plan and table)",
    )
    parser.add_argument(
        "--C", type=reading(number), help="give svm a soft margin, with this weight on its errors"
    )
    parser.add_argument(
        "--estimator",
        action=Gather,
        metavar="MODULE:NAME",
        help="a scikit-learn classifier: a class, an instance, or a function that makes one, such "
        "as sklearn.svm:SVC; repeat it for more",
    )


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


def chosen(args: argparse.Namespace, default: str) -> list[Chosen]:
    """Build the learners that the options ask for."""
    addresses = list(dict.fromkeys(gathered(args.estimator)))
    names = args.learner or ([] if addresses else default.split(","))
    taken = {name: _options_of(name, args) for name in names}
    for option, takers in _OPTIONS.items():
        if getattr(args, option, None) is not None and all(option not in o for o in taken.values()):
            given = f"--learner {','.join(names)}" if names else "--estimator"
            raise ValueError(f"--{option} is for {takers}, not for {given}")
    learners = [_named(name, options) for name, options in taken.items()]
    for address in addresses:
        name, title, model = estimator(address)
        if name in names:
            name, title = f"{name}-estimator", f"{title} (estimator)"
        if any(name == other.name for other in learners):
            name, title = f"{name}-{len(learners) + 1}", address
        learners.append(Chosen(name, title, model))
    return learners


def _options_of(name: str, args: argparse.Namespace) -> dict[str, Any]:
    """Pick out the options that were given, and that this learner takes."""
    kind = LEARNERS[name][1]
    takes = {field.name for field in fields(kind)}
    given = {option: getattr(args, option, None) for option in (*_OPTIONS, "draws")}
    if given["ridge"] == "auto" and kind is not vcfast.Logistic:
        del given["ridge"]
    return {key: value for key, value in given.items() if key in takes and value is not None}


def _named(name: str, options: dict[str, Any]) -> Chosen:
    title, kind = LEARNERS[name]
    ridge = options.get("ridge")
    if ridge or (ridge == 0 and kind is vcfast.Logistic):
        title += ", ridge auto" if ridge == "auto" else f", ridge {ridge:g}"
    if "C" in options:
        title += f", C = {options['C']:g}"
    if "basis" in options:
        written = options["basis"].lower()
        name, title = f"{name}-{written}", f"{title}, {written}"
        options = options | {"basis": basis(options["basis"])}
    return Chosen(name, title, kind(**options))


def estimator(address: str) -> Chosen:
    """Import a classifier, or what makes one."""
    with imported("--estimator", address, "sklearn.svm:SVC") as found:
        model = found() if isinstance(found, type) or not hasattr(found, "fit") else found
    name = address.partition(":")[2]
    return Chosen(name.lower(), name, model)


def require_classes(learner: Learner, title: str, classes: int) -> None:
    """Refuse a learner that cannot take this many classes."""
    if classes > 2 and learner.needs.two_classes:
        raise ValueError(
            f"{title} takes two classes, and the label has {classes:,}: use --learner logistic or "
            "forest, or say which labels are class 1 with --positive"
        )


def theory(learner: Any, inputs: int) -> Theory:
    """Give what a learner or an estimator claims, on this many inputs."""
    built = as_learner(learner)
    return claimed_theory(built, built.n_features(inputs))
