"""The same work for vcfast and for a peer, and a check that their answers agree."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.testing import assert_array_equal


class Race(NamedTuple):
    work: str
    peer: str
    ours: Callable
    theirs: Callable
    check: Callable = assert_array_equal
    share: float = 1.0  #: of the work that a slow peer does; its time is scaled up
