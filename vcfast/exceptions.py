"""Exceptions and warnings from a user's code, carried from a worker back to the user."""

import inspect
import sys
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

#: The most distinct warnings to reissue: a message that quotes its data can differ in every fit.
_MOST_WARNINGS = 20


class FitError(ValueError):
    """An estimator failed on one trial's first n examples."""

    trial: int
    n: int
    #: The next size at which the estimator does work in that trial, if there is one.
    works_from: int | None = None

    @property
    def reason(self) -> str:
        """What failed, and how."""
        return super().__str__()

    def __str__(self) -> str:
        if self.works_from is None:
            return self.reason
        return f"{self.reason}\nIn that trial it works at n = {self.works_from}: try larger sizes."


@contextmanager
def located(who: str, trial: int, n: int) -> Iterator[None]:
    """Reraise any exception as a ValueError that names the function, the trial and the size."""
    try:
        yield
    except Exception as error:
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        raise ValueError(f"{who} failed in trial {trial} at size n = {n}: {kind}{error}") from error


def name_of(function: object) -> str:
    """Return a callable's name, or its class's name if it has none."""
    return str(getattr(function, "__name__", type(function).__name__))


class CapturedWarning(NamedTuple):
    """A warning, with the file and line that issued it unless vcfast did."""

    category: type[Warning]
    text: str
    file: str | None = None
    line: int = 0


def reissue(captured: Counter[CapturedWarning]) -> None:
    """Issue each warning once, with its count, from its original module so that filters apply."""
    alike: dict[tuple[type[Warning], str], list[CapturedWarning]] = {}
    for warning in captured:
        alike.setdefault((warning.category, warning.text), []).append(warning)
    counted = Counter({group[0]: sum(captured[one] for one in group) for group in alike.values()})
    for warning, count in counted.most_common(_MOST_WARNINGS):
        text = f"{warning.text} [{'once' if count == 1 else f'{count:,} times'} in this sweep]"
        try:
            message = warning.category(text)
        except Exception:  # its class wants other arguments
            message = UserWarning(text)
        if warning.file is None:
            warn(message)
        else:
            module = _module_of(warning.file)
            warnings.warn_explicit(message, type(message), warning.file, warning.line, module)
    if len(counted) > _MOST_WARNINGS:
        warn(f"and {len(counted) - _MOST_WARNINGS:,} rarer warnings")


def warn(message: str | Warning) -> None:
    """Issue a warning from the user's line that called vcfast, however deep the call went."""
    frame, level = inspect.currentframe(), 1
    while frame and Path(frame.f_code.co_filename).is_relative_to(Path(__file__).parent):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def _module_of(file: str) -> str:
    """Return the name of the module loaded from a file, by which users filter warnings."""
    for name, module in sys.modules.copy().items():
        # Asking a lazy module for an attribute would load it.
        if inspect.getattr_static(module, "__file__", None) == file:
            return name
    return file
