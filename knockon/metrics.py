"""Scores of probabilities and calls against a truth. A score that the cases cannot define is NaN."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Interval(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} ({self.low:{spec}} to {self.high:{spec}})"


def share(hits: ArrayLike) -> float:
    """The mean, or NaN of nothing."""
    return float(np.mean(np.asarray(hits))) if np.size(hits) else np.nan


def auc(score: ArrayLike, truth: ArrayLike) -> float:
    """The chance that a true case outscores a false one, with ties counting half.

    >>> auc([0.9, 0.5, 0.5, 0.1], [True, True, False, False])
    0.875
    """
    score, truth = np.asarray(score, float), np.asarray(truth, bool)
    true, false = score[truth], np.sort(score[~truth])
    if np.isnan(score).any() or not len(false):
        return np.nan
    return share(np.searchsorted(false, true, "left") + np.searchsorted(false, true, "right")) / (2 * len(false))


def precision(call: ArrayLike, truth: ArrayLike) -> float:
    """The share of the calls that are right. In both arrays 0 means none: no call, or nothing to find.

    >>> precision([1, -1, 0, 1], [1, 1, 1, 0]), recall([1, -1, 0, 0], [1, 1, 1, 1])
    (0.3333333333333333, 0.25)
    """
    call, truth = np.asarray(call), np.asarray(truth)
    return share((call == truth)[call != 0])


def recall(call: ArrayLike, truth: ArrayLike) -> float:
    """The share of what there is to find that is called rightly."""
    return precision(truth, call)


def reliability(probability: ArrayLike, truth: ArrayLike, bins: int = 10) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each of `bins` equal ranges of probability: the cases, their summed probability, and the true ones."""
    probability = np.asarray(probability, float)
    which = np.minimum((probability * bins).astype(int), bins - 1)
    return (
        np.bincount(which, minlength=bins),
        np.bincount(which, probability, bins),
        np.bincount(which, np.asarray(truth, float), bins),
    )


def calibration_error(probability: ArrayLike, truth: ArrayLike) -> float:
    """Expected calibration error: the mean gap between stated probability and observed frequency, over ten ranges.

    Chance alone gives up to about 1 / sqrt(cases), so pool small samples before judging it.

    >>> calibration_error([0.75] * 4 + [1.0] * 4, [1, 1, 1, 0] + [1, 1, 0, 0])
    0.25
    """
    cases, expected, observed = reliability(probability, truth)
    return float(np.abs(expected - observed).sum() / cases.sum()) if cases.any() else np.nan


def bootstrap(
    statistic: Callable[..., float],
    *columns: ArrayLike,
    groups: ArrayLike | None = None,
    draws: int = 1000,
    seed: int = 0,
) -> Interval:
    """`statistic(*columns)` with a percentile interval. Cases that share one of `groups` are resampled together.

    >>> f"{bootstrap(share, [1] * 80 + [0] * 20):.1f}"
    '0.8 (0.7 to 0.9)'
    """
    arrays = [np.asarray(column) for column in columns]
    cases = np.arange(len(arrays[0]))
    labels, group = np.unique(cases if groups is None else np.asarray(groups), return_inverse=True)
    rng = np.random.default_rng(seed)
    values = np.empty(draws)
    for draw in range(draws):
        copies = np.bincount(rng.choice(len(labels), len(labels)), minlength=len(labels))
        sample = np.repeat(cases, copies[group])
        values[draw] = statistic(*(array[sample] for array in arrays))
    low, high = np.nanpercentile(values, [2.5, 97.5]) if np.isfinite(values).any() else (np.nan, np.nan)
    return Interval(float(statistic(*arrays)), float(low), float(high))
