"""Every best assignment of the parts of a group that are small enough to try in full."""

from collections.abc import Iterator

import numpy as np

from factorgraph.group import Semiring
from factorgraph.signed_or.factor import SignedOr
from factorgraph.signed_or.moves import TIE
from jitkit import kernel

_MOST_BITS = 18  # of one component's assignments
_MOST_WORK = 2e7  # assignments times paths, over all components
_OVERHEAD = 1e4  # of each component, in the same unit


def best_of_small_components(
    group: SignedOr, unary: np.ndarray, starts: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each small connected component, cheapest first: its variables, and a row for each of its best assignments.

    Every factor must have a path.
    """
    count = len(starts) - 1
    component = np.arange(count, dtype=np.int32)
    _join(group.offsets, group.steps, component)
    of_factor = component[group.steps[group.offsets[:-1], 0] >> 1]
    choices = np.bincount(np.repeat(np.arange(count), np.diff(starts)), unary > -np.inf, count)
    bits = np.bincount(component, np.log2(choices), count)
    paths = np.bincount(of_factor, np.diff(group.offsets), count)
    small = np.flatnonzero((paths > 0) & (bits <= _MOST_BITS))
    work = _OVERHEAD + 2 ** bits[small] * paths[small]
    order = np.argsort(work, kind="stable")
    for label in small[order][np.cumsum(work[order]) <= _MOST_WORK]:
        part, scope = group.part(np.flatnonzero(of_factor == label))
        allowed = [np.flatnonzero(unary[starts[variable] : starts[variable + 1]] > -np.inf) for variable in scope]
        assignments = np.zeros((1, 0), np.int64)
        for states in allowed:
            assignments = np.column_stack([assignments.repeat(len(states), 0), np.tile(states, len(assignments))])
        scores = part.evaluate(assignments, Semiring.MAX).sum(axis=1) + unary[starts[scope] + assignments].sum(axis=1)
        yield scope, assignments[scores >= scores.max() - TIE]


@kernel
def _join(offsets: np.ndarray, steps: np.ndarray, labels: np.ndarray) -> None:
    """Lower each variable's label, at first its number, to the lowest that shares a chain of factors with it."""
    for factor in range(len(offsets) - 1):
        root = -1
        for path in range(offsets[factor], offsets[factor + 1]):
            for place in range(steps.shape[1]):
                other = steps[path, place] >> 1
                while other >= 0 and labels[other] != other:
                    labels[other] = labels[labels[other]]
                    other = labels[other]
                if other >= 0 and other != root:
                    root, higher = (other, other) if root < 0 else (min(root, other), max(root, other))
                    labels[higher] = root
    for variable in range(len(labels)):
        labels[variable] = labels[labels[variable]]
