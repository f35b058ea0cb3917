"""Ask each fit for its outputs once, and apply every metric to them."""

import math
import warnings
from collections.abc import Sequence
from numbers import Real

import numpy as np

from vcfast._kernels import interrupts
from vcfast._types import Columns, Indices
from vcfast.metrics.metric import Metric
from vcfast.samples import Examples, Fits


def measure(
    metrics: Sequence[Metric], fits: Fits, test: Examples, trials: range, sizes: Indices
) -> Columns:
    """Give each metric's column for a batch of fits."""
    columns = {metric.name: np.empty((len(trials), len(sizes))) for metric in metrics}
    for t, trial in enumerate(trials):
        features, y = test.of_trial(t)
        for s, n in enumerate(sizes):
            interrupts.poll()
            outputs: dict[str, np.ndarray | None] = {}
            needed = {metric.needs for metric in metrics}
            if "labels" in needed:
                outputs["labels"] = fits.labels_of(test, t, s, len(y)).astype(np.intp)
            if "scores" in needed:
                outputs["scores"] = fits.scores(t, s, features)
            if "probabilities" in needed:
                outputs["probabilities"] = fits.probabilities(t, s, features)
            for metric in metrics:
                place = f"in trial {trial} at size n = {n}"
                columns[metric.name][t, s] = _apply(metric, y, outputs[metric.needs], place)
    return columns


def _apply(metric: Metric, y: np.ndarray, outputs: np.ndarray | None, place: str) -> float:
    if outputs is None:
        raise ValueError(f"metric {metric.name} needs {metric.needs}, and this learner gives none")
    try:
        # Each metric gets copies, so that none can change what the next one sees.
        with np.errstate(invalid="ignore"):  # 0 / 0 is a way to say "undefined"
            value = metric.function(y.astype(np.intp), np.array(outputs))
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
            value = _apply(metric, luck < chances**1.5, outputs[metric.needs], "")
    except ValueError:  # it may rely on the real test set, such as on its length
        return f"{metric.needs}: fails"
    return f"{metric.needs}: {value:.9g}"
