"""From true responses to a measured screen: which genes are deleted, what else moves, and the noise."""

import numpy as np
import pandas as pd
from scipy.special import stdtr

from knockon.scenario import Scenario
from knockon.study import Network

NOISE_DEGREES = 5
OWN_LOG_RATIO = -4.0


def choose_knockouts(network: Network, genes: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """As in real screens, DNA-binding proteins are the likeliest to be deleted, then those with protein partners."""
    interest = np.ones(genes)
    interest[network.source[network.is_pp]] = interest[network.target[network.is_pp]] = 3
    interest[network.source[~network.is_pp]] = 9
    return np.sort(rng.choice(genes, count, replace=False, p=interest / interest.sum()))


def response_sizes(count: int, rng: np.random.Generator) -> np.ndarray:
    """Absolute log2 ratios of real responses: about twofold, with a long tail."""
    return rng.lognormal(0, 0.5, count)


def add_side_effects(response: np.ndarray, scenario: Scenario, rng: np.random.Generator) -> None:
    """Add what the network does not cause. Sick mutants move many genes, and stress genes move in many mutants."""
    knockouts, genes = response.shape
    sickness, sensitivity = np.split(rng.lognormal(-0.5, 1, knockouts + genes), [knockouts])
    for row, rate in zip(response, scenario.background * sickness, strict=True):
        moves = np.flatnonzero((rng.random(genes) < rate * sensitivity) & (np.abs(row) < 0.1))
        row[moves] += rng.choice([-1, 1], len(moves)) * response_sizes(len(moves), rng)
    for _ in range(scenario.programmes):
        set_off, members = np.flatnonzero(rng.random(knockouts) < 0.15), np.flatnonzero(rng.random(genes) < 0.1)
        loading = rng.choice([-1, 1], len(members)) * response_sizes(len(members), rng)
        response[np.ix_(set_off, members)] += np.outer(rng.exponential(0.5, len(set_off)), loading)


def measure(
    response: np.ndarray, knockouts: np.ndarray, names: np.ndarray, noise: float, rng: np.random.Generator
) -> pd.DataFrame:
    """Every gene in every knockout. Errors are Student t, and the p-values misjudge their scale a little."""
    genes = len(names)
    response[np.arange(len(knockouts)), knockouts] = OWN_LOG_RATIO
    scale = noise * rng.lognormal(0, 0.3, genes)
    log_ratio = (response + scale * rng.standard_t(NOISE_DEGREES, response.shape)).round(4)
    p_value = 2 * stdtr(NOISE_DEGREES, -np.abs(log_ratio) / (scale * rng.lognormal(0, 0.1, genes)))
    columns = {
        "knockout": pd.Categorical.from_codes(np.repeat(np.arange(len(knockouts)), genes), names[knockouts]),
        "gene": pd.Categorical.from_codes(np.tile(np.arange(genes), len(knockouts)), names),
        "log_ratio": log_ratio.ravel(),
        "p_value": p_value.ravel(),
    }
    return pd.DataFrame(columns, copy=False)
