"""A bound on the paths that the calibrated model holds in memory."""

import numpy as np

from factorgraph.arrays import offsets_of
from knockon.candidates import Candidates, Finder
from knockon.pairs import Pairs
from knockon.progress import track
from pathfinding import Paths

MOST_HELD = 25_000_000
LEAST_PER_PAIR = 4


def paths_per_pair(counts: np.ndarray) -> int | None:
    """How many paths a pair may keep, or None if all can be held."""
    totals = np.cumsum(np.cumsum(np.bincount(counts)[:0:-1])[::-1])  # with at most 1, 2, ... to a pair
    most = max(LEAST_PER_PAIR, int(np.searchsorted(totals, MOST_HELD, "right")))
    return most if most < len(totals) else None


def pruned(finder: Finder, pairs: Pairs, counts: np.ndarray, most: int) -> Candidates:
    """Each pair's `most` most specific paths: the shortest, and among those the ones through the smallest hubs.

    The choice does not look at the measurements, so it favours neither changed nor unchanged pairs.
    """
    graph = finder.graph
    degree = np.diff(graph.leaving.offsets) + np.diff(graph.entering.offsets)
    cost = np.append(512 + 16 * np.log2(np.maximum(degree, 1))[graph.head], 0).astype(np.int64)  # padding is free
    offsets = offsets_of(np.minimum(counts, most))
    steps = np.empty((offsets[-1], finder.max_length), np.int32)

    def choose(part: slice, block: Candidates) -> None:
        found, pair = block.paths, np.repeat(np.arange(len(block.pairs)), counts[part])
        order = np.argsort(pair << 16 | sum(cost[column] for column in found.steps.T), kind="stable")
        best = order[np.arange(len(pair)) - found.offsets[pair] < most]
        steps[offsets[part.start] : offsets[part.stop]] = found.steps[best]

    list(track(finder.map(choose, pairs, counts), "Choosing paths"))
    return Candidates(pairs, Paths(offsets, steps))
