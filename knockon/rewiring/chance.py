"""How much rewiring the same analysis finds when the condition labels are permuted."""

import numpy as np
import pandas as pd

from jitkit import in_threads
from knockon.progress import track
from knockon.rewiring import pairs
from knockon.rewiring.pathways import Pathway
from knockon.rewiring.posterior import rough_propensities

AT_ONCE = 4  # Each permutation in progress holds a correlation matrix.
LEVEL, CLEAR = 0.05, 0.01


def permute(
    expression: tuple[np.ndarray, ...], cutoffs: pairs.Cutoffs, pathway: Pathway | None, times: int, seed: int
) -> pd.DataFrame:
    """For each permutation: the rewired pairs, the cross-talks, and the largest change in any gene's effect.

    Genes are first centred within each condition, or all those whose level differs would be correlated in every
    mixture of the two. They are not scaled: that tames odd samples in the mixtures alone, and invents an excess.
    """
    pooled = np.hstack([table - table.mean(axis=1, keepdims=True) for table in expression])

    def count(permutation: int) -> dict[str, float]:
        rng = np.random.default_rng([seed, 1, permutation])
        groups = np.split(rng.permutation(pooled.shape[1]), [expression[0].shape[1]])
        links = tuple(pairs.link(pooled[:, samples], cutoffs)[0] for samples in groups)
        propensity = rough_propensities(pairs.degrees(links), rng)
        first, second = pairs.rewired(propensity, links, cutoffs)
        change = propensity[1] - propensity[0]
        counts = {"pairs": len(first), "largest_change": np.abs(change - change.mean()).max()}
        if pathway:
            counts["crosstalks"] = pathway.crosses(first, second).sum()
        return counts

    batches = [range(first, min(first + AT_ONCE, times)) for first in range(0, times, AT_ONCE)]
    return pd.DataFrame([counts for batch in track(batches, "Permuting") for counts in in_threads(count, batch)])


def p_value(observed: np.ndarray | int, permuted: pd.Series) -> np.ndarray:
    """The share of labellings, the true one among them, that give at least the observed value."""
    return (len(permuted) + 1 - np.searchsorted(np.sort(permuted), observed)) / (len(permuted) + 1)


def verdict(what: str, observed: int, permutations: pd.DataFrame | None, column: str) -> str:
    """A count beside the counts under permuted labels, and what follows, in plain words."""
    if permutations is None:
        return f"{what}: {observed:,}."
    mean, high = permutations[column].mean(), permutations[column].quantile(1 - LEVEL, interpolation="higher")
    p = p_value(observed, permutations[column])
    if p <= CLEAR:
        meaning = f"That is a clear excess: chance accounts for about {min(1, mean / observed):.0%} of them."
    elif p <= LEVEL:
        meaning = "That is only weak evidence of an excess: take them as leads, not findings."
    elif (len(permutations) + 1) * LEVEL < 1:
        meaning = "These permutations are too few to show an excess."
    else:
        meaning = "There is no excess over chance" + (": these data do not show that any is real." if observed else ".")
    usual = f"Permuted labels give {mean:,.1f} on average, and at most {high:,} in 19 cases of 20 (p = {p:.2g})."
    return f"{what}: {observed:,}. {usual} {meaning}"
