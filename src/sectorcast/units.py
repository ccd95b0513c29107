"""Unit conversions and array type names."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

M_PER_FT = 0.3048
M_PER_NM = 1852.0
KMH_PER_KT = M_PER_NM / 1000
MS_PER_KT = M_PER_NM / 3600
FT_PER_FLIGHT_LEVEL = 100
DAY_S = 86_400
