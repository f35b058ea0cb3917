"""Surroundings in which a fit gives the same result in any thread or process."""

import os
import sys
import threading
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import joblib
import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from vcfast._kernels import interrupts
from vcfast.exceptions import CapturedWarning

#: Threads take turns, since a process has one set of warning filters, and one random generator
#: each for NumPy, liblinear and libsvm.
_turn = threading.RLock()


def _free_turn() -> None:
    global _turn
    _turn = threading.RLock()


if hasattr(os, "register_at_fork"):  # the thread that holds it does not live on in a child
    os.register_at_fork(after_in_child=_free_turn)


class Isolation:
    """Runs an estimator on one core with the user's settings, and holds back its warnings."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.config = config
        self.captured: Counter[CapturedWarning] = Counter()
        #: How many `ConvergenceWarning`s there were. They are not among the `captured`.
        self.unconverged = 0
        self._thread: int | None = None

    @contextmanager
    def entered(self) -> Iterator[None]:
        """Take this process's turn. Entering again from within costs nothing."""
        if self._thread == threading.get_ident():
            yield
            return
        turn = _turn
        while not turn.acquire(timeout=0.1):
            interrupts.poll()
        generator = np.random.get_state(legacy=False)  # noqa: NPY002
        self._thread = threading.get_ident()
        try:
            with (
                _openmp(len(sys.modules)).limit(limits=1),
                joblib.parallel_config(backend="sequential"),
                sklearn.config_context(**self.config),
                self._listening(),
            ):
                yield
        finally:
            self._thread = None
            np.random.set_state(generator)  # noqa: NPY002
            turn.release()

    @contextmanager
    def _listening(self) -> Iterator[None]:
        show = warnings.showwarning

        def hear(message: Any, category: Any, file: str, line: int, *rest: Any) -> None:
            if threading.get_ident() != self._thread:
                show(message, category, file, line, *rest)
            elif issubclass(category, ConvergenceWarning):
                self.unconverged += 1
            else:
                self.captured[CapturedWarning(category, str(message), file, line)] += 1

        with warnings.catch_warnings(action="always"):
            warnings.showwarning = hear  # type: ignore[assignment]
            yield


@lru_cache(maxsize=1)
def _openmp(modules_loaded: int) -> ThreadpoolController:
    """Find the OpenMP libraries. That is slow, and only an import can bring another."""
    return ThreadpoolController().select(user_api="openmp")
