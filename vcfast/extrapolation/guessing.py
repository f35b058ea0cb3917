"""What a model that ignores the inputs would score."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from vcfast.extrapolation.measured import Measured

if TYPE_CHECKING:
    from vcfast.curve.record import Record


def baseline(record: Record, metric: str, class_rows: Sequence[int] = ()) -> float | None:
    """Score the guess of the largest class, or of the classes' shares; None where that is unknown.

    `class_rows` serve for a record that lacks its own.
    """
    counts = np.array((record.luck and record.luck.class_rows) or class_rows)
    if not counts.size:
        return 0.5 if metric == "auc" else None
    if record.settings.get("sampling") == "balanced":
        counts = np.ones_like(counts)
    shares = counts / counts.sum()
    scores = {
        "error": (counts.sum() - counts.max()) / counts.sum(),
        "balanced_error": 1 - 1 / len(counts),
        "auc": 0.5,
        "log_loss": -shares @ np.log(shares),
        "brier": (1 - shares @ shares) / (2 if len(counts) == 2 else 1),
    }
    return float(scores[metric]) if metric in scores else None


def against_guessing(measured: Measured, baseline: float | None) -> str | None:
    """Say so where a learner is not clearly better than guessing."""
    scale, band = measured.scale, measured.now
    if baseline is None or not any(scale.meets(baseline, end) for end in band):
        return None
    if scale.meets(baseline, band.mean + 1e-9 * scale.step):  # a tie, but for rounding
        return "does not beat guessing"
    return "is not certain to beat guessing"
