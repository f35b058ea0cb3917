"""Curves of small pilots drawn from large tables, and of the whole tables to score them by."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn import discriminant_analysis, naive_bayes, neighbors, svm, tree

import vcfast
from benchmarks import real_tables


class Model(NamedTuple):
    kind: str
    learner: Any
    slow: bool = False
    has_probabilities: bool = True


#: The learners on which the extension's constants were fitted, though the forest had 30 trees.
TUNED = {
    "logistic-auto": Model("linear", vcfast.Logistic(ridge="auto")),
    "least-squares": Model("linear", vcfast.LeastSquares(), has_probabilities=False),
    "ridge": Model("linear", vcfast.LeastSquares(ridge=10), has_probabilities=False),
    "tree": Model("flexible", tree.DecisionTreeClassifier()),
    "5-neighbours": Model("flexible", neighbors.KNeighborsClassifier(5)),
    "forest": Model("flexible", vcfast.Forest()),
    "gaussian-bayes": Model("rigid", naive_bayes.GaussianNB()),
    "depth-3": Model("rigid", tree.DecisionTreeClassifier(max_depth=3)),
}
_SHRUNK = discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1)
#: The learners that took no part in that.
ASIDE = {
    "logistic": Model("linear", vcfast.Logistic()),
    "discriminant": Model("linear", _SHRUNK),
    "15-neighbours": Model("flexible", neighbors.KNeighborsClassifier(15)),
    "kernel-svm": Model("flexible", svm.SVC(), slow=True, has_probabilities=False),
    "boosting": Model("flexible", vcfast.Boosting()),
    "bernoulli-bayes": Model("rigid", naive_bayes.BernoulliNB()),
    "depth-5": Model("rigid", tree.DecisionTreeClassifier(max_depth=5)),
}
MODELS = TUNED | ASIDE
ROWS = (200, 400, 1000)
#: Each pilot's largest size, and 2, 4 and 10 times that.
_WHOLE_SIZES = (150, 300, 600, 750, 1200, 1500, 3000, 7500)
#: A pilot with fewer rows of some class could not be split so that both sides have it.
_FEWEST_OF_A_CLASS = 4


@dataclass(frozen=True)
class Study:
    """One learner on one table. Its curves are kept in a folder, and measured only once."""

    table: str
    model: str
    folder: Path

    def whole(self) -> vcfast.Curve:
        return self._kept("whole", self._measure_whole)

    def pilots(self) -> Iterator[vcfast.Curve]:
        count = (4 if self.table in real_tables.TUNED else 3) // (1 + MODELS[self.model].slow)
        for rows in ROWS:
            for draw in range(count):
                yield self._kept(f"{rows}-{draw}", self._measure_pilot, rows, draw)

    def _kept(self, name, measure, *arguments):
        path = self.folder / f"{self.table.replace('/', '-')}.{self.model}.{name}.npz"
        if not path.exists():
            measure(*arguments).save(path)
        return vcfast.load(path)

    def _measure_whole(self):
        X, y, groups = real_tables.load(self.table)
        sampling = "shuffle" if groups is None else "groups"
        table = vcfast.Table(
            X, y, groups=groups, sampling=sampling, test_size=min(2500, len(y) // 4)
        )
        sizes = [n for n in _WHOLE_SIZES if n <= table.max_size]
        return self._sweep(table, sizes, 10 if MODELS[self.model].slow else 30, seed=1000)

    def _measure_pilot(self, rows, draw):
        X, y, groups = real_tables.load(self.table)
        random = np.random.default_rng([rows, draw, *self.table.encode()])
        units = np.arange(len(y)) if groups is None else groups
        while True:
            chosen = np.argsort(random.permutation(units.max() + 1)[units], kind="stable")[:rows]
            if np.bincount(y[chosen], minlength=y.max() + 1).min() >= _FEWEST_OF_A_CLASS:
                break
        if groups is None:
            options = {"sampling": ("stratified", "shuffle")[draw % 2]}
        else:
            options = {"sampling": "groups", "groups": groups[chosen]}
        table = vcfast.Table(X[chosen], y[chosen], **options)
        sizes = np.ceil(table.max_size * 2 ** np.linspace(-3, 0, 7)).astype(int)
        compiled = isinstance(MODELS[self.model].learner, vcfast.learners.Learner)
        return self._sweep(table, sizes, 60 if compiled else 20, seed=draw)

    def _sweep(self, table, sizes, trials, seed):
        model = MODELS[self.model]
        metrics = ["auc", "balanced_error", *(["brier", "log_loss"] * model.has_probabilities)]
        with warnings.catch_warnings(action="ignore"):
            return vcfast.sweep(
                table, model.learner, sizes, trials, seed=seed, metrics=metrics, n_jobs=1
            )
