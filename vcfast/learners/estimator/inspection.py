"""What a scikit-learn estimator's type and parameters show before any fit.

That is whether it is linear in its inputs or in polynomials of them, which outputs it can give, and
whether its learning curve cannot be measured or would mislead.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any, NamedTuple

from sklearn import model_selection, preprocessing
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.utils import get_tags

from vcfast.sklearn import LeastSquaresClassifier, PolynomialFeatures

#: Every linear classifier shares its `decision_function` and its `predict` with one of these.
_LINEAR = (
    LeastSquaresClassifier,
    LinearDiscriminantAnalysis,
    LogisticRegression,
    RidgeClassifier,
    SVC,
)
_SCALERS = (
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
)
_OTHER_KINDS = ("regressor", "clusterer", "outlier_detector", "density_estimator")
_PAIRWISE = ("kernel", "metric", "affinity")
_GRIDS = ("param_grid", "param_distributions")
_NEED_GROUPS = (
    model_selection.GroupKFold,
    model_selection.GroupShuffleSplit,
    model_selection.LeaveOneGroupOut,
    model_selection.LeavePGroupsOut,
    model_selection.StratifiedGroupKFold,
)


@dataclass(frozen=True)
class LinearForm:
    """The class of functions that a linear model, with what precedes it, picks from."""

    degree: int
    interactions_only: bool
    has_bias: bool  #: a bias may arise, if only from a scaler's shift
    has_intercept: bool  #: any bias can be fitted

    def vc_dim(self, inputs: int) -> int:
        """Return the VC dimension, which is the number of independent weights."""
        if self.interactions_only:
            monomials = sum(math.comb(inputs, k) for k in range(self.degree + 1))
        else:
            monomials = math.comb(inputs + self.degree, inputs)
        return monomials - (not self.has_bias)


def linear_form(estimator: Any) -> LinearForm | None:
    """Return the form of a linear model behind scalers and one polynomial expansion, or None."""
    *transformers, model = _steps(estimator)
    if not _is_linear(model):
        return None
    scalers = [s for s in transformers if type(s) in _SCALERS and not getattr(s, "clip", False)]
    expansions = [s for s in transformers if _is_polynomial(s)]
    if len(expansions) > 1 or len(scalers) + len(expansions) < len(transformers):
        return None
    expansion = expansions[0] if expansions else None
    intercept = bool(getattr(model, "fit_intercept", True))
    return LinearForm(
        degree=getattr(expansion, "degree", 1),
        interactions_only=getattr(expansion, "interaction_only", False),
        has_bias=intercept or bool(scalers) or getattr(expansion, "include_bias", False),
        has_intercept=intercept,
    )


def _is_linear(model: Any) -> bool:
    """Return whether a model keeps a linear classifier's `decision_function` and `predict`."""
    kind = type(model)
    if isinstance(model, SVC | NuSVC) and model.kernel != "linear":
        return False
    return all(
        any(getattr(kind, method, None) is getattr(linear, method) for linear in _LINEAR)
        for method in ("decision_function", "predict")
    )


def _steps(estimator: Any) -> list[Any]:
    if type(estimator) is not Pipeline:
        return [] if estimator is None or estimator == "passthrough" else [estimator]
    return [step for _, part in estimator.steps for step in _steps(part)]


def _is_polynomial(step: Any) -> bool:
    kinds = (preprocessing.PolynomialFeatures, PolynomialFeatures)
    return type(step) in kinds and isinstance(step.degree, Integral) and int(step.degree) > 0


def refuse_unsupported(estimator: Any) -> None:
    """Raise a ValueError for a non-classifier, or one that needs groups or a pairwise matrix."""
    has_tags = hasattr(estimator, "__sklearn_tags__")
    if has_tags and (kind := get_tags(estimator).estimator_type) in _OTHER_KINDS:
        raise ValueError(f"learner must be a classifier, not the {kind} {estimator!r}")
    name = type(estimator).__name__
    for option in _parameters(estimator):
        value = option.value
        if option.sees_table and option.name.endswith(_PAIRWISE) and str(value) == "precomputed":
            raise ValueError(
                f"learner: {option}='precomputed' is not supported, since a sweep draws rows and "
                "not pairs of rows. Give it the function itself, and the rows as X"
            )
        if isinstance(value, _NEED_GROUPS):
            raise ValueError(
                f"learner: {option}={type(value).__name__} is not supported, since a fit gets X "
                "and y but no groups. Table(groups=…) keeps the test rows' groups apart"
            )
    if has_tags and get_tags(estimator).input_tags.pairwise:
        raise ValueError(f"learner: {name} takes a precomputed matrix, which is not supported")


def frozen_parts(parts: Iterable[Any]) -> list[str]:
    """Return a warning for each part of an estimator that is never fitted again."""
    return [
        f"the FrozenEstimator around {type(part.estimator).__name__} is not fitted again, so it "
        "learns nothing from more examples; if it has seen this table's rows, the errors are too "
        "low"
        for part in parts
        if isinstance(part, FrozenEstimator)
    ]


def lacks(estimator: Any, methods: Iterable[str]) -> bool:
    """Return whether no fit of an estimator can have any of these methods."""
    if any(hasattr(estimator, method) for method in methods):
        return False
    # A search can choose a model that has them, and a stack makes its default one when it fits.
    return not any(
        (option.name.endswith("final_estimator") and option.value is None)
        or (option.name.endswith(_GRIDS) and _changes_methods(option.value))
        for option in _parameters(estimator)
    )


def _changes_methods(grid: Any) -> bool:
    return any(
        option.name.endswith(("loss", "probability", "voting")) or hasattr(option.value, "fit")
        for option in _parameters(grid)
        if not option.owner  # the grid's own names and values, not a candidate's parameters
    )


def scores_pairs(model: Any) -> bool:
    """Return whether a model's decision function has a column for each pair of classes."""
    return any(
        option.name.endswith("decision_function_shape") and str(option.value) == "ovo"
        for option in _parameters(getattr(model, "best_estimator_", model))
    )


def names_a_label(estimator: Any) -> bool:
    """Return whether a parameter seems to refer to the label 0 or 1, as class weights do."""
    return any(
        (isinstance(option.value, dict) and (0 in option.value or 1 in option.value))
        or (option.name.endswith(("label", "constant")) and option.value is not None)
        for option in _parameters(estimator)
    )


class _Parameter(NamedTuple):
    """A parameter at any depth of an estimator, or a value that a search tries for one."""

    value: Any
    name: str
    #: The class whose parameter it is; empty for an entry of a grid or a step of a pipeline.
    owner: str
    #: Whether that class gets the table untransformed.
    sees_table: bool

    def __str__(self) -> str:
        return f"{self.owner}'s {self.name}" if self.owner else self.name


def _parameters(
    value: Any, name: str = "", owner: str = "", sees_table: bool = True
) -> Iterator[_Parameter]:
    """Yield a value, and all the parameters within it."""
    yield _Parameter(value, name, owner, sees_table)
    if isinstance(value, dict):  # a search's grid, in which a nested name may be a later step's
        for key, item in value.items():
            yield from _parameters(item, str(key), "", sees_table and "__" not in str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _parameters(item, name, owner, sees_table)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        for key, item in value.get_params(deep=False).items():
            if key == "steps":
                for i, (_, step) in enumerate(item):
                    yield from _parameters(step, key, "", sees_table and i == 0)
            else:
                yield from _parameters(item, key, type(value).__name__, sees_table)
