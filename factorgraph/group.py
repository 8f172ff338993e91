"""What a factor kind gives the solvers. A new kind is one file with a `Group` and its `Messages`.

Per-state values of all variables lie in one flat float64 array of natural logs: variable `v` owns
`starts[v]:starts[v + 1]`. Minus infinity is an exact zero.
"""

from abc import ABC, abstractmethod
from enum import Enum

import numpy as np

from factorgraph.arrays import stack_by_shape
from factorgraph.errors import IntractableError

# The lowest log message. Messages stay finite, so they can be taken out of a belief again when evidence changes.
FLOOR = -1e9
_MOST_ENTRIES = 2**22


class Semiring(Enum):
    """Whether messages sum over the other variables (marginals) or maximise over them (best assignments)."""

    SUM = "sum"
    MAX = "max"


class Messages(ABC):
    """The factor-to-variable messages of one group. Nothing else knows how they are stored."""

    @abstractmethod
    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        """Update every message from `beliefs`, and add the updated log messages to `incoming`.

        `beliefs` include this group's previous messages, and each variable's largest is 0. `damping` is the share
        of the previous message that is kept.
        """


class Group(ABC):
    """Many factors of one kind."""

    @abstractmethod
    def __len__(self) -> int:
        """The number of factors."""

    @abstractmethod
    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        """Offsets and variables: factor `f` is over the distinct `variables[offsets[f]:offsets[f + 1]]`."""

    @abstractmethod
    def table(self, factor: int, starts: np.ndarray, semiring: Semiring) -> np.ndarray:
        """One factor's full log table, an axis for each variable of its scope. Hidden parts go by `semiring`."""

    @abstractmethod
    def score(self, assignment: np.ndarray) -> float:
        """The sum of the factors' log values at an assignment of every variable, hidden parts at their best."""

    @abstractmethod
    def messages(self, starts: np.ndarray, semiring: Semiring) -> Messages:
        """Fresh, uniform messages."""

    def check(self, cardinalities: np.ndarray) -> None:  # noqa: B027
        """Raise `GraphError` unless the factors fit variables of these cardinalities."""

    def as_tables(self, starts: np.ndarray, semiring: Semiring) -> list[tuple[np.ndarray, np.ndarray]]:
        """The same product as small tables, for elimination: variables and log tables, as `Tables` takes them.

        Ids past the end of `starts` are new binary variables, each a function of the others.
        """
        return self.full_tables(starts, semiring)

    def full_tables(self, starts: np.ndarray, semiring: Semiring) -> list[tuple[np.ndarray, np.ndarray]]:
        """Variables and stacked log tables for each shape of factor. Raises `IntractableError` if they are huge."""
        offsets, variables = self.scopes()
        bits = np.diff(np.append(0, np.cumsum(np.log2(np.diff(starts))[variables]))[offsets])
        if np.exp2(np.minimum(bits, 64)).sum() > _MOST_ENTRIES:
            raise IntractableError(
                f"The full tables of {type(self).__name__} would have over {_MOST_ENTRIES:,} entries."
            )
        factors = []
        for factor, scope in enumerate(np.split(variables, offsets[1:])[:-1]):
            table = self.table(factor, starts, semiring)
            if len(scope):
                factors.append((scope, table))
            elif len(starts) > 1:  # A factor over no variables is a constant, which any variable can carry.
                factors.append((np.zeros(1, np.int64), np.full(starts[1], table)))
        return stack_by_shape(factors)

    def add_conditionals(self, assignment: np.ndarray, starts: np.ndarray, logs: np.ndarray) -> None:
        """Add to flat `logs`, for each state, the factors' log values with every other variable at `assignment`.

        They are known up to a constant for each variable: they are the max-product messages of certain beliefs.
        """
        certain = np.full(len(logs), -np.inf)
        certain[starts[:-1] + assignment] = 0
        self.messages(starts, Semiring.MAX).sweep(certain, logs, 0.0)

    def improve(
        self, assignment: np.ndarray, unary: np.ndarray, starts: np.ndarray, effort: float, seed: int
    ) -> np.ndarray:
        """The kind's own local search: a new assignment with a higher sum of `score` and flat `unary`, if it finds one.

        `unary` holds the conditionals of every other group. The solver keeps the result only if the graph's score does
        not fall. `effort` scales the work, and is 1 by default.
        """
        return assignment
