import numpy as np
from numpy.typing import NDArray

def assign(
    values: NDArray[np.float64],
    order: NDArray[np.intp],
    ranks: NDArray[np.uint32],
    levels: NDArray[np.float64],
    counts: NDArray[np.uint32],
) -> None: ...
