"""Dense tables: a log value for every joint state of a factor's variables."""

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.arrays import as_integers, as_logs, check_scopes, offsets_of
from factorgraph.errors import GraphError
from factorgraph.group import FLOOR, Group, Messages, Semiring
from jitkit import kernel


class Tables(Group):
    """n factors: `variables` is (n, arity) and `log_tables` is (n, k1, k2, ...), or (k1, k2, ...) if all share one.

    `logs` is a flat view of the tables. It may be changed in place between sweeps.
    """

    def __init__(self, variables: ArrayLike, log_tables: ArrayLike) -> None:
        scopes, logs = as_integers(variables, "Variables"), as_logs(log_tables)
        if scopes.ndim != 2 or not scopes.shape[1]:
            raise GraphError(f"Give one row of variables for each factor, not an array of shape {scopes.shape}.")
        count, arity = scopes.shape
        if logs.shape[:-arity] not in [(), (count,)] or logs.ndim < arity:
            raise GraphError(f"Tables of shape {logs.shape} do not fit {count} factors of {arity} variables.")
        self.offsets = np.arange(count + 1) * arity
        self.variables = scopes.ravel()
        self.sizes = np.tile(np.array(logs.shape[-arity:], np.int64), count)
        self.places = np.arange(count) * (np.prod(logs.shape[1:]) if logs.ndim > arity else 0)
        self.logs = logs.ravel()

    def __len__(self) -> int:
        return len(self.places)

    def check(self, cardinalities: np.ndarray) -> None:
        check_scopes(self.offsets, self.variables, len(cardinalities))
        wrong = np.flatnonzero(cardinalities[self.variables] != self.sizes)
        if len(wrong):
            variable, size = self.variables[wrong[0]], self.sizes[wrong[0]]
            raise GraphError(f"Variable {variable} has {cardinalities[variable]} states, but a table gives it {size}.")

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.offsets, self.variables

    def table(self, factor: int, starts: np.ndarray, semiring: Semiring) -> np.ndarray:
        shape = self.sizes[self.offsets[factor] : self.offsets[factor + 1]]
        return self.logs[self.places[factor] :][: shape.prod()].reshape(shape)

    def score(self, assignment: np.ndarray) -> float:
        return float(self.logs[_entries(self.offsets, self.variables, self.sizes, self.places, assignment)].sum())

    def add_conditionals(self, assignment: np.ndarray, starts: np.ndarray, logs: np.ndarray) -> None:
        entries = _entries(self.offsets, self.variables, self.sizes, self.places, assignment)
        _add_conditionals(self.offsets, self.variables, self.logs, entries, assignment, starts, logs)

    def messages(self, starts: np.ndarray, semiring: Semiring) -> Messages:
        return _TableMessages(self, starts, semiring)


class _TableMessages(Messages):
    def __init__(self, tables: Tables, starts: np.ndarray, semiring: Semiring) -> None:
        self.tables, self.summing = tables, semiring is Semiring.SUM
        self.firsts, self.bounds = starts[tables.variables], offsets_of(tables.sizes)
        self.values = np.zeros(self.bounds[-1])

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        t = self.tables
        _sweep(
            t.offsets,
            t.places,
            t.logs,
            self.firsts,
            self.bounds,
            self.values,
            beliefs,
            incoming,
            float(damping),
            self.summing,
        )


@kernel
def _entries(
    offsets: np.ndarray, variables: np.ndarray, sizes: np.ndarray, places: np.ndarray, assignment: np.ndarray
) -> np.ndarray:
    entries = places.copy()
    for factor in range(len(places)):
        entry = 0
        for link in range(offsets[factor], offsets[factor + 1]):
            entry = entry * sizes[link] + assignment[variables[link]]
        entries[factor] += entry
    return entries


@kernel
def _add_conditionals(
    offsets: np.ndarray,
    variables: np.ndarray,
    logs: np.ndarray,
    entries: np.ndarray,
    assignment: np.ndarray,
    starts: np.ndarray,
    total: np.ndarray,
) -> None:
    for factor in range(len(entries)):
        stride = 1
        for link in range(offsets[factor + 1] - 1, offsets[factor] - 1, -1):
            variable = variables[link]
            size = starts[variable + 1] - starts[variable]
            for state in range(size):
                total[starts[variable] + state] += logs[entries[factor] + (state - assignment[variable]) * stride]
            stride *= size


@kernel
def _sweep(
    offsets: np.ndarray,
    places: np.ndarray,
    logs: np.ndarray,
    firsts: np.ndarray,
    bounds: np.ndarray,
    values: np.ndarray,
    beliefs: np.ndarray,
    incoming: np.ndarray,
    damping: float,
    summing: bool,
) -> None:
    cavity, top, total = np.empty(len(values)), np.empty(len(values)), np.zeros(len(values))
    at = bounds.copy()
    for factor in range(len(places)):
        low, high = offsets[factor], offsets[factor + 1]
        size = 1
        for link in range(low, high):
            size *= bounds[link + 1] - bounds[link]
            for slot in range(bounds[link], bounds[link + 1]):
                cavity[slot] = max(beliefs[firsts[link] + slot - bounds[link]], 4 * FLOOR) - values[slot]
                top[slot] = 1e3 * FLOOR
        for turn in range(1 + summing):
            for entry in range(size):
                joint = logs[places[factor] + entry]
                for link in range(low, high):
                    joint += cavity[at[link]]
                for link in range(low, high):
                    if turn:
                        total[at[link]] += np.exp(joint - top[at[link]])
                    else:
                        top[at[link]] = max(top[at[link]], joint)
                for link in range(high - 1, low - 1, -1):
                    at[link] += 1
                    if at[link] < bounds[link + 1]:
                        break
                    at[link] = bounds[link]
        for link in range(low, high):
            peak = 1e6 * FLOOR
            for slot in range(bounds[link], bounds[link + 1]):
                top[slot] += (np.log(total[slot]) if summing else 0.0) - cavity[slot]
                peak = max(peak, top[slot])
            for slot in range(bounds[link], bounds[link + 1]):
                values[slot] = damping * values[slot] + (1 - damping) * max(top[slot] - peak, FLOOR)
                incoming[firsts[link] + slot - bounds[link]] += values[slot]
