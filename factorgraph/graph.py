"""The factor graph: variables, their unary potentials, and groups of factors."""

from collections.abc import Hashable, Iterable
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.arrays import as_integers, as_logs, check_variables
from factorgraph.errors import GraphError
from factorgraph.group import Group

Kind = TypeVar("Kind", bound=Group)


class FactorGraph:
    """A product of factors over discrete variables, which are numbered from 0 in the order they are added."""

    def __init__(self) -> None:
        self.starts = np.zeros(1, np.int64)
        self.unary = np.zeros(0)
        self.groups: list[Group] = []
        self._names: dict[int, Hashable] = {}

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def cardinalities(self) -> np.ndarray:
        """Each variable's number of states."""
        return np.diff(self.starts)

    def name(self, variable: int) -> Hashable:
        """A variable's name, or its id if it has none."""
        return self._names.get(variable, variable)

    def add_variables(self, cardinalities: ArrayLike, names: Iterable[Hashable] | None = None) -> np.ndarray:
        """Add a variable for each cardinality, and return their ids in the same shape."""
        sizes = as_integers(cardinalities, "Cardinalities")
        ids = np.arange(len(self), len(self) + sizes.size)
        self.starts = np.concatenate([self.starts, self.starts[-1] + np.cumsum(sizes)])
        self.unary = np.concatenate([self.unary, np.zeros(sizes.sum())])
        if names is not None:
            self._names.update(zip(ids.tolist(), names, strict=True))
        return ids.reshape(sizes.shape)

    def slots(self, variables: ArrayLike) -> np.ndarray:
        """Where variables of one cardinality k lie in `unary` and in flat beliefs: their shape, then an axis of k."""
        ids = as_integers(variables, "Variables")
        check_variables(ids, len(self))
        sizes = self.starts[ids + 1] - self.starts[ids]
        if sizes.size and sizes.min() != sizes.max():
            raise GraphError("These variables differ in their number of states. Take each cardinality in turn.")
        return self.starts[ids][..., None] + np.arange(sizes.max(initial=1))

    def add_unary(self, variables: ArrayLike, logs: ArrayLike) -> None:
        """Add log potentials, (n, k) or one row for all, to n variables of cardinality k."""
        slots = self.slots(variables)
        if slots.size:
            np.add.at(self.unary, slots.ravel(), np.broadcast_to(as_logs(logs), slots.shape).ravel())

    def set_unary(self, variables: ArrayLike, logs: ArrayLike) -> None:
        """Replace the unary log potentials of these variables."""
        slots = self.slots(variables)
        if slots.size:
            self.unary[slots] = as_logs(logs)

    def add(self, group: Kind) -> Kind:
        """Add a group of factors, and return it."""
        group.check(self.cardinalities)
        self.groups.append(group)
        return group

    def score(self, assignment: ArrayLike) -> float:
        """The sum of all log potentials at an assignment of every variable. Minus infinity if it is impossible."""
        states = as_integers(assignment, "States")
        return float(self.unary[self.starts[:-1] + states].sum() + sum(group.score(states) for group in self.groups))
