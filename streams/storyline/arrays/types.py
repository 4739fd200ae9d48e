"""Names for the numpy array types that every step shares."""

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Longs = NDArray[np.int64]
Hashes = NDArray[np.uint64]
Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
Shorts = NDArray[np.uint16]
Mask = NDArray[np.bool_]
NO_IDS: Ids = np.empty(0, np.int32)
