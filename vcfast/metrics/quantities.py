"""Quantities of each fit that bounds can use, such as its margin.

Kernels compute the built-in ones for a whole batch of fits. `Quantity` wraps a user's function.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vcfast._kernels import margins
from vcfast._utils import checks
from vcfast._utils.types import Columns, Floats, Indices
from vcfast.samples import Examples

#: The columns that need each fit to be one halfspace of its features.
OF_WEIGHTS = ("margin", "stochastic_error", "divergence")
BUILT_IN = ("radius", *OF_WEIGHTS)
#: The PAC-Bayes posterior is the best for this delta. Its bound holds for any other too.
_DELTA = 0.05


def measure(
    names: Sequence[str], train: Examples, sizes: Indices, weights: Floats | None
) -> Columns:
    """Return the named built-in quantities. `weights` must be given for those in `OF_WEIGHTS`."""
    columns = {name: np.empty((len(train.rows), len(sizes))) for name in BUILT_IN}
    if "radius" in names:
        margins.radii(train.matrix, train.rows, sizes, columns["radius"])
    if weights is not None:
        fits = train.matrix, train.rows, train.labels, sizes, np.ascontiguousarray(weights, float)
        if "margin" in names:
            margins.margins(*fits, columns["margin"])
        if "stochastic_error" in names or "divergence" in names:
            margins.posteriors(*fits, _DELTA, columns["stochastic_error"], columns["divergence"])
    return {name: columns[name] for name in names}


@dataclass(frozen=True)
class Quantity:
    """A number for each fit, which `sweep` can `observe` and a bound can take by its name.

    Parameters
    ----------
    name : str
        The name of its column.
    function : callable
        Takes a fit as `Curve.replay` gives it, and gives a finite number.

    Notes
    -----
    These are built in, and are observed by name. They are measured on the learner's features, or
    for a pipeline on its inputs, with a warning. All but the first need each fit to be one
    halfspace.

    - "radius": the greatest length of a training row.
    - "margin": the least signed distance of a training row from the boundary. It is negative if a
      row is wrong, and NaN if only the bias is not 0.
    - "stochastic_error" and "divergence": q and μ²/2 of the PAC-Bayes margin bound. q is the mean
      of Φ(−μγ) over the training rows, where γ is a row's signed cosine with the weights, bias
      included. The bound holds for every μ at once, so each fit takes one
      that is good for δ = 0.05.

    Examples
    --------
    >>> import vcfast
    >>> ones = vcfast.Quantity("ones", lambda fit: fit.y.mean())
    >>> curve = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [500], observe=[ones], n_jobs=1)
    >>> curve.values("ones").mean().round(1).item()
    0.5
    """

    name: str
    function: Callable[[Any], float] = field(repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise ValueError(f"name must be some text, not {self.name!r}")
        checks.function("function", self.function, "fit")
