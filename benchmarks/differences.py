"""How often `compare` tells two learners apart on simulated tables.

Each table has two sets of columns, and each learner sees one. Where the sets are alike, the two
learners are equally good, yet their errors are independent: the hardest case for a paired interval.
"""

import argparse
import warnings
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from sklearn.compose import make_column_transformer
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

import vcfast

COLUMNS = 4
#: Each case's rows, the two sets' least possible errors, and other options of `told_apart`.
CASES = {
    "logistic, 150 rows": (150, 0.3, 0.3, {}),
    "logistic, 1,000 rows": (1000, 0.2, 0.2, {}),
    "logistic, hardly better than guessing": (500, 0.45, 0.45, {}),
    "logistic, AUC with 5% of events": (800, 0.3, 0.3, {"events": 0.05, "metric": "auc"}),
    "logistic, 15 groups": (450, 0.2, 0.2, {"groups": 15}),
    "naive Bayes": (400, 0.2, 0.2, {"model": GaussianNB()}),
    "a tree of depth 3": (400, 0.2, 0.2, {"model": DecisionTreeClassifier(max_depth=3)}),
    "three nearest neighbours": (400, 0.2, 0.2, {"model": KNeighborsClassifier(3)}),
    "logistic, 1,000 rows, 15% against 10%": (1000, 0.15, 0.1, {}),
    "logistic, 1,000 rows, 30% against 25%": (1000, 0.3, 0.25, {}),
}


@dataclass(frozen=True, kw_only=True)
class OneSet(vcfast.Logistic):
    side: int

    def fit(self, train, sizes, streams):
        seen = np.arange(2 * COLUMNS) // COLUMNS == self.side
        return super().fit(replace(train, matrix=train.matrix * seen), sizes, streams)


def learner(side, model):
    if model is None:
        return OneSet(side=side)
    columns = slice(side * COLUMNS, (side + 1) * COLUMNS)
    return make_pipeline(make_column_transformer(("passthrough", columns)), model)


def told_apart(seed, rows, first, second, model=None, metric="error", events=0.5, groups=None):
    """Whether the interval leaves out 0, at a tenth, a third and three quarters of the rows."""
    rng = np.random.default_rng([seed, rows])
    group = np.arange(rows) % (groups or rows)
    y = (rng.permutation(group.max() + 1) + rng.random() < events * (group.max() + 1))[group]
    shared, own = rng.standard_normal((2, rows, 2 * COLUMNS))
    X = (shared[group] + own) / np.sqrt(2)
    shifts = np.repeat(stats.norm.isf([first, second]), COLUMNS) / np.sqrt(COLUMNS)
    table = vcfast.Table(X + np.outer(2 * y - 1, shifts), y, groups=groups and group)
    learners = {"a": learner(0, model), "b": learner(1, model)}
    sizes, trials = [rows // 10, rows // 3, table.max_size], 100 if model is None else 20
    with warnings.catch_warnings(action="ignore"):
        both = vcfast.compare(table, learners, sizes, trials, seed=seed, n_jobs=1, metrics=[metric])
    found = both.differences("a", "b", metric)
    return ((found["low"] > 0) | (found["high"] < 0)).to_numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    tables = parser.parse_args().tables
    print("| learners | at a tenth of the rows | a third | three quarters |\n|---|--:|--:|--:|")
    for name, (*case, options) in CASES.items():
        shares = np.mean([told_apart(seed, *case, **options) for seed in range(tables)], axis=0)
        print(f"| {name} |", " | ".join(f"{share:.0%}" for share in shares), "|", flush=True)


if __name__ == "__main__":
    main()
