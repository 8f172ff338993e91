"""Random networks in which every gene keeps its number of edges of each kind."""

import numpy as np

from knockon.study import Network

ROUNDS = 30


def shuffled(network: Network, seed: list[int]) -> tuple[Network, np.ndarray]:
    """Rewire by swapping the ends of pairs of edges. Returns the network, and the place that each edge moved to.

    An edge keeps its evidence, and a pd edge its source. No swap makes a self-loop or repeats an edge.
    """
    rng, ends = np.random.default_rng(seed), np.stack([network.source, network.target])
    for is_pp in False, True:
        edges = np.flatnonzero((network.is_pp == is_pp) & (network.source != network.target))
        for _ in range(ROUNDS):
            _swap(ends, edges, is_pp, rng)
    order = np.lexsort([network.is_pp, ends[1], ends[0]])
    columns = vars(network) | {"source": ends[0], "target": ends[1]}
    return Network(**{name: column[order] for name, column in columns.items()}), np.argsort(order)


def _swap(ends: np.ndarray, edges: np.ndarray, undirected: bool, rng: np.random.Generator) -> None:
    """Pair off the edges at random, and make each swap that clashes with no present or proposed edge."""

    def keys(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        one, other = (np.minimum(one, other), np.maximum(one, other)) if undirected else (one, other)
        return one.astype(np.int64) << 32 | other

    couples = rng.permutation(edges)[: len(edges) // 2 * 2].reshape(2, -1)
    side = rng.integers(2, size=couples.shape) if undirected else np.ones_like(couples)
    staying, arriving = ends[1 - side, couples], ends[side, couples][::-1]
    everything = np.append(keys(staying, arriving), keys(*ends[:, edges]))
    _, which, copies = np.unique(everything, return_inverse=True, return_counts=True)
    fresh = (copies[which[: couples.size]] == 1).reshape(couples.shape) & (staying != arriving)
    made = fresh.all(axis=0) & (rng.random(couples.shape[1]) < 0.8)  # so that a lone couple does not just alternate
    ends[side[:, made], couples[:, made]] = arriving[:, made]
