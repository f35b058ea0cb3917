"""Short names for the arrays that pass between modules."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
#: Class codes, from 0. They take one byte, unless there are more than 256 classes.
Labels: TypeAlias = NDArray[np.unsignedinteger[Any]]
Flags: TypeAlias = NDArray[np.bool_]
Counts: TypeAlias = NDArray[np.integer[Any]]
#: Arrays of shape (trials, sizes), by name.
Columns: TypeAlias = dict[str, NDArray[Any]]
#: What identifies a run, as JSON values under flat names.
Settings: TypeAlias = dict[str, Any]
