"""Evidence as likelihood ratios."""

import numpy as np
from numpy.typing import ArrayLike

CERTAIN = 1e9
"""The likelihood ratio of a probability of 1, and the inverse of that of 0."""


def log_ratio(ratio: np.ndarray) -> np.ndarray:
    """The logarithm of a likelihood ratio, finite for 0 and infinity too."""
    return np.log(np.where(ratio == 0, 1 / CERTAIN, np.where(ratio == np.inf, CERTAIN, ratio)))


def log_odds(probability: np.ndarray) -> np.ndarray:
    """The log odds of a probability, finite for 0 and 1 too."""
    with np.errstate(divide="ignore"):
        return log_ratio(probability / (1 - probability))


def log_lr_from_p(p_value: ArrayLike) -> np.ndarray:
    """ln LR = (q - ln 3) / 2, where q is the upper-p quantile of chi-squared with one degree of freedom.

    Any positive p gives a finite value, and NaN stays NaN.

    >>> np.exp(log_lr_from_p([0.02, 0.001])).round(2).tolist()
    [8.64, 129.6]
    """
    from scipy.special import ndtri_exp

    z = ndtri_exp(np.log(np.asarray(p_value, dtype=float)) - np.log(2))
    return (z**2 - np.log(3)) / 2


def without_zeros(p_value: np.ndarray) -> np.ndarray:
    """Raise p-values of 0 to the smallest positive one beside them, or to 0.001 if none of those is below 0.02.

    >>> without_zeros(np.array([0, 1e-9, 0.5])).tolist()
    [1e-09, 1e-09, 0.5]
    """
    zero = p_value == 0
    if not zero.any():
        return p_value
    smallest = p_value.min(where=p_value > 0, initial=1)
    return np.where(zero, smallest if smallest < 0.02 else 0.001, p_value)


def noise_width(values: np.ndarray) -> float:
    """The standard deviation of the values that are only noise, even where up to about 70% are real changes.

    Where most are exactly 0, the noise was rounded away, and the smallest change stands for four deviations.

    >>> round(noise_width(np.array([0.05, -0.1, 0.07, 2, 2, -2, 2, 2])), 2), noise_width(np.array([0, 0, 0, 1.5, -6]))
    (0.44, 0.375)
    """
    sizes = np.abs(values[values != 0])
    if 2 * len(sizes) < len(values) or not len(sizes):
        return float(sizes.min()) / 4 if len(sizes) else 1.0
    quartile, median = np.quantile(sizes, [0.25, 0.5]).tolist()
    return min(median / 0.6745, 1.5 * quartile / 0.3186)  # those two quantiles of a standard normal's size
