"""Evidence as likelihood ratios."""

import numpy as np
from numpy.typing import ArrayLike


def log_lr_from_p(p_value: ArrayLike) -> np.ndarray:
    """ln LR = (q - ln 3) / 2, where q is the upper-p quantile of chi-squared with one degree of freedom.

    Any positive p gives a finite value, and NaN stays NaN.

    >>> np.exp(log_lr_from_p([0.02, 0.001])).round(2).tolist()
    [8.64, 129.6]
    """
    from scipy.special import ndtri_exp

    z = ndtri_exp(np.log(np.asarray(p_value, dtype=float)) - np.log(2))
    return (z**2 - np.log(3)) / 2
