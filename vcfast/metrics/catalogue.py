"""The metrics that `sweep` knows by name. Each is a kernel over the outputs of many fits."""

from dataclasses import dataclass

import numpy as np

from vcfast._kernels import metrics
from vcfast._utils.types import Floats
from vcfast.metrics.metric import Metric
from vcfast.metrics.scoring import Outputs


@dataclass(frozen=True)
class Kernel:
    """A function of the `metrics` kernel, and the attribute of `Outputs` that it reads."""

    name: str
    reads: str

    def fill(self, outputs: Outputs, out: Floats) -> None:
        """Measure all the fits."""
        getattr(metrics, self.name)(outputs.y, outputs.counts, getattr(outputs, self.reads), out)

    def __call__(self, y: np.ndarray, said: np.ndarray) -> float:
        """Measure one fit of two classes, as any metric's function does."""
        out = np.empty((1, 1))
        said = said.astype(np.uint16 if self.reads == "labels" else float).reshape(1, 1, 1, -1)
        getattr(metrics, self.name)(y.astype(np.uint16)[None], np.array([len(y)]), said, out)
        return float(out.item())


def _compiled(name: str, needs: str, reads: str = "", higher_is_better: bool = False) -> Metric:
    kernel = Kernel(name, reads or needs)
    return Metric(name, kernel, needs=needs, higher_is_better=higher_is_better)


CATALOGUE = {
    metric.name: metric
    for metric in (
        _compiled("balanced_error", "labels"),
        _compiled("auc", "scores", "rankings", higher_is_better=True),
        _compiled("log_loss", "probabilities"),
        _compiled("brier", "probabilities"),
        # It is best at 1. A small sample overfits, which leaves it too low.
        _compiled("calibration_slope", "probabilities", "log_odds", higher_is_better=True),
    )
}
