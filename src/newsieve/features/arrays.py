"""Names for the array types that batches are made of."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
