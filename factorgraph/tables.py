"""Dense tables: a log value for every joint state of a factor's variables."""

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.arrays import as_integers, as_logs, check_scopes
from factorgraph.binary_messages import BinaryMessages
from factorgraph.errors import GraphError
from factorgraph.group import Group, Messages, Semiring
from factorgraph.table_messages import TableMessages


class Tables(Group):
    """n factors: `variables` is (n, arity) and `log_tables` is (n, k1, k2, ...), or (k1, k2, ...) if all share one.

    `log_tables` may be changed in place between sweeps.
    """

    def __init__(self, variables: ArrayLike, log_tables: ArrayLike) -> None:
        self.variables, self.log_tables = as_integers(variables, "Variables"), as_logs(log_tables)
        if self.variables.ndim != 2 or not self.variables.shape[1]:
            raise GraphError(
                f"Give one row of variables for each factor, not an array of shape {self.variables.shape}."
            )
        count, arity = self.variables.shape
        self.shape = self.log_tables.shape[-arity:]
        if len(self.shape) < arity or self.log_tables.shape not in [self.shape, (count, *self.shape)]:
            raise GraphError(
                f"Tables of shape {self.log_tables.shape} do not fit {count} factors of {arity} variables."
            )

    def __len__(self) -> int:
        return len(self.variables)

    def check(self, cardinalities: np.ndarray) -> None:
        check_scopes(*self.scopes(), len(cardinalities))
        for variables, size in zip(self.variables.T, self.shape, strict=True):
            for wrong in variables[cardinalities[variables] != size]:
                raise GraphError(f"Variable {wrong} has {cardinalities[wrong]} states, but a table gives it {size}.")

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(len(self) + 1) * len(self.shape), self.variables.ravel()

    def table(self, factor: int, starts: np.ndarray, semiring: Semiring) -> np.ndarray:
        return self.stack()[factor]

    def full_tables(self, starts: np.ndarray, semiring: Semiring) -> list[tuple[np.ndarray, np.ndarray]]:
        return [(self.variables, self.log_tables)]

    def score(self, assignment: np.ndarray) -> float:
        return float(self.stack()[np.arange(len(self)), *assignment[self.variables.T]].sum())

    def add_conditionals(self, assignment: np.ndarray, starts: np.ndarray, logs: np.ndarray) -> None:
        index = [np.arange(len(self))[:, None], *assignment[self.variables.T][..., None]]
        for axis, size in enumerate(self.shape):
            values = self.stack()[*index[: axis + 1], np.arange(size), *index[axis + 2 :]]
            np.add.at(logs, (starts[self.variables[:, axis], None] + np.arange(size)).ravel(), values.ravel())

    def messages(self, starts: np.ndarray, semiring: Semiring) -> Messages:
        return (BinaryMessages if self.shape == (2, 2) else TableMessages)(self, starts, semiring)

    def stack(self) -> np.ndarray:
        """A view with a table for each factor, even if they share one."""
        return np.broadcast_to(self.log_tables, (len(self), *self.shape))


class Pairwise(Tables):
    """A factor `log_table[x, y]` for each row (x, y) of `pairs`. `log_table` may be changed in place between sweeps."""

    def __init__(self, pairs: ArrayLike, log_table: ArrayLike) -> None:
        if np.ndim(log_table) != 2:
            raise GraphError("Pairwise takes one table with two axes. For a table per factor, use Tables.")
        super().__init__(pairs if np.size(pairs) else np.empty((0, 2), np.int64), log_table)

    @property
    def log_table(self) -> np.ndarray:
        """The table that all pairs share."""
        return self.log_tables

    @log_table.setter
    def log_table(self, logs: ArrayLike) -> None:
        self.log_tables[:] = as_logs(logs)
