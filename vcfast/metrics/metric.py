"""The `Metric` class: a measure of how good a fit is on test examples."""

import sys
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from vcfast._utils import checks
from vcfast._utils.types import Floats
from vcfast.samples import OUTPUTS

_ANY_NUMBER = (-sys.float_info.max, sys.float_info.max)


@dataclass(frozen=True)
class Metric:
    """A measure of each fit on its trial's test examples, beside the error.

    Parameters
    ----------
    name : str
        The name of its column.
    function : callable
        Takes the true class codes and the fit's outputs, as scikit-learn's metrics do. It gives a
        number, or NaN where the metric is undefined. On a `Finite` problem with weights or
        probabilities, it must also take `sample_weight`.
    needs : {"labels", "scores", "probabilities"}
        The outputs that it takes: class codes, scores that rise towards class 1, or the
        probabilities of class 1. With more than two classes, the last two have a column for each.
    higher_is_better : bool
        Which way is better, for ranking learners and placing the quantile.
    title : str, optional
        What figures and sentences call it; by default its name.
    optimum : float, optional
        The best value, if the metric can lie on either side of it. No learner is then ranked by
        it, and figures show its median.
    binary_only : bool
        Whether it is refused for more than two classes.
    in_percent : bool
        Whether a plan writes it as a percentage.
    limits : (float, float)
        The open interval in which a plan's target must lie.
    baseline : callable, optional
        From the classes' shares to the metric of a model that ignores the inputs.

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
    title: str = field(default="", repr=False)
    optimum: float | None = field(default=None, repr=False)
    binary_only: bool = field(default=False, repr=False)
    in_percent: bool = field(default=False, repr=False)
    limits: tuple[float, float] = field(default=_ANY_NUMBER, repr=False)
    baseline: Callable[[Floats], float] | None = field(default=None, repr=False)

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
        object.__setattr__(self, "title", str(self.title or self.name))
        if self.optimum is not None:
            object.__setattr__(self, "optimum", checks.real("optimum", self.optimum, *_ANY_NUMBER))
