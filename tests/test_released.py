"""Programs written against commit 6b3bb02 keep working, and what it stored still opens."""

import json
import pkgutil
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import released
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal

import vcfast
from vcfast.blocks import LinearFits, fit_svms
from vcfast.experiments import _parser
from vcfast.learners import Learner
from vcfast.problems import Problem
from vcfast.samples import Examples, Fits, Sample
from vcfast.streams import Use

NAMES, FLAGS, SWEEPS = (
    json.loads((released.RECORDED / f"{name}.json").read_text())
    for name in ("names", "flags", "sweeps")
)
#: The options whose defaults follow from the table.
CHOSEN = ("sampling", "test_size", "encoding")


def assert_takes_the_same_calls(before, now):
    positional = [p for p in before if p[1] == "POSITIONAL_OR_KEYWORD"]
    assert [p[:2] for p in now[: len(positional)]] == [p[:2] for p in positional]
    defaults = {name: default for name, _, default in now}
    for name, _, default in before:
        assert defaults.pop(name) == default or default is None or name in CHOSEN, name
    added = [p for p in now if p[0] in defaults]
    assert all(default is not None or kind == "VAR_KEYWORD" for _, kind, default in added)


@pytest.mark.parametrize("path", NAMES)
def test_each_name_is_where_it_was_with_its_arguments(path):
    now = released.describe(pkgutil.resolve_name(path))
    assert set(NAMES[path]) <= set(now)
    for member, before in NAMES[path].items():
        if before:
            assert_takes_the_same_calls(before, now[member])


def test_one_import_reaches_every_module_that_it_did(tmp_path):
    apart = ("vcfast.sklearn", "vcfast.experiments")
    paths = [path.replace(":", ".") for path in NAMES if not path.startswith(apart)]
    code = "\n".join(["import vcfast", *paths])
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("command", FLAGS)
def test_each_flag_keeps_its_default_and_its_choices(command):
    now = released.flags(command)
    for flag, before in FLAGS[command].items():
        is_chosen = command == "table" and flag[2:].replace("-", "_") in CHOSEN
        assert now[flag]["default"] == ("None" if is_chosen else before["default"]), flag
        assert now[flag]["required"] <= before["required"], flag
        lost = set(before["choices"]) - set(now[flag]["choices"])
        if flag == "--learner":  # it takes a list, which argparse's choices cannot
            required = ["file", "--label", "y"] if command == "table" else []
            parse = _parser(command).parse_args
            lost = {x for x in lost if parse([command, flag, x, *required]).learner != [x]}
        assert not lost, flag
    assert not any(now[flag]["required"] for flag in now.keys() - FLAGS[command].keys())


@pytest.mark.parametrize("name", SWEEPS)
def test_a_seed_gives_the_errors_and_caveats_that_it_did(name):
    before, now = SWEEPS[name], released.measure(name)
    for key in ("errors", "train_errors", "unfinished", "values"):
        assert_allclose(now[key], before[key], rtol=1e-9, err_msg=key)
    assert (now["caveats"], now["about"]) == (before["caveats"], before["about"])


def test_a_loop_over_the_catalogue_needs_only_the_arguments_that_it_did():
    sizes = {"vc_dim": 3, "compression_size": 3, "max_compression_size": 3, "delta": 0.01}
    assert all(0 < bound(10**4, **sizes) < 1 for bound in vcfast.bounds.CATALOGUE.values())


@pytest.fixture
def runs(cli):
    shutil.unpack_archive(released.RECORDED / "runs.zip")


def tables(folder):
    curves, gaps = (pd.read_csv(Path(folder, name)) for name in ("curves.csv", "gaps.csv"))
    return curves, released.of_released_bounds(gaps)


@pytest.mark.parametrize("name", released.RUNS)
def test_a_stored_run_is_redrawn_without_a_fit(cli, runs, ran, name):
    expected = tables(name)
    Path(name, "curves.csv").unlink()
    cli("report", name)
    assert not ran and Path(name, "report.html").exists()
    for now, before in zip(tables(name), expected, strict=True):
        assert_frame_equal(now, before, rtol=1e-9)


@pytest.mark.parametrize("name", released.RUNS)
def test_an_unfinished_run_resumes_and_a_finished_one_grows(cli, runs, ran, undrawn, name):
    line = f"{released.RUNS[name]} --jobs 1 --resume --out"
    cli(line, f"{name}-unfinished")
    if name not in ("papers", "square", "capacity"):  # whose plans make fits of their own
        # The release knew an estimator only by its repr, so the stored trial is checked.
        assert ran == ([0] if name == "estimator" else []) + [1, 2, 3, 4, 5]
    for now, before in zip(tables(f"{name}-unfinished"), tables(name), strict=True):
        assert_frame_equal(now, before, rtol=1e-9)

    stored = {path: vcfast.load(path).errors for path in Path(name, "curves").iterdir()}
    words = shlex.split(line)
    words[words.index("--trials") + 1] = "13"
    cli(shlex.join(words), name)
    for path, before in stored.items():
        now = vcfast.load(path).errors
        assert len(now) == 13
        assert_array_equal(now[: len(before)], before)


class Interval(Problem):
    """A problem as the release's docs describe one."""

    d, test_rows, facts = 1, 500, frozenset({"independent", "noise_free", "my_own_word"})

    def settings(self):
        return {}

    def draw(self, streams, n, with_test):
        def examples(use, count):
            points = streams.uniform(use, count, 1)
            return Examples.stacked(points, (points[..., 0] >= 0.5).astype(np.uint8))

        return Sample(examples(Use.TRAINING, n), examples(Use.TEST, 500) if with_test else None)

    def draw_centres(self, streams, m):
        return streams.uniform(Use.CENTRES, m, 1)


@dataclass(frozen=True, kw_only=True)
class Hebb(Learner):
    """A learner as the release's docs describe one."""

    def fit(self, train, sizes, streams):
        points = np.insert(train.matrix[train.rows], 0, 1, axis=2)
        sums = np.cumsum(points * (2.0 * train.labels - 1)[..., None], axis=1)
        weights = np.ascontiguousarray(sums[:, sizes - 1, None])
        return LinearFits(weights, np.zeros(weights.shape[:2], bool))


class Separator(Learner):
    @property
    def facts(self):
        return super().facts | {"consistent"}

    def fit(self, train, sizes, streams):
        return fit_svms(train, sizes, streams.trials)


class MajorityFits(Fits):
    weights = None

    def __init__(self, says):
        self.says, self.unfinished = says, np.zeros(says.shape, bool)

    def predict(self, trial, size, features):
        return np.full(len(features), self.says[trial, size], np.uint8)

    def count_errors(self, examples, limits):
        ones = np.take_along_axis(examples.labels.cumsum(axis=1, dtype=int), limits - 1, axis=1)
        return np.where(self.says, limits - ones, ones)


class Majority(Learner):
    compiled, is_halfspace, facts = False, False, frozenset({"in_class"})

    def vc_dim(self, features):
        return 1

    def fit(self, train, sizes, streams):
        return MajorityFits(2 * train.labels.cumsum(axis=1)[:, sizes - 1] >= sizes)


def proved(curve):
    return set(curve.gaps().query("caveat == ''")["bound"])


def test_a_problem_of_the_release_runs_with_its_facts():
    curve = vcfast.sweep(Interval(), vcfast.SVM(), [20], 5)
    fit = curve.replay(4, 20)
    assert curve.errors[4, 0] == np.mean(fit.predict(fit.X_test) != fit.y_test)
    assert "bayes_mean" in proved(curve)


def test_a_linear_learner_of_the_release_keeps_its_exact_errors():
    curve = vcfast.sweep(vcfast.UnitSquare(), Hebb(), [9, 50], 5)
    assert (curve.exact, curve.vc_dim) == (True, 3)
    assert curve.errors[4, 1] == vcfast.error_area(curve.replay(4, 50).weights)


def test_a_learner_of_the_release_keeps_the_facts_that_it_states():
    theorems = proved(vcfast.sweep(vcfast.UnitSquare(), Separator(), [50], 5))
    assert "blumer_upper" in theorems and "bayes_mean" not in theorems


def test_fits_of_the_release_need_no_scores(vowels):
    curve = vcfast.sweep(vcfast.UnitSquare(), Majority(), [9], 5, n_jobs=1)
    assert (curve.exact, curve.vc_dim) == (False, 1)
    assert_allclose(curve.errors, 0.5, atol=0.02)
    unscaled = vcfast.sweep(vcfast.Table(*vowels), Majority(), [9], 1, n_jobs=1).replay(0, 9).X
    assert unscaled.min() > 50
