"""The `Study` base class: the curves that a study measures, and the report that it makes."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, SupportsIndex, TypeAlias

from vcfast import exceptions
from vcfast._utils import checks
from vcfast._utils.values import Portable, Value
from vcfast.curve import Curve
from vcfast.curve.record import Record
from vcfast.experiments.overview import opening
from vcfast.metrics import Metric
from vcfast.problems import Problem
from vcfast.report import curves as curve_reports
from vcfast.report import metrics, terminal
from vcfast.report.curve_set import CurveSet
from vcfast.report.page import Block, Chapter, Finding, Report
from vcfast.sweeps import Sweep, SweepOptions, checkpoints

#: What a report needs beside the curves. It is JSON, so that a stored run can be redrawn.
Notes: TypeAlias = dict[str, Any]
#: Takes the measured curves, measures more for the report, and returns further notes.
FollowUp: TypeAlias = Callable[[Mapping[str, Record]], Notes]


@dataclass(frozen=True)
class CurveSpec:
    """One curve of a study, with its default sizes and number of trials."""

    name: str  #: for files: letters, digits and hyphens
    title: str
    problem: Problem
    learner: Any
    sizes: Sequence[int]
    trials: int
    vc_dim: SupportsIndex | None = None
    #: Metrics to measure in addition to the error and the user's metrics.
    metrics: Sequence[Metric | str] = ()
    #: Whether a command shows the curve's progress even when stderr is not a terminal.
    is_slow: bool = False

    def prepare(self, options: SweepOptions, stored: checkpoints.Stored | None = None) -> Sweep:
        """Return the curve's checked sweep, not yet run. The user's options override the defaults.

        The default sizes give way to those of any `stored` trials. A checkpoint goes in a subfolder
        that is named for the curve.
        """
        if stored is not None:
            with suppress(ValueError):  # if they no longer fit, the comparison of settings says why
                return replace(self, sizes=stored.settings["sizes"]).prepare(options)
        merged = replace(
            options,
            sizes=self.sizes if options.sizes is None else options.sizes,
            trials=self.trials if options.trials is None else options.trials,
            vc_dim=self.vc_dim if options.vc_dim is None else options.vc_dim,
            metrics=[*checks.one_or_many(options.metrics), *self.metrics],
            progress=options.progress and self.name,
            checkpoint=None if options.checkpoint is None else Path(options.checkpoint, self.name),
        )
        return Sweep(self.problem, self.learner, merged)

    def measure(self, sweep: Sweep, may_drop_sizes: bool) -> Curve:
        """Run a prepared sweep, and return its curve.

        With `may_drop_sizes`, an estimator that fails on small samples starts again, with a
        warning, from the first size at which it works.
        """
        failure = None
        while True:
            try:
                curve = sweep.run()
                break
            except exceptions.FitError as error:
                if not (may_drop_sizes and error.works_from):
                    raise
                failure, sizes = error, sweep.job.sizes[sweep.job.sizes >= error.works_from]
            if sweep.options.checkpoint is not None:
                checkpoints.remove(Path(sweep.options.checkpoint))
            sweep = Sweep(self.problem, self.learner, replace(sweep.options, sizes=sizes))
        if failure is not None:
            exceptions.warn(f"the sizes start at {curve.sizes[0]:,}, since {failure.reason}")
        return curve


@dataclass(frozen=True)
class Setup:
    """The curves that a study will measure, with the notes and follow-ups for its report."""

    curves: Sequence[CurveSpec]
    notes: Notes = field(default_factory=dict)
    follow_ups: Sequence[FollowUp] = ()
    #: What to tell the user before the trials run.
    remarks: Sequence[Block] = ()

    @property
    def titles(self) -> dict[str, str]:
        """Each curve's title, by the curve's name."""
        return {spec.name: spec.title for spec in self.curves}

    def final_notes(self, curves: Mapping[str, Record]) -> Notes:
        """Run the follow-ups, and return all the notes."""
        notes = dict(self.notes)
        for follow_up in self.follow_ups:
            notes |= follow_up(curves)
        return notes


class Results(Value, Portable):
    """The curves and findings of a study. Printing them gives what the study's command prints.

    Attributes
    ----------
    curves : dict of Curve
    findings : list of Finding
        Each has a `claim`, a `verdict` and its `evidence`.
    """

    def __init__(
        self, curves: Mapping[str, Curve], report: Report, remarks: Sequence[Block]
    ) -> None:
        self.curves, self._report, self._remarks = dict(curves), report, remarks
        self.findings: list[Finding] = report.findings

    def contents(self) -> dict[str, Curve]:
        """Return the curves, by which two results are compared."""
        return self.curves

    def __repr__(self) -> str:
        return f"<Results of {len(self.curves):,} curves, with {len(self.findings):,} findings>"

    def __str__(self) -> str:
        return terminal.render([*self._remarks, *self._report.summary])

    def report(self, path: str | os.PathLike[str]) -> Path:
        """Write the report as an HTML page.

        Parameters
        ----------
        path : path
            A file that ends in .html; or a folder, which also gets the figures and CSV files.

        Returns
        -------
        Path
            The path of the page.
        """
        from vcfast.report import files

        return files.save(self._report, Path(path))


class Study(ABC):
    """An experiment with a report. A subclass is a dataclass, whose fields are its options."""

    @abstractmethod
    def setup(self, options: SweepOptions) -> Setup:
        """Return the curves to measure, and the notes that their report will need."""

    @staticmethod
    @abstractmethod
    def chapters(run: CurveSet, notes: Notes) -> list[Chapter]:
        """Return the report's chapters, from the curves and notes alone, as a run stores them."""

    @classmethod
    def make_report(
        cls, curves: Mapping[str, Record], titles: Mapping[str, str], notes: Notes, delta: float
    ) -> Report:
        """Return the report: the study's chapters, with those on the metrics and the bounds."""
        run = CurveSet.of(curves, titles, delta)
        chapters = cls.chapters(run, notes)
        for chapter in metrics.chapters(run, paired=notes.get("paired", False)):
            chapters.insert(0 if chapter.findings else len(chapters), chapter)  # a comparison leads
        return curve_reports.from_chapters(run, chapters, opening(run, chapters))

    def run(self, *, delta: float = 0.05, **options: Any) -> Results:
        """Measure the study's curves, and judge its claims.

        Parameters
        ----------
        delta : float
            The quantiles are at 1 - delta.
        **options
            Keywords of `sweep`, such as `trials`, `sizes`, `seed` and `n_jobs`. A `checkpoint` gets
            a subfolder for each curve.

        Returns
        -------
        Results
            A printable summary, with `curves`, `findings` and the method `report`.
        """
        shared, delta = SweepOptions(**options), checks.real("delta", delta, 0, 1, closed=False)
        setup = self.setup(shared)
        sweeps = []
        for spec in setup.curves:
            folder = None if shared.checkpoint is None else Path(shared.checkpoint, spec.name)
            sweeps.append(
                (spec, spec.prepare(shared, checkpoints.read(folder) if folder else None))
            )
        curves = {spec.name: spec.measure(sweep, shared.sizes is None) for spec, sweep in sweeps}
        records = {name: curve.record for name, curve in curves.items()}
        report = self.make_report(records, setup.titles, setup.final_notes(records), delta)
        return Results(curves, report, setup.remarks)


def chosen(name: str, given: Any, known: Sequence[str]) -> list[str]:
    """Return the distinct names given for an option, one or a list, checked against `known`."""
    items = [checks.choice(name, item, known) for item in checks.one_or_many(given)]
    if not items:
        raise ValueError(f"{name} must name at least one of {checks.quoted(known)}")
    return list(dict.fromkeys(items))
