"""The published model in the form that the two quick, approximate searches take."""

from typing import NamedTuple

import numpy as np

from factorgraph.signed_or import SignedOr
from factorgraph.signed_or.index import Index, index_of
from knockon.study import Network

# In these searches an edge's state is 2 * lane + sign, where the lanes are forward, reverse and absent.
LANES = 3
STATE = np.array([1, 2, 3, 4, 0, 0])  # the annotation's state for each

_FEWEST_SWEEPS, _MOST_SWEEPS = 30, 150
_SWEEPS = 2e4  # over the square root of the number of paths


class Rough(NamedTuple):
    """Some effects, over just the edges on their paths."""

    edges: np.ndarray  # their numbers in the network
    group: SignedOr
    through: Index  # the paths of each step
    per_path: np.ndarray  # what each effect gains by an explaining path
    bonus: np.ndarray  # and by the first one besides
    logs: np.ndarray  # (edges, 2 * LANES) evidence
    ends: np.ndarray  # (edges, 2) genes

    @classmethod
    def of(cls, network: Network, logs: np.ndarray, group: SignedOr, counts: np.ndarray) -> "Rough":
        """The paths of `group` stand for `counts` paths of each effect. `logs` is the edges' evidence by state."""
        group, edges = group.compact()
        logs = logs[edges].take(STATE, axis=1)
        through = index_of(group.steps, 2 * len(edges))
        # No edge is turned a way that no path crosses it, unless it has no other way.
        crossed = np.where(np.diff(through.offsets).repeat(2).reshape(-1, 4) > 0, logs[:, :4], -np.inf)
        np.copyto(logs[:, :4], crossed, where=(crossed > -np.inf).any(axis=1, keepdims=True))
        per_path = np.log(group.weights.max()) * counts / np.diff(group.offsets)
        bonus = np.maximum(group.tables[:, 1, 1] - group.tables[:, 0, 0], 0)
        ends = np.column_stack([network.source, network.target])[edges]
        return cls(edges, group, through, per_path, bonus, logs, ends)

    def sweeps(self, effort: float) -> int:
        """How many sweeps each search makes."""
        return int(np.ceil(effort * np.clip(_SWEEPS / np.sqrt(len(self.group.steps)), _FEWEST_SWEEPS, _MOST_SWEEPS)))

    def score(self, states: np.ndarray, explaining: np.ndarray) -> float:
        """The score, up to a constant, given which paths explain their effects."""
        counts = np.add.reduceat(explaining, self.group.offsets[:-1], dtype=np.int32)
        return (self.per_path * counts + self.bonus * (counts > 0)).sum() + self.logs[
            np.arange(len(states)), states
        ].sum()
