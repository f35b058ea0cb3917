"""The `table` command, from a file to its answer."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from terminals import IS_WINDOWS

import vcfast

TINY = "dose,age,outcome\n1.5,20,ill\n-0.25,31,well\n3,4000,well\n0.1,7,ill\n"


@pytest.mark.slow
def test_one_command_gives_the_answer_and_records_the_data(cli, vowels):
    frame = (
        pd.DataFrame(vowels[0]).add_prefix("f").assign(one=1, side=np.where(vowels[1], "F", "B"))
    )
    frame.to_csv("vowels.csv", index_label="row")
    output = cli("table vowels.csv --label side --target-error 3% --independent --out run")
    curve = vcfast.load("run/curves/table-least-squares.npz")
    table = vcfast.Table(*vowels, sampling="stratified")
    assert_array_equal(
        curve.errors, vcfast.sweep(table, vcfast.LeastSquares(), curve.sizes, 80).errors
    )
    assert f" {curve.examples_needed(0.03).high} rows" in " ".join(output.split())
    page = Path("run/report.html").read_text(encoding="utf-8")
    digest = hashlib.sha256(Path("vowels.csv").read_bytes()).hexdigest()
    for text in (digest, "F (608)", "f0, f1, f2, f3<", "blumer_upper"):
        assert text in page
    assert "unreachable" in cli(
        "table vowels.csv --label side --features f0 --target-error 0.01 --independent"
    )
    tree = "--estimator sklearn.tree:DecisionTreeClassifier --trials 2 --jobs 1 --out tree"
    cli(f"table vowels.csv --label side --target-error 0.01 {tree}")
    assert "VC dimension is unknown" in Path("tree/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["0.999", "0.2", "1e-9"])
def test_a_tiny_table_gets_an_answer(cli, target):
    Path("t.csv").write_text(TINY)
    assert "error rate of" in cli(f"table t.csv --label outcome --target-error {target}")


def test_names_and_labels_stay_text(cli):
    name, label = "<b>$\\frac$[red]", "=1+1<script>\x1b[2J"
    file = "$_$.csv" if IS_WINDOWS else "<i>$_$.csv"
    rows = [[i % 7, label if i % 3 else "!"] for i in range(40)]
    pd.DataFrame(rows, columns=["{{7*7}}", name]).to_csv(file, index=False)
    output = cli("table --out run --format svg --label", name, file)
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "\x1b" not in output and not re.search("<(b|i|script)>", page)
    assert "=1+1&lt;script&gt;" in page and "{{7*7}}" in page
    assert "=1" not in Path("run/curves.csv").read_text() + Path("run/gaps.csv").read_text()


def test_what_was_read_is_printed_before_any_fit(cli, monkeypatch, capsys):
    Path("t.csv").write_text(f"Trial\n{TINY}\n5,6,\n")
    monkeypatch.setattr("vcfast.sweeps.Sweep.run", lambda _: sys.exit())
    with pytest.raises(SystemExit):
        cli("table t.csv --label outcome --drop-missing")
    output = capsys.readouterr().out
    assert "Read 4 rows and 2 columns from t.csv" in output
    assert "'ill' (2), 'well' (2)" in output
    assert "1 above the table, 1 empty" in output and "dropped 1 of 5 rows" in output


def test_gaps_that_are_kept_are_filled_for_a_built_in_learner(cli, vowels):
    frame = pd.DataFrame(vowels[0]).add_prefix("f")
    frame.loc[::7, "f1"] = np.nan
    frame.assign(y=vowels[1]).to_csv("t.csv", index=False, na_rep="-999")
    cli(
        "table t.csv --label y --missing -999,-1 --keep-missing --trials 3 --sizes 50 --out run",
        "--independent",
    )
    table = vcfast.Table(frame, vowels[1], impute="median", sampling="stratified")
    assert_array_equal(
        vcfast.load("run/curves/table-least-squares.npz").errors,
        vcfast.sweep(table, vcfast.LeastSquares(), [50], 3).errors,
    )


@pytest.mark.slow
def test_a_name_that_the_terminal_cannot_encode_keeps_the_answer(tmp_path):
    (tmp_path / "试验.csv").write_text(TINY)
    words = [sys.executable, "-m", "vcfast.experiments", "table", "试验.csv", "--label", "outcome"]
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output(words, cwd=tmp_path, env=ascii_only, text=True)
    assert "\\u8bd5\\u9a8c.csv" in output and "an error rate of" in output
