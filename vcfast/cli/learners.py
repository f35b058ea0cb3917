"""The options that choose learners."""

import argparse
from collections.abc import Collection
from typing import Any

from vcfast.cli.options import add_list, any_number, converter, imported, number
from vcfast.experiments.learners import LEARNERS, NamedLearner, by_name, options_of

#: The options that only some learners take.
_OPTIONS = ("ridge", "C", "basis")


def add_learner_arguments(
    parser: argparse.ArgumentParser,
    names: Collection[str],
    default: str = "least-squares",
    what: str = "the learners",
) -> Any:
    """Add the options that choose learners. Return the group of the less common ones."""
    add_list(parser, "--learner", names, f"{what} (default: {default})", spaces=False)
    group = add_learner_options(parser)
    group.add_argument(
        "--basis",
        metavar="NAME",
        help="features for a built-in learner: polyN for monomials up to degree N, or imqN for "
        "radial functions with N weights",
    )
    return group


def add_learner_options(parser: argparse.ArgumentParser) -> Any:
    """Add --estimator, and --ridge and --C, which set penalties. Return their group."""
    add = (group := parser.add_argument_group("the learners")).add_argument
    add(
        "--estimator",
        action="append",
        metavar="MODULE:NAME",
        help="a scikit-learn classifier, such as sklearn.svm:SVC: a class, an instance, or a "
        "function that makes one; repeat it for more",
    )
    add(
        "--ridge",
        type=converter(lambda text: "auto" if text.lower() == "auto" else number(text)),
        help="the L2 penalty of least-squares (default: 0), or of logistic, which also takes auto "
        "(default: 1, but auto in plan and table)",
    )
    add(
        "--C",
        type=any_number,
        help="give svm a soft margin; most real tables need one, such as --C 1",
    )
    return group


def chosen(args: argparse.Namespace, default: str) -> list[NamedLearner]:
    """Build the learners that the options ask for."""
    addresses = list(dict.fromkeys(args.estimator or ()))
    names = args.learner or ([] if addresses else default.split(","))
    options = {option: getattr(args, option, None) for option in (*_OPTIONS, "draws")}
    taken = {name: options_of(name, **options) for name in names}
    for option in _OPTIONS:
        if options[option] is not None and all(option not in o for o in taken.values()):
            given = f"--learner {','.join(names)}" if names else "--estimator"
            takers = [name for name in LEARNERS if options_of(name, **{option: options[option]})]
            flag = f"--{option} auto" if options[option] == "auto" else f"--{option}"
            raise ValueError(f"{flag} is for {', '.join(takers)}, not for {given}")
    learners = [by_name(name, **keywords) for name, keywords in taken.items()]
    for address in addresses:
        name, title, model = _estimator(address)
        if name in names:
            name, title = f"{name}-estimator", f"{title} (estimator)"
        if any(name == other.name for other in learners):
            name, title = f"{name}-{len(learners) + 1}", address
        learners.append(NamedLearner(name, title, model))
    return learners


def _estimator(address: str) -> NamedLearner:
    """Import the classifier at an address, calling it first if it is a class or a factory."""
    with imported("--estimator", address, "sklearn.svm:SVC") as found:
        model = found() if isinstance(found, type) or not hasattr(found, "fit") else found
    name = address.partition(":")[2]
    return NamedLearner(name.lower(), name, model)
