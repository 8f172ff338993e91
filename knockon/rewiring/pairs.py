"""Which genes are linked, and which pairs count as rewired."""

from dataclasses import dataclass

import numpy as np

from jitkit import kernel
from knockon.errors import InputError


@dataclass(frozen=True)
class Cutoffs:
    """What makes a link, and what makes a rewired pair."""

    density: float  # the share of pairs that are linked in each condition
    min_correlation: float | None  # takes the place of `density`
    min_probability: float
    min_ratio: float
    own_link: bool  # the pair itself must be linked in the one condition and not in the other

    def __post_init__(self) -> None:
        for name in ("density", "min_correlation", "min_probability"):
            if (value := getattr(self, name)) is not None and not 0 < value < 1:
                raise InputError(f"--{name.replace('_', '-')} is {value}. Give a number between 0 and 1.")
        if not 1 <= self.min_ratio < np.inf:
            raise InputError(f"--min-ratio is {self.min_ratio}. Give a number of at least 1.")


def unit_rows(expression: np.ndarray) -> np.ndarray:
    """Each gene centred and of length 1, so that dot products are Pearson correlations. A constant gene is all 0."""
    centred = expression - expression.mean(axis=1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.divide(centred, length, out=np.zeros_like(centred), where=np.ptp(expression, axis=1, keepdims=True) > 0)


def link(expression: np.ndarray, cutoffs: Cutoffs) -> tuple[np.ndarray, float]:
    """The correlation network of a gene x sample table as a symmetric matrix, and the |r| that a link needs."""
    unit = unit_rows(expression).astype(np.float32)
    strength = unit @ unit.T
    np.abs(strength, out=strength)
    np.fill_diagonal(strength, -1)
    threshold = cutoffs.min_correlation
    if threshold is None:
        links = max(1, round(cutoffs.density * len(unit) * (len(unit) - 1) / 2))
        upper = np.concatenate([row[gene + 1 :] for gene, row in enumerate(strength)])
        upper.partition(-links)
        threshold = float(upper[-links])
    return strength >= threshold, threshold


def degrees(links: tuple[np.ndarray, ...]) -> np.ndarray:
    """The number of links, condition x gene."""
    return np.array([network.sum(axis=1, dtype=np.int32) for network in links])


def rewired(propensity: np.ndarray, links: tuple[np.ndarray, ...], cutoffs: Cutoffs) -> tuple[np.ndarray, np.ndarray]:
    """The two genes of each rewired pair, the lower index first."""
    chosen = np.zeros_like(links[0])
    limits = float(cutoffs.min_probability), float(cutoffs.min_ratio), bool(cutoffs.own_link)
    _choose(np.exp(-propensity), links[0], links[1], *limits, chosen)
    return np.divmod(np.flatnonzero(chosen), len(chosen))


@kernel
def _choose(
    reluctance: np.ndarray,
    in_a: np.ndarray,
    in_b: np.ndarray,
    min_probability: float,
    min_ratio: float,
    own_link: bool,
    chosen: np.ndarray,
) -> None:
    """Mark pairs probable in one condition and far less so in the other. 1/P = 1 + the reluctances' product."""
    for i in range(len(chosen)):
        for j in range(i):
            a, b = 1 + reluctance[0, i] * reluctance[0, j], 1 + reluctance[1, i] * reluctance[1, j]
            if min(a, b) * min_probability < 1 and max(a, b) > min_ratio * min(a, b):
                chosen[j, i] = not own_link or (in_a[i, j] == (a < b) and in_b[i, j] == (b < a))
