"""A column that holds information is neither lost nor blurred, however its cells are written."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from terminals import words_of

import vcfast
from vcfast.planning.design import Request, design
from vcfast.reading.remarks import option

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "error::FutureWarning")

RANDOM = np.random.default_rng(0)
PAY = np.round(RANDOM.lognormal(9, 2, 120), 2)
SWAP = str.maketrans(",.", ".,")


@pytest.fixture
def read(tmp_path):
    """Read a table of these columns, whose label y alternates unless it is given."""

    def read(sep=",", options=(), **columns):
        frame = pd.DataFrame(columns)
        frame = frame.assign(y=columns.get("y", frame.index % 2))
        frame = frame if frame.shape[1] > 1 else frame.assign(a=frame.index % 3)
        frame.to_csv(path := tmp_path / "t.csv", sep=sep, index=False)
        return vcfast.read_table(path, "y", **dict(options))

    return read


def advice(error):
    """Give the keywords that a refusal offers, as a user would paste them."""
    found = re.findall(r"\b[a-z_]+=(?:\[.*?\]|'.*?'|True)", str(error.value))
    return [eval(f"dict({one})") for one in found]


@pytest.mark.slow
@pytest.mark.parametrize("sep", ",;\t")
@pytest.mark.parametrize(
    "write",
    [
        "${:,.2f}".format,
        "US$ {:.2f}".format,
        "£{:,.2f} ".format,
        "{:,.2f} USD".format,
        "Rs. {:,.2f}".format,
        "{:,.2f}".format,
        "{:.2f} kg".format,
        "{:.2f}mmol/L".format,
        "{:.2f} kg/m²".format,
        "{:.2f} °C".format,
        "{:,.2f} sq ft".format,
        "{:.2f} x10^9/L".format,
        "{:.2f} 10^9/L".format,
        "{:.2f} mL/min/1.73 m²".format,
        "{:.2f} (beats per minute)".format,
        "PLN {:.2f}".format,
        "R {:,.2f}".format,
        lambda x: f"{x} µg / L" if int(x) % 2 else f"{x} ug/l",
        lambda x: f"{x} H" if x > 10**5 else f"{x} L" if x < 500 else f"{x}*" if x < 999 else x,
        lambda x: f"{x:,.2f} €".translate(SWAP),
        lambda x: f"R$ {x:,.2f}".translate(SWAP),
        lambda x: f"{x:,.2f}\xa0zł".replace(",", "\u202f").replace(".", ","),
        lambda x: f"CHF {x:,.2f}".replace(",", "’"),
        lambda x: "₹" + re.sub(r"(\d)(?=(\d\d)*\d{3}\.)", r"\1,", f"{x:.2f}"),
        lambda x: f"${x:,.2f}" if x > 500 else str(x),
        lambda x: f"{x} KG" if int(x) % 3 else f"{x}kgs" if int(x) % 2 else str(x),
    ],
)
def test_a_number_is_read_with_its_currency_unit_or_separators(read, write, sep):
    assert_array_equal(read(sep, a=list(map(write, PAY))).X["a"], PAY)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("-$5.50|$-5.50|($1,200.00)|$(3.00)|$0", [-5.5, -5.5, -1200, -3, 0]),
        ("1.234,56-|7,50|~3,00|12,-", [-1234.56, 7.5, 3, 12]),
        (" $  1,200.00 | $ -   |-   €|$3", [1200, 0, 0, 3]),
        ("55|60|50|56 y|57 y|59 years", [55, 60, 50, 56, 57, 59]),
        ("302 H|261|17.5 (L)|200", [302, 261, 17.5, 200]),
        ("3 g/dL H|2 g/dL|40 g/L", [3, 2, 4]),
        ("$950|$1.2k|$3M|$51.509K|$1.5B", [950, 1200, 3e6, 51509, 1.5e9]),
        ("1,394|2.5|17", [1394, 2.5, 17]),
        ("1,394|2,5|17", [1.394, 2.5, 17]),
        ("1.394|2.000.000|17", [1394, 2e6, 17]),
        ("1,394|950|120|300", [1394, 950, 120, 300]),
        ("1.394|950|120|300", [1394, 950, 120, 300]),
        ("$1,394|$2,100|$7,000", [1394, 2100, 7000]),
        ("51.509 €|48.415 €|7.000 €", [51509, 48415, 7000]),
        ("1,5|2.25|3", [1.5, 2.25, 3]),
        ("0.7%|12 %|0", [0.007, 0.12, 0]),
        ("1.5 kg|2 kg|500 g|100 lbs", [1.5, 2, 0.5, 45.359237]),
        ("1 day|3 days|2 weeks", [1, 3, 14]),
        ("9:30|12:15 AM|1:45 pm", [9.5, 0.25, 13.75]),
        ("TRUE|false|1|NA", [1, 0, 1, np.nan]),
    ],
)
@pytest.mark.parametrize("sep", ",;\t")
def test_the_column_shows_how_to_read_it(read, cells, values, sep):
    assert_array_equal(read(sep, a=cells.split("|")).X["a"], values)


@pytest.mark.slow
@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=2, max_size=9, unique=True),
    marks=st.sampled_from([",.", ".,", " ,", " .", "'."]),
    form=st.sampled_from(["{}", "{} €", "EUR {}", "{} m/s"]),
)
def test_any_numbers_come_back_in_any_convention(cents, marks, form):
    cells = [form.format(f"{c / 100:,.2f}".translate(str.maketrans(",.", marks))) for c in cents]
    frame = pd.DataFrame({"a": cells * 4, "y": [0, 1] * 2 * len(cells)})
    table = design(frame, Request(label="y", keep="a", independent=True)).table
    assert_array_equal(table.inputs["a"][: len(cents)], np.divide(cents, 100))


def test_thousands_follow_the_decimal_mark_of_the_other_columns(read):
    pay = ["51,509", "48,415", "7,000"]
    assert list(read(a=pay, b=[0.25, 1.5, 2]).X["a"]) == [51509, 48415, 7000]
    assert list(read(";", a=pay, b=["0,25", "1,5", "2"]).X["a"]) == [51.509, 48.415, 7]
    mixed = read(
        ";", a=["1.394", "950", "120", "300"], b=["$1.50"] * 3 + ["$2"], c=["0,25", 1, 2, 3]
    )
    assert mixed.X.iloc[0].tolist() == [1394, 1.5, 0.25]


@pytest.mark.parametrize(("sep", "mark"), [",,", ";,", ";.", "\t,"])
@pytest.mark.parametrize("beside", [3, 0.25])
def test_a_column_of_only_1394_and_its_like_is_refused_with_both_options(read, sep, mark, beside):
    columns = {"a": [f"1{mark}394", f"2{mark}100", f"7{mark}005"]}
    columns["b"] = ["1", "2", str(beside).replace(".", "," if mark == "." else ".")]
    with pytest.raises(ValueError, match="row 2, column 'a'") as error:
        read(sep, **columns)
    thousands, decimals = (read(sep, options, **columns).X for options in advice(error))
    assert list(thousands["a"]) == [1394, 2100, 7005] and list(decimals["a"]) == [1.394, 2.1, 7.005]
    assert thousands["b"][2] == decimals["b"][2] == beside


def test_units_that_do_not_convert_are_refused(read):
    with pytest.raises(ValueError, match="mixes units"):  # debit and credit
        read(a=[f"{x} {'SH'[i % 2]}" for i, x in enumerate(PAY)])
    with pytest.raises(ValueError, match="mixes units"):  # minutes and hours, or both hours?
        read(a=[f"{i}:30" for i in range(40, 60)] + [f"1:{i}:10" for i in range(10, 30)])
    cells = [f"${x}" if i % 2 else f"€{x}" for i, x in enumerate(PAY)]
    with pytest.raises(ValueError, match=r"'a' mixes units, as in '\$.*'€"):
        read(a=cells)


@pytest.mark.parametrize(("low", "high"), [(5, 30), (25, 26), (0.5, 400), (-3, 0)])
@pytest.mark.parametrize(
    ("below", "above"),
    [
        ("<{}", ">{}"),
        ("< {} mg/L", "> {} mg/L"),
        ("≤{}", "≥{}"),
        ("<={}", "{}+"),
        ("<LOD", "inf"),
        ("less than {}", "over {}"),
    ],
)
def test_a_value_beyond_a_limit_keeps_its_order(read, below, above, low, high):
    values = np.random.default_rng(1).uniform(2 * low - high, 2 * high - low, 120).round(2)
    unit = " mg/L" * (("mg" in below) == (low == 5))  # the limits have it, the numbers, or both
    cells = [
        below.format(low) if x < low else above.format(high) if x > high else f"{x}{unit}"
        for x in values
    ]
    got, within = read(a=cells).X["a"], (low <= values) & (values <= high)
    assert_array_equal(got[within], values[within])
    assert (
        got[values < low].max() < got[within].min() < got[within].max() < got[values > high].min()
    )


def test_a_column_that_is_mostly_below_its_limit_stays(read):
    got = read(a=["<5"] * 110 + [5, 6.5, 7, 9, 12, 15, 22, 30, 41, 80]).X["a"]
    assert list(got[109:112]) == [2.5, 5, 6.5]


def test_words_among_numbers_are_missing_and_keep_what_they_tell(read):
    cells = ["refused"] * 40 + ["not asked"] * 40 + ["3l"] + list(PAY)
    data = read(a=cells)
    assert_array_equal(data.X["a"], [np.nan] * 81 + list(PAY))
    assert list(data.X["a [words]"][[0, 40, 80, 81]]) == ["refused", "not asked", "", ""]
    assert list(read(a=cells[40:]).X) == ["a", "a [words]"]
    assert list(read(a=cells[40:80] + cells[81:]).X) == ["a"]
    assert list(read(",", {"drop": "a [words]"}, a=cells, b=np.arange(201) % 3).X) == ["b"]


def test_many_numbers_in_an_unknown_form_are_refused_and_not_lost(read):
    with pytest.raises(ValueError, match=r"row 2, column 'a': 20 cells such as 'approx"):
        read(a=[x if i % 6 else f"approx. {x}" for i, x in enumerate(PAY)])


def test_a_blood_pressure_is_two_numbers(read):
    high, low = RANDOM.integers(100, 180, 120), RANDOM.integers(60, 100, 120)
    assert_array_equal(
        read(bp=[f"{a}/{b}" for a, b in zip(high, low, strict=True)]).X.T, [high, low]
    )


@pytest.mark.parametrize(
    "values",
    [
        "AA Aa aa",
        "AaBb AABb aabb aaBb",
        "A/A A/a a/a",
        "hid hId hod hOd",
        "a A b B c C",
        "042.1 42.1 71",
        "01 1 001",
        "2 2a 2b 3",
        "A+ A- B+",
        "y n x yes",
        "<40 >=40",
        "AB Ab ab",
        "Co CO Fe",
        "CcDee ccDEe CCDee",
        "rs12 rs34 rs56",
        "2019Q1 2019Q2 2020Q1",
        "10-19 20-29 <10 30+",
    ],
)
def test_values_that_may_differ_stay_apart(read, values):
    cells = values.split() * 30
    assert (
        list(read(a=cells).X["a"]) == list(read(",", {"categorical": "a"}, a=cells).X["a"]) == cells
    )


def test_codes_keep_their_last_zero(read):
    cells = ["3.1", "3.10", "250", "250.0"] * 5
    assert list(read(",", {"categorical": "a"}, a=cells).X["a"]) == cells


@pytest.mark.parametrize(
    ("zero", "one"),
    [
        ("no|N|No |NO", "yes|Y|Yes|y"),
        ("FALSE|0|no", "True|1|1.0"),
        ("F|female|Female", "m|M|Male"),
        ("neg|Negative", "POS|positive"),
        ("b|B", "M|m"),
        ("non-smoker|Non smoker|nonsmoker", "smoker|SMOKER"),
        ("<=50K|<=50K.", ">50K|>50K."),
        ("0|0.0", "1.0|+1"),
    ],
)
def test_spellings_of_a_label_are_one_class(read, zero, one):
    zeros, ones = zero.split("|") * 9, one.split("|") * 9
    expected = [0] * len(zeros) + [1] * len(ones)
    data = read(y=zeros + ones)
    assert_array_equal(pd.factorize(data.y)[0], expected)
    assert any("count as one" in line for line in data.warnings)
    for spelling in one.split("|"):
        assert_array_equal(read(",", {"positive": spelling}, y=zeros + ones).y, expected)
    assert len(set(read(",", {"as_written": "y"}, y=zeros + ones).y)) > 2


@pytest.mark.parametrize("other", ["M", "malig.", "malignnat", "maligant"])
def test_labels_that_may_be_one_are_refused_and_both_options_work(read, other):
    cells = ["benign"] * 20 + ["malignant"] * 20 + [other] * 4
    for options in ({}, {"positive": "malignant"}):
        with pytest.raises(ValueError, match=f"may be one.*{other}") as error:
            read(",", options, y=cells)
        as_one, apart = advice(error)
        assert list(read(",", as_one, y=cells).y) == [0] * 20 + [1] * 24
        assert list(read(",", apart, y=cells).y) == cells


@pytest.mark.parametrize(
    "labels",
    [
        "im imU imL om omL cp",
        "normal abnormal suspect",
        "A AB B",
        "I II III IV V",
        "NEsoak NWsoak Bank",
        "Type_I Type_II Type_III",
        "unacc acc good vgood",
        "WALKING WALKING_UP SITTING",
    ],
)
def test_classes_with_like_names_are_classes(read, labels):
    cells = [label for i, label in enumerate(labels.split()) for _ in range(3 * 2**i)]
    assert list(read(y=cells).y) == cells


@pytest.mark.parametrize("labels", ["ja nein J N", "1 2 no yes", "no no yes yes yse", "AA Aa aa"])
def test_labels_in_two_codes_are_not_taken_as_more_classes(read, labels):
    with pytest.raises(ValueError, match="may be one"):
        read(y=labels.split() * 10)


def test_a_stray_label_is_refused_and_both_options_work(read):
    cells = ["ill", "well"] * 10 + ["Total"]
    with pytest.raises(ValueError, match=r"'Total', from row 22") as error:
        read(y=cells)
    as_class, left_out = advice(error)
    assert list(read(",", as_class, y=cells).y) == cells
    assert list(read(",", left_out, y=cells).y) == cells[:-1]


def visits(names, slip, rng):
    """Give 60 patients' 5 visits, whose label only the patient tells, and misspell a tenth."""
    patient = np.repeat(np.arange(60), 5)
    X = rng.standard_normal((60, 4))[patient] + 0.2 * rng.standard_normal((300, 4))
    cells = [slip(names[p]) if rng.random() < 0.1 else names[p] for p in patient]
    frame = pd.DataFrame(X).add_prefix("x").assign(patient=cells, y=rng.integers(0, 2, 60)[patient])
    return frame, patient


NAMES = ["".join(RANDOM.choice(list("abcdefghiklmnoprstu"), 7)).title() for _ in range(60)]
RECORDS = list(map(str, RANDOM.integers(10**6, 10**7, 60)))
CODES = [f"P{i:03}" for i in range(60)]


@pytest.mark.parametrize("group", ["patient", None])
@pytest.mark.parametrize(
    ("names", "slip"),
    [
        (CODES, str.lower),
        (CODES, lambda name: f"P-{int(name[1:])}"),
        (CODES, lambda name: name.replace("0", "O", 1)),
        (CODES, lambda name: name + "x"),
        (RECORDS, lambda name: name[:3] + name[4] + name[3] + name[5:]),
        (NAMES, lambda name: name[:-1]),
        (NAMES, lambda name: name[:2] + name[3] + name[2] + name[4:]),
    ],
)
def test_a_misspelt_patient_is_one_group(rng, names, slip, group):
    frame, patient = visits(names, slip, rng)
    groups = design(frame, Request(label="y", group=group)).table.groups
    assert np.sum(pd.Series(groups).groupby(patient).nunique() > 1) <= 1  # of about 25
    assert len(set(groups)) >= 60


def test_groups_with_like_names_and_unlike_rows_stay_apart(read, rng):
    cells = [f"S{i}" for i in range(1, 120) for _ in range(rng.integers(1, 7))]
    X = rng.standard_normal(len(cells))
    assert len(set(read(",", {"group": "g"}, g=cells, a=X).groups)) == 119


def test_schools_of_one_town_stay_apart(read, rng):
    school = np.repeat(np.arange(60), rng.integers(5, 40, 60))
    X = 3 * rng.standard_normal((20, 3))[school // 3] + rng.standard_normal((60, 3))[school]
    X += 0.3 * rng.standard_normal(X.shape)
    cells = [f"{NAMES[i // 3]} {'ABC'[i % 3]}" for i in school]
    assert (
        len(set(read(",", {"group": "g"}, g=cells, **dict(zip("abc", X.T, strict=True))).groups))
        >= 58
    )


@pytest.mark.slow
def test_the_command_gives_the_clean_answer_and_its_advice_works(cli, rng):
    y = rng.integers(0, 2, 100)
    pay = np.clip(rng.normal(4000 + 2000 * y, 900), 1000, 9999).astype(int)
    pd.DataFrame({"pay": pay, "y": y}).to_csv("clean.csv", index=False)
    messy = {
        "pay": map("{:,}".format, pay),
        "y": np.array(["no", "Y", "N", "yes"])[y + pay % 2 * 2],
    }
    pd.DataFrame(messy).to_csv("messy.csv", index=False)
    with pytest.raises(ValueError) as error:
        design("messy.csv", Request(label="y"), option)
    thousands = words_of(re.search(r"--decimal \S+", str(error.value))[0])
    line = "--label y --learner logistic --trials 4 --out"
    cli(f"plan clean.csv {line} clean")
    cli(f"plan messy.csv {line} messy", *thousands)
    assert_allclose(*(pd.read_csv(f"{run}/curves.csv")["mean"] for run in ("clean", "messy")))


def test_each_class_gets_its_own_count():
    counts = {"adelie": 30, "Chinstrap": 20, "gentoo": 10, "10": 12, "9": 14}
    y = np.repeat(list(counts), list(counts.values()))
    frame = pd.DataFrame({"a": np.sin(np.arange(len(y))), "y": y})
    assert design(frame, Request(label="y", independent=True)).question.classes == counts


def test_a_table_of_written_numbers_is_not_planned_as_text():
    X = pd.DataFrame({"pay": [f"${x:,.2f}" for x in PAY], "u": np.sin(PAY)})
    with pytest.raises(ValueError, match="'pay' has numbers with units"):
        vcfast.plan(vcfast.Table(X, PAY > 8000), "logistic")
