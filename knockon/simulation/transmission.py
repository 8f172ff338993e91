"""The calibrated model's own story: each valid path transmits a knockout's effect by chance, and any one suffices."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from knockon.simulation.screen import response_sizes
from knockon.simulation.truth import Circuit

LONGEST = 3
DIRECT, DECAY = 0.9, 0.6
"""A path of n edges transmits with probability DIRECT x DECAY^(n - 1)."""
SILENT_INTERMEDIATE = 0.3
"""The factor for each gene inside a path that was itself deleted and did not move the path's end."""
BACKED_UP = 0.1
"""The factor for a path from a knockout that has a stand-in."""


class Walks(NamedTuple):
    genes: np.ndarray  # one row for each, from the knockout on
    sign: np.ndarray


def transmitted_responses(circuit: Circuit, knockouts: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The true log2 ratios, knockouts by genes. Where paths of both signs transmit, a coin decides."""
    genes = len(circuit.backed_up)
    arcs = np.arange(len(circuit.cause))
    leaving = csr_array((np.ones(len(arcs), bool), (circuit.cause, arcs)), shape=(genes, len(arcs)))
    row_of = np.full(genes, -1)
    row_of[knockouts] = np.arange(len(knockouts))
    up, down = np.zeros((2, len(knockouts), genes), bool)

    # Shorter paths go first, so that an intermediate's own effect is known by the time that it matters.
    for length in range(1, LONGEST + 1):
        moved = up | down
        for row, knockout in enumerate(knockouts):
            paths = _paths(circuit, leaving, knockout, length)
            end, inner = paths.genes[:, -1], row_of[paths.genes[:, 1:-1]]
            silent = ((inner >= 0) & ~moved[inner, end[:, None]]).sum(axis=1)
            chance = DIRECT * DECAY ** (length - 1) * SILENT_INTERMEDIATE**silent
            transmits = rng.random(len(end)) < chance * (BACKED_UP if circuit.backed_up[knockout] else 1)
            up[row, end[transmits & (paths.sign < 0)]] = True
            down[row, end[transmits & (paths.sign > 0)]] = True

    response = up.astype(np.float32) - down
    response[up & down] = rng.choice([-1, 1], (up & down).sum())
    response[up | down] *= response_sizes((up | down).sum(), rng)
    return response


def _paths(circuit: Circuit, leaving: csr_array, start: int, length: int) -> Walks:
    """Every path of `length` arcs from `start` that repeats no gene and ends with a protein-DNA arc."""
    walks = Walks(np.array([[start]]), np.ones(1, int))
    for step in range(1, length + 1):
        walk, arc = leaving[walks.genes[:, -1]].tocoo().coords
        keep = (walks.genes[walk] != circuit.effect[arc, None]).all(axis=1) & ~(circuit.is_pp[arc] & (step == length))
        walk, arc = walk[keep], arc[keep]
        walks = Walks(np.column_stack([walks.genes[walk], circuit.effect[arc]]), walks.sign[walk] * circuit.sign[arc])
    return walks
