"""Random streams that belong to (seed, trial), whatever batch or worker runs the trial."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from vcfast._kernels import draws
from vcfast._utils.types import Floats


class Use(IntEnum):
    """What a stream is for. Each use has its own, so a learner never disturbs the sample."""

    TRAINING = 0
    TRAINING_NOISE = 1
    TEST = 2
    TEST_NOISE = 3
    TARGET = 4
    CENTRES = 5
    LEARNER = 6
    COIN_FLIPS = 7
    COUNTS = 8


#: The streams that stay the same when a trial draws a fresh training sample.
_KEPT = frozenset({Use.TEST, Use.TEST_NOISE, Use.TARGET, Use.CENTRES})


@dataclass(frozen=True)
class Streams:
    """The random numbers of a batch of trials, which a sweep passes to problems and learners.

    `draw` tells apart a trial's fresh samples.
    """

    key: tuple[int, int]
    trials: range
    draw: int = 0

    @staticmethod
    def key_for(seed: int) -> tuple[int, int]:
        """Return the generator's 128-bit key for a seed, as two 64-bit halves."""
        low, high = np.random.SeedSequence(seed).generate_state(2, np.uint64).tolist()
        return low, high

    def address(self, use: Use) -> NDArray[np.uint64]:
        """Return the key, trial, use and draw by which a kernel finds the batch's first stream."""
        draw = 0 if use in _KEPT else self.draw
        return np.array([*self.key, self.trials.start, use, draw], dtype=np.uint64)

    def generator(self, use: Use, trial: int) -> np.random.Generator:
        """Return a NumPy generator for one trial, to pass to a user's function."""
        place = trial, int(use), 0 if use in _KEPT else self.draw
        seed = self.key[0] << 64 | self.key[1]
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=place))

    def uniform(self, use: Use, *shape: int) -> Floats:
        """Draw an array of `shape` for each trial, uniform on [0, 1).

        Parameters
        ----------
        use : Use
            Which stream to draw from.
        *shape : int
            The shape for one trial.
        """
        out = np.empty((len(self.trials), *shape))
        draws.uniform(self.address(use), out.reshape(len(out), -1))
        return out

    def normal(self, use: Use, *shape: int) -> Floats:
        """Draw a standard normal array of `shape` for each trial.

        Parameters
        ----------
        use : Use
            Which stream to draw from.
        *shape : int
            The shape for one trial.
        """
        out = np.empty((len(self.trials), *shape))
        draws.normal(self.address(use), out.reshape(len(out), -1))
        return out
