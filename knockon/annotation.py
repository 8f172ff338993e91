"""What a model concludes about the edges, and what later questions need of it.

Edge `e` of the network is variable `e` of the factor graph, so a path's steps are also its steps in a `SignedOr`.
"""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from factorgraph import FactorGraph, Semiring
from factorgraph.signed_or import SignedOr
from knockon.candidates import Candidates

# An edge's states: absent, then forward and (pp only) reverse, each activating and repressing.
STATES = 5
SIGN = np.array([0, 1, -1, 1, -1])
DIRECTION = np.array([0, 1, 1, -1, -1])


@dataclass(frozen=True)
class Annotation:
    """One entry for each edge of the network."""

    state: np.ndarray  # the jointly consistent annotation
    beliefs: np.ndarray  # (edges, STATES) log beliefs, each row's largest 0; with no probabilities, just `state`
    sign: np.ndarray  # the calls: 1, -1, or 0 for none
    direction: np.ndarray  # 1 forward, -1 reverse, 0 for no call
    p_present: np.ndarray
    p_activating: np.ndarray
    p_forward: np.ndarray
    submodel: np.ndarray  # numbered from 1; 0 for none

    def calls(self, is_pp: np.ndarray) -> np.ndarray:
        """Each edge's number of calls: its sign, and for a pp edge its direction."""
        return (self.sign != 0).astype(int) + (is_pp & (self.direction != 0))


class Model(Protocol):
    """A model with its parameters set, which can compile any of the screen's pairs."""

    semiring: Semiring

    def factors(self, candidates: Candidates) -> SignedOr:
        """One factor for each pair. A path whose sign is plus makes a deletion lower the gene."""

    def graph(self, candidates: Candidates) -> FactorGraph:
        """The whole factor graph over these pairs."""

    def arrays(self) -> dict[str, np.ndarray]:
        """What was learned, to be kept in the result folder."""


@dataclass(frozen=True)
class Fit:
    model: Model
    annotation: Annotation
    record: dict[str, Any]  # for run.json: the score, convergence, parameters, and any approximation


def cardinalities(is_pp: np.ndarray) -> np.ndarray:
    """Each edge's number of states."""
    return np.where(is_pp, STATES, 3)


def possible(is_pp: np.ndarray) -> np.ndarray:
    """(edges, STATES) mask of the states that exist. Indexing by it gives the factor graph's flat order."""
    return np.arange(STATES) < cardinalities(is_pp)[:, None]


def edge_graph(is_pp: np.ndarray, logs: np.ndarray) -> FactorGraph:
    """A graph of the edges alone, with these (edges, STATES) log potentials."""
    graph = FactorGraph()
    graph.add_variables(cardinalities(is_pp))
    graph.unary[:] = logs[possible(is_pp)]
    return graph
