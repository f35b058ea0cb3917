"""One sweep's work: prepare once, then draw, fit and score any block of its trials."""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from vcfast import _checks
from vcfast._kernels import interrupts
from vcfast._types import Floats, Indices, Settings
from vcfast.curve.record import Measurements
from vcfast.curve.replay import Replay
from vcfast.learners import Learner
from vcfast.problems import Problem
from vcfast.samples import Examples, Fits, Sample
from vcfast.streams import Streams

#: A batch's arrays should stay in the processor's cache.
BATCH_BYTES = 2**22


class Job:
    """A problem and a learner, made ready. It can be sent to another process."""

    def __init__(
        self, problem: Problem, learner: Learner, sizes: Indices, seed: int, nested: bool
    ) -> None:
        n = int(sizes[-1])
        if problem.max_size is not None and n > problem.max_size:
            raise ValueError(
                f"sizes go up to {n:,}, but the table leaves only {problem.max_size:,} rows to "
                f"train on beside its {problem.test_rows:,} test rows"
            )
        self.settings: Settings = {
            "problem": type(problem).__name__,
            **problem.settings(),
            **learner.settings(),
            "sizes": sizes.tolist(),
            "seed": seed,
            "nested": nested,
        }
        self.learner, self.sizes, self.nested = learner, sizes, nested
        self.key = Streams.key_for(seed)
        self.exact = problem.exact and learner.is_halfspace
        basis = learner.basis
        self.width = problem.d if basis is None else basis.width(problem.d)
        shared = problem.matrix is not None and not (basis is not None and basis.fresh)

        rows = n + (0 if self.exact else problem.test_rows)
        cells = rows * (2 if shared else 1 + problem.d + (0 if basis is None else self.width))
        cells += learner.cells(self.width, sizes) + 4 * len(sizes)
        self.batch_trials = max(1, BATCH_BYTES // (8 * cells))
        self.worker_bytes = 8 * (cells + learner.scratch_cells(self.width, n))
        _checks.reserve(f"one trial of {n:,} examples with this learner", self.worker_bytes)

        self.problem = problem.prepare(wants_scaling=learner.compiled)
        self.table_features: Floats | None = None
        if shared and self.problem.matrix is not None:
            _checks.reserve("the table's features", 8 * len(self.problem.matrix) * self.width)
            self.table_features = self._features(range(1), self.problem.matrix[None])[0]
            if learner.compiled:
                _checks.trainable("the table's features", self.table_features)

    def run(self, trials: range) -> Measurements:
        """Measure some trials at every size."""
        out = Measurements.zeros(len(trials), self.sizes)
        everything = [slice(0, len(self.sizes))]
        draws = everything if self.nested else [slice(s, s + 1) for s in range(len(self.sizes))]
        for start in range(0, len(trials), self.batch_trials):
            batch = slice(start, start + self.batch_trials)
            for columns in draws:
                interrupts.poll()
                sizes = self.sizes[columns]
                _, sample, fits = self._fit(trials[batch], sizes)
                out.errors[batch, columns] = self.problem.score(sample, fits)
                out.mistakes[batch, columns] = fits.count_mistakes(sample.train, sizes)
                out.unfinished[batch, columns] = fits.unfinished
                if fits.compression is not None:
                    out.compression[batch, columns] = np.minimum(fits.compression, sizes)
        return out

    def replay(self, trial: int, size: int) -> Replay:
        """Repeat one fit, given by its two indices."""
        trials = range(trial, trial + 1)
        # A kernel's rounding depends on the other sizes, so it goes the whole way again.
        together = self.nested and self.learner.compiled
        sizes, s = (self.sizes, size) if together else (self.sizes[size : size + 1], 0)
        drawn, _, fits = self._fit(trials, sizes)

        def features(X: ArrayLike) -> Floats:
            result: Floats = self._features(trials, _checks.matrix("X", X, self.problem.d)[None])[0]
            return result

        X, y = drawn.train.of_trial(0, sizes[s])
        X_test, y_test = (None, None) if drawn.test is None else drawn.test.of_trial(0)
        return Replay(
            X=X,
            y=y.astype(np.intp),
            X_test=X_test,
            y_test=None if y_test is None else y_test.astype(np.intp),
            features=features,
            predict=lambda X: fits.predict(0, s, features(X)).astype(np.intp),
            weights=None if (weights := fits.weights) is None else weights[0, s],
            target=None if drawn.targets is None else drawn.targets[0],
        )

    def _fit(self, trials: range, sizes: Indices) -> tuple[Sample, Sample, Fits]:
        """Return the sample as drawn, the same as features, and the fits."""
        n = int(sizes[-1])
        streams = Streams(self.key, trials, 0 if self.nested else n)
        drawn = self.problem.draw(streams, n, with_test=not self.exact)
        test = None if drawn.test is None else self._expand(trials, drawn.test)
        sample = Sample(self._expand(trials, drawn.train), test, drawn.targets)
        return drawn, sample, self.learner.fit(sample.train, sizes, streams)

    def _expand(self, trials: range, examples: Examples) -> Examples:
        if self.learner.basis is None:
            return examples
        if self.table_features is not None:
            return replace(examples, matrix=self.table_features)
        features = self._features(trials, examples.matrix[examples.rows])
        stacked = Examples.stacked(_checks.trainable("the features", features), examples.labels)
        return replace(stacked, rows=np.where(examples.rows < 0, -1, stacked.rows))

    def _features(self, trials: range, points: Floats) -> Floats:
        basis = self.learner.basis
        if basis is None:
            return points
        streams = Streams(self.key, trials if basis.fresh else range(1))
        return basis.expand(points, partial(self.problem.draw_centres, streams))
