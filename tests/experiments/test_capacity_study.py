"""The finding on a VC dimension, from made-up records."""

import numpy as np
import pytest
from chapters import chapter_of
from records import (
    assert_lines,
    drawn,
    edges,
    made_up,
)

from vcfast.bounds import average_case

ESTIMATE = {"value": 40, "low": 35, "high": 48, "sizes": [20, 400], "deviations": [0.9, 0.3]}


@pytest.mark.parametrize(("weights", "said"), [(45, " The learner has 45 weights."), (None, "")])
def test_the_estimated_capacity(weights, said):
    chapter = chapter_of("capacity", {"a": made_up(0.1)}, estimate=ESTIMATE, weights=weights)
    (found,) = chapter.findings
    assert found.verdict == "estimated"
    assert f"about 40 (95% interval: 35 to 48).{said} It is an estimate" in found.evidence


def test_the_figure_of_the_capacity():
    chapter = chapter_of("capacity", {"a": made_up(0.1)}, estimate=ESTIMATE, weights=0)
    fit, (curve,) = chapter.findings[0].picture, chapter.pictures
    ax, n, law = drawn(fit), np.geomspace(20, 400, 200), average_case.coin_flip_deviation
    expected = {
        "measured": ([20, 400], [0.9, 0.3]),
        "the law for VC dimension 40": (n, law(n / 40)),
    }
    assert_lines(ax, expected)
    np.testing.assert_allclose(edges(ax.collections[0]), [n, law(n / 35), law(n / 48)])
    assert curve.name == "a"
