"""Loopy belief propagation: the one loop that drives every kind of factor."""

from collections.abc import Callable, Iterator
from typing import Self

import numpy as np

from factorgraph.errors import ContradictionError, GraphError
from factorgraph.graph import FactorGraph
from factorgraph.group import Semiring
from jitkit import kernel

# Under summing, a state this far below the best has no weight in double precision.
_NEGLIGIBLE = -40.0


class Propagation:
    """Messages on a graph, which can be run, inspected and run again.

    Between runs, the graph's unary potentials, its groups' parameters and `bias` may change in place.

    Attributes:
        beliefs: Flat log beliefs. Each variable's largest is 0.
        bias: Flat logs that are added to the unary potentials, for evidence and reinforcement.
        messages: The messages of each of the graph's groups.
        residual: The largest relative change of a log belief in the last sweep.
        converged: Whether the last run ended within its tolerance.
        sweeps: The number of sweeps in all runs.
    """

    def __init__(self, graph: FactorGraph, semiring: Semiring) -> None:
        self.graph, self.semiring = graph, semiring
        self.messages = [group.messages(graph.starts, semiring) for group in graph.groups]
        self.bias, self.beliefs, self._incoming = (np.zeros(len(graph.unary)) for _ in range(3))
        self._normalise = _normalise_binary if np.all(graph.cardinalities == 2) else _normalise
        self.residual, self.converged, self.sweeps = np.inf, False, 0
        self._update_beliefs()

    def run(
        self,
        max_sweeps: int = 200,
        damping: float = 0.5,
        tolerance: float = 1e-6,
        progress: Callable[[Self], object] | None = None,
    ) -> Self:
        """Sweep until the residual is below `tolerance`. `progress` is called with this object after each sweep."""
        for _ in self.sweeping(max_sweeps, damping, tolerance):
            if progress:
                progress(self)
        return self

    def sweeping(self, max_sweeps: int, damping: float, tolerance: float) -> Iterator[float]:
        """Like `run`, but yields the residual after each sweep, so that the caller can stop."""
        if not 0 <= damping < 1:
            raise GraphError(f"Damping must be at least 0 and below 1, not {damping}.")
        self._update_beliefs()
        self.converged = False
        for _ in range(max_sweeps):
            self._incoming.fill(0)
            for messages in self.messages:
                messages.sweep(self.beliefs, self._incoming, float(damping))
            self.residual = self._update_beliefs()
            self.converged = self.residual < tolerance
            self.sweeps += 1
            yield self.residual
            if self.converged:
                break

    def fits(self, graph: FactorGraph, semiring: Semiring) -> bool:
        """Whether these are the messages of that graph, with no variable or factor added since."""
        same = graph is self.graph and semiring is self.semiring
        return same and (len(graph.groups), len(graph.unary)) == (len(self.messages), len(self.beliefs))

    def probabilities(self) -> np.ndarray:
        """The flat beliefs as probabilities that sum to 1 for each variable."""
        return self.graph.normalised(self.beliefs)

    def decode(self) -> np.ndarray:
        """Each variable's first best state, taken alone. Together they may be poor or impossible."""
        return self.graph.best_states(self.beliefs)

    def _update_beliefs(self) -> float:
        negligible = _NEGLIGIBLE if self.semiring is Semiring.SUM else -np.inf
        graph = self.graph
        residual, stuck = self._normalise(
            graph.starts, graph.unary, self.bias, self._incoming, self.beliefs, negligible
        )
        if stuck >= 0:
            raise ContradictionError(graph.name(stuck))
        return residual


@kernel
def _normalise(
    starts: np.ndarray,
    unary: np.ndarray,
    bias: np.ndarray,
    incoming: np.ndarray,
    beliefs: np.ndarray,
    negligible: float,
) -> tuple[float, int]:
    """beliefs = unary + bias + incoming, less each variable's largest.

    Returns the largest change, and a variable with no possible state or -1.
    """
    residual = 0.0
    for variable in range(len(starts) - 1):
        top = -np.inf
        for slot in range(starts[variable], starts[variable + 1]):
            top = max(top, unary[slot] + bias[slot] + incoming[slot])
        if top == -np.inf:
            return residual, variable
        for slot in range(starts[variable], starts[variable + 1]):
            new = unary[slot] + bias[slot] + incoming[slot] - top
            residual, beliefs[slot] = max(residual, _change(beliefs[slot], new, negligible)), new
    return residual, -1


@kernel
def _normalise_binary(
    starts: np.ndarray,
    unary: np.ndarray,
    bias: np.ndarray,
    incoming: np.ndarray,
    beliefs: np.ndarray,
    negligible: float,
) -> tuple[float, int]:
    """The same as a vector loop, in which changes are compared by their bits, as integers."""
    bits, stuck = 0, -1
    for variable in range(len(starts) - 1):
        off, on = 2 * variable, 2 * variable + 1
        zero, one = unary[off] + bias[off] + incoming[off], unary[on] + bias[on] + incoming[on]
        top = max(zero, one)
        change = max(_change(beliefs[off], zero - top, negligible), _change(beliefs[on], one - top, negligible))
        beliefs[off], beliefs[on] = zero - top, one - top
        bits, stuck = max(bits, int(np.float64(change).view(np.int64))), max(stuck, variable if top == -np.inf else -1)
    return np.int64(bits).view(np.float64), stuck


@kernel(forceinline=True)
def _change(old: float, new: float, negligible: float) -> float:
    """|new - old| / (1 + |new|), or 0 for a negligible belief that is not rising."""
    change = abs(new - old) / (1 - new) if new > -np.inf else 1.0
    return change if (new > old) | (old > negligible) else 0.0
