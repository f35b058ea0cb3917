"""The estimators whose learning curves we cannot measure, or that would mislead."""

from collections.abc import Iterable, Iterator
from typing import Any

from sklearn import model_selection
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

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


def refuse_unsupported(estimator: Any) -> None:
    """Say by name what a sweep cannot give to an estimator."""
    has_tags = hasattr(estimator, "__sklearn_tags__")
    if has_tags and (kind := get_tags(estimator).estimator_type) in _OTHER_KINDS:
        raise ValueError(f"learner must be a classifier, not the {kind} {estimator!r}")
    name = type(estimator).__name__
    for option, value, sees_table in _options(name, estimator, True):
        if sees_table and option.endswith(_PAIRWISE) and str(value) == "precomputed":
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


def caution(parts: Iterable[Any]) -> str | None:
    """Warn of a part that does not learn from the sample."""
    for part in parts:
        if isinstance(part, FrozenEstimator):
            return (
                f"the FrozenEstimator around {type(part.estimator).__name__} is not fitted again, "
                "so it learns nothing from more examples; if it has seen this table's rows, the "
                "errors are too low"
            )
    return None


def lacks(estimator: Any, methods: Iterable[str]) -> bool:
    """Whether no fit of it can have any of these methods."""
    if any(hasattr(estimator, method) for method in methods):
        return False
    # A search can choose a model that has them, and a stack makes its default one when it fits.
    return not any(
        (option.endswith("final_estimator") and value is None)
        or (option.endswith(_GRIDS) and _changes_methods(value))
        for option, value, _ in _options("", estimator, True)
    )


def _changes_methods(grid: Any) -> bool:
    return any(
        option.endswith(("loss", "probability", "voting")) or hasattr(value, "fit")
        for option, value, _ in _options("", grid, True)
        if "'s " not in option  # the grid's own names and values, not a candidate's parameters
    )


def scores_pairs(model: Any) -> bool:
    """Whether its decision function has a column for each pair of classes."""
    return any(
        option.endswith("decision_function_shape") and str(value) == "ovo"
        for option, value, _ in _options("", getattr(model, "best_estimator_", model), True)
    )


def names_a_label(estimator: Any) -> bool:
    """Whether an option seems to speak of the label 0 or 1, as a dict of class weights does."""
    return any(
        (isinstance(value, dict) and (0 in value or 1 in value))
        or (option.endswith(("label", "constant")) and value is not None)
        for option, value, _ in _options("", estimator, True)
    )


def _options(name: str, value: Any, sees_table: bool) -> Iterator[tuple[str, Any, bool]]:
    """List all options within a value, and whether their owner gets the table untransformed."""
    yield name, value, sees_table
    if isinstance(value, dict):  # a search's grid, in which a nested name may be a later step's
        for key, item in value.items():
            yield from _options(str(key), item, sees_table and "__" not in str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _options(name, item, sees_table)
    elif hasattr(value, "get_params") and not isinstance(value, type):
        for key, item in value.get_params(deep=False).items():
            if key == "steps":
                for i, (_, step) in enumerate(item):
                    yield from _options(key, step, sees_table and i == 0)
            else:
                yield from _options(f"{type(value).__name__}'s {key}", item, sees_table)
