"""The one rule for estimators, as an oracle, and a made-up table with every kind of column."""

import warnings

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.utils import _safe_indexing

import vcfast


def patients(rows=160, seed=0):
    """Give a frame whose index is not its positions, and labels that depend on each column."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.integers(20, 90, rows),
            "dose": rng.normal(size=rows),
            "smoker": rng.random(rows) < 0.4,
            "site": rng.choice(["north", "south", "west"], rows),
            "ward": pd.Categorical(rng.choice([7, 3, 5], rows)),
            "seen": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D"),
        },
        index=rng.permutation(rows) + 1000,
    )
    risk = X["dose"] + X["smoker"] + (X["site"] == "west") + 2 * (X["ward"] == 5) + X["age"] / 40
    y = (risk + rng.normal(size=rows) / 2 > 3).map({True: "ill", False: "well"})
    X["note"] = [f"feels {'bad' if r > 3.3 else 'fine'} on day {d}" for d, r in enumerate(risk)]
    X["dose"] = X["dose"].mask(rng.random(rows) < 0.15)
    return X, y


def assert_follows_the_rule(model, X, y, sizes=(50, 110), trials=2, *, hand=None, **options):
    """Compare each error with a clone's; `hand` is the X and y for that, if they are others."""
    run = {name: options.pop(name) for name in ("n_jobs", "executor") if name in options}
    with warnings.catch_warnings(action="ignore"):
        table = vcfast.Table(X, y, **options)
        curve = vcfast.sweep(table, model, sizes, trials, **{"n_jobs": 1} | run)
        X, y = hand or (X, y)
        for trial, s in np.ndindex(curve.errors.shape):
            fit = curve.replay(trial, sizes[s])
            fitted = clone(model).fit(_safe_indexing(X, fit.rows), _safe_indexing(y, fit.rows))
            for rows, errors in [(fit.test_rows, curve.errors), (fit.rows, curve.train_errors)]:
                said = fitted.predict(_safe_indexing(X, rows))
                assert errors[trial, s] == np.mean(said != np.asarray(y)[rows])
            assert np.mean(fit.predict(fit.X_test) != fit.y_test) == curve.errors[trial, s]
    return curve
