"""A number that says how good a fit is on test examples."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from vcfast._utils import checks

OUTPUTS = ("labels", "scores", "probabilities")


@dataclass(frozen=True)
class Metric:
    """A measure of each fit on its trial's test examples, beside the error.

    Parameters
    ----------
    name : str
        The name of its column.
    function : callable
        Takes the true class codes and the fit's outputs, as scikit-learn's metrics do. It gives a
        number, or NaN where the metric is undefined.
    needs : {"labels", "scores", "probabilities"}
        The outputs that it takes: class codes, scores that rise towards class 1, or the
        probabilities of class 1. With more than two classes, the last two have a column for each.
    higher_is_better : bool

    Examples
    --------
    >>> import vcfast
    >>> from sklearn.metrics import recall_score
    >>> recall = Metric("recall", recall_score, needs="labels", higher_is_better=True)
    >>> curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [100], metrics=[recall])
    >>> curve.values("recall").mean(axis=0).round(2)
    array([0.99])
    """

    name: str
    function: Callable[[Any, Any], float] = field(repr=False)
    _: KW_ONLY
    needs: str
    higher_is_better: bool

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError(f"name must be some text, not {self.name!r}")
        if not callable(self.function):
            raise ValueError(f"function must be a function, not {self.function!r}")
        checks.choice("needs", self.needs, OUTPUTS)
        if not isinstance(self.higher_is_better, bool):
            raise ValueError(
                f"higher_is_better must be True or False, not {self.higher_is_better!r}"
            )
