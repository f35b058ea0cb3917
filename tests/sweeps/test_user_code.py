"""A checkpoint never gives one estimator another's numbers, and goes on with its own."""

import json
import os
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from oracles import ROOT
from scipy import sparse, stats
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import RandomizedSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC
from stored import estimators_of_6b3bb02 as released_estimators

import vcfast
from vcfast import Table, sweep
from vcfast._utils import hashing
from vcfast.learners import as_learner

X, y = vcfast.load_vowels()
LONG = np.ones(5000)


def step(function, **arguments):
    return make_pipeline(FunctionTransformer(function, kw_args=arguments), GaussianNB())


def ignore(X, spare=None):
    return X


def search(top):
    return RandomizedSearchCV(SVC(), {"C": stats.loguniform(1, top)}, n_iter=1, cv=2)


def closure(value):
    return step(lambda X: X + 0 * value)


PAIRS = {
    "a range": (lambda: search(2), search(3)),
    "a lambda": (lambda: step(lambda X: X + 0), step(lambda X: X * 1)),
    "a constant in a lambda": (lambda: step(lambda X: X + 1e-9), step(lambda X: X + 2e-9)),
    "a closure": (lambda: closure(1), closure(2)),
    "an array": (lambda: step(ignore, spare=LONG), step(ignore, spare=np.insert(LONG[1:], 99, 2))),
    "a frame": (
        lambda: step(ignore, spare=pd.DataFrame({"a": LONG})),
        step(ignore, spare=pd.DataFrame({"a": np.insert(LONG[1:], 99, 2)})),
    ),
    "a partial": (
        lambda: step(partial(ignore, spare=LONG)),
        step(partial(ignore, spare=np.insert(LONG[1:], 99, 2))),
    ),
    "a frozen fit": (
        lambda: FrozenEstimator(GaussianNB().fit(X, y)),
        FrozenEstimator(GaussianNB().fit(X[1:], y[1:])),
    ),
}


@pytest.mark.filterwarnings("ignore:the FrozenEstimator")
@pytest.mark.parametrize("name", PAIRS)
def test_parameters_that_print_alike_are_told_apart(name, tmp_path, ran):
    def run(model, trials):
        return sweep(Table(X, y), model, [30], trials, n_jobs=1, checkpoint=tmp_path)

    make, other = PAIRS[name]
    run(make(), 2)
    np.random.random()  # noqa: NPY002
    run(make(), 3)
    assert ran == [0, 1, 2]
    with pytest.raises(ValueError, match="holds a different run"):
        run(other, 3)


@pytest.mark.slow
def test_a_new_process_knows_the_same_estimator(tmp_path):
    code = (
        "import test_user_code as t, vcfast, by_hand, test_same_as_by_hand as r;"
        "models = [t.search(2), t.closure(1), t.CountVectorizer(stop_words=set('abcdefg')),"
        "r.EVERY_COLUMN, r.Talkative()];"
        "print(t.hashing.digest(models), t.hashing.code_digest(models),"
        "vcfast.Table(*by_hand.patients()).settings())"
    )
    folders = (ROOT / "tests" / name for name in ("", "sweeps", "learners"))
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    command, said = [sys.executable, "-c", code], set()
    for seed in "12":
        said.add(
            subprocess.check_output(command, cwd=tmp_path, env=variables | {"PYTHONHASHSEED": seed})
        )
    assert len(said) == 1


def defined(source):
    """Define an estimator as a notebook's cell does."""
    names = {"__name__": "__main__", "GaussianNB": GaussianNB}
    exec(source, names)
    return names["Mine"]()


CELL = """
OPTIONS = {"column": 1}
def pick(X): return X[:, [OPTIONS["column"]]]
class Mine(GaussianNB):
    def fit(self, X, y): return super().fit(pick(X), y)
    def predict(self, X): return super().predict(pick(X))
"""


@pytest.mark.parametrize(
    "edit", [('"column": 1', '"column": 2'), ("]]]", "]]] // 500"), ("fit(pick(X)", "fit(-pick(X)")]
)
def test_edited_code_is_refused(edit, tmp_path, ran):
    def run(source):
        ran.clear()
        sweep(Table(X, y), defined(source), [30], 5, n_jobs=1, checkpoint=tmp_path)
        return ran

    run(CELL)
    assert run(CELL) == []
    assert run(f"\n# A comment, and a global that it does not use.\nfit = 3\n{CELL}") == []
    with pytest.raises(ValueError, match="the learner has changed"):
        run(CELL.replace(*edit))


#: Ways to reach the number of a column. The script defines `column`, and may import the file.
ROUTES = {
    "a package without __init__": ("import mine.kept\ndef column(): return mine.kept.K", "K = {}"),
    "a module as a value": (
        "from mine import kept\ndef column(): return vars(kept)['K']",
        "K = {}",
    ),
    "import_module": (
        "import importlib\ndef column(): return importlib.import_module('mine.kept').K",
        "K = {}",
    ),
    "eval": ("K = {}\ndef column(): return eval('K + 0')", ""),
    "a function's attribute": ("def column(): return column.k\ncolumn.k = {}", ""),
    "a dict's order": ("D = dict.fromkeys([{}, 1, 2])\ndef column(): return next(iter(D))", ""),
}


@pytest.fixture
def run_script(tmp_path, monkeypatch, ran):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "mine").mkdir()

    def run(script, module):
        (tmp_path / "mine" / "kept.py").write_text(module)
        ran.clear()
        try:
            model = defined(f"{script}\n{CELL}".replace('OPTIONS["column"]', "column()"))
            sweep(Table(X, y), model, [30], 2, n_jobs=1, checkpoint=tmp_path / "checkpoint")
        finally:
            for name in ("mine", "mine.kept"):
                sys.modules.pop(name, None)
        return ran

    return run


@pytest.mark.parametrize("texts", ROUTES.values(), ids=ROUTES)
def test_an_edit_is_seen_however_the_code_reaches_it(texts, run_script):
    run_script(*(text.format(1) for text in texts))
    assert run_script(*(text.format(1) for text in texts)) == []
    with pytest.raises(ValueError, match="the learner has changed"):
        run_script(*(text.format(2) for text in texts))


def test_a_docstring_and_the_rest_of_a_module_may_change(run_script):
    script = "import mine.kept\ndef column():\n    {}\n    return mine.kept.K + 0"
    run_script(script.format(""), "K = 1")
    assert run_script(script.format("'Return it.'"), "K = 1\nOTHER = 2") == []


def test_trials_of_mended_code_are_not_taken_for_those_of_the_first(tmp_path):
    def run(source):
        sweep(Table(X, y), defined(source), [30], 2, n_jobs=1, checkpoint=tmp_path)

    broken = CELL.replace('"column": 1', '"column": 9')
    with pytest.raises(ValueError, match="IndexError"):
        run(broken)
    run(CELL)
    with pytest.raises(ValueError, match="the learner has changed"):
        run(broken)


RULE = """
import numpy as np
def rule(X, y, rng):
    if not y.any():
        return np.array([1.0, 0, 0])
    return np.append(0, (2 * y - 1) @ (X - 0.5))
"""


@pytest.mark.parametrize("is_old", [False, True], ids=["hashed", "without a hash"])
@pytest.mark.parametrize("seed", range(10))
def test_an_edit_of_a_rare_branch_is_refused(seed, is_old, tmp_path):
    def run(source, trials):
        exec(source, names := {"__name__": "__main__"})
        work = vcfast.UnitSquare(), vcfast.LearningRule(names["rule"]), [3], trials
        return sweep(*work, seed=seed, n_jobs=1, checkpoint=tmp_path)

    run(RULE, 100)
    if is_old:
        stored = json.loads((tmp_path / "checkpoint.json").read_text())
        del stored["settings"]["user_code"]
        (tmp_path / "checkpoint.json").write_text(json.dumps(stored))
    with pytest.raises(ValueError, match="holds a different run"):
        run(RULE.replace("[1.0, 0, 0]", "[-1.0, 1, 0]"), 200)
    assert len(run(RULE, 200).errors) == 200


def test_other_names_types_labels_or_texts_are_refused(tmp_path):
    frame = pd.DataFrame(X[:, 1:3].round(), columns=["a", "b"])
    texts = pd.Series([f"w{a // 200:.0f}" for a in X[:, 2]])
    counted = make_pipeline(CountVectorizer(), SVC())
    for i, (model, first, second, message) in enumerate(
        [
            (SVC(), (frame, y), (frame.rename(columns=str.upper), y), "names, types or labels"),
            (SVC(), (frame, y), (frame.astype(int), y), "names, types or labels"),
            (SVC(), (frame, y), (frame.set_index(frame.index + 1), y), "names, types or labels"),
            (SVC(), (frame, y), (frame, y + 1), "names, types or labels"),
            (SVC(), (sparse.csr_array(X), y), (sparse.csr_array(X + 1), y), "data has changed"),
            (counted, (texts, y), (texts.mask(texts.index == 600, "new"), y), "data has changed"),
            (
                vcfast.LeastSquares(),
                (frame // 500, y),
                ((frame // 500).astype("category"), y),
                "categories",
            ),
        ]
    ):
        for _ in range(2):
            sweep(Table(*first), model, [30], 1, n_jobs=1, checkpoint=tmp_path / str(i))
        with pytest.raises(ValueError, match=message):
            sweep(Table(*second), model, [30], 1, n_jobs=1, checkpoint=tmp_path / str(i))


def test_a_digest_survives_cycles_and_what_cannot_be_pickled():
    loop = [1]
    loop.append(loop)
    assert hashing.digest([loop, sys.stdout]) != hashing.digest([[2, loop], sys.stdout])
    assert hashing.code_digest([loop, (n for n in loop)]) != hashing.code_digest([loop])


@pytest.fixture
def of_the_release(tmp_path):
    shutil.unpack_archive(released_estimators.FOLDER / "estimators.zip", tmp_path)
    unbroken = json.loads((tmp_path / "unbroken.json").read_text())

    # Which parameters there are, and their defaults, depend on the version of scikit-learn.
    for name, (model, *_) in released_estimators.CASES.items():
        path, printed = tmp_path / name / "checkpoint.json", as_learner(model).settings()
        stored = json.loads(path.read_text())
        stored["settings"] = {
            **{k: v for k, v in stored["settings"].items() if not k.startswith("learner.")},
            **{k: v for k, v in printed.items() if k.startswith("learner.")},
        }
        path.write_text(json.dumps(stored))

    def resume(name):
        return released_estimators.run(name, 6, checkpoint=tmp_path / name).errors, unbroken[name]

    return resume


@pytest.mark.parametrize("name", ["a frame with text labels", "a range", "a built-in learner"])
def test_a_checkpoint_of_the_release_goes_on(of_the_release, name):
    assert_array_equal(*of_the_release(name))


def test_it_goes_on_with_the_releases_seeds_and_says_so(of_the_release):
    for _ in range(2):
        with pytest.warns(UserWarning, match="replaced the estimator's own random_state"):
            assert_array_equal(*of_the_release("a fixed seed"))


@pytest.mark.parametrize("name", ["weights", "a category"])
def test_the_releases_wrong_numbers_are_not_continued(of_the_release, name):
    with pytest.raises(ValueError, match="holds a different run"):
        of_the_release(name)


def test_the_releases_checkpoint_refuses_another_range(of_the_release, monkeypatch):
    other = released_estimators.search(1e-5), *released_estimators.CASES["a range"][1:]
    monkeypatch.setitem(released_estimators.CASES, "a range", other)
    with pytest.raises(ValueError, match="now gives other results"):
        of_the_release("a range")
