"""How well the gain from more data is predicted on LCDB's real curves of 20 learners.

LCDB is by Mohr, Viering, Loog and van Rijn, "LCDB 1.0: An Extensive Learning Curves Database for
Classification Tasks". Unpack the sdist `lcdb` from PyPI, and give its folder. The curves of its
even OpenML ids tuned the extension, and those of the odd ones are reported.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from vcfast.curve import Curve
from vcfast.curve.record import Record
from vcfast.samples import SamplingDesign
from vcfast.theory import Fact, Theory

#: The largest size that a prediction sees, and the size that it is for.
SPANS = ((256, 2896), (724, 8192))
_FEWEST_TRIALS = 5


def read(folder):
    """Yield each table's id, each learner's name, its trials by size, and the table's classes."""
    runs = pd.read_csv(next(folder.rglob("database-accuracy.csv")))
    tables = pd.read_csv(next(folder.rglob("datasets.csv")), index_col="openmlid")
    runs = runs.drop_duplicates(["openmlid", "learner", "size_train", "outer_seed", "inner_seed"])
    runs = runs[runs["openmlid"].isin(tables.index)]
    runs = runs.set_index(["outer_seed", "inner_seed", "size_train"])
    for (table, learner), part in runs.groupby(["openmlid", "learner"]):
        errors = (1 - part[["score_test", "score_train"]]).unstack().sort_index(axis=1)
        test, training = errors["score_test"], errors["score_train"]
        rows = test.columns[-1] + 2 * part["size_test"].max()  # it holds out two such sets
        yield table, learner.rsplit(".")[-1], test, training, _class_rows(tables, table, rows)


def _class_rows(tables, table, rows):
    """Give the largest class its share of the rows, and the others even shares of the rest."""
    about = tables.loc[table]
    share, others = (
        about.MajorityClassSize / about.NumberOfInstances,
        int(about.NumberOfClasses) - 1,
    )
    return (int(share * rows), *[max(int((1 - share) * rows / others), 1)] * others)


def as_curve(test, training, class_rows, largest):
    """Make the curve up to a size of the trials that have all its last sizes, if enough do."""
    sizes = test.columns[(test.columns <= largest) & (test.columns >= largest / 8.1)]
    errors = test[sizes].dropna()
    if len(errors) < _FEWEST_TRIALS or largest not in sizes:
        return None
    mistakes = np.rint(training.loc[errors.index, sizes] * sizes).to_numpy(int)
    zeros, rows = np.zeros_like(mistakes), sum(class_rows)
    columns = {"error": errors.to_numpy(), "mistakes": mistakes}
    columns |= {"compression_size": zeros, "unfinished": zeros > 0}
    design = SamplingDesign(min(0.1, 5000 / rows), rows, class_rows)  # as LCDB splits
    theory, settings = Theory({Fact.TABLE}), {"sampling": "stratified"}
    return Curve(Record(sizes.to_numpy(), columns, theory, settings, rows, design=design))


def cases(folder):
    """Yield what each curve is of, its early part, a later size, and the gain that it had there."""
    for table, learner, test, training, class_rows in read(folder):
        for largest, n in SPANS:
            curve = as_curve(test, training, class_rows, largest)
            if curve and n in test and test[n].count() >= _FEWEST_TRIALS:
                about = {"tuned": table % 2 == 0, "learner": learner}
                yield about, curve, n, curve.errors[:, -1].mean() - test[n].mean()


def score(about, curve, n, gain):
    try:
        ahead = curve.extrapolate(n)
    except ValueError:
        return about | {"refused": True}
    return about | {
        "refused": False,
        "gain covered": ahead.gain_low <= gain <= ahead.gain_high,
        "gain's width": ahead.gain_high - ahead.gain_low,
        "bias": gain - ahead.gain,
        "miss": abs(gain - ahead.gain),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds LCDB's CSV files, at any depth")
    rows = pd.DataFrame(score(*case) for case in cases(parser.parse_args().folder))
    for is_tuned, part in rows.groupby("tuned"):
        print("\nEven ids, which tuned it" if is_tuned else "\nOdd ids")
        part = pd.concat([part, part.assign(learner="all")]).set_index("learner").astype(float)
        groups = part.drop(columns="tuned").groupby("learner")
        print((100 * groups.mean()).round(2).assign(curves=groups.size()).to_string())


if __name__ == "__main__":
    main()
