"""The studies of a user's table: its curves beside the bounds, and the plan that they give."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from vcfast import exceptions
from vcfast._utils import checks, words
from vcfast._utils.words import percent
from vcfast.bounds import CATALOGUE, assumptions, calculator
from vcfast.curve import Curve
from vcfast.curve.comparison import Comparison
from vcfast.curve.record import Record
from vcfast.experiments.learners import as_named
from vcfast.experiments.study import CurveSpec, Notes, Setup, Study
from vcfast.learners import as_learner
from vcfast.planning import Answer, enough
from vcfast.planning.design import Request, assumed_question, design, sweep_options
from vcfast.planning.enough import Enough
from vcfast.planning.forecast import Forecast
from vcfast.planning.page import data_listing
from vcfast.planning.question import Question
from vcfast.planning.text import AnswerText, reading
from vcfast.problems import Table
from vcfast.reading.remarks import OptionFormat, keyword
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import MEASURED, Chapter, Finding, Listing, Report, Text
from vcfast.sweeps import SweepOptions

_NOT_SIMULATED = Enough("this run holds no simulation, which its command adds with --resume")


@dataclass(frozen=True, kw_only=True)
class TableStudy(Study):
    """A table's learning curves beside the bounds, with the examples that each asks for.

    Parameters
    ----------
    table : DataFrame or path
        The data, which are read and split as by `plan`.
    label : str or int
        The column to predict.
    learners : list, optional
        Names such as "logistic", vcfast learners or scikit-learn classifiers.
    target : float, optional
        The mean error that you want.
    keep_missing : bool
        Give an estimator NaN, and not the median.
    options : dict
        The keywords of `plan` that say how to read and split the table, such as `group`.
    spell : callable
        How messages write an option. The command sets it, so that they name flags.
    """

    table: Any = field(kw_only=False)
    label: Any
    learners: Any = "least-squares"
    target: float | None = None
    keep_missing: bool = False
    options: Mapping[str, Any] = field(default_factory=dict)
    #: Writes the options that a message advises: as keywords, or as a command's flags.
    spell: OptionFormat = field(default=keyword, repr=False)

    def setup(self, options: SweepOptions) -> Setup:
        """Return a curve of the error for each learner, all on the same samples."""
        setup = self._design(options, self._request(metric="error"), always_numbers=False)
        for message in setup.notes["question"]["warnings"]:
            exceptions.warn(message)
        curves = [replace(one, name=f"table-{one.name}", metrics=()) for one in setup.curves]
        return replace(setup, curves=curves, notes=setup.notes | {"paired": True})

    def _request(self, **asked: Any) -> Request:
        return Request(label=self.label, target=self.target, **{**self.options, **asked})

    def _design(self, options: SweepOptions, request: Request, always_numbers: bool) -> Setup:
        """Read and split the table, and choose each learner's sizes and trials, as for `plan`."""
        named = {one.name: one for one in as_named(self.learners)}
        table, sizes, question = design(self.table, request, self.spell)
        learners = {name: as_learner(one.learner) for name, one in named.items()}
        is_imputed = always_numbers or self.keep_missing or table.has_missing()
        filled = table.imputed() if is_imputed else table
        takes_missing = self.keep_missing and request.scale != "standard"
        shared = SweepOptions(
            sizes=sizes if options.sizes is None else options.sizes, metrics=question.metric
        )
        curves = []
        for name, learner_options in sweep_options(filled, learners, shared).items():
            title, needs = named[name].title, learners[name].needs
            if table.n_classes > 2 and needs.two_classes:
                raise ValueError(
                    f"{title} takes two classes, and the label has {table.n_classes:,}: use "
                    f"{self.spell('--learner', 'logistic')} or forest, or say which labels are "
                    f"class 1 with {self.spell('--positive', 'LABEL')}"
                )
            problem = table if needs.raw_inputs and takes_missing else filled
            assert learner_options.trials is not None
            spec = CurveSpec(
                name, title, problem, named[name].learner, sizes, learner_options.trials
            )
            metrics = checks.one_or_many(learner_options.metrics)
            curves.append(replace(spec, metrics=metrics, is_slow=needs.raw_inputs))
        notes = {"sha256": question.source.get("sha256"), "question": asdict(question)}
        return Setup(curves, notes, remarks=[reading(question), Text("")])

    @staticmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return a chapter for each learner; the first describes the split, the last the data."""
        question = replace(Question(**notes["question"]), at=[])
        found = [_chapter(run, name, question) for name in run.curves]
        split = " ".join(f"{words.capitalized(line)}." for line in question.split["lines"])
        data = data_listing(question)
        data = replace(data, rows=[*data.rows, *(["warning", text] for text in question.warnings)])
        found[0] = replace(found[0], introduction=f"{split} {found[0].introduction}".strip())
        found[-1] = replace(found[-1], listings=[*found[-1].listings, data])
        return found


class PlanStudy(TableStudy):
    """What `plan` measures and answers, as a study, so that its command can store and resume it."""

    def setup(self, options: SweepOptions) -> Setup:
        """Return a curve of the planned metric for each learner, and then the simulation."""
        if self.table is None:
            question = assumed_question(self._request(), options, bool(self.learners), self.spell)
            setup = Setup([], {"question": asdict(question)})
        else:
            setup = self._design(options, self._request(), always_numbers=True)

        def simulate(_: Mapping[str, Record]) -> Notes:
            question = Question(**setup.notes["question"])
            if not setup.curves:
                return {"enough": asdict(enough.from_figures(question, options))}
            table, learners = setup.curves[0].problem, {c.name: c.learner for c in setup.curves}
            assert isinstance(table, Table)
            return {"enough": asdict(enough.from_pilot(table, learners, question, options))}

        # A resumed run may ask another question, to which a stored simulation is no answer.
        return replace(setup, notes=setup.notes | {"enough": None}, follow_ups=[simulate])

    @classmethod
    def make_report(
        cls, curves: Mapping[str, Record], titles: Mapping[str, str], notes: Notes, delta: float
    ) -> Report:
        """Return the report that answers the planning question stored in the notes."""
        comparison = Comparison({name: Curve(record) for name, record in curves.items()})
        found = Enough(**notes["enough"]) if notes.get("enough") else _NOT_SIMULATED
        return Answer(Question(**notes["question"]), comparison, found).as_report(delta)


def _chapter(run: CurveSet, name: str, question: Question) -> Chapter:
    curve, source, target = run.curves[name], question.source, question.target
    forecast = Forecast(name.removeprefix("table-"), curve, question)
    asked, status, listings = "What error does it reach?", MEASURED, []
    if target is not None and forecast.needed:
        asked = f"How many examples bring the error down to {percent(target)}?"
        status = forecast.needed.status
        listings = [_demands(run, name, target, forecast)] if curve.theory.vc_dim else []
    introduction = (
        f"Predicting {source['label']} from {question.columns:,} columns of {question.rows:,} rows."
    )
    if run.has_bounds and not curve.theory.vc_dim:
        introduction += " The VC dimension is unknown, so the bounds that need it are left out."
    table, text = source.get("file", "the table"), AnswerText(question, [forecast], Enough())
    return Chapter(
        table if len(run.curves) == 1 else f"{run.titles[name]} on {table}",
        introduction,
        [Finding(asked, status, text.in_short(), run.picture(name))],
        [],
        listings,
    )


def _demands(run: CurveSet, name: str, target: float, forecast: Forecast) -> Listing:
    curve, last, needed = run.curves[name], run.gaps[name].last, forecast.needed
    assert needed is not None
    rate = run.summaries[name]["train_error"].iloc[-1]
    measured = needed.status if needed.n is None else f"{needed.n:,}"
    rows = [["This measurement", "mean", measured, "" if needed.n is None else needed.status]]
    upper = [CATALOGUE[bound] for bound, row in last.items() if row["side"] == "upper"]
    upper = [bound for bound in upper if not (rate and bound.is_noise_free)]
    for bound, n in calculator.sample_sizes(
        upper,
        target,
        vc_dim=curve.theory.vc_dim,
        delta=run.delta,
        train_error=rate,
        compression_size=None,
        max_compression_size=curve.theory.max_compression_size,
    ):
        of = "mean" if bound.statistic == "mean" else words.percentile(run.delta)
        caveat = assumptions.printed(last[bound.name]["caveat"])
        rows.append([bound.heading, of, calculator.format_size(n), caveat])
    return Listing(
        f"Examples needed for an error of {percent(target)}: measured, and what the bounds ask for",
        f"For VC dimension {curve.theory.vc_dim:,}, and a training error that stays at "
        f"{percent(rate)}." + " That rules out the bounds for noise-free labels." * bool(rate),
        ("source", "for the", "examples", "caveat"),
        rows,
    )
