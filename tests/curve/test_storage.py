"""Stored curves and runs, among them one of each format version that was released."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from stored import FOLDER

import vcfast


@pytest.fixture
def stored(tmp_path):
    vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [5, 9], 4).save(path := tmp_path / "c.npz")
    return path


def rewrite(path, **changes):
    with np.load(path) as archive:
        arrays = dict(archive) | changes
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})


def test_a_loaded_curve_does_all_but_replay(vowels, tmp_path):
    table = vcfast.Table(*vowels)
    curve = vcfast.sweep(table, vcfast.LeastSquares(), range(50, 900, 100), 20, vc_dim=4)
    curve.save(path := tmp_path / "no ending")
    loaded = vcfast.load(path)
    assert list(tmp_path.iterdir()) == [path]
    assert_array_equal(loaded.errors, curve.errors)
    assert_frame_equal(loaded.gaps(), curve.gaps())
    assert loaded.settings == curve.settings
    assert loaded.examples_needed(0.02) == curve.examples_needed(0.02)
    assert loaded.plot().lines
    with pytest.raises(ValueError, match="cannot replay"):
        loaded.replay(0, 50)


def test_a_failed_save_leaves_the_old_file(stored, monkeypatch):
    def full(file, *_, **__):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    before = stored.read_bytes()
    monkeypatch.setattr(np, "save", full)
    with pytest.raises(OSError, match=r"No space.*c\.npz"):
        vcfast.load(stored).save(stored)
    assert [path.read_bytes() for path in stored.parent.iterdir()] == [before]


def test_a_truncated_file_is_refused_at_every_length(stored):
    whole = stored.read_bytes()
    for length in range(0, len(whole), 37):
        stored.write_bytes(whole[:length])
        with pytest.raises(ValueError, match="truncated"):
            vcfast.load(stored)


@pytest.mark.slow
def test_a_changed_byte_is_refused_or_harmless(stored):
    whole, errors = stored.read_bytes(), vcfast.load(stored).errors
    for i in range(0, len(whole), 5):
        stored.write_bytes(whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :])
        try:
            assert_array_equal(vcfast.load(stored).errors, errors)
        except ValueError as error:
            assert "c.npz" in str(error)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 3, "errors": None}, "version 3, from a newer vcfast"),
        ({"format_version": None}, "not a vcfast curve"),
        ({"errors": None}, "damaged"),
        ({"errors": np.full((4, 2), np.nan)}, "errors is out of range"),
        ({"sizes": [5]}, "wrong shape"),
        ({"about": np.array([{}], dtype=object)}, "damaged"),
    ],
)
def test_foreign_and_newer_files_are_named(stored, changes, message):
    rewrite(stored, **changes)
    with pytest.raises(ValueError, match=message):
        vcfast.load(stored)


def test_a_curve_of_format_1_opens():
    curve = vcfast.load(FOLDER / "format-1" / "run" / "curves" / "square-svm.npz")
    assert (curve.sizes.tolist(), curve.vc_dim, curve.exact) == ([10, 150], 3, True)
    again = vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [10, 150], 8)
    assert_allclose(curve.errors, again.errors, rtol=1e-9)
    assert_frame_equal(curve.gaps(), again.gaps())


@pytest.mark.slow
def test_a_run_of_format_1_is_redrawn_and_extended(cli, tmp_path):
    shutil.copytree(FOLDER / "format-1" / "run", tmp_path / "run")
    assert "holds no margins" in cli("report run")
    assert "0.00657" in Path("run/report.html").read_text(encoding="utf-8")
    cli("square --learner svm --sizes 10,150 --trials 9 --resume --out run")
    assert pd.read_csv(tmp_path / "run" / "curves.csv")["trials"].tolist() == [9, 9]


def test_a_checkpoint_of_format_1_is_used(tmp_path, monkeypatch):
    folder = shutil.copytree(FOLDER / "format-1" / "checkpoint", tmp_path / "checkpoint")
    arguments = vcfast.UnitSquare(), vcfast.SVM(), [10, 150], 8
    expected = vcfast.sweep(*arguments).errors
    monkeypatch.delattr("vcfast.sweeps.job.Job.run")
    assert_allclose(vcfast.sweep(*arguments, checkpoint=folder).errors, expected, rtol=1e-9)


def test_a_curve_and_a_checkpoint_of_format_2_open(tmp_path, monkeypatch):
    def run(**options):
        problem = vcfast.UnitSquare(test_size=50)
        return vcfast.sweep(problem, vcfast.SVM(), [10, 150], 8, metrics=name, **options)

    name = "balanced_error"
    folder, expected = shutil.copytree(FOLDER / "format-2", tmp_path / "copy"), run()
    monkeypatch.delattr("vcfast.sweeps.job.Job.run")
    for curve in vcfast.load(folder / "curve.npz"), run(checkpoint=folder / "checkpoint"):
        assert_allclose(curve.errors, expected.errors, rtol=1e-9)
        assert_frame_equal(curve.summary(metric=name), expected.summary(metric=name))
