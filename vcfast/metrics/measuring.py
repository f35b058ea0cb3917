"""Ask each fit for its outputs once, and apply every metric to them."""

import math
import warnings
from collections.abc import Iterator, Sequence
from numbers import Real

import numpy as np

from vcfast._kernels import interrupts
from vcfast._types import Columns, Floats, Indices
from vcfast.metrics.catalogue import Kernel
from vcfast.metrics.metric import Metric
from vcfast.metrics.outputs import Outputs
from vcfast.samples import Examples, Fits

#: About this many outputs are held at a time, so that they stay in the processor's cache.
_CELLS = 2**16


def measure(
    metrics: Sequence[Metric], fits: Fits, test: Examples, trials: range, sizes: Indices
) -> Columns:
    """Give each metric's column for a batch of fits."""
    columns = {metric.name: np.empty((len(trials), len(sizes))) for metric in metrics}
    for part in _parts(len(trials), len(sizes), test.rows.shape[1] * test.outputs):
        outputs = Outputs(fits, test, *part)
        for metric in metrics:
            interrupts.poll()
            _fill(metric, outputs, trials[part[0]], sizes[part[1]], columns[metric.name][part])
    return columns


def _parts(trials: int, sizes: int, cells_of_a_fit: int) -> Iterator[tuple[slice, slice]]:
    """Split the fits. A few sizes always go together, since they share their test rows."""
    fits = max(_CELLS // cells_of_a_fit, min(32, 1 + 64 * _CELLS // cells_of_a_fit))
    trial_step = max(1, fits // sizes)
    for t in range(0, trials, trial_step):
        for s in range(0, sizes, fits):
            yield slice(t, t + trial_step), slice(s, s + fits)


def lacking(metric: Metric, learner: str = "this learner") -> ValueError:
    """Make the error for a learner without the outputs that a metric needs."""
    return ValueError(f"metric {metric.name} needs {metric.needs}, and {learner} gives none")


def _fill(metric: Metric, outputs: Outputs, trials: range, sizes: Indices, out: Floats) -> None:
    kernel = metric.function if isinstance(metric.function, Kernel) else None
    if getattr(outputs, metric.needs if kernel is None else kernel.reads) is None:
        raise lacking(metric)
    if kernel is not None:
        kernel.fill(outputs, out)
        return
    for t, s in np.ndindex(out.shape):
        interrupts.poll()
        place = f"in trial {trials[t]} at size n = {sizes[s]}"
        out[t, s] = _apply(metric, *outputs.of_fit(metric.needs, t, s), place)


def _apply(metric: Metric, y: np.ndarray, outputs: np.ndarray, place: str) -> float:
    try:
        with np.errstate(invalid="ignore"):  # 0 / 0 is a way to say "undefined"
            value = metric.function(y, outputs)
    except Exception as error:
        raise ValueError(
            f"metric {metric.name} failed {place}: {type(error).__name__}: {error}"
        ) from error
    if not isinstance(value, Real | np.bool_) or math.isinf(value):
        raise ValueError(f"metric {metric.name} gave {value!r:.80} {place}, not a finite number")
    return float(value)


def fingerprint(metric: Metric) -> str:
    """Tell a metric from another of the same name, by its value on made-up outputs.

    A function's name or code would not do: lambdas share the one, and closures the other.
    """
    rows = np.arange(1, 1002)
    # Steps of an irrational length spread evenly, with no generator whose stream could change.
    chances, luck = rows * math.sqrt(2) % 1, rows * math.sqrt(3) % 1
    outputs = {
        "labels": (chances > 0.7).astype(np.intp),
        "scores": np.log(chances / (1 - chances)),
        "probabilities": chances,
    }
    try:
        with warnings.catch_warnings(action="ignore"):
            y = (luck < chances**1.5).astype(np.intp)
            value = _apply(metric, y, outputs[metric.needs], "")
    except ValueError:  # it may rely on the real test set, such as on its length
        return f"{metric.needs}: fails"
    return f"{metric.needs}: {value:.9g}"
