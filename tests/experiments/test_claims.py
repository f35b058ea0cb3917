"""The yardsticks by which claims are judged."""

import numpy as np
import pytest
from chapters import NO, UNSURE, YES
from records import (
    made_up,
)

from vcfast.experiments import claims
from vcfast.report.page import all_of, verdict


def test_a_failure_outweighs_all_else():
    assert [verdict(holds, fails) for holds in (0, 1) for fails in (0, 1)] == [UNSURE, NO, YES, NO]
    parts = [YES, YES], [YES, UNSURE], [YES, NO], [UNSURE, NO], []
    assert [all_of(verdicts) for verdicts in parts] == [YES, UNSURE, NO, NO, UNSURE]


def test_the_ratio_to_no_error_is_infinite():
    assert claims.ratios(0.5, np.array([0.25, 0])).tolist() == [2, np.inf]


@pytest.mark.parametrize(("trials", "worst"), [(7, [6]), (79, [39]), (100, [39, 79])])
def test_the_worst_trial_is_taken_from_each_full_set_of_40(trials, worst):
    curve = made_up(np.arange(trials)[:, None] / 100, [10], trials=trials)
    assert claims.worst_trials(curve)[:, 0] * 100 == pytest.approx(worst)
