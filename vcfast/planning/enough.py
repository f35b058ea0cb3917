"""The rows that are enough for logistic regression, from a pilot or from assumed figures.

A pilot's luck moves the level of its curve, so it cannot tell the size for a level. It can tell
when a logistic model nears its own best: a `Population` is fitted to it, and studies are simulated
there. The constants were set on the tuning tables of benchmarks/enough.py.
"""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import special

from vcfast._utils.types import Floats, Indices, Labels
from vcfast._utils.words import two_figures
from vcfast.backend import train_logistic
from vcfast.extrapolation.measured import Band, Measured, Z
from vcfast.learners import Learner
from vcfast.learners.logistic import Logistic
from vcfast.planning import population, riley
from vcfast.planning.population import Population
from vcfast.planning.question import Question
from vcfast.planning.simulation import SLOPE_TOLERANCE, quantiles, simulate
from vcfast.problems import Table
from vcfast.sweeps import Sweep, SweepOptions
from vcfast.sweeps.options import affordable_trials

_AUTO = Logistic(ridge="auto")
#: A pilot needs the first AUC to tell of its signal. A population has at most the second.
_LEAST_AUC, _MOST_AUC = 0.55, 0.9995
#: The trials that measure a pilot's held-out AUC: this share of a whole sweep's, within these.
_SHARE_OF_WORK, _FEWEST_TRIALS, _MOST_TRIALS = 0.05, 2, 30
#: No logistic model is quite true of a real table, which so takes this many times the rows.
_MISFIT = 1.2
#: A range runs from n / f to n f, for f = _RANGE (1 + _FEW_EVENTS / events).
_RANGE, _FEW_EVENTS = 2.0, 12
#: The range for the slope has that factor to this power.
_SLOPE_RANGE = 1.5
#: Without a pilot, that factor. Real inputs are correlated, and seldom normal.
_ASSUMED_RANGE = 2.5
#: A simulation needs a pilot with this many rows, or groups, of the rarest class.
_FEWEST_EVENTS = 4
#: Events that are rarer than this share are simulated at it.
_RAREST = 0.01
#: Beyond this many assumed parameters, the rows for the AUC are taken to grow in proportion. Those
#: for the slope do not, and are not given.
_MOST_SIMULATED = 50
#: A validation has at least this many events, since its formula takes the AUC as normal.
_VALIDATION_EVENTS = 10

#: A size as answer.json holds it: `n`, and its range from `low` to `high`.
Size = dict[str, Any]


@dataclass(frozen=True)
class Enough:
    """What a simulation found. A run stores it as JSON."""

    #: Why there is no `enough`; otherwise empty.
    reason: str = ""
    enough: Size | None = None
    calibrated: Size | None = None
    validation: Size | None = None
    riley: Size | None = None
    #: The size for a target of the calibration slope.
    for_slope: Size | None = None
    #: The learner's name and its parameters apart from the bias.
    learner: str = ""
    parameters: int = 0
    #: The AUC with ample data as its value, low and high; and Cox and Snell's R² at that value.
    auc: list[float] = field(default_factory=list)
    r2: float | None = None
    #: The simulated sizes as `n`, with the AUC's `mean` and the value that is `assured`.
    curve: dict[str, list[float]] = field(default_factory=dict)


def from_pilot(
    table: Table, learners: Mapping[str, Learner], question: Question, options: SweepOptions
) -> Enough:
    """Return the sizes for the first plain logistic model of the learners, or why it has none."""
    plain = (
        (name, one) for name, one in learners.items() if type(one) is Logistic and not one.basis
    )
    name, learner = next(plain, ("", None))
    if learner is None:
        return Enough(
            "only plain logistic regression gets one, and the built-in 'logistic' is not among the "
            "learners"
        )
    X, y, groups = table.prepare(learner).matrix, table.labels, table.groups
    events = question.groups_with_events or min(question.classes.values())
    parameters = int(np.count_nonzero(np.ptp(X, axis=0)))
    if reason := _obstacle(table, question, parameters, events):
        return Enough(reason)
    auc = _ample_auc(table, X, options)
    if np.isnan(auc.mean):
        return Enough("no test set has every class, so the pilot does not show its AUC")
    if auc.mean < _LEAST_AUC:
        return Enough(f"the pilot shows too little sign that {name} can beat guessing")

    # A light ridge keeps the directions that a larger study would find, and `auto` shrinks away.
    scores, shares = _scores(X, y, 1.0), np.bincount(y) / len(y)
    if question.is_balanced:
        shares = np.full(table.n_classes, 1 / table.n_classes)
    elif question.prevalence:
        is_event = [label == question.event for label in question.classes]
        shares = np.where(is_event, question.share, 1 - question.share)
    make = partial(population.like_pilot, X, y, scores, groups)
    factor = _RANGE * (1 + _FEW_EVENTS / events)
    simulated, times = _less_rare(shares) if groups is None else (shares, 1.0)
    world = make(simulated, min(auc.mean, _MOST_AUC))
    found = _simulated(world, learner, question, options, _MISFIT * times, factor)
    auc = Band(world.auc, min(auc.low, world.auc), max(auc.high, world.auc))
    found = replace(found, learner=name, parameters=parameters, auc=list(auc))
    if table.n_classes > 2 or found.reason:
        return found
    if groups is not None:  # Riley's criteria take rows as independent, so they are left out
        effect = _design_effect(scores[:, 1], y, groups)
        return replace(found, validation=_validation(auc, question.within, shares.min(), effect))
    return _with_formulas(found, partial(make, shares), question)


def from_figures(question: Question, options: SweepOptions) -> Enough:
    """Return the sizes for an assumed number of parameters, share of events and AUC."""
    auc, parameters = question.auc, question.columns
    assert auc is not None
    shares = np.array([1 - question.share, question.share])
    simulated, times = _less_rare(shares)
    world = population.assumed(min(parameters, _MOST_SIMULATED), simulated, auc)
    found = _simulated(
        world, _AUTO, question, options, times * parameters / world.d, _ASSUMED_RANGE
    )
    found = replace(found, learner="logistic", parameters=parameters, auc=[auc] * 3)
    if parameters > world.d:
        found = replace(found, calibrated=None)
    return _with_formulas(found, partial(population.assumed, 1, shares), question)


def _obstacle(table: Table, question: Question, parameters: int, events: int) -> str:
    """Return why the simulation is not known to hold for this pilot, or else ""."""
    if table.time is not None:
        return "the simulation does not hold for rows in time order, whose future differs"
    if question.groups and question.prevalence:
        return "the simulation takes either groups or another prevalence, and not both"
    if events < _FEWEST_EVENTS:
        unit = "groups with the rarest class" if question.groups else "rows of the rarest class"
        return f"it takes a pilot with {_FEWEST_EVENTS} {unit}, and this has {events}"
    if question.rows < parameters:
        return f"it takes a pilot with as many rows as the model has parameters, {parameters:,}"
    return ""


def _ample_auc(table: Table, X: Floats, options: SweepOptions) -> Band:
    """Return the AUC with ample data and its range; NaN if no test set has every class.

    A fit's AUC is about as far above that on its own rows as it is below on others.
    """
    largest = table.max_size or len(table.labels) - table.test_rows
    affordable = affordable_trials(_AUTO, largest, X.shape[1], table.n_classes)
    trials = int(np.clip(_SHARE_OF_WORK * affordable, _FEWEST_TRIALS, _MOST_TRIALS))
    given = SweepOptions(
        sizes=[largest], trials=trials, metrics="auc", seed=options.seed, n_jobs=options.n_jobs
    )
    with warnings.catch_warnings(action="ignore"):  # the plan's own curves have told of these
        measured = Measured(Sweep(table, _AUTO, given).run().record, "auc")
    if not measured.sizes.size:
        return Band(np.nan, np.nan, np.nan)
    held_out, chances = measured.now, special.softmax(_scores(X, table.labels, "auto"), axis=1)
    rise = max(population.auc_of(table.labels, chances) - held_out.mean, 0) / 2
    return Band(held_out.mean + rise, held_out.low, min(held_out.high + rise, 1))


def _scores(X: Floats, y: Labels, ridge: float | str) -> Floats:
    """Return a fit's scores of its own rows, with a column for each class."""
    weights = train_logistic(X, y, ridge).weights
    weights = np.array([0 * weights, weights]) if weights.ndim == 1 else weights
    return np.asarray(weights[:, 0] + X @ weights[:, 1:].T)


def _less_rare(shares: Floats) -> tuple[Floats, float]:
    """Return the classes' shares to simulate, and the real rows that each simulated one stands for.

    Where events are rare, only their number matters, and fewer other rows are quicker to fit.
    """
    if len(shares) > 2 or shares.min() >= _RAREST:
        return shares, 1.0
    return shares.clip(_RAREST, 1 - _RAREST), float(_RAREST / shares.min())


def _simulated(
    world: Population,
    learner: Logistic,
    question: Question,
    options: SweepOptions,
    times: float,
    factor: float,
) -> Enough:
    """Return the sizes that a population needs, each multiplied by `times` and given a range."""

    def ranged(n: float | None, power: float = 1) -> Size | None:
        wide = factor**power
        return None if n is None else _size(times * n, times * n / wide, times * n * wide)

    best, within, assurance = world.auc, question.within, question.assured
    if best - within <= 0.5:
        return Enough(f"guessing already comes within {within:g} of an AUC of {best:.2f}")
    studies = simulate(world, learner, within, assurance, options)
    if (enough := ranged(studies.size_for_auc(within, assurance))) is None:
        largest = two_figures(times * studies.sizes[-1])
        return Enough(f"it lies far beyond the {largest:,} rows that could be simulated")
    for_slope = None
    if question.metric == "calibration_slope" and question.target is not None:
        for_slope = studies.size_for_slope(abs(question.target - 1), question.assurance or 0.5)
    return Enough(
        enough=enough,
        calibrated=ranged(studies.size_for_slope(SLOPE_TOLERANCE, assurance), _SLOPE_RANGE),
        for_slope=ranged(for_slope, _SLOPE_RANGE),
        curve={
            "n": [times * n for n in studies.sizes],
            "mean": [best - float(trials.mean()) for trials in studies.shortfalls],
            "assured": (best - quantiles(studies.shortfalls, assurance)).tolist(),
        },
    )


def _with_formulas(
    found: Enough, make: Callable[[float], Population], question: Question
) -> Enough:
    """Add Riley's size and the validation's. `make` gives the population that has an AUC."""
    auc = Band(*found.auc)
    worlds = [make(min(one, _MOST_AUC)) for one in (auc.mean, auc.high, auc.low) if one > 0.51]
    share = float(worlds[0].class_shares.min())
    r2 = [riley.cox_snell(world.log_loss, share) for world in worlds]
    cases = [(one, share) for one in r2]
    if not (question.prevalence or question.is_balanced):  # then the share is an estimate too
        error = Z / np.sqrt(question.rows * share * (1 - share))
        cases += [
            (r2[0], end) for end in special.expit(special.logit(share) + np.r_[-error, error])
        ]
    rows = [max(riley.criteria(one, found.parameters, of_events)) for one, of_events in cases]
    size = _size(*rows) | ({"high": None} if len(r2) < 3 else {})  # as the AUC may be guessing's
    return replace(found, validation=_validation(auc, question.within, share), riley=size, r2=r2[0])


def _validation(auc: Band, within: float, share: float, design_effect: float = 1) -> Size:
    """Return the test rows for a model that falls so far short of an AUC."""
    reached = (max(one - within, 0.5) for one in (auc.mean, auc.high, auc.low))
    rows = (max(riley.validation(one, share), _VALIDATION_EVENTS / share) for one in reached)
    return _size(*(design_effect * n for n in rows))


def _size(n: float, *others: float) -> Size:
    """Return a size with the range that spans all."""
    sizes = {"n": n, "low": min(n, *others), "high": max(n, *others)}
    return {name: two_figures(size) for name, size in sizes.items()}


def _design_effect(scores: Floats, y: Labels, groups: Indices) -> float:
    """Return the factor by which groups raise an AUC's variance, from each row's influence on it.

    Obuchowski, "Nonparametric analysis of clustered ROC curve data".
    """
    influence = np.empty(len(y))
    for label, sign in enumerate((-1, 1)):
        own, others = scores[y == label], np.sort(scores[y != label])
        below = np.searchsorted(others, own) + np.searchsorted(others, own, side="right")
        influence[y == label] = sign * (below - below.mean())
    together, apart = np.sum(np.bincount(groups, influence) ** 2), np.sum(influence**2)
    return float(max(together / apart, 1)) if apart else 1.0
