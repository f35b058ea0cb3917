"""The names by which commands and studies choose learners."""

import re
from dataclasses import fields
from typing import Any, NamedTuple

import vcfast
from vcfast._utils import checks
from vcfast._utils.files import file_name
from vcfast.bases import Basis
from vcfast.learners import Learner, as_learner
from vcfast.theory import Theory

#: Each learner's title and class, by its name.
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


class NamedLearner(NamedTuple):
    """A learner or an estimator, with a name for files and a title for readers."""

    name: str
    title: str
    learner: Any

    def theory(self, inputs: int) -> Theory:
        """Return the learner's `Theory`, such as its VC dimension, for this many inputs."""
        built = as_learner(self.learner)
        return built.theory(built.n_features(inputs))


def read_basis(name: str, fresh: bool = False) -> Basis:
    """Return the basis named polyN (of degree N) or imqN (N weights, counting the bias)."""
    match = re.fullmatch(r"(poly|imq)([1-9]\d*)", name.lower())
    if match is None or match[0] == "imq1":
        raise ValueError(f"--basis must be like poly2 (a degree) or imq70 (weights), not {name!r}")
    size = int(match[2])
    return (
        vcfast.Polynomial(size)
        if match[1] == "poly"
        else vcfast.InverseMultiquadric(size - 1, fresh=fresh)
    )


def options_of(name: str, **given: Any) -> dict[str, Any]:
    """Return those of the given options that the named learner takes and that are not None."""
    kind = LEARNERS[name][1]
    takes = {field.name for field in fields(kind)}
    if given.get("ridge") == "auto" and kind is not vcfast.Logistic:
        del given["ridge"]
    return {key: value for key, value in given.items() if key in takes and value is not None}


def by_name(name: str, **options: Any) -> NamedLearner:
    """Build one of the `LEARNERS` by name. A `basis` option is text, such as "poly2"."""
    title, kind = LEARNERS[name]
    ridge = options.get("ridge")
    if ridge or (ridge == 0 and kind is vcfast.Logistic):
        title += ", ridge auto" if ridge == "auto" else f", ridge {ridge:g}"
    if "C" in options:
        title += f", C = {options['C']:g}"
    if "basis" in options:
        written = options["basis"].lower()
        name, title = f"{name}-{written}", f"{title}, {written}"
        options = options | {"basis": read_basis(options["basis"])}
    return NamedLearner(name, title, kind(**options))


def as_named(given: Any) -> list[NamedLearner]:
    """Return a list of `NamedLearner` from one or several names, learners or estimators."""
    several = isinstance(given, list | tuple) and not isinstance(given, NamedLearner)
    named = [_as_named(one) for one in (given if several else [given])]
    if not named or len({one.name for one in named}) < len(named):
        raise ValueError(f"learners must be one or more of different kinds, not {given!r:.80}")
    return named


def _as_named(given: Any) -> NamedLearner:
    if isinstance(given, NamedLearner):
        return given
    if isinstance(given, str):
        return by_name(checks.choice("learners", given, LEARNERS))
    title = type(given).__name__
    return NamedLearner(file_name(title.lower()), title, given)
