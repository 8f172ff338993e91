"""The posterior as tables: rewired pairs, genes, and the shared parameters."""

import numpy as np
import pandas as pd
from scipy.special import expit

from jitkit import in_threads
from knockon.rewiring.conditions import Conditions
from knockon.rewiring.pairs import degrees, unit_rows
from knockon.rewiring.posterior import Posterior, alpha, gene_blocks, shared_parameters

INTERVAL = (0.025, 0.975)
PAIRS_AT_ONCE = 1000


def pair_table(
    conditions: Conditions, posterior: Posterior, propensity: np.ndarray, first: np.ndarray, second: np.ndarray
) -> pd.DataFrame:
    """The given pairs, the largest ratio of probabilities first. The index is each pair's place among those given."""
    probability = expit(propensity[:, first] + propensity[:, second])
    table = pd.DataFrame({"gene_1": conditions.genes[first], "gene_2": conditions.genes[second]})
    table["change"] = np.where(probability[1] > probability[0], "gained", "lost")
    table["ratio"] = probability.max(axis=0) / probability.min(axis=0)
    for c, name in enumerate("ab"):
        table[f"p_{name}"] = probability[c]
        log_odds = _pair_intervals(posterior.draws.propensity[:, :, c], first, second)
        table[f"p_{name}_low"], table[f"p_{name}_high"] = expit(log_odds)
    for name, links in zip("ab", conditions.links, strict=True):
        table[f"linked_{name}"] = links[first, second].astype(int)
    for name, expression in zip("ab", conditions.expression, strict=False):
        correlation = np.zeros(len(first))
        for sample in unit_rows(expression).T:
            correlation += sample[first] * sample[second]
        table[f"correlation_{name}"] = correlation
    return table.sort_values("ratio", ascending=False, kind="stable")


def gene_table(conditions: Conditions, posterior: Posterior, first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
    """Each gene's effect in the two conditions, the largest change first."""
    count = len(conditions.genes)

    def summarise(genes: slice) -> pd.DataFrame:
        a, b = (alpha(posterior.draws, c, genes) for c in range(2))
        return pd.DataFrame(_summary("change", b - a) | _summary("alpha_a", a) | _summary("alpha_b", b))

    table = pd.concat(in_threads(summarise, gene_blocks(posterior.draws)), ignore_index=True)
    table.insert(0, "gene", conditions.genes)
    table["degree_a"], table["degree_b"] = degrees(conditions.links)
    table["rewired_pairs"] = np.bincount(np.r_[first, second], minlength=count)
    table["r_hat"] = posterior.diagnostics.r_hat.to_numpy()[-2 * count :].reshape(2, count).max(axis=0)
    table["ess"] = posterior.diagnostics.ess.to_numpy()[-2 * count :].reshape(2, count).min(axis=0)
    return table.sort_values("change", key=abs, ascending=False, kind="stable", ignore_index=True)


def parameter_table(posterior: Posterior) -> pd.DataFrame:
    """The parameters that belong to no one gene."""
    shared = shared_parameters(posterior.draws)
    table = pd.DataFrame({"parameter": list(shared)} | _summary("mean", np.stack(list(shared.values()), axis=-1)))
    return table.rename(columns={"mean_low": "low", "mean_high": "high"}).join(posterior.diagnostics, on="parameter")


def _summary(name: str, draws: np.ndarray) -> dict[str, np.ndarray]:
    low, high = _interval(draws.reshape(-1, draws.shape[-1]).T.copy())
    return {name: draws.mean(axis=(0, 1)), f"{name}_low": low, f"{name}_high": high}


def _pair_intervals(propensity: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The interval of each pair's log odds, from one chain's worth of draws taken evenly from all chains."""
    by_gene = propensity[:, :: len(propensity)].reshape(-1, propensity.shape[-1]).T.copy()
    blocks = [slice(start, start + PAIRS_AT_ONCE) for start in range(0, len(first) + 1, PAIRS_AT_ONCE)]
    return np.hstack(in_threads(lambda block: _interval(by_gene[first[block]] + by_gene[second[block]]), blocks))


def _interval(draws: np.ndarray) -> np.ndarray:
    """The central 95% of each row. Sorts in place, which is several times faster than `np.quantile`."""
    draws.sort(axis=1)
    return draws[:, [round(share * (draws.shape[1] - 1)) for share in INTERVAL]].T.astype(np.float64)
