"""Short names for the arrays that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
#: Class codes, from 0.
Labels: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool_]
Counts: TypeAlias = NDArray[np.integer[Any]]
#: Arrays of shape (trials, sizes), by name.
Columns: TypeAlias = dict[str, NDArray[Any]]
#: What identifies a run, as JSON values under flat names.
Settings: TypeAlias = dict[str, Any]
