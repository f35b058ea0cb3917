"""How well `plan` chooses a split on real tables, at its default settings.

With groups, the truth is the plan that is told the groups. In time order, it is the error on the
next third as many rows, of scikit-learn's model trained on the whole stretch. For an ordinary table
it is the split by rows. It takes about ten minutes on two cores.
"""

import argparse
import itertools
import timeit
import warnings

import joblib
import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import vcfast
from benchmarks import split_tables
from vcfast.planning.design import Request, design

_MODELS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression(C=0.3, max_iter=1000)),
    "forest": RandomForestClassifier(random_state=0),
}
_NEAR, _TRIALS = 0.03, 40
_STRETCHES = (450, 900, 1800, 3000)


def errors(frame, **options):
    """Give the kind of split, and each learner's error at the largest size."""
    sizes = design(frame, Request(label="y", **options)).sizes[-1:]
    options |= {"metric": "error", "sizes": sizes, "trials": _TRIALS, "n_jobs": 1}
    answer = vcfast.plan(frame, label="y", **options).to_dict()
    return answer["split"], {name: one["now"] for name, one in answer["learners"].items()}


def _rows(found, by_rows, truth, **about):
    split, now = found
    for name, level in now.items():
        yield about | {
            "learner": name,
            "by": split["by"],
            "column": split["column"],
            "miss": level["value"] - truth[name],
            "miss by rows": by_rows[name]["value"] - truth[name],
            "covered": level["low"] <= truth[name] <= level["high"],
            "width": level["high"] - level["low"],
        }


def grouped(source):
    filed = split_tables.pilot_of_groups(source)
    truth = {name: now["value"] for name, now in errors(filed, group="v0")[1].items()}
    by_rows = errors(filed, independent=True)[1]
    codes = pd.factorize(filed["v0"])[0]
    numbers = np.random.default_rng(1).choice(10**6, codes.max() + 1, replace=False)[codes]
    shuffled = filed.sample(frac=1, random_state=0)
    forms = {
        "as filed": filed,
        "shuffled": shuffled,
        "shuffled and renumbered": filed.assign(v0=numbers).loc[shuffled.index],
    }
    for form, frame in forms.items():
        yield from _rows(errors(frame), by_rows, truth, form=form)


def timed(source):
    frame = split_tables.load(source)
    if source.key:
        dates = pd.to_datetime(frame[source.key], format="mixed", utc=True)
        frame = frame.loc[dates.dropna().sort_values(kind="stable").index]
    for rows in _STRETCHES:
        for start in np.linspace(
            0, len(frame) - rows * 4 // 3, min(2, len(frame) * 3 // (4 * rows))
        ):
            both = frame.iloc[int(start) :][: rows * 4 // 3]
            if both[:rows]["y"].value_counts(normalize=True).max() > 0.95:
                continue
            try:
                found, by_rows = errors(both[:rows]), errors(both[:rows], independent=True)[1]
            except ValueError as refusal:
                print(f"{source.name}: {refusal}")
                continue
            yield from _rows(found, by_rows, _future(both, rows), form=f"{rows} rows")


def _future(both, rows):
    """Train on the first rows and test on the rest."""
    inputs = design(both[:rows], Request(label="y", independent=True)).question.inputs
    X = pd.get_dummies(both[inputs], drop_first=True).astype(float)
    X, y = X.fillna(X[:rows].median()).fillna(0).to_numpy(), both["y"].to_numpy(str)
    fits = {name: clone(model).fit(X[:rows], y[:rows]) for name, model in _MODELS.items()}
    return {name: 1 - fit.score(X[rows:], y[rows:]) for name, fit in fits.items()}


def ordinary(source):
    frame = split_tables.load(source)
    filed = frame.sample(min(len(frame), 1500), random_state=0).sort_index()
    by_rows = errors(filed, independent=True)[1]
    truth = {name: now["value"] for name, now in by_rows.items()}
    forms = {
        "as filed": filed,
        "sorted by the label": filed.sort_values("y", kind="stable"),
        "sorted by a predictor": filed.sort_values(filed.nunique().idxmax(), kind="stable"),
    }
    for form, frame in forms.items():
        yield from _rows(errors(frame), by_rows, truth, form=form)


def scores(kind, source):
    with warnings.catch_warnings(action="ignore"):
        return [{"kind": kind.__name__, "table": source.name} | row for row in kind(source)]


def summary(rows, by):
    """Give each figure in points or percent."""
    figures = pd.DataFrame(
        {
            "not by rows": rows["by"] != "rows",
            "within 3": rows["miss"].abs() <= _NEAR,
            "by rows": rows["miss by rows"].abs() <= _NEAR,
            "bias": rows["miss"],
            "bias by rows": rows["miss by rows"],
            "mean miss": rows["miss"].abs(),
            "miss by rows": rows["miss by rows"].abs(),
            "covered": rows["covered"],
            "width": rows["width"],
        }
    ).groupby([rows[column] for column in by])
    return (100 * figures.mean()).round(1).assign(cases=figures.size())


def seconds_to_choose(rows, columns):
    """Time the choice for a table with patients, dates, and columns that all repeat."""
    random = np.random.default_rng(0)
    patients = random.integers(rows // 5, size=rows)
    X = random.normal(size=(rows // 5, columns))[patients] + random.normal(size=(rows, columns))
    frame = pd.DataFrame((20 * X).round()).add_prefix("x")
    dates = pd.Timestamp("2020") + pd.to_timedelta(np.arange(rows), "h")
    table = vcfast.Table(frame.assign(v0=patients, seen=dates), patients % 2)
    return min(timeit.repeat(lambda: design(table, Request()), number=1, repeat=3))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the half that tuned the choice")
    parser.add_argument("--quick", action="store_true", help="one table of each kind")
    parser.add_argument("--csv", help="write every case to this file")
    args = parser.parse_args()
    tables = split_tables.TUNED if args.tuning else split_tables.ASIDE
    some = slice(2, 3) if args.quick else slice(None)
    cases = [
        (kind, one) for kind in (grouped, timed, ordinary) for one in tables[kind.__name__][some]
    ]
    work = (joblib.delayed(scores)(*case) for case in cases)
    rows = pd.DataFrame(itertools.chain(*joblib.Parallel(-1)(work)))
    if args.csv:
        rows.to_csv(args.csv, index=False)
    for by in (["kind"], ["kind", "learner"], ["kind", "form"]):
        print(summary(rows, by).to_string(), end="\n\n")
    for shape in [(2000, 100), (20_000, 100), (200_000, 100), (2000, 1000)][
        : 1 if args.quick else 4
    ]:
        print(f"Choosing at {shape[0]:,} × {shape[1]:,} takes {seconds_to_choose(*shape):.2f} s")


if __name__ == "__main__":
    main()
