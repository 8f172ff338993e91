"""What a factor kind gives the solvers. A new kind is one file with a `Group` and its `Messages`.

Per-state values of all variables lie in one flat float64 array of natural logs: variable `v` owns
`starts[v]:starts[v + 1]`. Minus infinity is an exact zero.
"""

from abc import ABC, abstractmethod
from enum import Enum

import numpy as np

# The lowest log message. Messages stay finite, so they can be taken out of a belief again when evidence changes.
FLOOR = -1e9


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

    def add_conditionals(self, assignment: np.ndarray, starts: np.ndarray, logs: np.ndarray) -> None:  # noqa: B027
        """Add to flat `logs`, for each state, the factors' log values with every other variable at `assignment`.

        This is how the group is seen by the local search of another. By default it is not seen.
        """

    def improve(
        self, assignment: np.ndarray, unary: np.ndarray, starts: np.ndarray, effort: float, seed: int
    ) -> np.ndarray:
        """The kind's own local search: a new assignment with a higher sum of `score` and flat `unary`, if it finds one.

        `unary` holds the conditionals of every other group. The solver keeps the result only if the graph's score does
        not fall. `effort` scales the work, and is 1 by default.
        """
        return assignment
