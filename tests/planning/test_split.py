"""The split that `plan` and `table` choose from the data, and the one path that they share."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from oracles import DATA
from scipy import signal, sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC
from stored import FOLDER

import vcfast
from vcfast import Table

CASES = DATA / "splits"
ROWS = {"by": "rows", "column": None}


def case(name):
    return pd.read_csv(CASES / f"{name}.csv")


def plan(table, learner="forest", **options):
    if not isinstance(table, Table):
        options = {"label": "y"} | options
    found = vcfast.plan(table, learner, **{"trials": 12, "metric": "error"} | options).to_dict()
    return found | {"error": found["learners"][found["best"]]["now"]["value"]}


def ordinary(rng, rows=500):
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 80, rows),
            "dose": rng.normal(size=rows).round(1),
            "visits": rng.poisson(2, rows),
            "ward": rng.choice(list("abcdefghijkl"), rows),
        }
    )
    odds = (frame["age"] - 50) / 10 + frame["dose"] + (frame["ward"] < "e")
    return frame.assign(y=1 * (odds + rng.logistic(size=rows) > 0))


def two_centres(rng, people):
    """Give 40 numbers three visits in each centre. `people` says who has each number there."""
    person = np.repeat(people, 3)
    frame = pd.DataFrame({"centre": np.repeat([1, 2], 120), "id": np.tile(range(40), 2).repeat(3)})
    frame["age"] = rng.integers(20, 80, 80)[person]
    frame["ward"] = rng.integers(5, size=80).repeat(3)
    return frame.assign(x=rng.normal(size=240), y=rng.integers(2, size=80)[person])


@pytest.mark.parametrize(("people", "groups"), [(range(80), 80), ([*range(40)] * 2, 40)])
def test_numbers_that_each_centre_reuses_are_different_patients(rng, people, groups):
    frame = two_centres(rng, list(people))
    answer = vcfast.plan(frame, "forest", label="y", trials=6)
    given = vcfast.plan(frame, "forest", label="y", group="id", trials=6)
    assert answer.to_dict()["split"] == {"by": "groups", "column": "id"}
    assert f"of the {groups} groups" in str(answer) and "of the 40 groups" in str(given)


def test_a_pipeline_gets_its_own_columns_beside_a_learner_that_is_named(rng):
    frame = ordinary(rng, 200)
    y, X = frame.pop("y"), frame.assign(dose=frame["dose"].mask(rng.random(200) < 0.1))
    encode = make_column_transformer((OneHotEncoder(), ["ward"]), (SimpleImputer(), ["dose"]))
    model = make_pipeline(encode.set_params(onehotencoder__handle_unknown="ignore"), SVC())
    answer = vcfast.plan(Table(X, y), ["logistic", model], trials=2, n_jobs=1)
    ours, theirs = (curve.replay(1, 150) for curve in answer.comparison.curves.values())
    assert answer.to_dict()["enough"] and ours.rows.tolist() == theirs.rows.tolist()
    by_hand = clone(model).fit(X.iloc[ours.rows], y.iloc[ours.rows])
    wrong = by_hand.predict(X.iloc[ours.test_rows]) != y.iloc[ours.test_rows]
    assert answer.comparison.curves["Pipeline"].errors[1, -1] == wrong.mean()


def test_labels_written_as_floats_have_events_too(rng, tmp_path):
    frame = ordinary(rng, 200).assign(y=lambda rows: 1.0 - rows["y"])
    frame.to_csv(path := tmp_path / "floats.csv", index=False)
    answer = vcfast.plan(path, "logistic", label="y", trials=6)
    assert float(answer.to_dict()["simulation"]["event"]) == 1


def recording(rng, labels):
    wandering = signal.lfilter([1], [1, -0.99], rng.normal(size=(len(labels), 5)), axis=0)
    return pd.DataFrame(wandering).add_prefix("x").assign(y=labels)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["ptno", "patient_id", "v7"])
@pytest.mark.parametrize("spelling", ["{}", "P-{}", "Ann {} Lee"])
@pytest.mark.parametrize("order", ["ptno", "a", "y"])
def test_patients_are_found_under_any_name_and_in_any_order(name, spelling, order):
    frame = case("visits").sort_values(order, kind="stable")
    frame[name] = frame.pop("ptno").map(spelling.format)
    found = plan(frame)
    assert found["split"] == {"by": "groups", "column": name} and found["error"] > 0.4
    assert found["columns"] == list("abcdef")


@pytest.mark.parametrize("options", [{"drop": "ptno"}, {"features": list("abcdef")}])
def test_dropping_their_column_does_not_hide_them(options):
    assert plan(case("visits"), **options)["error"] > 0.4


@pytest.mark.parametrize("name", ["patient_id", "v7"])
def test_rows_without_their_patient_are_left_out_as_if_it_had_been_named(name):
    frame = case("visits").rename(columns={"ptno": name})
    frame[name] = frame[name].mask(frame.index % 10 == 0)
    found, named = plan(frame), plan(frame, group=name)
    assert found["rows"] == 360 and found["learners"] == named["learners"]


def test_a_number_that_patients_share_stays_if_it_is_a_measurement(rng):
    patient = np.repeat(np.arange(150), rng.integers(1, 9, 150))
    weight, others = rng.integers(40_000, 90_000, 150), rng.normal(size=(150, 3))
    frame = pd.DataFrame(others[patient]).assign(x=rng.normal(size=len(patient)))
    noise = rng.logistic(size=150)
    measured = frame.assign(v=weight[patient], y=((weight - 65_000) / 6000 + noise > 0)[patient])
    found = plan(measured)
    assert found["split"]["by"] == "groups" and "v" in found["columns"] and found["error"] < 0.3
    enrolled = frame.assign(v=patient, y=((np.arange(150) - 75) / 20 + noise > 0)[patient])
    found = plan(enrolled)
    assert found["split"]["column"] == "v" and "v" not in found["columns"]


def test_a_table_in_time_order_gets_a_range_for_the_next_period(rng):
    frame = ordinary(rng).assign(seen=pd.date_range("2020", periods=500))
    ahead, mean = (
        plan(frame, independent=asked)["learners"]["forest"]["now"] for asked in (False, True)
    )
    assert ahead["value"] == mean["value"]
    assert 1.3 < (ahead["high"] - ahead["low"]) / (mean["high"] - mean["low"]) < 2.2


@pytest.mark.parametrize("name", ["MRN", "q"])
def test_patients_are_not_learnt_as_categories(name):
    found = plan(case("repeated_mrn").rename(columns={"MRN": name}), "logistic", label="flare")
    assert found["split"]["column"] == name and found["error"] > 0.42


def test_patients_that_are_numbered_by_arm_are_found(rng):
    number = np.arange(400) // 5
    found = plan(pd.DataFrame({"v": number, "x": rng.normal(size=400), "y": number < 40}))
    assert found["split"]["by"] == "groups" and found["error"] > 0.4


@pytest.mark.parametrize("form", [pd.DataFrame, np.array, np.ndarray.tolist, sparse.csr_array])
def test_a_table_gets_the_same_checks(form, rng):
    frame = case("visits")
    y = frame.pop("y")
    assert plan(Table(form(frame.to_numpy()), y))["error"] > 0.4
    X = np.c_[rng.normal(size=(200, 3)), np.arange(200)]
    found = plan(Table(form(X), np.arange(200) < 100), "logistic")
    assert found["columns"] == ["0", "1", "2"] and found["error"] > 0.4


def test_an_estimator_keeps_its_columns_places(rng):
    y = np.arange(200) < 100
    X = pd.DataFrame(
        {"row": np.arange(200), "noise": rng.normal(size=200), "x": y + rng.random(200)}
    )
    models = {
        name: make_pipeline(make_column_transformer(("passthrough", columns)), LogisticRegression())
        for name, columns in {"leaky": ["row", "noise"], "by place": [2]}.items()
    }
    found = plan(Table(X, y), models, n_jobs=1, trials=4, sizes=[150])["learners"]
    assert found["leaky"]["now"]["value"] > 0.4 and found["by place"]["now"]["value"] < 0.05


def test_sorted_amounts_are_no_row_numbers():
    assert plan(case("sorted_by_pay"), "logistic")["error"] < 0.15


@pytest.mark.slow
@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y%m%d"])
@pytest.mark.parametrize("order", ["as filed", "reversed", "shuffled"])
def test_dates_give_the_same_answer_in_any_spelling_and_order(spelling, order):
    frame = case("drift")
    expected = plan(frame, sizes=[500])
    assert expected["split"] == {"by": "time", "column": "date"} and expected["error"] > 0.2
    frame["date"] = pd.to_datetime(frame["date"]).dt.strftime(spelling)
    frame = {
        "as filed": frame,
        "reversed": frame[::-1],
        "shuffled": frame.sample(frac=1, random_state=0),
    }[order]
    found = plan(frame, sizes=[500])
    assert found["split"] == expected["split"]
    assert found["error"] == pytest.approx(expected["error"], abs=0.01)


def test_dates_that_can_be_read_in_two_ways_are_not_guessed(rng):
    frame = ordinary(rng).assign(seen=[f"{a}/{b}/2024" for a, b in rng.integers(1, 13, (500, 2))])
    assert "day or the month" in " ".join(plan(frame, independent=True)["warnings"])
    with pytest.raises(ValueError, match=r"day or the month.*independent=True"):
        plan(frame)
    with pytest.raises(ValueError, match="day or the month"):
        plan(frame, time="seen")


@pytest.mark.parametrize("form", ["dated", "undated", "index", "seconds"])
def test_a_recording_is_split_by_time(form):
    frame = case("time_ordered").rename(columns={"alarm": "y"})
    times = pd.to_datetime(frame["timestamp"])
    frame = {
        "dated": frame,
        "undated": frame.drop(columns="timestamp"),
        "index": frame.drop(columns="timestamp").set_index(times).sample(frac=1, random_state=0),
        "seconds": frame.assign(timestamp=(times - times[0]).dt.total_seconds())[::-1],
    }[form]
    found = plan(frame, trials=40)
    assert found["split"]["by"] == "time" and found["error"] > 0.35


def test_a_few_long_stretches_are_not_taken_for_a_sorted_file(rng):
    assert plan(recording(rng, np.arange(800) // 200 % 2))["split"]["by"] == "time"
    assert plan(recording(rng, np.arange(800) // 400))["split"] == {"by": "groups", "column": None}


@pytest.mark.parametrize("order", [None, "y", "age", "dose", "ward", ["ward", "age"]])
@pytest.mark.parametrize("seed", range(3))
def test_an_ordinary_table_is_split_by_rows(order, seed):
    frame = ordinary(np.random.default_rng(seed))
    found = plan(frame.sort_values(order, kind="stable") if order else frame, "logistic", trials=2)
    assert found["split"] == ROWS and found["columns"] == ["age", "dose", "visits", "ward"]


def test_so_is_one_whose_dates_tell_nothing_or_are_births(rng):
    frame = ordinary(rng).assign(seen=pd.date_range("2020", periods=500))
    frame["birth date"] = pd.Timestamp("2020") - pd.to_timedelta(365 * frame["age"], "D")
    assert plan(frame, "logistic", trials=2)["split"] == ROWS


@pytest.mark.parametrize(
    ("name", "options", "by", "advice"),
    [
        ("visits", {"independent": True}, "rows", "group='ptno'"),
        ("visits", {"group": "site"}, "groups", "group='ptno'"),
        ("visits", {"time": "order"}, "time", "group='ptno'"),
        ("visits", {"sampling": "balanced"}, "rows", "group='ptno'"),
        ("drift", {"group": "site", "drop": "fuel_price"}, "groups", None),
        ("time_ordered", {"independent": True}, "rows", "time='timestamp'"),
        ("time_ordered", {"sampling": "stratified"}, "rows", "time='timestamp'"),
        ("visits", {"group": "ptno"}, "groups", None),
        ("visits", {"sampling": "stratified"}, "groups", None),
        ("time_ordered", {"time": "order"}, "time", None),
    ],
)
def test_a_users_split_stands_and_a_leak_in_it_is_named(rng, name, options, by, advice):
    frame = case(name).rename(columns={"alarm": "y"})
    found = plan(frame.assign(site=rng.integers(12, size=len(frame))), trials=2, **options)
    leaks = [text for text in found["warnings"] if "leaks" in text]
    assert found["split"]["by"] == by and len(leaks) == bool(advice)
    assert not advice or advice in leaks[0]


def test_a_tables_own_choices_stand():
    frame = case("visits")
    y, patients = frame.pop("y"), frame["ptno"]
    for given, drawn in [
        ({"sampling": "stratified"}, "stratified"),
        ({"groups": patients, "sampling": "shuffle"}, "shuffle"),
        ({"groups": patients}, "groups"),
        ({"time": patients}, "time"),
    ]:
        curve = vcfast.plan(Table(frame, y, **given), "forest", trials=8).comparison.curves[
            "forest"
        ]
        assert curve.settings["sampling"] == drawn and curve.errors[:, -1].mean() > 0.38


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": None}, "label=.* must name"),
        ({"time": "dat"}, "did you mean 'date'"),
        ({"time": "y"}, "beside the label"),
        ({"time": np.arange(1000)}, "takes a column's name"),
        ({"time": "date", "independent": True}, "no group or time"),
        ({"time": "date", "sampling": "balanced"}, "cannot go with time"),
        ({"sampling": "groups"}, "needs group="),
    ],
)
def test_a_bad_split_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        plan(case("drift"), **options)


@pytest.mark.parametrize("command", ["plan", "table"])
def test_the_split_comes_first_in_the_terminal_and_on_the_page(cli, command):
    said = cli(f"{command} --label y --learner logistic --trials 4 --out run", CASES / "visits.csv")
    page = Path("run/report.html").read_text(encoding="utf-8")
    first = " ".join(said.split("\n  - ")[1].split())
    assert first.startswith("split by groups") and "'ptno'" in first and "--independent" in first
    assert page.index("Split by groups") < page.index("<img")
    assert command == "table" or "We split it by groups (ptno)" in page


@pytest.mark.slow
def test_one_question_gets_one_answer(cli):
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    frame = X.assign(y=y)
    frame.to_csv("t.csv", index=False)
    cli("plan t.csv --label y --learner logistic --target 0.03 --out run")
    expected = json.loads(Path("run/answer.json").read_text())
    for table, label in ((frame, "y"), ("t.csv", "y"), (Table(X, y), None)):
        assert vcfast.plan(table, "logistic", label=label, target=0.03).to_dict() == expected
    said = cli("table t.csv --label y --learner logistic --target-error 0.03")
    assert f"{expected['learners']['logistic']['needed']['pilot']:,} rows or more" in " ".join(
        said.split()
    )


@pytest.fixture
def earlier(cli, tmp_path):
    """Unpack what commit 7dcf896 stored, and give a way to read its files."""
    shutil.copytree(CASES, tmp_path, dirs_exist_ok=True)
    shutil.unpack_archive(FOLDER / "7dcf896" / "splits.zip")
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


def line_of(run):
    return json.loads(Path(run, "run.json").read_text())["line"].removeprefix("vcfast ")


@pytest.mark.parametrize(
    ("run", "why"),
    [
        ("groups", "columns or groups"),
        ("time", "is now time"),
        ("time-table", "leaks"),
        ("copies", "copies"),
        ("large", "far larger"),
        ("clipped", "clipped"),
    ],
)
def test_a_run_from_before_a_correction_is_redrawn_but_not_resumed(cli, earlier, undrawn, run, why):
    files = earlier()
    assert why in cli(line_of(run), "--resume", "--trials", 8, status=2) and earlier() == files
    error = vcfast.load(*Path(run, "curves").iterdir()).errors[:, -1].mean()
    assert f"{error:.1%}" in cli("report", run)


def test_nor_is_a_checkpoint(earlier):
    files, frame = earlier(), case("categories_twice")
    table = Table(frame.iloc[:, :3], frame["y"])
    with pytest.raises(ValueError, match="copies"):
        vcfast.sweep(table, vcfast.Logistic(), [50], 8, checkpoint="checkpoint")
    assert earlier() == files


@pytest.mark.parametrize("run", ["same-plan", "same-table"])
def test_any_other_goes_on(cli, earlier, undrawn, run):
    before = vcfast.load(*Path(run, "curves").iterdir())
    cli(line_of(run), "--resume", "--trials", 8)
    after = vcfast.load(*Path(run, "curves").iterdir())
    assert len(after.errors) == 8 and np.array_equal(after.errors[:4], before.errors)


def test_the_day_that_a_study_ended_is_no_group(rng):
    frame = ordinary(rng)
    days = pd.Timestamp("2000-01-01") + pd.to_timedelta(rng.integers(0, 150, 500), "D")
    frame["y"] = rng.random(500) < 0.1
    frame["end"] = days.where(~frame["y"], pd.Timestamp("2001-01-01"))
    assert plan(frame)["split"] == ROWS


def test_a_date_of_birth_is_no_time(rng):
    frame = ordinary(rng)
    frame["BDATE"] = pd.Timestamp("2020-01-01") - pd.to_timedelta(365 * frame["age"], "D")
    frame["BDATE"] -= pd.to_timedelta(rng.integers(0, 365, 500), "D")
    assert plan(frame)["split"] == ROWS


def test_a_class_that_no_late_period_has_is_judged_by_the_error(rng):
    frame = ordinary(rng)
    frame["y"] = ["snow"] * 30 + list(rng.choice(["sun", "rain"], 470))
    assert plan(frame, time="order", metric=None)["metric"] == "error"
