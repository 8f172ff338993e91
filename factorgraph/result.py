"""What every solver returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from factorgraph.graph import FactorGraph
from factorgraph.propagation import Propagation


@dataclass(frozen=True, eq=False)
class Result:
    """An answer, and how far to trust it. `result[variables]` gives their states, marginals or max-marginals.

    Attributes:
        exact: Whether the whole answer came from elimination. If so, an assignment is proven best.
        converged: Whether loopy propagation settled, or was not needed.
        sweeps: The number of loopy sweeps.
        assignment: From `best_assignment`, every variable's state number.
        score: The sum of the log potentials at `assignment`.
        values: From `marginals` or `max_marginals`, a number for each state, laid out by `graph.starts`.
        log_z: From `log_partition`, the natural log of the sum over all assignments that fit the evidence.
    """

    graph: FactorGraph = field(repr=False)
    exact: bool
    converged: bool = True
    sweeps: int = 0
    assignment: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    score: float = np.nan
    values: np.ndarray = field(default_factory=lambda: np.zeros(0))
    log_z: float = np.nan
    propagation: Propagation | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.assignment.flags.writeable = self.values.flags.writeable = False

    def __getitem__(self, variables: Any) -> Any:
        if len(self.values):
            return self.values[self.graph.slots(variables)]
        ids = self.graph.ids(variables)
        if ids.ndim:
            return self.assignment[ids]
        state, names = int(self.assignment[ids]), self.graph.state_names.get(int(ids))
        return names[state] if names else state
