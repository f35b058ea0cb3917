"""Checkpoints of estimators and frames, from commit 6b3bb02."""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import RandomizedSearchCV
from sklearn.svm import SVC

import vcfast

FOLDER = Path(__file__).parent / "6b3bb02"
X, y = vcfast.load_vowels()
FRAME = pd.DataFrame({"f0": X[:, 0].astype(int), "f1": X[:, 1], "high": X[:, 2] > 1500})
WORDS = np.where(y, "front", "back")


def search(least):
    return RandomizedSearchCV(SVC(), {"C": stats.loguniform(least, 2 * least)}, n_iter=1, cv=2)


CASES = {
    "a frame with text labels": (RandomForestClassifier(2), FRAME, WORDS),
    "a built-in learner": (vcfast.LeastSquares(), FRAME, WORDS),
    "a fixed seed": (RandomForestClassifier(2, random_state=0), X, y),
    "a range": (search(10), X, y),
    "weights": (RidgeClassifier(class_weight={1: 50}), X, y + 1),
    "a category": (vcfast.LeastSquares(), pd.DataFrame(X // 700).astype("category"), y),
}


def run(name, trials, **options):
    model, *table = CASES[name]
    return vcfast.sweep(vcfast.Table(*table), model, [20, 60], trials, n_jobs=1, **options)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in CASES:
            run(name, 4, checkpoint=Path(folder, name))
        unbroken = {name: run(name, 6).errors.tolist() for name in CASES}
        Path(folder, "unbroken.json").write_text(json.dumps(unbroken))
        shutil.make_archive(FOLDER / "estimators", "zip", folder)
