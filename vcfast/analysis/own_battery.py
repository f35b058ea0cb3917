"""The cases on which an audit tries a user's own learner: the battery's kinds of problem.

The learner's kind sets the trials. In one dimension class 1 always lies above a threshold, so that
a class of such thresholds holds the target.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from vcfast._utils.types import Flags
from vcfast.analysis.battery import Case, Series, coins, far_point, line, nearly_fair, rare_points
from vcfast.learners import Learner
from vcfast.learners.rule import LearningRule
from vcfast.problems import Gaussian, Problem, UnitCube
from vcfast.problems.box import UnitBox
from vcfast.problems.finite import Finite
from vcfast.problems.two_gaussians import TwoGaussians
from vcfast.theory import Fact

_DIMENSIONS = (1, 2, 10)
_TEST_POINTS = 2000
_SIZES = (10, 100, 1000)
#: A problem's name, the problem, its sizes, and whether it is one of a series along n.
_Setting = tuple[str, Problem, Sequence[int], bool]


def own_battery(learner: Learner) -> list[Case]:
    """Return the problems that a learner may take, with the trials that it can afford."""
    concepts = getattr(learner, "concepts", None)
    if isinstance(concepts, np.ndarray):
        settings = list(_of_concepts(concepts))
    else:
        settings = [one for d in _dimensions(learner) for one in (*_clean(d), *_noisy(d))]
    cases = []
    for name, problem, sizes, is_series in settings:
        # Those that insist on separable labels would run to their caps, or fail.
        insists = Fact.CONSISTENT in learner.theory(learner.n_features(problem.d)).facts
        if insists and not learner.user_functions and _has_noise(problem):
            continue
        trials = _trials(learner, problem, sizes[-1])
        cases.append(
            Case(
                name, problem, learner, sizes, trials, Series(name, "with n") if is_series else None
            )
        )
    return cases


def _dimensions(learner: Learner) -> list[int]:
    """Return the numbers of inputs to try. A rule's stated VC dimension h allows h - 1 at most."""
    h = learner.theory(1).vc_dim if isinstance(learner, LearningRule) else None
    if h is None:
        return list(_DIMENSIONS)
    return sorted({1, *(d for d in (2, min(h - 1, 100)) if 1 <= d < h)})


def _has_noise(problem: Problem) -> bool:
    return bool(problem.bayes_error) or getattr(problem, "chances", None) is not None


def _trials(learner: Learner, problem: Problem, n: int) -> int:
    theory = learner.theory(learner.n_features(problem.d))
    if learner.needs.counts:
        return 1000
    is_quick = not learner.needs.gil and (
        theory.is_halfspace or theory.is_box or learner.needs.population
    )
    most = 2000 if is_quick else 200 if isinstance(learner, LearningRule) else 20
    return int(np.clip(most * 1000 // (n * problem.d**2), 20, most))


def _clean(d: int) -> Iterator[_Setting]:
    box = UnitBox(np.zeros(d), np.ones(d), test_size=_TEST_POINTS)
    yield f"a halfspace in [0, 1]^{d}", UnitCube(d, test_size=_TEST_POINTS), _SIZES, False
    yield f"class 1 on all of [0, 1]^{d}", box, _SIZES, False
    if d == 1:
        yield "a threshold with a far point", far_point(), _SIZES, False
    else:
        gaussian = Gaussian(d, test_size=_TEST_POINTS)
        yield f"a random halfspace of Gaussian inputs, d = {d}", gaussian, _SIZES, False
    rare = rare_points(d + 1, 100, np.arange(d + 1) > 0)
    yield f"{d + 1} points, all but one rare", rare, (50, 100, 200, 400), False


def _noisy(d: int) -> Iterator[_Setting]:
    cube = UnitCube(d, noise=0.1, test_size=_TEST_POINTS)
    yield f"a halfspace in [0, 1]^{d}, 10% noise", cube, _SIZES, False
    yield f"two Gaussians, d = {d}", TwoGaussians(d, 2, test_size=_TEST_POINTS), _SIZES, False
    scattered = np.random.default_rng(d).random((1000, d))
    flips = Finite(scattered, probabilities=np.full(1000, 0.5))
    yield f"coin flips on 1,000 points, d = {d}", flips, _SIZES, False
    if d == 1:
        for n in (100, 1000, 10_000):
            yield "nearly fair coins on 2 points", coins(1 - nearly_fair(2, n)), (n,), True


def _of_concepts(concepts: Flags) -> Iterator[_Setting]:
    """Yield even points that the first, a middle and the last concept label, and then coins."""
    rows = concepts.shape[1]
    sizes = sorted({max(1, rows // 4), rows, 3 * rows, 8 * rows})
    for c in sorted({0, len(concepts) // 2, len(concepts) - 1}):
        yield (
            f"equally likely points, labelled by concept {c}",
            Finite(line(rows), concepts[c]),
            sizes,
            False,
        )
    for n in (100, 10_000, 1_000_000):
        yield "coin flips on equally likely points", coins(np.full(rows, 0.5)), (n,), True
        yield "nearly fair coins on equally likely points", coins(nearly_fair(rows, n)), (n,), True
