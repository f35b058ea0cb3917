"""A context in which an estimator's fit gives the same result in any thread or process."""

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
_lock = threading.RLock()


def _reset_lock() -> None:
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):  # the thread that holds the lock does not live on in a child
    os.register_at_fork(after_in_child=_reset_lock)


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
        """Take the process-wide lock and apply the isolation. A nested entry does nothing."""
        if self._thread == threading.get_ident():
            yield
            return
        lock = _lock
        while not lock.acquire(timeout=0.1):
            interrupts.poll()
        generator = np.random.get_state(legacy=False)  # noqa: NPY002
        self._thread = threading.get_ident()
        try:
            with (
                _openmp(len(sys.modules)).limit(limits=1),
                joblib.parallel_config(backend="sequential"),
                sklearn.config_context(**self.config),
                self._capturing_warnings(),
            ):
                yield
        finally:
            self._thread = None
            np.random.set_state(generator)  # noqa: NPY002
            lock.release()

    @contextmanager
    def _capturing_warnings(self) -> Iterator[None]:
        show = warnings.showwarning

        def capture(message: Any, category: Any, file: str, line: int, *rest: Any) -> None:
            if threading.get_ident() != self._thread:
                show(message, category, file, line, *rest)
            elif issubclass(category, ConvergenceWarning):
                self.unconverged += 1
            else:
                self.captured[CapturedWarning(category, str(message), file, line)] += 1

        with warnings.catch_warnings(action="always"):
            warnings.showwarning = capture  # type: ignore[assignment]
            yield


@lru_cache(maxsize=1)
def _openmp(modules_loaded: int) -> ThreadpoolController:
    """Return the OpenMP libraries' controller. Finding them is slow, and only imports add any."""
    return ThreadpoolController().select(user_api="openmp")
