"""Count the paths of a query, then write them into flat arrays."""

from typing import NamedTuple

import numpy as np

from jitkit import in_threads
from pathfinding.graph import MixedGraph
from pathfinding.kernels import Scratch, search
from pathfinding.query import Query

CHUNKS = 32
TRIES_PER_PATH = 20  # with a limit on paths, a search that meets mostly dead ends stops too
FREE_TRIES = 200_000_000


class Paths(NamedTuple):
    """Pair `i` has the paths `steps[offsets[i]:offsets[i + 1]]`: rows of steps, padded at the end with -1."""

    offsets: np.ndarray
    steps: np.ndarray


class TooManyPathsError(ValueError):
    """The search stopped at the limit that it was given."""


def count_paths(graph: MixedGraph, query: Query, limit: int | None = None) -> np.ndarray:
    """The number of paths of each pair. Stops early, with `TooManyPathsError`, if there are over `limit` in all."""
    counts = np.zeros(len(query.targets), np.int64)
    _search(graph, query, counts, np.empty((0, query.max_length), np.int32), limit)
    return counts


def find_paths(graph: MixedGraph, query: Query, counts: np.ndarray | None = None) -> Paths:
    """Every path of each pair. `counts`, from `count_paths`, saves counting again."""
    offsets = np.zeros(len(query.targets) + 1, np.int64)
    np.cumsum(count_paths(graph, query) if counts is None else counts, out=offsets[1:])
    steps = np.empty((offsets[-1], query.max_length), np.int32)
    if len(steps):
        _search(graph, query, offsets[:-1].copy(), steps, None)
    return Paths(offsets, steps)


def estimate_paths(graph: MixedGraph, query: Query, sample: int = 100) -> float:
    """Roughly how many paths there are, however many: the walks from `sample` evenly spaced origins, scaled up."""
    origins = np.flatnonzero(np.diff(query.pair_offsets))
    chosen = origins[:: max(1, len(origins) // sample)]
    walks = 0.0
    for origin in chosen:
        block = query.block(origin, origin + 1)
        reached: np.ndarray = np.zeros(graph.nodes)
        reached[block.starts[slice(*block.start_offsets)]] = 1
        for _ in range(query.max_length):
            last = graph.ending.steps
            walks += np.bincount(graph.head[last], reached[graph.tail[last]], graph.nodes)[block.targets].sum()
            reached = np.bincount(graph.leaving.nodes, reached[graph.tail[graph.leaving.steps]], graph.nodes)
    return walks * len(origins) / max(1, len(chosen))


def _search(graph: MixedGraph, query: Query, cursors: np.ndarray, steps: np.ndarray, limit: int | None) -> None:
    allowance = np.full(2, 2**62) if limit is None else np.array([limit, FREE_TRIES + TRIES_PER_PATH * limit])
    spent = np.zeros((min(CHUNKS, query.origins), 2), np.int64)

    def work(chunk: int) -> None:
        left = allowance - spent.sum(axis=0)
        if left.min() >= 0:
            origins = np.arange(chunk, query.origins, len(spent))
            scratch = Scratch.of(graph, query)
            arcs = graph.leaving, graph.entering, graph.ending, graph.closing
            spent[chunk] = search(*arcs, query, origins, scratch, cursors, steps, *left)

    in_threads(work, range(len(spent)))
    if np.any(spent.sum(axis=0) > allowance):
        raise TooManyPathsError(f"There are over {limit:,} paths, or far too many dead ends.")
