"""The rows that are enough: the population, its simulation, and the answer that they give."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from sklearn.metrics import roc_auc_score

import vcfast
from vcfast import Logistic, Table
from vcfast.planning import population, riley
from vcfast.planning.simulation import Studies

AUTO = Logistic(ridge="auto")


def cohort(rows, columns=8, strength=1.5, bias=-1.5, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns))
    odds = bias + strength * X[:, :4].sum(axis=1) / 2
    return X, (odds + random.logistic(size=rows) > 0).astype(int)


def frame(X, y, **columns):
    return pd.DataFrame(X).add_prefix("x").assign(y=y, **columns)


def plan(table, **options):
    return vcfast.plan(table, "logistic", **{"trials": 10, "n_jobs": 1, **options})


def flat(text):
    return " ".join(str(text).split())


def share_near_the_best(table, n, within=0.02):
    """Measure on real labels the share of samples of n rows that come near the best AUC."""
    curve = vcfast.sweep(table, AUTO, [int(n), 20_000], 60, metrics="auc", n_jobs=1)
    small, large = curve.values("auc").T
    return np.mean(large - small <= within)


def assert_within_a_factor_of_2(n, table):
    assert share_near_the_best(table, n / 2) < 0.8 < share_near_the_best(table, 2 * n)


@settings(max_examples=15)
@given(st.integers(1, 8), st.floats(0.02, 0.9), st.floats(0.56, 0.98))
def test_an_assumed_population_has_its_figures(parameters, share, auc):
    world = population.assumed(parameters, np.array([1 - share, share]), auc)
    chances = world.truth[:, 1]
    labels, mass = np.repeat([0, 1], len(chances)), np.append(1 - chances, chances)
    assert roc_auc_score(labels, np.tile(chances, 2), sample_weight=mass) == pytest.approx(
        auc, abs=1e-3
    )
    assert (world.auc, chances.mean()) == pytest.approx((auc, share), abs=1e-3)


def test_another_prevalence_keeps_the_rows_within_each_class():
    X, y = cohort(300, bias=0)
    scores = np.column_stack([0 * y, X[:, 0]])
    worlds = [
        population.like_pilot(X, y, scores, None, np.array([1 - share, share]), 0.8)
        for share in (y.mean(), 0.05)
    ]
    assert [world.auc for world in worlds] == pytest.approx([0.8, 0.8], abs=1e-3)
    assert worlds[1].class_shares[1] == pytest.approx(0.05, abs=1e-3)


def test_a_size_is_where_the_misses_last_fall_to_the_tolerance():
    sizes = [100, 200, 400, 800]
    falling = Studies(sizes, [np.full(5, 6 / n) for n in sizes], [])
    assert falling.size_for_auc(0.02, 0.8) == pytest.approx(300)
    assert falling.size_for_auc(0.002, 0.8) == pytest.approx(3000)
    assert falling.size_for_auc(0.0001, 0.8) is falling.size_for_slope(0.1, 0.8) is None
    dipping = Studies(sizes, [np.full(5, miss) for miss in (0.01, 0.01, 0.04, 0.01)], [])
    assert dipping.size_for_auc(0.02, 0.8) == pytest.approx(400 * 2**0.5)


@pytest.mark.slow
def test_the_rows_are_enough_in_the_world_that_the_pilot_came_from():
    found = plan(Table(*cohort(400))).to_dict()
    world = Table(*cohort(60_000, seed=1), test_size=10_000)
    assert_within_a_factor_of_2(found["enough"]["n"], world)
    for name in ("enough", "calibrated", "validation", "riley"):
        n, low, high = found[name].values()
        assert low < n < high and n == float(f"{n:.2g}")


@pytest.mark.slow
def test_a_case_control_pilot_gives_the_rows_of_a_cohort():
    X, y = cohort(80_000, bias=-3.9)
    rows = np.append(np.flatnonzero(y)[:200], np.flatnonzero(1 - y)[:200])
    pilot = Table(X[rows], y[rows], sampling="stratified")
    answer, as_it_is = plan(pilot, prevalence=y.mean(), target=0.75), plan(pilot)
    assert_within_a_factor_of_2(answer.to_dict()["enough"]["n"], Table(X, y, test_size=20_000))
    assert answer.to_dict()["enough"]["n"] > 3 * as_it_is.to_dict()["enough"]["n"]
    needed = answer.to_dict()["learners"]["logistic"]["needed"]
    assert (needed["n"], needed["high"], needed["outlook"]) == (None, None, "likely")
    assert "prevalence=" in flat(as_it_is)


@pytest.mark.slow
def test_many_classes_get_a_number_too():
    def table(rows, **options):
        random = np.random.default_rng(rows)
        X = random.normal(size=(rows, 6))
        return Table(X, np.argmax(X[:, :3] + random.gumbel(size=(rows, 3)), axis=1), **options)

    found = plan(table(300)).to_dict()
    assert_within_a_factor_of_2(found["enough"]["n"], table(30_000, test_size=5000))
    assert found["calibrated"] is found["validation"] is found["riley"] is None


@pytest.mark.slow
def test_visits_that_repeat_a_patient_are_worth_one_row():
    X, y = cohort(200)
    visits = np.repeat(np.arange(200), 5)
    noise = np.random.default_rng(0).normal(0, 0.05, (1000, 8))
    once = plan(Table(X, y)).to_dict()
    often = plan(Table(X[visits] + noise, y[visits], groups=visits, sampling="groups")).to_dict()
    for name in ("enough", "validation"):
        assert 3 < often[name]["n"] / once[name]["n"] < 8
    assert often["riley"] is None


@pytest.mark.slow
def test_assumed_figures_give_the_rows_of_their_world():
    X, y = cohort(60_000)
    auc = roc_auc_score(y, X[:, :4].sum(axis=1))
    found = vcfast.plan(parameters=8, prevalence=y.mean(), auc=auc).to_dict()
    world = Table(X, y, test_size=10_000)
    assert share_near_the_best(world, found["enough"]["n"]) == pytest.approx(0.8, abs=0.15)
    curve = vcfast.sweep(
        world, AUTO, [found["calibrated"]["n"]], 100, metrics="calibration_slope", n_jobs=1
    )
    assert np.mean(abs(curve.values("calibration_slope") - 1) < 0.1) == pytest.approx(0.8, abs=0.15)


@pytest.mark.slow
def test_a_stricter_question_takes_more_rows():
    def rows(**options):
        asked = {"parameters": 5, "prevalence": 0.3, "auc": 0.75, **options}
        return vcfast.plan(**asked).to_dict()["enough"]["n"]

    usual = rows()
    assert rows(within=0.01) == pytest.approx(2 * usual, rel=0.25)
    assert rows(assurance=0.5) < usual < rows(assurance=0.95)
    assert rows(prevalence=0.001) == pytest.approx(10 * rows(prevalence=0.01), rel=0.1)


@pytest.mark.slow
def test_rileys_number_from_small_pilots_is_not_biased():
    X, y = cohort(200_000, 15)
    chances = special.expit(-1.5 + 0.75 * X[:, :4].sum(axis=1))
    r2 = riley.cox_snell(-np.mean(np.log(np.where(y, chances, 1 - chances))), y.mean())
    truth = max(riley.criteria(r2, 15, y.mean()))
    sizes = [
        plan(Table(X[i : i + 200], y[i : i + 200]), within=0.2).to_dict()["riley"]
        for i in range(0, 2200, 200)
    ]
    assert np.median([size["n"] for size in sizes]) == pytest.approx(truth, rel=0.25)
    assert sum(size["low"] <= truth <= (size["high"] or np.inf) for size in sizes) >= 9


@pytest.mark.parametrize(("auc", "share"), [(0.7, 0.5), (0.85, 0.15)])
def test_a_validation_gives_the_auc_to_its_margin(auc, share):
    n, random = round(riley.validation(auc, share)), np.random.default_rng(0)
    events, apart = round(n * share), np.sqrt(2) * special.ndtri(auc)
    aucs = [
        np.mean(apart + random.normal(size=(events, 1)) > random.normal(size=n - events))
        for _ in range(500)
    ]
    assert 1.96 * np.std(aucs) == pytest.approx(0.05, rel=0.12)


def test_few_events_widen_the_range():
    many, few = (
        plan(Table(*cohort(150, 4, bias=bias)), within=0.1).to_dict()["enough"] for bias in (0, -3)
    )
    assert few["high"] / few["low"] > 1.5 * many["high"] / many["low"]


@pytest.mark.parametrize(
    ("table", "learner", "reason"),
    [
        (Table(*cohort(1000), time=np.arange(1000)), "logistic", "time order"),
        (Table(*cohort(200)), "forest", "only plain logistic"),
        (Table(*cohort(2000, 4, strength=0)), "logistic", "too little sign"),
        (Table(*cohort(40, 60, bias=0)), "logistic", "as many rows as"),
        (Table(cohort(90)[0], np.arange(90) % 30 == 0), "logistic", "this has 3"),
    ],
)
def test_where_the_simulation_does_not_hold_the_gain_leads(table, learner, reason):
    answer = vcfast.plan(table, learner, metric="error", trials=4, n_jobs=1)
    found = answer.to_dict()
    assert found["enough"] is found["calibrated"] is None and reason in flat(answer)
    assert str(answer).split("\n\n")[1].startswith("Doubling")
    assert found["doubling"][learner]["n"] == 2 * found["learners"][learner]["now"]["n"]


def test_a_goal_that_guessing_meets_gets_no_count():
    found = vcfast.plan(parameters=10, prevalence=0.2, auc=0.55, within=0.05).to_dict()
    assert found["enough"] is None and "guessing" in found["simulation"]["reason"]


@pytest.mark.slow
def test_a_target_looks_reachable_only_below_the_auc_with_ample_data():
    table = Table(*cohort(200, 12))
    ample = plan(table, metric="auc").to_dict()["simulation"]["auc"]["value"]
    answers = [plan(table, metric="auc", target=ample + step).to_dict() for step in (-0.002, 0.002)]
    outlooks = [answer["learners"]["logistic"]["needed"]["outlook"] for answer in answers]
    assert outlooks == ["likely", "unlikely"]


@pytest.mark.slow
def test_a_forest_that_is_clearly_ahead_gets_no_count():
    X, _ = cohort(400, 4)
    y = X[:, 0] + 3 * X[:, 1] ** 2 > 2
    answer = vcfast.plan(Table(X, y), trials=10, n_jobs=1)
    assert answer.to_dict()["best"] == "forest" and "for the logistic model" in flat(answer)
    assert "for the logistic model" not in flat(vcfast.plan(Table(*cohort(400)), trials=10))


@pytest.mark.slow
def test_a_signal_in_a_text_column_is_not_called_unreachable():
    X, y = cohort(600, 4, strength=0.8, bias=0)
    notes = [f"visit {i} found the patient {'ill' if ill else 'well'}" for i, ill in enumerate(y)]
    asked = {"label": "y", "metric": "auc", "target": 0.97, "within": 0.1}
    without, answer = plan(frame(X, y), **asked), plan(frame(X, y, notes=notes), **asked)
    statuses = [
        one.to_dict()["learners"]["logistic"]["needed"]["status"] for one in (without, answer)
    ]
    assert statuses == ["unreachable", "cannot tell"]
    assert "'notes'" in flat(answer).split("are enough")[1].split("For an AUC")[0]


@pytest.mark.slow
@pytest.mark.parametrize(("positive", "share"), [("PD", 0.7), ("control", 0.3), (None, None)])
def test_the_event_is_the_positive_class(positive, share, tmp_path, undrawn):
    X, _ = cohort(100, 2)
    y = np.where(X[:, 0] > np.sort(X[:, 0])[29], "PD", "control")
    answer = plan(frame(X, y), label="y", within=0.1, **{"positive": positive} if positive else {})
    page = answer.report(tmp_path / "plan.html").read_text("utf-8")
    if positive:
        assert f"{100 * share:.0f} rows had the event (y = {positive})" in page
    else:
        assert "30 rows were of the rarer class" in page and "event" not in flat(answer)


@pytest.mark.slow
def test_a_calibration_slope_is_met_by_samples_and_not_by_their_median():
    answer = plan(Table(*cohort(600, 10)), metric="calibration_slope", target=0.9)
    n = answer.to_dict()["learners"]["logistic"]["needed"]["n"]
    world = Table(*cohort(60_000, 10, seed=1), test_size=20_000)
    curve = vcfast.sweep(world, AUTO, [n // 3, 3 * n], 80, metrics="calibration_slope", n_jobs=1)
    fewer, more = np.mean(abs(curve.values("calibration_slope") - 1) <= 0.1, axis=0)
    assert fewer < 0.5 < more


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": 0.85}, "needs its metric"),
        ({"within": 0}, "within"),
        ({"assurance": 1}, "assurance"),
        ({"prevalence": 20}, "prevalence"),
        ({"prevalence": 0.1, "metric": "error"}, "changes with the prevalence"),
        ({"prevalence": 0.1, "at": 500}, "either at or prevalence"),
        ({"auc": 0.8}, "stand in for a pilot"),
        ({"table": Table(cohort(90)[0], ["a", "b"] * 45), "prevalence": 0.1}, "which class"),
        ({"table": Table(cohort(90)[0], ["no", "yes", "yes"] * 30), "prevalence": 0.1}, "which"),
        ({"table": Table(cohort(90)[0], [0, 1, 2] * 30), "prevalence": 0.1}, "two classes"),
        ({"table": None, "parameters": 5, "auc": 0.8}, "prevalence="),
        ({"table": None, "parameters": 0, "auc": 0.8, "prevalence": 0.1}, "parameters"),
        ({"table": None, "parameters": 5, "auc": 0.5, "prevalence": 0.1}, "auc"),
        ({"table": None, "parameters": 5, "auc": 0.8, "prevalence": 0.1, "label": "y"}, "label"),
        ({"table": None, "parameters": 5, "auc": 0.8, "prevalence": 0.1, "target": 0.7}, "within"),
    ],
)
def test_an_unclear_question_is_refused_before_any_fit(options, message, ran):
    with pytest.raises(ValueError, match=message):
        vcfast.plan(**{"table": Table(*cohort(100, bias=0)), **options})
    assert ran == []


@pytest.mark.slow
def test_the_command_plans_from_assumed_figures_as_python_does(cli):
    def stored():
        return json.loads(Path("run/answer.json").read_text())

    line = "plan --parameters 4 --prevalence 30% --auc 0.8 --out run"
    output, asked = cli(line), {"parameters": 4, "prevalence": 0.3, "auc": 0.8}
    assert stored() == vcfast.plan(**asked).to_dict()
    assert output.startswith(f"About {stored()['enough']['n']:,} rows")
    cli(f"{line} --resume --within 0.01")
    Path("run/answer.json").unlink()
    cli("report run")
    assert stored() == vcfast.plan(**asked, within=0.01).to_dict()


def test_each_cell_of_the_page_holds_one_figure(tmp_path, undrawn):
    page = plan(Table(*cohort(200, 4)), within=0.1).report(tmp_path / "plan.html")
    tables = re.findall(r"<table.*?</table>", page.read_text("utf-8"), re.DOTALL)[:3]
    cells = re.findall(r"<td.*?>(.*?)</td>", "".join(tables))
    assert len(cells) > 50
    assert max(len(re.findall(r"\d[\d,.]*", cell)) for cell in cells) == 1
