"""A mixed graph as flat arrays.

A *step* is an edge with a way to cross it: `2 * edge` from source to target, `2 * edge + 1` back.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np


class Adjacency(NamedTuple):
    """Node `n` is joined to `nodes[i]` by `steps[i]` for each `i` in `offsets[n]:offsets[n + 1]`."""

    offsets: np.ndarray
    nodes: np.ndarray
    steps: np.ndarray


@dataclass(frozen=True)
class MixedGraph:
    tail: np.ndarray  # the node that each step leaves
    head: np.ndarray  # the node that each step reaches
    leaving: Adjacency
    entering: Adjacency
    ending: Adjacency  # the entering steps that may be a path's last
    closing: Adjacency  # the leaving steps that may be its last but one

    @classmethod
    def from_edges(
        cls, nodes: int, source: np.ndarray, target: np.ndarray, undirected: np.ndarray, last: np.ndarray | None = None
    ) -> Self:
        """Build a graph on nodes `0 .. nodes - 1`. `last` marks the edges that may end a path, by default all."""
        tail = np.column_stack([source, target]).ravel().astype(np.int32)
        head = np.column_stack([target, source]).ravel().astype(np.int32)
        if len(tail) and not 0 <= tail.min() <= tail.max() < nodes:
            raise ValueError(f"Every edge must join two of the nodes 0 to {nodes - 1}.")
        allowed = np.column_stack([np.ones(len(source), bool), undirected]).ravel()
        steps = np.flatnonzero(allowed & (tail != head)).astype(np.int32)
        last_steps = steps if last is None else steps[np.asarray(last, bool)[steps >> 1]]

        def adjacency(steps: np.ndarray, near: np.ndarray, far: np.ndarray) -> Adjacency:
            steps = steps[np.argsort(near[steps], kind="stable")]
            return Adjacency(np.searchsorted(near[steps], np.arange(nodes + 1)), far[steps], steps)

        closing = adjacency(steps[np.isin(head[steps], tail[last_steps], kind="table")], tail, head)
        leaving, entering = adjacency(steps, tail, head), adjacency(steps, head, tail)
        return cls(tail, head, leaving, entering, adjacency(last_steps, head, tail), closing)

    @property
    def nodes(self) -> int:
        return len(self.leaving.offsets) - 1
