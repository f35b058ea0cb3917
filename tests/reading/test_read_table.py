"""Tables as people publish them: each form reads as the clean one, or the message says why not."""

import bz2
import gzip
import re
import shlex
import zipfile
from dataclasses import fields
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlwt
from numpy.testing import assert_array_equal
from oracles import DATA
from sklearn.datasets import dump_svmlight_file

import vcfast
from vcfast.cli import parser_for
from vcfast.planning.design import Request, design
from vcfast.reading import sheets, table
from vcfast.reading.remarks import option
from vcfast.reading.roles import Options

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::FutureWarning")

FILES = DATA / "files"
X = [[1.5, 20], [-0.25, 31], [3, 4000], [0.1, 7]]
FRAME = pd.DataFrame(X, columns=["dose", "age"]).assign(outcome=["ill", "well", "well", "ill"])
CLEAN = "dose,age,outcome\n1.5,20,ill\n-0.25,31,well\n3,4000,well\n0.1,7,ill\n"
BODY = CLEAN.partition("\n")[2]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "semicolons": CLEAN.replace(",", ";"),
    "aligned by spaces": CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "decimal commas": SEMICOLONS,
    "tabs and decimal commas": SEMICOLONS.replace(";", "\t"),
    "quoted decimal commas": re.sub(r"[^;\n]+", r'"\g<0>"', SEMICOLONS).replace(";", ","),
    "spaces before quotes": re.sub(r"[^;\n]+", r'"\g<0>"', SEMICOLONS).replace(";", ", "),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "title": "Trial 7, by outcome\n\n" + CLEAN,
    "title that is the label": "Outcome;;\n;;\n" + SEMICOLONS,
    "title that names the label": "Predicting, outcome\n" + CLEAN,
    "title as wide as the table": "Trial 7,Oslo,2024\nPatients:,4\n" + CLEAN,
    "title of two lines": '"Trial 7\nOslo",,\n' + CLEAN,
    "separator hint": "sep=;\n" + SEMICOLONS,
    "comments": "# dose, age, outcome\n#\n" + CLEAN.replace("\n3", "\n# a, b, c, d, e, f\n3"),
    "header behind #": "# Trial 7\n# " + CLEAN,
    "header behind # and spaces": "# the outcome of it\n# " + CLEAN.replace(",", " ") + "# end\n",
    "header of R": '"dose" "age" "outcome"\n'
    + "".join(f'"{i}" {line}\n' for i, line in enumerate(BODY.replace(",", " ").splitlines())),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "empty cells after the rows": "dose,age,outcome\n" + BODY.replace("\n", ",\n"),
    "letter case": CLEAN.title().replace("Ill", "ILL", 1),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "exponents": CLEAN.replace("4000", "4E+03").replace("0.1", "+.1"),
    "typeset minus": SEMICOLONS.replace("-", "\u2212"),
    "a row of units": CLEAN.replace("\n", "\nmg,years,\n", 1),
    "a survey's three headers": CLEAN.replace(
        "\n", '\nDose?,"Age, in years?",Ill?\n"{""Id"":1}","{""Id"":2}","{""Id"":3}"\n', 1
    ),
    "types and roles": CLEAN.replace("\n", "\nc,c,d\n,,class\n", 1),
    "units below an empty row": CLEAN.replace("\n", "\n\n(mg),[a],ill/well\n", 1),
    "lines quoted whole": re.sub(r"(?m)^.+", r'"\g<0>"', CLEAN.replace("ill", '""ill""')),
    "lines quoted whole, and resaved": re.sub(r"(?m)^.+", r'"\g<0>";;', CLEAN),
    "one line quoted whole": CLEAN.replace("3,4000,well", '"3,""4,000.0"",well"'),
    "wide digits and letters": CLEAN.replace("4000,well", "４０００,ｗｅｌｌ"),
    "tabs and spaces": CLEAN.replace(",", "\t", 2)
    .replace(",ill", "\till")
    .replace(",well", "\twell")
    .replace(",", "  "),
    "a footnote": CLEAN + "Source: a survey\n",
    "units in the cells": re.sub(r"(?m)^([-\d.]+),(\d+)", r"\1 mg,\2 years", CLEAN),
    "KEEL": "@relation t\n@attribute dose real [-1, 3]\n@attribute age integer[7,4000]\n"
    "@attribute outcome{ill, well}\n@inputs dose, age\n@outputs outcome\n@data\n" + BODY,
    "percent": "dose,age,outcome\n150%,20,ill\n-25 %,31,well\n300%,4000,well\n10.0%,7,ill\n",
}


def read(path, options=""):
    words = [str(path), "--label", "outcome", *shlex.split(options)]
    args = parser_for("table").parse_args(words)
    given = Options(**{field.name: getattr(args, field.name) for field in fields(Options)})
    table.read(args.file, args.label, given, option)  # whose refusals name flags
    return vcfast.read_table(args.file, args.label, **vars(given))


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8", name="table.csv"):
        (path := tmp_path / name).write_bytes(text.encode(encoding))
        return path

    return save


def assert_clean(data):
    assert_array_equal(data.X, X)
    assert_array_equal(
        np.unique(np.char.lower(data.y.astype(str)), return_inverse=True)[1], [0, 1, 1, 0]
    )


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_table(saved, form):
    data = read(saved(FORMS[form]))
    assert_clean(data)
    assert [name.lower() for name in data.X] == ["dose", "age"]


@pytest.mark.parametrize("label", ["3", "last"])
@pytest.mark.parametrize("separator", ",; \t")
@pytest.mark.parametrize("above", ["", "Trial\n\n", "# dose, age, outcome\n"])
def test_a_file_without_a_header(saved, above, separator, label):
    body = SEMICOLONS.partition("\n")[2] if separator == ";" else BODY.replace(",", separator)
    assert_clean(read(saved(above + body), f"--no-header --label {label}"))


@pytest.mark.parametrize("label", ["ill", "well", "3", "last"])
@pytest.mark.parametrize("first", ["1.5", "NA", ""])
def test_a_row_of_data_is_never_the_header(saved, first, label):
    with pytest.raises(ValueError, match="--no-header"):
        read(saved(BODY.replace("1.5", first)), f"--label {label} --drop-missing")


@pytest.mark.parametrize(("header", "label"), [("0,1,2", "2"), ("400,402,y", "y"), ("#,a,y", "y")])
def test_names_may_be_numbers_or_a_sign(saved, header, label):
    data = read(
        saved(f"{header}\n" + BODY.replace("ill", "0").replace("well", "1")), f"--label {label}"
    )
    assert_clean(data)
    assert not data.warnings


def write_xls(path):
    book = xlwt.Workbook()
    page = book.add_sheet("data")
    for (i, j), cell in np.ndenumerate(np.vstack([FRAME.columns, FRAME])):
        page.write(i, j, cell)
    book.save(path)


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("trial/", "")
        archive.writestr("trial/table.csv", CLEAN)
        archive.writestr("__MACOSX/trial/._table.csv", "\0")


ARFF = "% a trial\n@relation t\n@attribute dose real\n@attribute age integer\n"
ARFF += "@attribute outcome {ill,well}\n@data\n" + BODY
WRITERS = {
    ".csv.gz": lambda path: path.write_bytes(gzip.compress(CLEAN.encode())),
    ".BZ2": lambda path: path.write_bytes(bz2.compress(CLEAN.encode())),
    ".zip": write_zip,
    ".xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    ".ods": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1, engine="odf"),
    ".xls": write_xls,
    ".dta": lambda path: FRAME.to_stata(path, write_index=False),
    ".sav": lambda path: pyreadstat.write_sav(FRAME, str(path)),
    ".libsvm": lambda path: dump_svmlight_file(X, [-1, 1, 1, -1], str(path), zero_based=False),
    ".arff": lambda path: path.write_text(ARFF),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_gives_the_clean_table_and_says_when_it_is_damaged(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"table{suffix}")
    assert_clean(read(path))
    path.write_bytes(path.read_bytes()[:44] + b" :")
    with pytest.raises(ValueError, match=f"table{suffix} cannot be read"):
        read(path)


def test_what_a_format_declares_as_categories_is_not_read_as_amounts(saved, tmp_path):
    arff = saved(ARFF.replace("integer", "{7,20,31,4000}").replace("1.5", "?"), name="t.arff")
    FRAME.astype({"age": str}).astype({"age": "category"}).to_stata(stata := tmp_path / "t.dta")
    for path in (arff, stata):
        table = vcfast.read_table(path, "outcome")
        assert list(table.X["age"].cat.categories) == ["7", "20", "31", "4000"]


def test_a_row_that_scipy_would_cut_short_is_refused(saved):
    with pytest.raises(ValueError, match="line 9 has more cells"):
        read(saved(ARFF.replace("4000,well", "4000,well,ill"), name="t.arff"))


@pytest.mark.parametrize(
    "name", ["t.sav.gz", "t.sas7bdat", "t.RDS", "t.json.gz", "t.csv.xz", "t.xlsx.gz"]
)
def test_a_format_that_is_not_read_is_named(saved, name):
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    with pytest.raises(ValueError, match=f"does not read the format {suffix}"):
        read(saved(CLEAN, name=name))


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the trial"])
    page = book.create_sheet("data")
    for row in (["Trial 7"], [], [" Dose", "age", "OUTCOME"], [*X[0], "ill"], [], [*X[1], "Well"]):
        page.append(row)
    page.append(["3", 4000, "well "])
    page.append([*X[3], "ill"])
    book.create_sheet("empty")
    book.save(path := tmp_path / "table.xlsx")
    assert_clean(read(path))
    book.copy_worksheet(page)
    page["B6"] = "=A6*2"
    book.save(path)
    with pytest.raises(ValueError, match=r"'data', 'data Copy' .* --sheet"):
        read(path)
    assert_array_equal(read(path, "--sheet DATA").X["age"], [20, np.nan, 4000, 7])


@pytest.mark.slow
@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("word", ["âge", "€12", "Größe ±", "µ‰", "≤5", "−1→", "试验"])
def test_the_encodings_of_excel_need_no_option(saved, word, encoding, name):
    word = word.encode(encoding, "ignore").decode(encoding) + " a"
    path = saved(CLEAN.replace("age", word).replace("\n", "\r\n"), encoding, name)
    if name.endswith("gz"):
        path.write_bytes(gzip.compress(path.read_bytes()))
    assert_clean(data := read(path))
    assert list(data.X) == ["dose", word.strip()]


def test_another_encoding_is_named_by_the_user(saved):
    path = saved(CLEAN.replace("age", "возраст"), "cp1251")
    assert list(read(path, "--encoding cp1251").X) == ["dose", "возраст"]
    with pytest.raises(ValueError, match="unknown encoding: latin-99"):
        read(path, "--encoding latin-99")


def test_spss_gives_its_labels_and_its_missing_codes(tmp_path):
    frame = FRAME.assign(outcome=[1, 2, 2, 1], site=[1, 2, 9, 2], age=[20, 31, 99, 7])
    labels = {"outcome": {1: "ill", 2: "well"}, "site": {1: "A", 2: "B"}, "age": {99: "refused"}}
    gaps = {"age": [99], "site": [9]}
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(frame, str(path), variable_value_labels=labels, missing_ranges=gaps)
    data = read(path)
    assert_array_equal(data.X["age"], [20, 31, np.nan, 7])
    assert (list(data.X["site"]), list(data.y)) == (["A", "B", "", "B"], list(FRAME["outcome"]))


def test_libsvm_leaves_out_its_zeros_and_needs_no_ending(saved):
    data = read(saved("# two rows\n-1\n+1 1:0.5 3:2e1\n-1 2:7 # a note\n", name="a1a"))
    assert data.X.to_dict("list") == {"x1": [0, 0.5, 0], "x2": [0, 0, 7], "x3": [0, 20, 0]}
    assert list(data.y) == [-1, 1, -1]
    for index in (10**8, 10**12):
        with pytest.raises(ValueError, match="too large"):
            read(saved(f"1 1:2\n0 {index}:1\n"))


def test_names_may_repeat(saved):
    path = saved("b,note,B,note,outcome\n1,u,5,x,ill\n2,v,7,x,well\n4,u,6,z,ill\n")
    assert list(read(path).X) == ["b", "note", "B", "note (2)"]
    assert list(read(path, "--drop note,B").X) == ["b"]
    assert list(read(path, "--features 'note (2)'").X["note (2)"]) == ["x", "x", "z"]


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize(
    "codebook",
    [
        [["variable", "meaning"], ["dose", "mg"], ["age", "years"], ["outcome", "ill or not"]],
        [["outcome", "ill or not"], ["dose", "mg"], ["age", "years"]],
        [["name", "code"], *([name, i] for name in FRAME.columns[::-1] for i in range(4))],
        [list(FRAME), ["mg", "years", "ill or not"], ["number", "number", "text"]],
    ],
)
def test_a_codebook_is_not_the_table(tmp_path, codebook, first):
    pages = {"Codebook": pd.DataFrame(codebook), "Data": pd.DataFrame([list(FRAME), *FRAME.values])}
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        for title in list(pages)[:: 1 if first else -1]:
            pages[title].to_excel(book, sheet_name=title, header=False, index=False)
    assert_clean(read(path))


@pytest.mark.parametrize("labels", [["ill", "well"] * 5, [0, 1] * 5])
@pytest.mark.parametrize("place", [0, 15, 300])
def test_examples_as_columns_get_one_line(tmp_path, rng, labels, place):
    frame = pd.DataFrame(rng.random((10, 300)).round(2)).add_prefix("gene")
    frame.insert(place, "outcome", labels)
    frame.T.add_prefix("S").to_csv(path := tmp_path / "t.tsv", sep="\t")
    with pytest.raises(ValueError, match=r"^[^\n]*transpose[^\n]*$"):
        read(path)


def test_python_is_advised_keywords(saved):
    for text, options in [(BODY, {}), (CLEAN, {"drop": "x"}), (CLEAN, {"sheet": "x"})]:
        with pytest.raises(ValueError, match=r"^[^-]*(-[^-]+)*\w=") as refusal:
            vcfast.read_table(saved(text), "outcome", **options)
        assert "--" not in str(refusal.value)


@pytest.mark.parametrize("marks", [",.", ";,"])
def test_numbers_keep_all_their_digits(saved, rng, marks):
    values = rng.standard_normal(200) * 10.0 ** rng.integers(-9, 9, 200)
    rows = "".join(f"{value!r},{i % 2}\n" for i, value in enumerate(values.tolist()))
    text = ("x,outcome\n" + rows).translate(str.maketrans(",.", marks))
    assert_array_equal(read(saved(text)).X["x"], values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("4000", "4,000"), "row 4, column 4: 'well' has no name"),
        ("a;outcome\n1.500;0\n2;1\n", "row 2, column 'a': in '1.500'"),
        ("a;outcome\n7;0\n1,394;1\n", "row 3, column 'a': in '1,394'"),
        (
            CLEAN + "1,7,well\n" * 10 + "2,8,ill\n2,9,dead\n",
            "'dead', from row 17.*--missing '?usual,dead",
        ),
        (CLEAN.replace("well", "ill"), "needs two classes"),
        (CLEAN.replace("outcome", "outcomes"), "did you mean 'outcomes'"),
        (CLEAN.replace("age", "outcome"), "columns 2 and 3 are both called"),
        (CLEAN.replace("31", '"31'), "row 3 opens a quote that never closes"),
        (CLEAN.replace("31", '"31').replace("\n", "\r"), "row 3 opens a quote that never closes"),
        (CLEAN.replace("31", '"31').replace(",7", ',7"'), "row 3 opens a quote that swallows 2"),
        (CLEAN.replace("31,", "").replace(",", " "), "row 3 has too few cells"),
        ("# dose,age,outcome\n" + BODY.replace(",", " "), "no column 'outcome'(?s:.*)--no-header"),
        (CLEAN.replace("ill", "").replace("well", "NA"), "no row is left.*'outcome'"),
        (CLEAN + CLEAN, "row 6 is a second header"),
        (CLEAN.replace("31", "3\x001"), "not utf-8 text"),
        ("dose,age,outcome\n", "no rows below its header"),
        ("", "no row of column names"),
    ],
)
def test_faults_are_named_by_row_column_and_value(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read(saved(text))


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize("row", ["5,6,ill,7", "5,6,ill,,7", '5,"6,ill'])
@pytest.mark.parametrize("place", [1500, 2**17, 2**17 + 1])  # pandas starts a chunk at the second
def test_a_late_fault_is_named(saved, place, row, end):
    rows = ["1,2,ill", "3,4,well"] * (place // 2 + 2)
    rows[place] = row
    with pytest.raises(ValueError, match=rf"row {place + 3}\b"):
        read(saved(end.join(["Title", "dose,age,outcome", *rows])))


def test_a_late_decimal_comma_is_read_unless_it_may_mark_thousands(saved):
    text = "a;outcome\n" + "1;0\n2;1\n" * 600 + "1,394;1\n"
    with pytest.raises(ValueError, match=r"row 1202.*--decimal '?,"):
        read(saved(text))
    assert read(saved(text), "--decimal ,").X["a"][1200] == 1.394
    assert read(saved(text + "2,5;0\n")).X["a"][-2:].tolist() == [1.394, 2.5]


@pytest.mark.parametrize(
    ("options", "result"),
    [
        ("label_is_a_value.csv --label fraud", 60),
        ("two_tables.csv --drop note", "row 23 is a second header"),
        ("no_header.csv --label yes", "--no-header"),
        ("no_header.csv --no-header --label last", 60),
        ("cr.csv", 60),
        ("quote.tsv --drop note", "row 7 opens a quote"),
        ("comment.csv", 60),
        ("r_table.txt", 60),
        ("far_cell.xlsx", 60),
        ("empty_fill.xlsx", 60),
        ("missing_category.csv --categorical sex --drop-missing", 54),
        ("dot_label.csv --positive 1 --drop-missing", 54),
        ("dot_label.csv", 54),
        ("text_columns.csv", 60),
    ],
)
def test_no_row_is_lost(options, result):
    name, _, options = options.partition(" ")
    if isinstance(result, str):
        with pytest.raises(ValueError, match=result):
            read(FILES / name, f"--label y {options}")
    else:
        assert len(read(FILES / name, f"--label y {options}").y) == result


@pytest.mark.parametrize(
    ("options", "warning"),
    [
        ("clean.csv", "^$"),
        ("genotype.csv --group g", "aa = AA = Aa.*as_written='g'"),
        ("genotype.csv --categorical g --as-written g", "^one column alone gives the label away"),
        ("missing_category.csv --categorical sex", "missing is a category.*'sex'"),
        ("total_row.csv --positive yes", r"class 0: 'no \(36\)', 'Total \(1\)'"),
        ("ids.csv", "identifiers: 'patient_id'"),
    ],
)
def test_what_makes_a_curve_lie_gets_a_warning(options, warning):
    name, *words = options.split()
    given = {
        flag[2:].replace("-", "_"): value
        for flag, value in zip(words[::2], words[1::2], strict=True)
    }
    assert re.search(warning, "\n".join(vcfast.read_table(FILES / name, "y", **given).warnings))


def test_leaks_are_told_from_honest_columns(tmp_path, rng):
    patient = rng.integers(0, 150, 600)
    y = rng.integers(0, 2, 150)[patient]
    honest = {
        "strong": y + 0.6 * rng.standard_normal(600),
        "mostly 0": np.where(rng.random(600) < 0.15, rng.random(600), 0),
        "acid": y + rng.standard_normal(600),
        "record": rng.permutation(10**6)[:600],
    }
    leaks = {"cost": y * rng.uniform(5, 9, 600), "ward": 2 * rng.integers(0, 5, 600) + y}
    frame = pd.DataFrame({**honest, **leaks, "PatientID": patient, "y": y})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    identifier, leak = vcfast.read_table(path, "y").warnings
    assert "keep='PatientID'" in identifier and "drop=['cost', 'ward']" in leak


def test_an_untidy_table_is_read_at_the_first_try(tmp_path, rng):
    frame = pd.DataFrame(
        {
            "name, full": [f"person {i}" for i in range(90)],
            "-sex": rng.choice(["f", "m"], 90),
            "port of call": rng.choice(["C", "Q", "S", ""], 90),
            "age": np.where(np.arange(90) % 9, rng.uniform(1, 80, 90), np.nan),
            "blank": np.nan,
            "outcome": [*rng.choice(["a", "b"], 89), None],
        }
    )
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    data = read(path)
    assert data.X.equals(frame.iloc[:89, 1:4].astype(dict.fromkeys(frame.columns[1:3], "category")))
    assert all(repr(name) in " ".join(data.warnings) for name in frame)
    complete = frame["age"].notna() & (frame["port of call"] != "") & frame["outcome"].notna()
    assert read(path, "--drop-missing").left_out == {"missing": list(frame.index[~complete] + 2)}


@pytest.mark.parametrize("cell", ["3l", "1_0", "-", "n.d.", "about thirty"])
def test_a_stray_cell_is_missing_and_named(saved, cell):
    data = read(saved(CLEAN.replace("31", cell)))
    assert_array_equal(data.X["age"], [20, np.nan, 4000, 7])
    assert re.search(f"'age'.*row 3.*{cell}", data.warnings[-1])


def test_between_spaces_a_short_row_is_told_from_a_gap_at_its_end(saved):
    text = "outcome a b\n" + "u 1 10\nv 2 20\n" * 600
    for gap in ("NA", "?"):
        table = vcfast.read_table(saved(f"{text}v 3 {gap}\n"), "outcome")
        assert_array_equal(table.X[-2:], [[2, 20], [3, np.nan]])
    with pytest.raises(ValueError, match="row 1202 has too few cells"):
        vcfast.read_table(saved(f"{text}v   30\n"), "outcome")
    quoted = saved('outcome a b\nu 1 ""\nv 2 "x"\n')
    assert vcfast.read_table(quoted, "outcome", categorical="b").X["b"].tolist() == ["", "x"]


def test_a_value_label_among_amounts_makes_no_categories(tmp_path):
    frame = pd.concat([FRAME, FRAME[:1].assign(age=99)])
    labels = {"age": {99: "refused"}}
    frame.to_stata(path := tmp_path / "t.dta", write_index=False, value_labels=labels)
    assert_clean(read(path, "--drop-missing"))


def test_odd_labels_get_a_warning(saved):
    path = saved(CLEAN + BODY * 5 + "1,2,NA\n1,2,NA\n9,9,Total\n")
    said = "\n".join(vcfast.read_table(path, "outcome", missing=-999).warnings)
    assert "'NA' as a class" in said and "one row each: 'Total'" in said


def test_read_table_gives_a_typed_frame(saved):
    path = saved(
        "Title\nsite,land,dose,smokes,y\n3.1,NA,1,TRUE,2\n\n3.10,NO,-99,false,10\n3.1,NO,2,True,2.0\n"
        "1,-99,3,,7\n1,NA,4,TRUE,\n"
    )
    options = {"categorical": ["land"], "group": "site", "as_written": "site", "missing": -99}
    with pytest.warns(UserWarning) as issued:
        table = vcfast.read_table(str(path), "y", **options)
    assert [str(warning.message) for warning in issued] == table.warnings
    assert table.X.dtypes.astype(str).tolist() == ["category", "float64", "float64"]
    assert table.X["land"].tolist() == ["NA", "NO", "NO", "-99"]
    assert_array_equal(table.X[["dose", "smokes"]].T, [[1, np.nan, 2, 3], [1, 0, 1, np.nan]])
    assert (table.y.tolist(), table.groups.tolist()) == ([2, 10, 2, 7], [1, 2, 1, 0])
    assert table.left_out == {"title": [1], "empty": [4], "missing": [8]}
    table = vcfast.read_table(path, "y", drop_missing=True, positive=[2, 7], features="dose")
    assert table.y.tolist() == [1, 0, 1, 1]


def test_columns_are_chosen_dropped_and_made_into_indicators(saved):
    path = saved("id,site=bb2,site,outcome\n1,1,bb2,x\n2,2,A,y\n3,,c,z\n4,4,BB2,z\n5,5,c,x\n")
    data = read(path, "--drop ID --categorical site --drop-missing --positive X,y")
    assert data.X.to_dict("list") == {"site=bb2": [1, 2, 4, 5], "site": ["bb2", "A", "bb2", "c"]}
    request = Request(
        label="outcome", drop="ID", categorical="site", drop_missing=True, positive="x"
    )
    assert design(path, request).table.inputs.to_dict("list") == {
        "site=bb2": [1, 2, 4, 5], "site=bb2'": [1, 0, 1, 0], "site=c": [0, 0, 0, 1],
    }  # fmt: skip
    assert_array_equal(data.y, [1, 1, 0, 1])
    assert "dropped 1 of 5 rows for a missing value" in data.warnings
    grouped = read(path, "--features id --group site --positive z")
    assert (list(grouped.X), grouped.groups.tolist()) == (["id"], [1, 0, 2, 1, 2])
    with pytest.raises(ValueError, match=r"--drop stie: .* did you mean 'site'"):
        read(path, "--drop stie")


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_COLUMNS", "MOST_CELLS"])
def test_a_table_past_a_limit_is_refused(tmp_path, monkeypatch, suffix, limit):
    WRITERS[suffix](path := tmp_path / f"table{suffix}")
    monkeypatch.setattr(sheets, limit, 2)
    with pytest.raises(ValueError, match="too large"):
        read(path)


@pytest.mark.parametrize("suffix", [".gz", ".zip", ".xlsx"])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, suffix):
    frame, path = pd.concat([FRAME] * 1000), tmp_path / f"table{suffix}"
    (frame.to_excel if suffix == ".xlsx" else frame.to_csv)(path, index=False)
    monkeypatch.setattr(sheets, "MOST_BYTES", path.stat().st_size + 1)
    with pytest.raises(ValueError, match="too large"):
        read(path)


@pytest.mark.slow
def test_a_label_past_the_last_column_allowed_is_not_called_absent(tmp_path):
    wide = pd.DataFrame(np.ones((2, sheets.MOST_COLUMNS + 9))).assign(outcome=["ill", "well"])
    wide.to_csv(path := tmp_path / "wide.csv", index=False)
    with pytest.raises(ValueError, match="too large"):
        read(path)


def test_a_workbook_with_a_margin_and_a_wrong_ending_keeps_its_places(tmp_path):
    FRAME.to_excel(book := tmp_path / "t.xlsx", index=False, header=False, startrow=3, startcol=2)
    data = vcfast.read_table(book.rename(tmp_path / "t.xls"), 5, no_header=True)
    assert (list(data.X), data.left_out) == (["3", "4"], {"title": [1, 2, 3]})
    assert_array_equal(data.X, X)


def test_a_far_cell_and_an_endless_line_are_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "outcome"
    book.save(far := tmp_path / "far.xlsx")
    (endless := tmp_path / "t.gz").write_bytes(gzip.compress(CLEAN.encode() + b"," * 2**25, 1))
    for path in (far, endless):
        with pytest.raises(ValueError, match="limit"):
            read(path)
