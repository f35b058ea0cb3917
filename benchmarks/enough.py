"""How well plans from pilots of 200 to 1,000 rows tell the sizes that large real tables need.

The truth is measured on each whole table, with its real labels and no simulation. It takes half an
hour on two cores. The whole tables' curves stay in --folder.
"""

import argparse
import itertools
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy import special

import vcfast
from benchmarks import real_tables
from vcfast.extrapolation import examples_needed
from vcfast.planning import riley

LOGISTIC = vcfast.Logistic(ridge="auto")
LEARNERS = {"logistic": LOGISTIC, "forest": vcfast.Forest()}
ROWS = (200, 400, 1000)
#: The levels that are asked for are truly met at these multiples of a pilot's largest size.
TIMES = (1 / 8, 1 / 4, 1 / 2, 1, 2, 4, 10)
#: Case-control pilots are drawn where the rarer class has at most this share.
_RARE = 0.2
_FEWEST_OF_A_CLASS = 4
#: The sizes that a plan measures on 600 rows.
_PLAN_SIZES = (29, 40, 57, 80, 113, 160, 225, 319, 450)


def as_table(name, rows=slice(None), is_timed=True, **options):
    X, y, groups = real_tables.load(name)
    X, y = X[rows], y[rows]
    if is_timed and name in real_tables.TIMED:
        options["time"] = np.arange(len(y))
    elif groups is not None:
        options |= {"groups": groups[rows], "sampling": "groups"}
    return vcfast.Table(X[:, np.ptp(X, axis=0) > 0], y, **options)


def whole(name, learner, folder):
    """Give a learner's curve on the whole table, which is measured only once."""
    path = folder / f"{name.replace('/', '-')}.{learner}.npz"
    if not path.exists():
        rows = len(real_tables.load(name)[1])
        most, share = (8000, 10 if name in real_tables.TIMED else 4)
        table = as_table(name, test_size=min(most, rows // share))
        largest = min(table.max_size, 30_000 if learner == "logistic" else 7500)
        sizes = np.unique(
            [*np.round(largest / 2 ** np.arange(1, np.log2(largest / 10), 0.5)), largest]
        )
        is_binary, trials = table.n_classes == 2, 30
        if learner == "logistic":
            trials = 100 if table.d * (table.n_classes - 1) < 60 else 40
        metrics = ["auc", "log_loss", *["calibration_slope"] * is_binary]
        vcfast.sweep(
            table,
            LEARNERS[learner],
            sizes.astype(int),
            trials,
            seed=1000,
            metrics=metrics,
            n_jobs=1,
        ).save(path)
    return vcfast.load(path)


def truths(curve, y, parameters):
    """Give the true sizes, or NaN for those beyond half the largest.

    Each fit is set beside its own trial's largest, which takes the test set's luck away. That fit
    has some of the same errors, and a factor allows for them.
    """
    sizes, auc = curve.sizes[:-1], curve.values("auc")
    left = 1 - sizes / curve.sizes[-1]
    shortfalls = np.nan_to_num(auc[:, -1:] - auc[:, :-1], nan=0.5) / left
    found = {"enough": _crossing(sizes, shortfalls, 0.02), "auc": np.nanmean(auc[:, -1])}
    if y.max() == 1:
        slopes = curve.values("calibration_slope")
        misses = np.nan_to_num(abs(slopes[:, :-1] / slopes[:, -1:] - 1), nan=1) / np.sqrt(left)
        # A held-out log-loss is too high by about the parameters over twice the rows.
        loss = curve.values("log_loss")[:, -1].mean() - parameters / (2 * curve.sizes[-1])
        r2 = riley.cox_snell(loss, y.mean())
        found["calibrated"] = _crossing(sizes, misses, 0.1)
        found["riley"] = r2
    return found


def _crossing(sizes, misses, tolerance):
    assured = np.quantile(misses, 0.8, axis=0).clip(1e-6)
    i = np.flatnonzero(np.append(True, assured > tolerance))[-1] - 1
    if not 0 <= i < len(sizes) - 1:
        return np.nan
    pair = [i + 1, i]
    return np.exp(np.interp(np.log(tolerance), np.log(assured[pair]), np.log(sizes[pair])))


def draw_pilot(name, rows, draw, is_case_control):
    """Give the positions of a pilot's rows; None if hardly any pilot has every class."""
    _, y, groups = real_tables.load(name)
    random = np.random.default_rng([rows, draw, *name.encode()])
    units = np.arange(len(y)) if groups is None else groups
    for _ in range(100):
        order = np.argsort(random.permutation(units.max() + 1)[units], kind="stable")
        if name in real_tables.TIMED:
            order = np.arange(random.integers(len(y) // 2, len(y) - rows), len(y))
        chosen = order[:rows]
        if is_case_control:
            chosen = random.permutation(
                np.append(*(order[y[order] == k][: rows // 2] for k in (0, 1)))
            )
        if np.bincount(y[chosen], minlength=y.max() + 1).min() >= _FEWEST_OF_A_CLASS:
            return chosen
    return None


def scores(name, draws, folder):
    """Score each pilot of one table: a row for each size that its plan is asked for."""
    warnings.simplefilter("ignore")
    X, y, groups = real_tables.load(name)
    curves = {learner: whole(name, learner, folder) for learner in LEARNERS}
    true, rows = truths(curves["logistic"], y, X.shape[1]), []
    kind = "many classes" if y.max() > 1 else "rows"
    kind = "time" if name in real_tables.TIMED else kind if groups is None else "groups"
    is_rare = bool(kind == "rows" and min(y.mean(), 1 - y.mean()) <= _RARE)
    kinds = [kind, *["case-control"] * is_rare]
    for form, size, draw in itertools.product(kinds, ROWS, range(draws)):
        is_case_control = form == "case-control"
        if (chosen := draw_pilot(name, size, draw, is_case_control)) is None:
            continue
        # A plan gives no size in time order. This shows why: it takes such rows as independent.
        table = as_table(name, chosen, is_timed=False, positive=1 if y.max() == 1 else None)
        prevalence = y.mean() if is_case_control else None
        answer = vcfast.plan(
            table,
            LEARNERS,
            metrics="auc",
            prevalence=prevalence,
            independent=kind != "groups",
            seed=draw,
            n_jobs=1,
        )
        found = answer.to_dict()
        about = {
            "table": name,
            "kind": form,
            "rows": size,
            "events": min(found["classes"].values()),
        }
        if "riley" in true:
            true_riley = max(riley.criteria(max(true["riley"], 1e-4), table.d, y.mean()))
            rows += [about | _score("riley", found["riley"], true_riley)] * (groups is None)
            rows.append(about | _score("calibrated", found["calibrated"], true["calibrated"]))
        rows.append(about | _score("enough", found["enough"], true["enough"]))
        if form not in ("case-control", "time"):
            for learner, pilot in answer.comparison.curves.items():
                rows += [about | row for row in _levels(pilot, curves[learner], learner)]
    if kind == "rows" and true["auc"] <= 0.999:
        figures = {"parameters": X.shape[1], "prevalence": y.mean(), "auc": true["auc"]}
        found = vcfast.plan(**figures, n_jobs=1).to_dict()
        about = {"table": name, "kind": "no pilot"}
        rows += [about | _score(what, found[what], true[what]) for what in ("enough", "calibrated")]
    return [row for row in rows if not np.isnan(row["truth"])]


def _score(what, size, truth):
    row = {"size": what, "truth": truth, "given": bool(size and size["n"])}
    if not row["given"]:
        return row
    ratio, covered = size["n"] / truth, size["low"] <= truth <= (size["high"] or np.inf)
    return row | {"ratio": ratio, "within 2": 0.5 <= ratio <= 2, "covered": covered}


def _levels(pilot, whole, learner):
    """Ask a pilot's curve for the levels that the whole table's curve meets at known sizes."""
    for metric, times in itertools.product(("auc", "error"), TIMES):
        n, means = times * pilot.sizes[-1], np.nanmean(whole.values(metric), axis=0)
        level = float(np.interp(np.log(n), np.log(whole.sizes), means))
        is_met = means >= level if metric == "auc" else means <= level
        stays_met = (
            is_met[whole.sizes >= 2 * n].all() and not is_met[whole.sizes <= n / 2][-1:].any()
        )
        if whole.sizes[0] <= n <= whole.sizes[-1] and 0 < level < 1 and stays_met:
            needed = examples_needed(pilot.record, level, metric)
            about = {
                "learner": learner,
                "times": times,
                "unreachable": needed.status == "unreachable",
            }
            yield about | _score("level", vars(needed), n)


def weak_signal(auc, pilots):
    """Score pilots of 600 made-up rows, with 30 equally weak columns and about 5% events."""
    warnings.simplefilter("ignore")
    random, strength = np.random.default_rng(round(1000 * auc)), np.sqrt(2) * special.ndtri(auc)

    def table(rows, **options):
        X = random.normal(size=(rows, 30))
        odds = special.logit(0.05) - strength**2 / 2.2 + strength * X.sum(axis=1) / np.sqrt(30)
        return vcfast.Table(X, (odds + random.logistic(size=rows) > 0).astype(int), **options)

    sizes, rows = [1800, 4500], []
    curve = vcfast.sweep(
        table(200_000, test_size=20_000), LOGISTIC, sizes, 100, metrics="auc", n_jobs=1
    )
    for _ in range(pilots):
        pilot = vcfast.sweep(
            table(600, sampling="stratified"), LOGISTIC, _PLAN_SIZES, 80, metrics="auc", n_jobs=1
        )
        for n, level in zip(sizes, curve.values("auc").mean(axis=0), strict=True):
            row = {"auc": auc, "times": n // _PLAN_SIZES[-1], "given": False}
            with suppress(ValueError):  # a curve that rises is not extended
                ahead = pilot.extrapolate(n, "auc")
                row |= {"given": True, "covered": ahead.low <= level <= ahead.high}
            status = pilot.examples_needed(level, "auc").status
            rows.append(row | {"unreachable": status == "unreachable"})
    return rows


def summary(rows, by):
    """Give the shares in percent, and the median ratio to the truth."""
    shares = [name for name in ("given", "within 2", "covered", "unreachable") if name in rows]
    groups = rows.astype(dict.fromkeys(shares, float)).groupby(by, observed=True)
    table = (100 * groups[shares].mean()).round(1).dropna(axis=1, how="all")
    if "ratio" in rows:
        table = table.assign(
            ratio=groups["ratio"].median().round(2), tables=groups["table"].nunique()
        )
    return table.assign(cases=groups.size()).to_string()


def report(rows, weak):
    sizes, levels = (rows[(rows["size"] == "level") == is_level] for is_level in (False, True))
    enough = sizes[(sizes["size"] == "enough") & (sizes["kind"] != "time")]
    print(summary(sizes, ["size", "kind"]))
    print(summary(enough, pd.cut(enough["events"], [0, 15, 30, 100, 1000])))
    print(summary(levels, ["kind"]))
    print(*(summary(levels, by) for by in ("size", "learner", "times")), sep="\n")
    print("Weak signals", summary(weak, ["auc", "times"]), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--folder", type=Path, help="keeps the curves (default: none does)")
    parser.add_argument(
        "--quick", action="store_true", help="one pilot of each size, of two tables"
    )
    parser.add_argument("--tuning", action="store_true", help="the tables that tuned the constants")
    args = parser.parse_args()
    names = [*real_tables.ASIDE, *real_tables.MORE_ASIDE, *real_tables.TIMED]
    aucs, draws, pilots = (0.63, 0.69, 0.76, 0.81), 3, 100
    if args.tuning:
        names, aucs, draws = (
            [*real_tables.TUNED, *real_tables.MORE_TUNED],
            (0.6, 0.65, 0.7, 0.75),
            2,
        )
    if args.quick:
        names, aucs, draws, pilots = ["carData/Arrests", "mlmRev/egsingle"], (0.7,), 1, 2
    with tempfile.TemporaryDirectory() as scratch, joblib.Parallel(-1) as parallel:
        folder = args.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        rows = parallel(joblib.delayed(scores)(name, draws, folder) for name in names)
        weak = parallel(joblib.delayed(weak_signal)(auc, pilots) for auc in aucs)
        rows, weak = (pd.DataFrame(itertools.chain(*part)) for part in (rows, weak))
        rows.to_csv(folder / "scores.csv", index=False)
    report(rows, weak)


if __name__ == "__main__":
    main()
