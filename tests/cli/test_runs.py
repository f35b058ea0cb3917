"""A run's folder loses no result, whatever stops the run."""

import json
from pathlib import Path

import pytest
from numpy.testing import assert_array_equal

import vcfast
from vcfast.sweeps import Sweep

pytestmark = pytest.mark.usefixtures("undrawn")
LINE = "square --sizes 10,20 --jobs 1 --out run"


def files(folder="run"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def fail(error):
    def raises(*_, **__):
        raise error

    return raises


@pytest.fixture
def interrupted_overwrite(cli, monkeypatch):
    """Store a run, and stop one that overwrites it at its second curve. Give the first's files."""
    cli(f"{LINE} --trials 20")
    before, run = files(), Sweep.run

    def run_until_the_svm(sweep):
        if sweep.options.checkpoint and sweep.job.settings["learner"] == "SVM":
            raise MemoryError
        return run(sweep)

    with monkeypatch.context() as patch:
        patch.setattr(Sweep, "run", run_until_the_svm)
        message = cli(f"{LINE} --trials 30 --seed 1 --overwrite", status=1)
    assert "MemoryError" in message and "--resume" in message
    return before


def test_an_interrupted_overwrite_keeps_the_old_run_and_resumes(cli, interrupted_overwrite):
    assert interrupted_overwrite.items() < files().items()
    cli(f"{LINE} --trials 30 --seed 1 --resume")
    expected = vcfast.sweep(vcfast.UnitSquare(), vcfast.Perceptron(), [10, 20], 30, seed=1)
    assert_array_equal(vcfast.load("run/curves/square-perceptron.npz").errors, expected.errors)
    assert files().keys() == interrupted_overwrite.keys()


def test_a_mistyped_overwrite_keeps_an_interrupted_one(cli, interrupted_overwrite):
    before = files()
    cli("vowels --sizes 900 --out run --overwrite", status=2)
    assert files() == before
    cli(f"{LINE} --trials 5 --overwrite")
    assert vcfast.load("run/curves/square-perceptron.npz").settings["seed"] == 0


def test_a_report_that_fails_costs_no_curve_and_no_note(cli, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("vcfast.report.files.render", fail(ValueError("no ink")))
        cli(f"{LINE} --trials 20", status=2)
    assert len(files("run/curves")) == 2
    cli(f"{LINE} --trials 20 --resume")
    monkeypatch.setattr("vcfast.report.files.render", fail(OSError(28, "No space left")))
    cli(f"{LINE} --trials 20 --resume", status=1)
    assert json.loads(Path("run/run.json").read_text())["notes"]["margins"]
