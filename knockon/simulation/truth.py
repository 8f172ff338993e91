"""The hidden truth: which listed edges carry signal, which way and with what sign, and the edges nobody listed."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from knockon.scenario import Scenario
from knockon.study import Network

ACTIVATOR_SHARE = 0.6
LOYALTY = 0.9
"""The share of a regulator's edges that have its usual sign."""


class Truth(NamedTuple):
    """One entry for each listed edge."""

    present: np.ndarray
    sign: np.ndarray
    forward: np.ndarray


class Circuit(NamedTuple):
    """The cell as it really works: one arc, from cause to effect, for each true edge, listed or not."""

    cause: np.ndarray
    effect: np.ndarray
    is_pp: np.ndarray
    sign: np.ndarray
    backed_up: np.ndarray  # for each gene: a stand-in does most of its work when it is deleted


def draw_truth(network: Network, genes: int, scenario: Scenario, rng: np.random.Generator) -> tuple[Truth, Circuit]:
    """Draw a truth that honours the network's evidence and any signs and directions that it states."""
    depth = _depth(network, genes) + rng.normal(0, 0.7, genes)
    forward = ~network.is_pp | _coin(network.p_forward, depth[network.source] > depth[network.target], rng)
    cause = np.where(forward, network.source, network.target)
    effect = np.where(forward, network.target, network.source)

    activator = rng.random(genes) < ACTIVATOR_SHARE
    sign = np.where(_coin(network.p_activating, _usual(activator[cause], rng), rng), 1, -1)
    present = _present(network, rng.normal(0, 1.5, genes)[cause], scenario.false_edges, rng)

    # An unlisted edge joins the cause of one true edge to the effect of another of its type, so hubs lose the most.
    true = np.flatnonzero(present)
    like = rng.choice(true, round(len(true) * scenario.missing_edges / (1 - scenario.missing_edges)))
    reached = np.empty_like(like)
    for kind in (False, True):
        chosen = network.is_pp[like] == kind
        reached[chosen] = rng.choice(effect[network.is_pp == kind], chosen.sum())
    listed = np.isin(_key(cause[like], reached, network.is_pp[like], genes), _key(cause, effect, network.is_pp, genes))
    unlisted = ~listed & (cause[like] != reached)
    like, reached = like[unlisted], reached[unlisted]

    both = np.concatenate([true, like])
    circuit = Circuit(
        cause[both],
        np.concatenate([effect[true], reached]),
        network.is_pp[both],
        sign[both],
        backed_up=rng.random(genes) < scenario.redundancy,
    )
    return Truth(present, sign, forward), circuit


def _depth(network: Network, genes: int) -> np.ndarray:
    """Protein contacts between each gene and the nearest DNA-binding one. Signals mostly flow towards those."""
    ends = network.source[network.is_pp], network.target[network.is_pp]
    contacts = coo_array((np.ones(len(ends[0])), ends), shape=(genes, genes))
    steps = dijkstra(contacts, directed=False, indices=np.unique(network.source[~network.is_pp]), min_only=True)
    return np.where(np.isfinite(steps), steps, 0)


def _present(network: Network, activity: np.ndarray, false_share: float, rng: np.random.Generator) -> np.ndarray:
    """The edges with the best mix of evidence, an active regulator and luck. A self-loop never shows in a screen."""
    known = ~np.isnan(network.log_lr)
    evidence = np.zeros(len(network))
    if known.any() and (spread := network.log_lr[known].std()) > 1e-9:
        evidence[known] = 0.5 * (network.log_lr[known] - network.log_lr[known].mean()) / spread
    merit = activity + evidence + rng.logistic(size=len(network))
    return (merit.argsort().argsort() >= round(false_share * len(network))) & (network.source != network.target)


def _usual(habit: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return habit == (rng.random(len(habit)) < LOYALTY)


def _coin(stated: np.ndarray, otherwise: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.where(np.isnan(stated), otherwise, rng.random(len(stated)) < stated)


def _key(one: np.ndarray, other: np.ndarray, is_pp: np.ndarray, genes: int) -> np.ndarray:
    """A number for each edge, the same for a pp edge either way round."""
    first, second = np.where(is_pp & (one > other), [other, one], [one, other]).astype(np.int64)
    return (first * genes + second) * 2 + is_pp
