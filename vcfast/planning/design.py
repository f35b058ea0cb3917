"""Decide what to measure on a table: the columns, the split, the sizes and the trials."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from vcfast._utils import checks, words
from vcfast.leakage.giveaways import giveaways
from vcfast.learners import Learner
from vcfast.learners.logistic import Logistic
from vcfast.learners.trees import Trees
from vcfast.metrics.catalogue import as_metrics
from vcfast.planning.pilot import Pilot, pilot_of, read_pilot
from vcfast.planning.question import Asked, Question, ask, ask_without_pilot, has_untested_class
from vcfast.planning.split import Split, SplitOptions, described, find_split, within_sites
from vcfast.problems import Table
from vcfast.problems.finite import Finite
from vcfast.reading import kinds
from vcfast.reading.remarks import OptionFormat, keyword
from vcfast.reading.roles import Options, split
from vcfast.sweeps import SweepOptions
from vcfast.sweeps.options import affordable_trials, largest_size

#: The table's sampling error sets the range; stopping at this many trials widens it by 2%.
_MOST_TRIALS = 80
#: The limit for a scikit-learn estimator, which widens the range by 7%.
_MOST_SLOW_TRIALS = 20
_FEWEST_TRIALS = 6
#: An estimator's work is counted as a forest's: rows × √(features × classes / 2). Beyond this much,
#: its trials fall as the root of the work, so that a large table still gets a few.
_SMALL_WORK = 2800
_SMALLEST_SIZE = 16
#: Rows with a missing value in a detected group column are left out, up to this share of all rows.
_MOST_BLANKS = 0.2
#: The length of the period after a table in time order, as a share of the table's.
_NEXT_PERIOD = 1 / 3
#: The kinds of column whose loss costs a model nothing.
_WITHOUT_SIGNAL = (kinds.CONSTANT, kinds.IDENTIFIERS)
#: The fields of `Request` that apply to a `Table`, which has settled the rest.
_TABLE_FIELDS = {"group", "time", "independent", "keep", *(field.name for field in fields(Asked))}


@dataclass(frozen=True, kw_only=True)
class Request(Options, Asked):
    """The options for reading a table and planning from it, shared by the commands and `plan`."""

    label: Any = None
    time: Any = None
    independent: bool = False
    sampling: str | None = None
    test_size: float | None = None
    scale: str = "auto"

    def given(self) -> set[str]:
        """Return the names of the options that are set."""
        return {
            field.name
            for field in fields(self)
            if (value := getattr(self, field.name)) is not field.default
            and not (isinstance(value, str | list) and value in (field.default, []))
        }


class Design(NamedTuple):
    """A table with its split, the sizes to train on, and what was asked and assumed."""

    table: Table | Finite
    sizes: list[int]
    question: Question


def design(
    source: Any, request: Request, spell: OptionFormat = keyword, for_estimator: bool = False
) -> Design:
    """Return the design for a path, a frame or a `Table`: its columns, split and sizes.

    `spell` formats the options that the messages suggest.
    """
    pilot = _pilot(source, request, spell, for_estimator)
    if not pilot.inputs and pilot.unused:
        unused = "; ".join(kinds.left_out(pilot.unused, {}, spell))
        raise ValueError(f"no column is left to learn from: {unused}")
    table, inputs = pilot.table, pilot.inputs
    rows = table.rearranged(pilot.select(inputs), None, None, None)
    if request.sampling == "population":
        question = _question(pilot, rows, inputs, request, spell)
        population = Finite(
            rows.inputs, rows.original_labels, positive=rows.positive, scale=rows.scale
        )
        lines = [
            "no rows are held out, so the errors count those that a fit has seen: they test the "
            "theory, and do not tell how it does on new rows"
        ]
        summary = {"by": None, "column": None, "lines": lines, "leak": None}
        return Design(population, sizes(population), replace(question, split=summary))

    group = request.group if table is source else None  # the reader has read any other
    split_options = SplitOptions(group, request.time, request.independent, spell)
    found = find_split(pilot, split_options, rows.first_duplicates)
    is_found_key = found.by == "groups" and found.is_key and not found.is_given
    if (
        is_found_key
        and table is not source
        and 0 < found.blanks <= _MOST_BLANKS * len(table.labels)
    ):
        # A row of an unknown group may be any test group's, so it goes, as with a given group.
        pilot = _pilot(source, replace(request, group=[found.column]), spell, for_estimator)
        table, inputs = pilot.table, pilot.inputs
        found = found._replace(groups=table.groups, blanks=0)
    found = within_sites(found, pilot)
    keys = {found.column if found.is_key else "", *(pilot.name_of(one) for one in split(group))}
    keys -= set(map(pilot.name_of, split(request.keep)))
    inputs = [name for name in inputs if name not in keys] or inputs
    sampling = table.chosen_sampling or _sampling(pilot, found.by)
    table = table.rearranged(pilot.select(inputs), sampling, found.groups, found.time)
    table.future_share = _NEXT_PERIOD if found.looks_ahead else None
    question = _question(pilot, table, inputs, request, spell, found)
    summary = described(found, table, question.metric, spell)
    return Design(table, sizes(table), replace(question, split=summary))


def assumed_question(
    request: Request, options: SweepOptions, has_learners: bool, spell: OptionFormat = keyword
) -> Question:
    """Return the question of a plan without a pilot, and refuse the options that need one."""
    question = ask_without_pilot(request, spell)
    needless = sorted(request.given() - {field.name for field in fields(Asked)})
    needless += [name for name in ("sizes", "trials") if getattr(options, name) is not None]
    if needless := needless + ["learners"] * has_learners:
        raise ValueError(f"there is no pilot table, so leave out the {words.listed(needless)}")
    return question


def _pilot(source: Any, request: Request, spell: OptionFormat, for_estimator: bool) -> Pilot:
    for name, kinds_of_name in (("group", str | int | list | tuple), ("time", str | int)):
        if not isinstance(getattr(request, name), kinds_of_name | None):
            raise ValueError(
                f"{name} takes a column's name, and not its values: give those to a Table"
            )
    if isinstance(source, Table):
        for name in sorted(request.given() - _TABLE_FIELDS):
            raise ValueError(f"{name} is for a frame or a path, and not for a Table")
        return pilot_of(source, split(request.keep), for_estimator)
    if request.label is None:
        raise ValueError(f"{spell('--label', 'COLUMN')} must name the column to predict")
    sampling, is_population = request.sampling, request.sampling == "population"
    if is_population and (request.group or request.time or request.test_size):
        raise ValueError(
            f"{spell('--sampling', 'population')} holds no rows out, so it takes no group, time "
            "or test size"
        )
    if sampling == "groups" and not request.group:
        needs = f"needs {spell('--group', 'COLUMN')}, which names each row's group"
        raise ValueError(f"{spell('--sampling', 'groups')} {needs}")
    table_options = {"test_size": request.test_size, "scale": request.scale}
    sampling = None if is_population else sampling
    return read_pilot(source, request.label, request, spell, sampling=sampling, **table_options)


def _sampling(pilot: Pilot, by: str) -> str | None:
    """Return the sampling that a study would use: by groups, or stratified where possible."""
    if by != "rows":
        return "groups" if by == "groups" else None
    if has_untested_class(pilot.table):
        pilot.assumed.append("rows are shuffled, since stratified test sets would lack a class")
        return "shuffle"
    return "stratified"


def _question(
    pilot: Pilot,
    table: Table,
    inputs: list[str],
    request: Request,
    spell: OptionFormat,
    found: Split | None = None,
) -> Question:
    """Return the checked question, with what was read and assumed about the table."""
    key, groups = found.column if found else None, table.groups
    leak = found and found.choice.leak
    if leak and leak.candidate.by == "groups" and len(leak.candidate.codes) == len(table.labels):
        groups = leak.candidate.codes  # so that a patient's age does not seem to settle the label
    question = ask(table, pilot.classes, pilot.has_positive, request, spell)
    unused = {name: kind for name, kind in pilot.unused.items() if name != key}
    examined = {name: pilot.cells[name] for name in inputs if name in pilot.cells}
    source = pilot.source and pilot.source | {
        "group": key if table.groups is not None and table.time is None else pilot.source["group"],
        "categorical": [name for name in pilot.source["categorical"] if name in examined],
        "filled": table.has_missing(),
    }
    return replace(
        question,
        columns=len(inputs) or table.d,
        inputs=inputs,
        assumed=[*kinds.left_out(unused, pilot.cells, spell), *pilot.assumed, *question.assumed],
        warnings=[*pilot.warnings, *giveaways(examined, table.labels, groups, spell)],
        source=source,
        unused={name: kind for name, kind in unused.items() if kind not in _WITHOUT_SIGNAL},
    )


def sizes(table: Table | Finite) -> list[int]:
    """Return training sizes that halve from the largest.

    The steps are finer among the large sizes, on which the extrapolation rests.
    """
    largest = largest_size(table)
    fine = largest / 2 ** np.arange(0, 3.5, 0.5)
    coarse = largest / 2.0 ** np.arange(4, 9)
    chosen = np.ceil([*fine, *coarse[coarse >= _SMALLEST_SIZE]])
    return list(np.unique(chosen).astype(int).tolist())


def sweep_options(
    table: Table | Finite, learners: Mapping[str, Learner], shared: SweepOptions
) -> dict[str, SweepOptions]:
    """Return each learner's options: its metrics, and its trials unless `shared` sets them.

    All learners get the same trials, and so the same samples, but an estimator may stop sooner.
    A logistic model of two classes also gets the log-loss, which is what it minimizes.
    """
    assert shared.sizes is not None
    largest, asked = int(checks.sizes(shared.sizes)[-1]), as_metrics(shared.metrics)
    trials, metrics = {}, dict.fromkeys(learners, asked)
    for name, learner in learners.items():
        inputs = table.d if learner.needs.raw_inputs else table.matrix.shape[1]
        trials[name] = _trials(learner, largest, learner.n_features(inputs), table)
        has_log_loss = any(metric.name == "log_loss" for metric in asked)
        if isinstance(learner, Logistic) and table.n_classes == 2 and not has_log_loss:
            metrics[name] = as_metrics([*asked, "log_loss"])
    built_in = [trials[name] for name, learner in learners.items() if not learner.needs.raw_inputs]
    most = min(built_in, default=_MOST_TRIALS)
    return {
        name: replace(
            shared,
            trials=min(trials[name], most) if shared.trials is None else shared.trials,
            metrics=metrics[name],
        )
        for name in learners
    }


def _trials(learner: Learner, rows: int, features: int, table: Table | Finite) -> int:
    """Return a number of trials that depends on the size of the work, and never on the clock."""
    if not isinstance(learner, Trees):
        features = min(features, rows)  # a wide table is solved in the span of its rows
    if learner.needs.raw_inputs:
        work = rows * np.sqrt(features * table.n_classes / 2)
        trials = int(_MOST_SLOW_TRIALS * min(1, _SMALL_WORK / work) ** 0.5)
    else:
        trials = min(_MOST_TRIALS, affordable_trials(learner, rows, features, table.n_classes))
    return max(_FEWEST_TRIALS, trials // 2 * 2)  # an even number keeps two cores busy
