"""Cohn and Tesauro's tasks, and each outcome of their chapter on made-up records."""

import numpy as np
import pytest
from records import drawn, made_up, run_of

import vcfast
from vcfast.experiments import majority

SIZES = np.arange(200, 1001, 100)
EXPONENTIAL, ONE_OVER_N = 0.2 * np.exp(-SIZES / 200), 20 / SIZES


def curve(means, vc_dim=50):
    errors = means * np.random.default_rng(0).gamma(100, 0.01, (40, len(SIZES)))
    return made_up(errors, SIZES, vc_dim=vc_dim)


def chapter_of(task, record):
    (found,) = majority.Majority.chapters(run_of({"a": record}), {"tasks": {"a": task}})
    return found


@pytest.mark.parametrize(
    ("sample", "rule"),
    [
        (majority.majority, lambda x: list(x).count(1) > 25),
        (majority.threshold, lambda x: x.mean() > 0.5),
        (majority.majority_xor, lambda x: (list(x[:25]).count(1) >= 13) ^ bool(x[25])),
        (majority.threshold_xor, lambda x: (x[:25].mean() > 0.5) ^ bool(x[25])),
    ],
)
def test_the_tasks_have_the_papers_labels(sample, rule, rng):
    X, y = sample(rng, 500)
    assert y.tolist() == list(map(rule, X)) and 0.35 < y.mean() < 0.6


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "means", "expected"),
    [
        ("majority", EXPONENTIAL, "supported"),
        ("majority", ONE_OVER_N, "contradicted"),
        ("majority-xor", ONE_OVER_N, "cannot tell"),  # our weight decay may be the cause
        ("majority", 0.01 + 0 * SIZES, "cannot tell"),
        ("threshold-xor", ONE_OVER_N, "supported"),
        ("threshold", EXPONENTIAL, "contradicted"),
        ("threshold", 4000 / SIZES**2, "cannot tell"),
    ],
)
def test_each_task_is_judged_by_its_own_law(task, means, expected):
    assert chapter_of(task, curve(means)).findings[0].verdict == expected


@pytest.mark.parametrize(
    ("vc_dim", "expected"), [(22, "supported"), (20, "cannot tell"), (18, "contradicted")]
)
def test_the_curves_are_set_beside_h_over_n(vc_dim, expected):
    record = made_up(ONE_OVER_N, SIZES, swing=0.001, vc_dim=vc_dim)
    assert chapter_of("threshold", record).findings[1].verdict == expected


def test_fits_that_did_not_converge_are_counted_and_left_out():
    record = curve(EXPONENTIAL)
    record.columns["error"][:4] = 0.4
    record.columns["mistakes"][:3], record.columns["unfinished"][3] = 1, True
    found = chapter_of("majority-xor", record)
    assert found.findings[0].verdict == "supported"
    assert "36 of 360 fits did not converge" in found.findings[0].evidence
    converged, everything, _ = (line.get_ydata() for line in drawn(found.findings[0].picture).lines)
    np.testing.assert_allclose(converged, record.errors[4:].mean(axis=0))
    np.testing.assert_allclose(everything, record.errors.mean(axis=0))


@pytest.mark.slow
def test_the_command_tells_the_two_linear_tasks_apart(cli):
    cli("majority --task majority,threshold --trials 30 --jobs 1 --out run")
    kinds = [vcfast.load(f"run/curves/{t}-svm.npz").decay().kind for t in ("majority", "threshold")]
    assert kinds == ["exponential", "power"]
