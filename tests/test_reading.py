"""Tables as people save them, and the `table` command."""

import hashlib
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import vcfast
from vcfast.experiments import _parser
from vcfast.experiments.table import plan
from vcfast.reading import sheets

X = [[1.5, 20], [-0.25, 31], [3, 4000], [0.1, 7]]
CLEAN = "dose,age,outcome\n1.5,20,ill\n-0.25,31,well\n3,4000,well\n0.1,7,ill\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', SEMICOLONS).replace(";", ","),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": "Trial 7, by outcome\n\n" + CLEAN,
    "title that is the label": "Outcome;;\n;;\n" + SEMICOLONS,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "letter case": CLEAN.title().replace("Ill", "ILL", 1),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "exponents": CLEAN.replace("4000", "4E+03").replace("0.1", "+.1"),
}


def read(path, *options):
    return plan.read(
        _parser("table").parse_args(["table", str(path), "--label", "outcome", *options])
    )


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return path

    return save


def assert_clean(data):
    assert_array_equal(data.X, X)
    assert_array_equal(data.y, [0, 1, 1, 0])


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(saved, form):
    assert_clean(read(saved(FORMS[form])))


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the trial"])
    page = book.create_sheet("data")
    for row in (["Trial 7"], [], [" Dose", "age", "OUTCOME"], [*X[0], "ill"], [], [*X[1], "Well"]):
        page.append(row)
    page.append(["3", 4000, "well "])
    page.append([*X[3], "ill"])
    book.save(path := tmp_path / "table.xlsx")
    assert_clean(read(path))
    page["B6"] = None
    book.save(path)
    with pytest.raises(ValueError, match="row 6, column 'age': the cell is empty"):
        read(path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_by_the_user(saved, encoding):
    path = saved(CLEAN.replace("age", "âge"), encoding)
    with pytest.raises(ValueError, match="--encoding"):
        read(path)
    assert_clean(read(path, "--encoding", encoding))


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_numbers_keep_all_their_digits(saved, rng, marks):
    values = rng.standard_normal(200) * 10.0 ** rng.integers(-9, 9, 200)
    rows = "".join(f"{value!r},{i % 2}\n" for i, value in enumerate(values.tolist()))
    text = ("x,outcome\n" + rows).translate(str.maketrans(",.", marks))
    assert_array_equal(read(saved(text)).X["x"], values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("31", ""), "row 3, column 'age': the cell is empty.*--drop-missing"),
        ("Title\n\n" + CLEAN.replace("31", "NA"), "row 5, column 'age': 'NA' marks a missing"),
        (CLEAN.replace("7,ill", "7"), "row 5, column 'outcome': the cell is empty"),
        (CLEAN.replace("31", "3l"), "row 3, column 'age': '3l' is not a number"),
        (CLEAN.replace("31", "inf"), "row 3, column 'age': 'inf' is not a number"),
        (CLEAN.replace("4000", '"4,000"'), "row 4, column 'age': '4,000' is not a number"),
        (CLEAN.replace("4000", "4,000"), "row 4, column 4: 'well' has no name"),
        ("a,outcome\nTrue,0\nFalse,1\n", "row 2, column 'a': 'True' is not a number"),
        ("a;outcome\n1.500;0\n2;1\n", "row 2, column 'a': '1.500' may have a decimal mark"),
        (CLEAN.replace("7,ill", "7,dead"), "3 labels: 'dead', 'ill', 'well'.*--positive"),
        (CLEAN.replace("well", "ill"), "needs two classes"),
        (CLEAN.replace("outcome", "outcomes"), "did you mean 'outcomes'"),
        (CLEAN.replace("age", "Dose"), "columns 1 and 2 are both called"),
        (CLEAN.replace("31", '"31'), "EOF inside string"),
        ("dose,age,outcome\n", "no rows below its header"),
        ("", "no row of column names"),
    ],
)
def test_faults_are_named_by_row_column_and_value(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read(saved(text))


def test_a_late_fault_is_found_across_chunks(saved, monkeypatch):
    monkeypatch.setattr(sheets, "_CHUNK_CELLS", 400)
    rows = "dose,age,outcome\n" + "1,2,ill\n3,4,well\n" * 900
    assert len(read(saved(rows)).y) == 1800
    with pytest.raises(ValueError, match="row 1802, column 'age': 'old'"):
        read(saved(rows + "5,old,ill\n"))


@pytest.mark.parametrize("place", range(1098, 1103))
@pytest.mark.parametrize("extra", [",5", ",,5", ",,,5,6"])
def test_a_late_row_with_too_many_cells_is_never_cut_short(saved, monkeypatch, place, extra):
    monkeypatch.setattr(sheets, "_CHUNK_CELLS", 400)
    rows = ["1,2,ill", "3,4,well"] * 900
    rows[place] += extra
    with pytest.raises(ValueError, match=rf"\b{place + 2}\b"):
        read(saved("\n".join(["dose,age,outcome", *rows])))


def test_a_table_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 3)
    with pytest.raises(ValueError, match="too large: the limits are 3 rows"):
        read(saved(CLEAN))


def test_columns_are_chosen_dropped_and_made_into_indicators(saved):
    path = saved("id,dose,site,outcome\n1,1,b,x\n2,2,A,y\n3,,c,z\n4,4,B,z\n5,5,c,x\n")
    options = ["--drop", "ID", "--categorical", "site", "--drop-missing", "--positive", "X,y"]
    data = read(path, *options)
    assert data.X.to_dict("list") == {
        "dose": [1, 2, 4, 5], "site=b": [1, 0, 1, 0], "site=c": [0, 0, 0, 1],
    }  # fmt: skip
    assert_array_equal(data.y, [1, 1, 0, 1])
    assert data.notes["warnings"] == ["dropped 1 of 5 rows for a missing value"]
    grouped = read(path, *["--features", "id", "--group", "site", "--positive", "z"])
    assert (list(grouped.X), grouped.groups[:, 0].tolist()) == (["id"], [1, 0, 2, 1, 2])
    with pytest.raises(ValueError, match=r"--drop: .* did you mean 'dose'"):
        read(path, "--drop", "does")


def test_one_command_gives_the_answer_and_records_the_data(cli, vowels):
    frame = (
        pd.DataFrame(vowels[0]).add_prefix("f").assign(one=1, side=np.where(vowels[1], "F", "B"))
    )
    frame.to_csv("vowels.csv", index_label="row")
    assert "'row' looks like a row number" in cli("table vowels.csv --label side --trials 2")
    output = cli("table vowels.csv --label side --drop row --target-error 3% --out run")
    curve = vcfast.load("run/curves/table-least-squares.npz")
    table = vcfast.Table(frame.drop(columns="side"), vowels[1])
    assert_array_equal(
        curve.errors, vcfast.sweep(table, vcfast.LeastSquares(), curve.sizes, 200).errors
    )
    assert f"About {curve.examples_needed(0.03).n} training examples give an error of 3%" in output
    page = Path("run/report.html").read_text(encoding="utf-8")
    digest = hashlib.sha256(Path("vowels.csv").read_bytes()).hexdigest()
    for text in (digest, "F (608 rows", "f0, f1, f2, f3, one", "blumer_upper", "Back-test"):
        assert text in page
    assert "unreachable" in cli("table vowels.csv --label side --features f0 --target-error 0.01")
    tree = "--estimator sklearn.tree:DecisionTreeClassifier --trials 2 --jobs 1 --out tree"
    cli(f"table vowels.csv --label side --target-error 0.01 {tree}")
    assert "VC dimension is unknown" in Path("tree/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["0.999", "0.2", "1e-9"])
def test_a_tiny_table_gets_an_answer(cli, saved, target):
    assert "error of" in cli(f"table --label outcome --target-error {target}", saved(CLEAN))


def test_names_and_labels_stay_text(cli):
    name, label = "<b>$\\frac$[red]", "=1+1<script>\x1b[2J"
    rows = [[i % 7, label if i % 3 else "!"] for i in range(40)]
    pd.DataFrame(rows, columns=["{{7*7}}", name]).to_csv("<i>$_$.csv", index=False)
    output = cli("table '<i>$_$.csv' --out run --format svg --label", name)
    page = Path("run/report.html").read_text(encoding="utf-8")
    assert "\x1b" not in output and not re.search("<(b|i|script)>", page)
    assert "=1+1&lt;script&gt;" in page and "{{7*7}}" in page
    assert "=1" not in Path("run/curves.csv").read_text() + Path("run/gaps.csv").read_text()
