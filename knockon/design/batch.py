"""Choosing a batch of genes, to delete or to measure, whose lessons overlap little.

Lessons are taken as independent chances to learn an edge, so what is left of its uncertainty is the product of
(1 - share) over them. A gene's worth then only falls as others are chosen, which makes greedy choice near-optimal.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from knockon.design.lessons import Lessons

LEAST_BITS = 1e-3


class Choice(NamedTuple):
    gene: int
    bits: float  # given the earlier choices
    bits_alone: float
    learned: np.ndarray  # the part of `bits` that falls to each edge
    left: np.ndarray  # each edge's bits that the earlier choices leave


def exposures(lessons: Iterable[Lessons], shape: tuple[int, int]) -> csr_array:
    """The sum of -ln(1 - share) for each knockout and edge. Such matrices add."""
    parts = (csr_array((-np.log1p(-each.share), (each.knockout, each.edge)), shape, np.float32) for each in lessons)
    return sum(parts, csr_array(shape, dtype=np.float32))


def choose(exposure: csr_array, doubt: np.ndarray, candidates: np.ndarray, count: int) -> Iterator[Choice]:
    """Up to `count` candidates, each the most informative given those before it. One that adds nothing is left out."""
    shares = -(-exposure[candidates]).expm1()
    alone, left, available = shares @ doubt, doubt, np.ones(len(candidates), bool)
    for _ in range(min(count, len(candidates))):
        worth = np.where(available, shares @ left, 0)
        best = int(worth.round(9).argmax())
        if worth[best] < LEAST_BITS:
            return
        learned = shares[[best]].toarray()[0] * left
        yield Choice(int(candidates[best]), worth[best], alone[best], learned, left)
        left, available[best] = left - learned, False
