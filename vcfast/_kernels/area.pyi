import numpy as np
from numpy.typing import NDArray

def disagreement(
    weights: NDArray[np.float64], targets: NDArray[np.float64], out: NDArray[np.float64]
) -> None: ...
