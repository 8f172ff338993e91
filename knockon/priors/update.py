"""Curated log odds, updated by matched samples."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from knockon.errors import InputError
from knockon.priors import regression
from knockon.priors.samples import Matched
from knockon.wording import listing

PRIOR_WEIGHTS = (0, 2)  # the curated log odds: ignored, and counted twice
VARIANCE_FACTORS = (0.25, 1, 4)
SURE = 1e-6  # A probability of exactly 0 or 1 would read as a stated sign.


@dataclass(frozen=True)
class Variances:
    effect: float
    noise: float | None  # None: integrated out

    def __post_init__(self) -> None:
        for name, value in (("effect", self.effect), ("noise", self.noise)):
            if value is not None and not 1e-100 < value < 1e100:
                raise InputError(f"--{name}-variance is {value}. Give a finite number above 0.")


def update(edges: pd.DataFrame, baseline: float, matched: Matched, variances: Variances) -> pd.DataFrame:
    """The posterior columns of each edge. One that the samples cannot test keeps its curated probability.

    A `pp` edge has no source, so it is tested both ways round where the tables allow, and its Bayes factor is the mean.
    """
    curated, is_pp = edges["log_lr"].to_numpy(), (edges["type"] == "pp").to_numpy()
    edge, sums = _test(edges, is_pp, matched, least_freedom=3 if variances.noise is None else 1)
    fit = regression.estimate(sums, variances.effect, variances.noise)
    log_bf = [
        _log_mean(regression.log_bayes_factor(sums, variances.effect * factor, variances.noise), edge, len(edges))
        for factor in VARIANCE_FACTORS
    ]
    tests = pd.DataFrame(fit._asdict() | {"samples": sums.samples}, edge)
    tests["outlier_sample"] = np.where(regression.has_outlier(sums), matched.samples[sums.oddest], None)
    if tests.index.has_duplicates:
        tests = tests.sort_values(["log_bayes_factor", "coefficient"], ascending=False, kind="stable")
    tests = tests[~tests.index.duplicated()].reindex(edges.index)

    tested = tests["samples"].notna().to_numpy()
    evidence = log_bf[VARIANCE_FACTORS.index(1)]
    weighted = np.outer(PRIOR_WEIGHTS, curated)
    low = np.where(tested, expit(weighted.min(axis=0) + np.min(log_bf, axis=0)), np.nan)
    high = np.where(tested, expit(weighted.max(axis=0) + np.max(log_bf, axis=0)), np.nan)
    return pd.DataFrame(
        {
            "probability": expit(curated + evidence),
            "p_activating": _p_activating(edges["p_activating"], tests["p_positive"].mask(is_pp)),
            "log_bayes_factor": np.where(tested, evidence, np.nan),
            "coefficient": tests["coefficient"],
            "coefficient_sd": tests["coefficient_sd"],
            "samples": tests["samples"].fillna(0).astype(int),
            "p_curated": expit(curated),
            "p_no_prior": np.where(tested, expit(evidence), np.nan),
            "p_hard": (curated >= logit(baseline) - 1e-9).astype(int),
            "p_low": low,
            "p_high": high,
            "prior_sensitive": ((low <= 0.5) & (high > 0.5)).astype(int),
            "outlier_sample": tests["outlier_sample"],
        }
    )


def _test(
    edges: pd.DataFrame, is_pp: np.ndarray, matched: Matched, least_freedom: int
) -> tuple[np.ndarray, regression.Sums]:
    """The regressions that can be made: each one's edge, and its sums."""
    genes = edges["source"].cat.categories
    source, target = (edges[end].cat.codes.to_numpy() for end in ("source", "target"))
    edge = np.r_[np.arange(len(edges)), np.flatnonzero(is_pp)]
    first, second = np.r_[source, target[is_pp]], np.r_[target, source[is_pp]]
    x, y = matched.regulators.index.get_indexer(genes)[first], matched.targets.index.get_indexer(genes)[second]
    found = (x >= 0) & (y >= 0)
    if not found.any():
        raise InputError(
            "No edge has its source among the regulators and its target among the targets. The network has "
            f"{genes[source[0]]} to {genes[target[0]]}; the regulators are {listing(matched.regulators.index, 3)}; the "
            f"targets are {listing(matched.targets.index, 3)}. Give --names if they are two kinds of name."
        )
    layers = matched.regulators.to_numpy(float), matched.targets.to_numpy(float)
    sums = regression.sums_of_squares(*layers, matched.design, x[found], y[found])
    # When one table serves as both layers, a self-loop would compare a gene with itself.
    itself = (first == second)[found] & (sums.xy**2 > (1 - 1e-9) * sums.xx * sums.yy)
    usable = (sums.freedom >= least_freedom) & (sums.xx > 0) & (sums.yy > 0) & ~itself
    return edge[found][usable], regression.Sums(*(field[usable] for field in sums))


def _log_mean(logs: np.ndarray, edge: np.ndarray, edges: int) -> np.ndarray:
    """For each edge, the logarithm of the mean of exp(logs) over its regressions; 0 if it has none."""
    total, tests = np.full(edges, -np.inf), np.bincount(edge, minlength=edges)
    np.logaddexp.at(total, edge, logs)
    return np.where(tests > 0, total - np.log(np.maximum(tests, 1)), 0)


def _p_activating(stated: pd.Series, measured: pd.Series) -> pd.Series:
    """The stated odds of activation times the samples' odds, so a stated sign stays as it is."""
    both = expit(logit(stated.fillna(0.5)) + logit(measured.clip(SURE, 1 - SURE))).clip(SURE, 1 - SURE)
    return stated.where(measured.isna() | stated.isin([0, 1]), both)
