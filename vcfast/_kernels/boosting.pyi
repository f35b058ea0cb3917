import numpy as np
from numpy.typing import NDArray

MIN_SAMPLES_LEAF: int

def vote(
    ranks: NDArray[np.uint32],
    levels: NDArray[np.float64],
    counts: NDArray[np.uint32],
    rows: NDArray[np.intp],
    labels: NDArray[np.uint32],
    sizes: NDArray[np.intp],
    classes: int,
    rounds: int,
    out: NDArray[np.float64],
) -> None: ...
