"""One sweep's work: prepare once, then draw, fit and measure any block of its trials.

A *block* is the trials that a worker is handed, and that a checkpoint keeps. The worker does them
in *batches*, which are small enough for the processor's cache.
"""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from vcfast._kernels import interrupts
from vcfast._utils import checks, hashing
from vcfast._utils.types import Columns, Floats, Indices, Settings
from vcfast.curve.record import STANDARD, Record, blank_columns
from vcfast.curve.replay import Replay
from vcfast.exceptions import FitError, Heard
from vcfast.learners import Learner
from vcfast.learners.inheritance import believed_theory
from vcfast.metrics import CATALOGUE, Metric, scoring
from vcfast.problems import Problem
from vcfast.problems.finite import Finite
from vcfast.samples import Examples, Fits, Sample, score_columns
from vcfast.streams import Streams
from vcfast.sweeps import adapters
from vcfast.sweeps.batch import Batch, Features, Observed, exact_errors
from vcfast.sweeps.facts import joint_theory
from vcfast.theory import Fact, Theory

BATCH_BYTES = 2**22
#: Fits that keep their scores are made a few sizes at a time, once a trial would have this many.
_KEPT_SCORES = 2**22
#: Enough examples to show a learner the scale of its features.
_GLIMPSE = 1000


def _storable(option: object) -> object:
    """Make an option a JSON value, so that a finished curve can always be saved."""
    if isinstance(option, np.generic | np.ndarray):
        option = option.tolist()
    try:
        json.dumps(option)
    except (TypeError, ValueError):
        return repr(option)
    return option


def _refuse_unsuited(problem: Problem, learner: Learner, metrics: Sequence[Metric]) -> None:
    """Refuse a learner that cannot take these classes, or give what a metric needs."""
    if problem.n_classes > 2 and learner.needs.two_classes:
        raise ValueError(
            f"{type(learner).__name__} takes two classes, and there are {problem.n_classes:,}: use "
            "Logistic, LeastSquares, Forest, Boosting or an estimator, or say which labels are "
            "class 1 with positive"
        )
    if learner.needs.population and not isinstance(problem, Finite):
        raise ValueError(f"{type(learner).__name__} takes only a Finite problem")
    if metrics:
        problem.refuse_metrics()
    for metric in metrics:
        if learner.lacks(metric.needs):
            raise scoring.lacking(metric, learner.settings()["learner"])
        if problem.n_classes > 2 and metric is CATALOGUE["calibration_slope"]:
            raise ValueError(
                f"metric calibration_slope takes two classes, and there are {problem.n_classes:,}: "
                "use log_loss or brier, or say which labels are class 1 with positive"
            )


class Results(NamedTuple):
    """What some trials measured, and the warnings that their fits held back."""

    columns: Columns
    heard: Counter[Heard]


class Job:
    """A problem and a learner, made ready. It can be sent to another process."""

    def __init__(
        self,
        problem: Problem,
        learner: Learner,
        sizes: Indices,
        seed: int,
        nested: bool,
        metrics: Sequence[Metric] = (),
        stored: Settings | None = None,
        may_be_exact: bool = True,
        observed: Observed | None = None,
    ) -> None:
        n = int(sizes[-1])
        if problem.max_size is not None and n > problem.max_size:
            raise ValueError(
                f"sizes go up to {n:,}, but the table leaves only {problem.max_size:,} rows to "
                f"train on beside its {problem.test_rows:,} test rows"
            )
        _refuse_unsuited(problem, learner, metrics)
        self.sizes, self.nested, self.metrics = sizes, nested, metrics
        self.extra = {metric.name: metric.higher_is_better for metric in metrics}
        self.observed = observed or Observed()
        #: The names of the columns beyond the standard ones.
        self.columns = (*self.extra, *self.observed.names)
        self.key, self.needs = Streams.key_for(seed), learner.needs
        problem = problem.for_learner(learner)
        if self.needs.own_rows:
            self.problem = problem.for_estimator()
        else:
            self.problem = problem.prepare(wants_scaling=self.needs.scaling)
        quantities = [quantity.function for quantity in self.observed.own]
        #: The user's plain functions.
        self.functions = [*problem.own_functions, *learner.own_functions, *quantities]
        self._code = type(problem), learner, [m.function for m in metrics], self.functions
        self.learner = learner = learner.for_sweep(self._training, sizes, stored)
        self.needs = learner.needs
        options = {**problem.settings(), **learner.settings()}
        self.settings: Settings = {
            "problem": type(problem).__name__,
            **{name: _storable(value) for name, value in options.items()},
            "sizes": sizes.tolist(),
            "seed": seed,
            "nested": nested,
        }
        self.features = Features(self.problem, learner, self.key)

        def first_fit() -> Fits:
            return self.fit(range(1), sizes[:1], with_test=False).fits

        self.theory = believed_theory(learner, self.features.count, first_fit)
        if problem.n_classes > 2:  # nothing that is proved of a learner carries over
            self.theory = Theory({Fact.MANY_CLASSES, *self.theory.facts & {Fact.PEAKS}})
        self.exact = problem.is_exact_for(self.theory)
        if self.exact and not may_be_exact:
            self.exact = self.settings["exact"] = False
        self._scores_test = not self.exact or self.problem.whole_population() is not None
        self.with_test = bool(metrics) or self._scores_test

        rows = n + (problem.test_rows if self.with_test else 0)
        count, outputs = self.features.count, score_columns(problem.n_classes)
        fits = learner.cells(count, sizes) * (1 if self.needs.own_rows else outputs)
        #: How many sizes are fitted together.
        self.batch_sizes = len(sizes) if nested and not self.needs.one_at_a_time else 1
        if self.needs.keeps_scores:
            self.batch_sizes = max(1, min(self.batch_sizes, _KEPT_SCORES // (rows * outputs)))
            fits += self.batch_sizes * rows * outputs
        cells = rows * self.features.cells_for_each_row + fits
        cells += len(sizes) * (len(STANDARD) + len(self.columns))
        self.batch_trials = 1 if self.needs.one_at_a_time else max(1, BATCH_BYTES // (8 * cells))
        scratch = learner.scratch_cells(count, n) + outputs * learner.class_cells(count, n)
        self.worker_bytes = 8 * (cells + scratch)
        checks.reserve(f"one trial of {n:,} examples with this learner", self.worker_bytes)

    @property
    def has_own_code(self) -> bool:
        """Whether a user's code draws, fits or measures, so that `settings` may not say all."""
        functions: list[object] = [self.problem.draw, self.problem.score, self.learner.fit]
        functions += [metric.function for metric in self.metrics]
        return bool(self.functions) or not all(map(checks.is_ours, functions))

    @property
    def holds_gil(self) -> bool:
        """Whether Python does the work, so that only processes can share it."""
        return self.needs.gil or bool(self.functions)

    def imported_code(self) -> str | None:
        """Hash the user's own modules that this job runs, as this process holds them."""
        is_users = self.has_own_code or self.needs.own_rows
        return hashing.imported_code(self._code) if is_users else None

    def cautions(self) -> list[str]:
        """Give the warnings that are known before the trials run."""
        n = int(self.sizes[-1])

        def examples() -> Examples:
            return self.features.of_examples(range(1), self._training(0, min(n, _GLIMPSE)))

        found = [self.learner.caution(examples, n)]
        if self.learner.own_functions and self.problem.has_signed_labels:
            found.append("fit gets the labels -1 and +1 as 0 and 1; its signs are 2 * y - 1")
        if self.exact and self.problem.exact_error is not None:
            # Test points show a wrong factor best at the smallest size, where errors are many.
            ends = (self.fit(range(1), np.array([m]), True) for m in sorted({self.sizes[0], n}))
            doubts = (adapters.doubt_about_error(self.problem, batch) for batch in ends)
            found.append(next(filter(None, doubts), None))
        if self.observed.built_in and self.learner.transforms_inputs:
            found.append(
                f"observe measures {', '.join(self.observed.built_in)} on the pipeline's inputs, "
                "and not on what its last step sees: to scale both alike, give the table "
                "scale='standard' in place of a scaler"
            )
        return [caution for caution in found if caution]

    def blank_record(self, trials: int) -> Record:
        """Make room for the results, beside all that is known in advance."""
        theory = joint_theory(self.theory, self.learner, self.features, self._training)
        return Record(
            sizes=self.sizes,
            columns=blank_columns(trials, self.sizes, self.columns),
            theory=theory.plus(Fact.EXACT) if self.exact else theory,
            settings=self.settings,
            table_rows=None if self.problem.matrix is None else len(self.problem.matrix),
            extra=self.extra,
            luck=self.problem.table_luck(),
            observed=self.observed.names,
        )

    def replay(self, trial: int, size: int) -> Replay:
        """Repeat one fit, given by its two indices."""
        together = self.nested and self.needs.all_sizes
        sizes, s = (self.sizes, size) if together else (self.sizes[size : size + 1], 0)
        return self.fit(range(trial, trial + 1), sizes, self.with_test).replay(0, s)

    def run(self, block: range) -> Results:
        """Measure some trials at every size."""
        try:
            return self._run(block)
        except FitError as error:
            larger = self.sizes[self.sizes > error.n].tolist()
            error.works_from = next((n for n in larger if self._works(error.trial, n)), None)
            raise

    def _works(self, trial: int, n: int) -> bool:
        try:
            self._measure(self.fit(range(trial, trial + 1), np.array([n]), self.with_test))
        except FitError:
            return False
        return True

    def _run(self, block: range) -> Results:
        out = Results(blank_columns(len(block), self.sizes, self.columns), Counter())
        step = self.batch_sizes
        parts = [slice(s, s + step) for s in range(0, len(self.sizes), step)]
        for start in range(0, len(block), self.batch_trials):
            rows = slice(start, start + self.batch_trials)
            trials, samples = block[rows], None
            for part in parts:
                interrupts.poll()
                if samples is None or not self.nested:
                    n = self.sizes[-1] if self.nested else self.sizes[part][-1]
                    samples = self._samples(trials, int(n), self.with_test)
                columns, heard = self._measure(self._fit(trials, self.sizes[part], *samples))
                for name, column in columns.items():
                    out.columns[name][rows, part] = column
                out.heard.update(heard)
        return out

    def _measure(self, batch: Batch) -> Results:
        fits, sample, sizes = batch.fits, batch.sample, batch.sizes
        claims_weights = self.theory.is_halfspace and not checks.is_ours(self.learner.fit)
        if claims_weights and batch.weights is None:
            raise ValueError(
                f"{self.settings['learner']}.theory says is_halfspace, but its fits have no weights"
            )
        columns: Columns = {
            "error": self._errors(batch),
            "mistakes": fits.count_mistakes(sample.train, sizes),
            "unfinished": fits.unfinished,
        }
        if fits.compression is not None:
            columns["compression_size"] = np.minimum(fits.compression, sizes)
        if self.metrics:
            if sample.test is None:
                raise ValueError("metrics need test examples, and this problem draws none")
            columns |= scoring.measure(self.metrics, fits, sample.test, batch.trials, sizes)
        columns |= self.observed.measure(batch, self.settings["learner"])
        return Results(columns, fits.heard())

    def _errors(self, batch: Batch) -> Floats:
        if self.exact and self.problem.exact_error is not None:
            return exact_errors(batch, self.problem.exact_error)
        # Test points that were drawn for the metrics leave an exact error as it is.
        for_metrics = self.metrics and not self._scores_test
        sample = replace(batch.sample, test=None) if for_metrics else batch.sample
        return self.problem.score(sample, batch.fits)

    def fit(self, trials: range, sizes: Indices, with_test: bool) -> Batch:
        """Draw some trials' examples, and fit them at these sizes."""
        return self._fit(trials, sizes, *self._samples(trials, int(sizes[-1]), with_test))

    def _samples(self, trials: range, n: int, with_test: bool) -> tuple[Streams, Sample, Sample]:
        """Give the streams, the sample as drawn, and the same as features."""
        streams = Streams(self.key, trials, 0 if self.nested else n)
        drawn = self._draw(streams, n, with_test)
        test = None if drawn.test is None else self.features.of_examples(trials, drawn.test)
        train = self.features.of_examples(trials, drawn.train)
        return streams, drawn, Sample(train, test, drawn.targets)

    def _fit(
        self, trials: range, sizes: Indices, streams: Streams, drawn: Sample, sample: Sample
    ) -> Batch:
        fits = self.learner.fit(sample.train, sizes, streams)
        if not checks.is_ours(self.learner.fit):
            count, classes = self.features.count, self.problem.n_classes
            fits = adapters.checked_fits(self.learner, fits, trials, sizes, count, classes)
        return Batch(trials, sizes, drawn, sample, fits, self.features)

    def _training(self, trial: int, n: int) -> Examples:
        return self._draw(Streams(self.key, range(trial, trial + 1)), n, with_test=False).train

    def _draw(self, streams: Streams, n: int, with_test: bool) -> Sample:
        drawn = self.problem.draw(streams, n, with_test=with_test)
        if checks.is_ours(self.problem.draw):
            return drawn
        return adapters.checked_sample(
            self.problem, drawn, streams.trials, n, self.needs.numbers_only
        )
