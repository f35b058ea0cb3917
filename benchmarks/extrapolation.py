"""How well pilots of 200 to 1,000 rows predict the curves of the large tables they come from.

The peer is the simplest method that we know to work: a rule on the slope and the training error.
With --aside it takes half an hour on two cores. Its curves stay in --folder, so that a change to
the extension is scored in a minute.
"""

import argparse
import itertools
import tempfile
import warnings
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

from benchmarks import pilots, real_tables

METRICS = ("error", "auc", "balanced_error", "brier")
FACTORS = (2, 4, 10, 20)


def peer(curve, metric, k):
    """Predict a loss: a share of the training gap if the training error rises, or a power law."""
    recent = curve.sizes >= curve.sizes[-1] / 8
    x, losses = np.log(curve.sizes[recent]), _losses(curve, metric)[recent]
    loss, training = losses[-1], curve.train_errors.mean(axis=0)[recent]
    slope = max(0, -np.polyfit(x, np.log(losses + 1 / curve.record.table_rows), 1)[0])
    gap = max(loss - training[-1], 0)
    if metric == "error" and np.polyfit(x, training, 1)[0] > max(0.1 * gap, 1e-9):
        return max(0, loss - (0.35 * gap + 0.1 * slope * loss) * (1 - 1 / k))
    return loss * k**-slope


def _losses(curve, metric):
    means = np.nanmean(curve.values(metric), axis=0)
    return 1 - means if metric == "auc" else means


def scores(study):
    """Score each pilot of one learner on one table."""
    whole, rows = study.whole(), []
    about = {
        "table": study.table,
        "model": study.model,
        "kind": pilots.MODELS[study.model].kind,
        "luck": _luck(whole),
        "aside": "tables and learners" if study.model in pilots.ASIDE else "tables",
    }
    if study.table in real_tables.TUNED:
        about["aside"] = "nothing"
    for pilot, metric in itertools.product(study.pilots(), METRICS):
        if metric in whole.metrics:
            with warnings.catch_warnings(action="ignore"):  # of targets that guessing meets
                rows += [about | row for row in _scores_of_pilot(pilot, whole, metric)]
    return rows


def _luck(whole):
    if whole.settings["sampling"] == "groups":
        return "groups"
    return "rare events" if whole.record.design.evenness < 0.5 else "rows"


def _scores_of_pilot(pilot, whole, metric):
    largest, sign = pilot.sizes[-1], -1 if metric == "auc" else 1

    def truth(n):
        return np.interp(np.log(n), np.log(whole.sizes), np.nanmean(whole.values(metric), axis=0))

    for k in (k for k in FACTORS if k * largest <= whole.sizes[-1]):
        row, true = {"metric": metric, "k": k}, truth(k * largest)
        try:
            ahead = pilot.extrapolate(k * largest, metric)
        except ValueError:
            yield row | {"refused": True}
            continue
        gain = sign * (truth(largest) - true)
        target = float(np.clip(true, 1e-9, 1 - 1e-9))  # it is reached at k times the size
        yield row | {
            "refused": False,
            "covered": ahead.low <= true <= ahead.high,
            "width": ahead.high - ahead.low,
            "bias": ahead.mean - true,
            "miss": abs(ahead.mean - true),
            "peer's miss": abs(peer(pilot, metric, k) - (1 - true if sign < 0 else true)),
            "gain covered": ahead.gain_low <= gain <= ahead.gain_high,
            "gain's width": ahead.gain_high - ahead.gain_low,
            "unreachable": pilot.examples_needed(target, metric).status == "unreachable",
        }


def summary(rows, by):
    """Give each mean in points or percent."""
    columns = rows.columns[rows.columns.get_loc("refused") :]
    groups = rows.astype(dict.fromkeys(columns, float)).groupby(by)[columns]
    return (100 * groups.mean()).round(2).assign(pilots=groups.size())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="keeps the curves (default: none does)")
    parser.add_argument("--quick", action="store_true", help="one learner on two tables")
    parser.add_argument("--aside", action="store_true", help="only the tables that tuned nothing")
    args = parser.parse_args()
    pairs = [
        *itertools.product(real_tables.TUNED, pilots.TUNED),
        *itertools.product(real_tables.ASIDE, pilots.MODELS),
    ]
    if args.aside:
        pairs = [pair for pair in pairs if pair[0] in real_tables.ASIDE]
    if args.quick:
        pairs = [("balanced/phoneme", "ridge"), ("plm/Males", "logistic")]
    with tempfile.TemporaryDirectory() as scratch:
        folder = args.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        work = (joblib.delayed(scores)(pilots.Study(*pair, folder)) for pair in pairs)
        rows = pd.DataFrame(itertools.chain(*joblib.Parallel(-1)(work)))
    for aside, part in rows.groupby("aside"):
        print(f"\nSet aside from the tuning: {aside}")
        print(summary(part, ["metric", "kind", "k"]).to_string())
    print("\nAll that was set aside")
    for by in (["kind", "k"], ["model"], ["luck"]):
        print(summary(rows[rows["aside"] != "nothing"], ["metric", *by]).to_string())


if __name__ == "__main__":
    main()
