"""The evidence for y = b x + noise against b = 0, for many pairs of genes measured in the same samples."""

from typing import NamedTuple

import numpy as np
from scipy import special

from jitkit import in_threads, kernel

EDGES_AT_ONCE = 20_000
NEGLIGIBLE = 1e-12  # the share of a sum of squares below which what remains is rounding


class Sums(NamedTuple):
    """For each edge, over the samples where both genes were measured, with the mean and the covariates removed."""

    samples: np.ndarray
    freedom: np.ndarray  # samples - 1 - covariates
    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray
    oddest: np.ndarray  # the sample that holds the largest share of xx, or of the residual sum of squares
    share: np.ndarray  # that share


class Estimate(NamedTuple):
    """The Bayes factor for inclusion, and the coefficient given inclusion."""

    log_bayes_factor: np.ndarray
    coefficient: np.ndarray
    coefficient_sd: np.ndarray
    p_positive: np.ndarray


def log_bayes_factor(sums: Sums, effect_variance: float, noise_variance: float | None) -> np.ndarray:
    """With noise variance v and b ~ N(0, t), or else with p(v) proportional to 1/v and b ~ N(0, t v):

    known      sqrt(v / (v + t Sxx)) exp(t Sxy^2 / (2 v (v + t Sxx)))
    unknown    (1 + t Sxx)^(-1/2) (1 - t Sxy^2 / ((1 + t Sxx) Syy))^(-d/2)
    """
    ridge = (noise_variance or 1) / effect_variance
    explained = sums.xy**2 / (sums.xx + ridge)
    if noise_variance is None:
        fit = -sums.freedom * np.log1p(-np.minimum(explained / sums.yy, 1 - NEGLIGIBLE))
    else:
        fit = explained / noise_variance
    return (fit - np.log1p(sums.xx / ridge)) / 2


def estimate(sums: Sums, effect_variance: float, noise_variance: float | None) -> Estimate:
    """The coefficient is normal where the noise variance is known, and Student t where it is integrated out."""
    precision = sums.xx + (noise_variance or 1) / effect_variance
    mean = sums.xy / precision
    if noise_variance is None:
        residual = np.maximum(sums.yy - mean * sums.xy, NEGLIGIBLE * sums.yy)
        sd = np.sqrt(residual / ((sums.freedom - 2) * precision))
        positive = special.stdtr(sums.freedom, mean / np.sqrt(residual / (sums.freedom * precision)))
    else:
        sd = np.sqrt(noise_variance / precision)
        positive = special.ndtr(mean / sd)
    return Estimate(log_bayes_factor(sums, effect_variance, noise_variance), mean, sd, positive)


def has_outlier(sums: Sums) -> np.ndarray:
    """Whether one sample lies further out than normal data would put any in one edge of 10,000.

    A sample's studentised squared residual, as a share of their sum, is Beta(1/2, (d - 2)/2), and 2n are looked at.
    """
    freedom = np.arange(sums.freedom.max(initial=0) + 1)
    limit = special.betainccinv(0.5, (freedom - 2) / 2, 1e-4 / (2 * freedom + 2))  # NaN below three
    return sums.share * sums.samples > limit[sums.freedom] * (sums.freedom - 1)


def sums_of_squares(x: np.ndarray, y: np.ndarray, design: np.ndarray, source: np.ndarray, target: np.ndarray) -> Sums:
    """The sums for genes x[source] and y[target], which may hold NaN. `design` has a row for each covariate."""
    design = np.vstack([np.ones(x.shape[1]), design])
    x, y = x.copy(order="C"), y.copy(order="C")
    for genes in (x, y):
        _adjust_complete(genes, design)
    sums = Sums(*(np.zeros(len(source), kind) for kind in (int, int, float, float, float, int, float)))
    # Every gene without gaps has lost the same number of degrees of freedom.
    rank = _project_out(design.copy(), len(design), design.shape[1])

    def fill(first: int) -> None:
        edges = slice(first, first + EDGES_AT_ONCE)
        _sum(x, y, design, rank, source[edges].copy(), target[edges].copy(), Sums(*(field[edges] for field in sums)))

    in_threads(fill, range(0, len(source), EDGES_AT_ONCE))
    return sums


@kernel(fastmath={"reassoc", "contract"})
def _dot(a: np.ndarray, b: np.ndarray, samples: int) -> float:
    total = 0.0
    for sample in range(samples):
        total += a[sample] * b[sample]
    return total


@kernel
def _project_out(rows: np.ndarray, covariates: int, samples: int) -> int:
    """Gram-Schmidt: remove the first rows from all later ones, and return their rank. A row they explain becomes 0."""
    rank = 0
    for row in range(len(rows)):
        before = _dot(rows[row], rows[row], samples)
        for earlier in range(min(row, covariates)):
            overlap = _dot(rows[row], rows[earlier], samples)
            for sample in range(samples):
                rows[row, sample] -= overlap * rows[earlier, sample]
        after = _dot(rows[row], rows[row], samples)
        factor = 0.0 if after <= NEGLIGIBLE**2 * before else 1 / np.sqrt(after) if row < covariates else 1.0
        for sample in range(samples):
            rows[row, sample] *= factor
        rank += row < covariates and factor > 0
    return rank


def _adjust_complete(genes: np.ndarray, design: np.ndarray) -> None:
    complete = ~np.isnan(genes).any(axis=1)
    rows = np.vstack([design, genes[complete]])
    _project_out(rows, len(design), design.shape[1])
    genes[complete] = rows[len(design) :]


@kernel
def _sum(
    xs: np.ndarray, ys: np.ndarray, design: np.ndarray, rank: int, source: np.ndarray, target: np.ndarray, sums: Sums
) -> None:
    """Fill in the sums. An edge with gaps has the covariates fitted afresh, on just the samples that it has."""
    covariates, total = design.shape
    rows, kept = np.empty((covariates + 2, total)), np.empty(total, np.int64)
    for edge in range(len(source)):
        x, y, samples, lost = xs[source[edge]], ys[target[edge]], total, rank
        if np.isnan(_dot(x, y, total)):
            samples = 0
            for sample in range(total):
                kept[samples], rows[-2, samples], rows[-1, samples] = sample, x[sample], y[sample]
                samples += not np.isnan(x[sample] + y[sample])
            for row in range(covariates):
                for sample in range(samples):
                    rows[row, sample] = design[row, kept[sample]]
            x, y, lost = rows[-2], rows[-1], _project_out(rows, covariates, samples)
        xx, xy, yy = _dot(x, x, samples), _dot(x, y, samples), _dot(y, y, samples)
        sums.samples[edge], sums.freedom[edge] = samples, samples - lost
        sums.xx[edge], sums.xy[edge], sums.yy[edge] = xx, xy, yy
        oddest, sums.share[edge] = _oddest(x, y, samples, xx, xy, yy)
        sums.oddest[edge] = oddest if samples == total else kept[oddest]


@kernel
def _oddest(x: np.ndarray, y: np.ndarray, samples: int, xx: float, xy: float, yy: float) -> tuple[int, float]:
    """The sample with the largest share of Sxx or of the residual sum of squares, and that share."""
    slope = xy / xx
    per_x, per_residual = 1 / xx, 1 / max(yy - slope * xy, NEGLIGIBLE * yy)
    oddest, largest = 0, 0.0
    for sample in range(samples):
        share = max(x[sample] ** 2 * per_x, (y[sample] - slope * x[sample]) ** 2 * per_residual)
        if share > largest:
            oddest, largest = sample, share
    return oddest, largest
