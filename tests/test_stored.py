"""What released commits stored still opens, and their seeds give the same numbers."""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from stored import of_6b3bb02, of_7dcf896

import vcfast

RUNS = [
    pytest.param(commit, name, id=f"{commit.FOLDER.name}-{name}")
    for commit in (of_6b3bb02, of_7dcf896)
    for name in commit.RUNS
]
pytestmark = pytest.mark.usefixtures("undrawn")


@pytest.mark.parametrize("name", of_6b3bb02.SWEEPS)
def test_a_seed_gives_the_errors_and_caveats_that_it_did(name):
    before = json.loads((of_6b3bb02.FOLDER / "sweeps.json").read_text())[name]
    now = of_6b3bb02.measure(name)
    for key in ("errors", "train_errors", "unfinished", "values"):
        assert_allclose(now[key], before[key], rtol=1e-9, err_msg=key)
    assert (now["caveats"], now["about"]) == (before["caveats"], before["about"])


@pytest.mark.parametrize("resumes", [False, True], ids=["afresh", "resumed"])
@pytest.mark.parametrize("name", of_7dcf896.SWEEPS)
def test_a_sweep_gives_the_stored_curve(name, resumes, tmp_path):
    shutil.unpack_archive(of_7dcf896.FOLDER / "sweeps.zip", tmp_path)
    before = vcfast.load(tmp_path / f"{name}.npz")
    stored = {key.removeprefix("learner.") for key in before.settings}
    if resumes and "estimator" in name and set(of_7dcf896.SWEEPS[name][1].get_params()) - stored:
        with pytest.raises(ValueError, match="parameters have changed"):  # in a newer scikit-learn
            of_7dcf896.sweep(name, checkpoint=tmp_path / name)
        return
    now = of_7dcf896.sweep(name, checkpoint=tmp_path / name if resumes else None)
    assert now.metrics == before.metrics
    for column in before.record.measured:
        assert_allclose(now.values(column), before.values(column), rtol=1e-7, err_msg=column)
    assert_frame_equal(now.gaps(), before.gaps(), rtol=1e-7)


def tables(folder):
    """Read a run's CSV files, as far as the first release had their rows."""
    found = {path.name: pd.read_csv(path) for path in Path(folder).glob("*.csv")}
    if "gaps.csv" in found:
        found["gaps.csv"] = of_6b3bb02.of_released_bounds(found["gaps.csv"])
    return found


def assert_has_tables(folder, expected):
    found = tables(folder)
    for name, table in expected.items():
        now = found[name]
        # A mean's interval is wider where errors are rare, and so may leave a verdict open.
        if "mean_high" in table:
            assert (now["mean_high"] >= table["mean_high"] - 1e-12).all()
            now = now.assign(mean_high=table["mean_high"])
        if "verdict" in table:
            was_below = (table["verdict"] == "below") & (table["statistic"] == "mean")
            now = now.assign(
                verdict=now["verdict"].mask(was_below & (now["verdict"] == "undecided"), "below")
            )
        assert_frame_equal(now, table, rtol=1e-7, obj=name)


@pytest.mark.slow
@pytest.mark.parametrize(("commit", "name"), RUNS)
def test_a_stored_run_is_redrawn_without_a_fit(cli, ran, commit, name):
    shutil.unpack_archive(commit.FOLDER / "runs.zip")
    expected = tables(name)
    Path(name, "curves.csv").unlink()
    cli("report", name)
    assert not ran and Path(name, "report.html").exists()
    assert_has_tables(name, expected)


@pytest.mark.slow
@pytest.mark.parametrize(("commit", "name"), RUNS)
def test_an_unfinished_run_resumes_and_a_finished_one_grows(cli, commit, name):
    shutil.unpack_archive(commit.FOLDER / "runs.zip")
    words = shlex.split(f"{commit.RUNS[name]} --jobs 1 --resume --out")
    cli(shlex.join(words), f"{name}-unfinished")
    assert_has_tables(f"{name}-unfinished", tables(name))

    stored = {path: vcfast.load(path).errors for path in Path(name, "curves").iterdir()}
    place = words.index("--trials") + 1
    words[place] = str(int(words[place]) + 1)
    cli(shlex.join(words), name)
    for path, before in stored.items():
        assert_array_equal(vcfast.load(path).errors[:-1], before)
