"""Files that another program has open, which Windows lets no one replace or delete."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest
from terminals import IS_WINDOWS

import vcfast
from vcfast._utils import files
from vcfast.cli import main

pytestmark = pytest.mark.usefixtures("undrawn")
LINE = "square --learner svm --trials 5 --out run --sizes"


@contextmanager
def held(path, times=10**9):
    """Keep a file open. Other systems are made to refuse as Windows does, so many times."""
    refusals = iter(range(1, 1 + times))

    def guarded(call):
        def attempt(*paths, **options):
            if Path(paths[-1]).resolve() == path.resolve() and next(refusals, 0):
                raise PermissionError(errno.EACCES, "Access is denied")
            return call(*paths, **options)

        return attempt

    with pytest.MonkeyPatch.context() as patch:
        if IS_WINDOWS and times == 10**9:
            with path.open():
                yield
        else:
            patch.setattr(os, "replace", guarded(os.replace))
            patch.setattr(os, "unlink", guarded(os.unlink))
            yield


def sizes(name):
    return pd.read_csv(name)["n"].tolist()


def test_a_table_that_is_open_loses_no_result(cli):
    cli(f"{LINE} 10")
    Path("run/curves-2.csv").write_text("mine")
    with held(Path("run/curves.csv")):
        message = cli(f"{LINE} 20 --overwrite", status=2)
    assert "curves.csv" in message and "curves-3.csv" in message
    assert (sizes("run/curves.csv"), sizes("run/curves-3.csv")) == ([10], [20])
    assert set(sizes("run/gaps.csv")) == {20} and "--sizes 20" in Path("run/report.html").read_text(
        "utf-8"
    )
    assert Path("run/curves-2.csv").read_text() == "mine"
    cli("report run")
    assert sizes("run/curves.csv") == [20]


def test_an_outdated_figure_that_is_open_is_named_and_removed_later(cli):
    cli(f"{LINE} 10 --metric auc")
    with held(stale := Path("run/figures/metric-auc.png")):
        assert stale.name in cli(f"{LINE} 20 --overwrite", status=2)
    assert sizes("run/curves.csv") == [20]
    cli("report run")
    assert not stale.exists()


def test_a_report_from_python_is_written_beside_an_open_table(tmp_path):
    first, second = (vcfast.sweep(vcfast.UnitSquare(), vcfast.SVM(), [n], 5) for n in (10, 20))
    first.report(tmp_path)
    with held(tmp_path / "curves.csv"), pytest.raises(PermissionError, match=r"curves-2\.csv"):
        second.report(tmp_path)
    assert sizes(tmp_path / "curves-2.csv") == [20] and set(sizes(tmp_path / "gaps.csv")) == {20}


def test_a_virus_scanner_is_waited_for(cli):
    cli(f"{LINE} 10")
    with held(Path("run/run.json"), times=2):
        cli(f"{LINE} 20 --overwrite")
    assert sizes("run/curves.csv") == [20]


def test_learners_may_have_the_names_of_devices(tmp_path):
    names = ["con", "NUL", "Aux.", "com1", "name-con"]
    learners = {name: vcfast.LeastSquares(ridge=i) for i, name in enumerate(names)}
    both = [
        vcfast.compare(vcfast.UnitSquare(), learners, [9], 3, checkpoint=tmp_path) for _ in "ab"
    ]
    assert both[0] == both[1]
    assert {path.name for path in tmp_path.iterdir()} == set(map(files.file_name, names))
    assert len(list(tmp_path.iterdir())) == len(names)


@pytest.mark.skipif(not IS_WINDOWS, reason="elsewhere they are names like any other")
@pytest.mark.parametrize("out", ["con", "NUL", "aux.txt", "com1/run"])
def test_a_device_is_no_folder_for_a_run(out, capsys):
    assert main(["square", "--out", out]) == 2
    assert "devices" in capsys.readouterr().err
