"""Races of the forest and boosting, on the same rows for both sides.

The peers get 32-bit rows where that is quicker, and score only the test rows. A sweep also scores
the training rows, and ranks the table.
"""

from functools import partial
from importlib.util import find_spec
from timeit import timeit

import lightgbm
import numpy as np
import sklearn
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

import vcfast

from . import workloads
from .race import Race

#: oneDAL runs on x86 alone.
HAS_ONEDAL = find_spec("daal4py") is not None


def scikit_learn(model, X, y, X_test):
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return model.fit(X, y).predict(X_test)


def onedal(kind, options, X, y, X_test):
    """Call oneDAL without its scikit-learn wrapper, and so without its checks."""
    import daal4py

    daal4py.daalinit(1)
    shared = {"nClasses": max(2, int(y.max()) + 1), "fptype": "float"}
    train = getattr(daal4py, f"{kind}_classification_training")(**shared, **options)
    model = train.compute(X, y.astype(np.float32)[:, None]).model
    predict = getattr(daal4py, f"{kind}_classification_prediction")(**shared)
    return predict.compute(X_test, model).prediction[:, 0]


def light_gbm(options, X, y, X_test):
    fixed = {"objective": "binary", "num_threads": 1, "verbose": -1}
    return lightgbm.train(fixed | options, lightgbm.Dataset(X, y), 100).predict(X_test) > 0.5


def forest_peers(trees):
    """Give scikit-learn's forest, and the other libraries' at settings that may be the fastest."""
    others = {}
    for bins in (32, 256) if HAS_ONEDAL else ():
        options = {"method": "hist", "maxBins": bins, "nTrees": trees, "bootstrap": True}
        others[f"oneDAL, {bins} bins"] = partial(onedal, "decision_forest", options)
    return partial(scikit_learn, RandomForestClassifier(trees, random_state=0)), others


def boosting_peers():
    """The same for boosting. oneDAL cannot limit the leaves, but 750 rows seldom allow 31."""
    others = {}
    for bins in (63, 255):
        for layout, option in {"columns": "force_col_wise", "rows": "force_row_wise"}.items():
            options = {"max_bin": bins, option: True}
            others[f"LightGBM, {bins} bins, by {layout}"] = partial(light_gbm, options)
        options = {"maxIterations": 100, "maxTreeDepth": 0, "shrinkage": 0.1, "lambda_": 0}
        options |= {"minObservationsInLeafNode": 20, "splitMethod": "inexact", "maxBins": bins}
        if HAS_ONEDAL:
            others[f"oneDAL, {bins} bins"] = partial(onedal, "gbt", options)
    return partial(scikit_learn, HistGradientBoostingClassifier(early_stopping=False)), others


def _loop(peer, fits, sizes):
    errors = []
    for fit in fits:
        X, X_test = fit.X.astype(np.float32), fit.X_test.astype(np.float32)
        errors.append([np.mean(peer(X[:n], fit.y[:n], X_test) != fit.y_test) for n in sizes])
    return np.array(errors)


def _races(work, scale):
    table, learner, sizes, trials = workloads.tree_sweep(work, scale)
    is_forest = isinstance(learner, vcfast.Forest)
    reference, others = forest_peers(learner.trees) if is_forest else boosting_peers()
    drawn = vcfast.sweep(table, vcfast.Forest(trees=1), sizes[-1:], max(1, trials // 20))
    fits = workloads.largest_samples(drawn)
    peers = {"scikit-learn": reference}
    for library in sorted({name.split(",")[0] for name in others}):
        settings = [name for name in others if name.startswith(library)] * 2  # the first warms up
        name = min(settings, key=lambda n: timeit(partial(_loop, others[n], fits, sizes), number=1))
        peers[name] = others[name]

    def ours():
        return vcfast.sweep(table, learner, sizes, trials, n_jobs=1).errors

    def check(ours, theirs):  # the trees differ by chance, and a test set has 50 rows or more
        assert abs(ours[: len(theirs), -1].mean() - theirs[:, -1].mean()) < 0.15

    for name, peer in peers.items():
        title = f"{work}, {trials} trials of {len(sizes)} sizes"
        yield Race(title, name, ours, partial(_loop, peer, fits, sizes), check, len(fits) / trials)


def trees(scale):
    for work in workloads.TREE_SWEEPS:
        yield from _races(work, scale)
