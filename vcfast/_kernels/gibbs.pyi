import numpy as np
from numpy.typing import NDArray

def sample(
    address: NDArray[np.uint64],
    matrix: NDArray[np.float64],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint8],
    n: int,
    starts: NDArray[np.float64],
    out: NDArray[np.float64],
    unfinished: NDArray[np.uint8],
) -> None: ...
