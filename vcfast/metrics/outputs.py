"""What some fits say of their test examples. Each kind is asked for once, and only if needed."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from vcfast._kernels import interrupts
from vcfast._types import Floats
from vcfast.samples import Examples, Fits

_EPSILON = np.finfo(float).eps


class Outputs:
    """Arrays of shape (trials, sizes, columns, rows); None for a kind that the fits lack.

    Scores and probabilities have one column for two classes, and else one for each.
    """

    def __init__(self, fits: Fits, test: Examples, trials: slice, sizes: slice) -> None:
        self._fits, self._test = fits, test
        self.trials = range(len(test.rows))[trials]
        self.sizes = range(fits.unfinished.shape[1])[sizes]
        self.y = test.labels[trials].astype(np.uint16)
        self.counts = np.count_nonzero(test.rows[trials] >= 0, axis=1)
        self._together = fits.score_together(test, trials, sizes)

    @cached_property
    def labels(self) -> NDArray[np.uint16]:
        """Class codes, in one column."""
        said: Any
        if self._together is None:
            counts = dict(zip(self.trials, self.counts.tolist(), strict=True))
            said = self._ask(lambda t, s, _: self._fits.labels_of(self._test, t, s, counts[t]), 1)
        else:
            said = self._fits.labels_from(self._together)
        return np.asarray(said, dtype=np.uint16)

    @cached_property
    def scores(self) -> Floats | None:
        """Numbers that rise towards a class."""
        if self._together is not None:
            return self._together
        return self._ask(self._fits.scores, self._test.outputs)

    @cached_property
    def probabilities(self) -> Floats | None:
        """Of a class."""
        if self._together is not None:
            return self._fits.probabilities_from(self._together)
        return self._ask(self._fits.probabilities, self._test.outputs)

    @cached_property
    def rankings(self) -> Floats | None:
        """What ranks a class against the rest: among many, its score alone ignores the others'."""
        if self._test.n_classes > 2 and self.probabilities is not None:
            return self.probabilities
        if self.scores is None or not self._fits.resolution:
            return self.scores
        return _rounded(self.scores, self._fits.resolution)

    @cached_property
    def log_odds(self) -> Floats | None:
        """Of class 1. Probabilities stay an epsilon from 0 and 1, as for the log-loss."""
        if self._together is not None and self._fits.gives_log_odds:
            return self._together
        if self.probabilities is None:
            return None
        return np.asarray(special.logit(np.clip(self.probabilities, _EPSILON, 1 - _EPSILON)))

    def of_fit(self, kind: str, t: int, s: int) -> tuple[np.ndarray, np.ndarray]:
        """Copy out one fit's true labels and outputs, as scikit-learn's metrics take them."""
        said = getattr(self, kind)[t, s, :, : self.counts[t]]
        said = np.array(
            said[0] if len(said) == 1 else said.T, np.intp if kind == "labels" else None
        )
        return self.y[t, : self.counts[t]].astype(np.intp), said

    def _ask(self, output: Callable[[int, int, Any], Any], columns: int) -> Floats | None:
        """Ask one fit at a time."""
        out = np.zeros((len(self.trials), len(self.sizes), columns, self.y.shape[1]))
        for t, trial in enumerate(self.trials):
            features, y = self._test.of_trial(trial)
            shape = (len(y),) if columns == 1 else (len(y), columns)
            for s, size in enumerate(self.sizes):
                interrupts.poll()
                if (said := output(trial, size, features)) is None:
                    return None
                if np.shape(said) != shape or np.isnan(said).any():
                    raise ValueError(
                        f"the learner's {output.__name__} must be numbers of shape {shape}, with "
                        "no NaN"
                    )
                out[t, s, :, : len(y)] = np.transpose(said)
        return out


def _rounded(scores: Floats, resolution: float) -> Floats:
    """Count each fit's scores in steps of a power of two, so that 0 and ±1 lie mid-step.

    The spread counts as 1 at most, or one far row would merge the others. Scores whose whole spread
    is rounding become equal.
    """
    spread = np.ptp(scores, axis=-1, keepdims=True)
    steps = np.ldexp(resolution, np.frexp(np.clip(spread, 1e-200, 1))[1] - 1)
    floor = resolution / 64 * np.minimum(np.abs(scores[..., :1]), 1)
    return np.where(spread > floor, np.rint(scores / steps), 0.0)
