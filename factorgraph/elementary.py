"""exp and log for kernels. The C library's are calls, which stop a loop from being vectorised; these are arithmetic.

numba's cache does not see an edit here from the kernels that use them: delete `__pycache__` after one.
"""

import math

import numpy as np

from jitkit import kernel

_LN2 = math.log(2)
_EXP_SERIES = tuple((1 / math.factorial(power), 1 / math.factorial(power + 1)) for power in range(10, -1, -2))
_LOG_SERIES = tuple(2 / power for power in range(17, 0, -2))
_ROUNDER = 1.5 * 2.0**52 + 1023  # Adding this leaves a rounded, biased exponent in the low bits.
_ROOT_HALF_BITS = int(np.float64(0.5**0.5).view(np.int64))


@kernel(fastmath={"contract"}, forceinline=True)
def exp(x: float) -> float:
    """e^x = 2^n e^r with |r| <= ln(2)/2, for x <= 700, to 13 digits. It is 0 below -700."""
    rounded = x * (1 / _LN2) + _ROUNDER
    r = x - (rounded - _ROUNDER) * _LN2
    even, odd = _EXP_SERIES[0]
    for even_term, odd_term in _EXP_SERIES[1:]:
        even, odd = even * (r * r) + even_term, odd * (r * r) + odd_term
    power = np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)
    return (even + odd * r) * power if x > -700 else 0.0


@kernel(fastmath={"contract"}, forceinline=True)
def log(x: float) -> float:
    """ln(2^n m) = n ln(2) + 2 artanh((m - 1) / (m + 1)) with m near 1, for x = 0 or x > 1e-307, to 14 digits."""
    bits = np.float64(x).view(np.int64)
    n = (bits - _ROOT_HALF_BITS) >> 52
    m = np.int64(bits - (n << 52)).view(np.float64)
    z = (m - 1) / (m + 1)
    series = _LOG_SERIES[0]
    for coefficient in _LOG_SERIES[1:]:
        series = series * (z * z) + coefficient
    return np.int32(n) * _LN2 + series * z if x > 0 else -np.inf
