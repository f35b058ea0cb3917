"""Repeat one fit of a sweep, and give it back in the user's terms."""

from typing import Any

import numpy as np

from vcfast import _checks
from vcfast._types import Indices
from vcfast.curve.replay import Replay
from vcfast.samples import Examples
from vcfast.sweeps.job import Job
from vcfast.user_data import as_floats


def replay(job: Job, trial: int, size: int) -> Replay:
    """Repeat one fit, given by its two indices."""
    trials = range(trial, trial + 1)
    together = job.nested and job.needs.all_sizes
    sizes, s = (job.sizes, size) if together else (job.sizes[size : size + 1], 0)
    drawn, _, fits = job.fit(trials, sizes, job.with_test)
    own = drawn.train.own
    as_given = own is not None and not own.is_plain

    def features(X: Any) -> Any:
        if as_given:
            return X
        return job.features.of_points(trials, _checks.matrix("X", X, job.problem.d)[None])[0]

    def predict(X: Any) -> Indices:
        inputs = features(X)
        if own is not None:  # a frame goes to the estimator as it is
            inputs = own.like_rows(X if own.is_like(X) else inputs)
        return fits.predict(0, s, inputs).astype(np.intp)

    def shown(examples: Examples | None) -> tuple[Any, Any, Any]:
        if examples is None:
            return None, None, None
        X, y = examples.of_trial(0, sizes[s] if examples is drawn.train else None)
        rows = examples.rows[0, : len(y)] if examples.matrix is job.problem.matrix else None
        return X if own is None or as_given else as_floats(X), y.astype(np.intp), rows

    (X, y, rows), (X_test, y_test, test_rows) = shown(drawn.train), shown(drawn.test)
    return Replay(
        X=X,
        y=y,
        X_test=X_test,
        y_test=y_test,
        features=features,
        predict=predict,
        weights=None if (weights := fits.weights) is None else weights[0, s],
        target=None if drawn.targets is None else drawn.targets[0],
        rows=rows,
        test_rows=test_rows,
        model=fits.model(0, s),
    )
