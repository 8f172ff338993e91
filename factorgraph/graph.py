"""The factor graph: variables, their unary potentials, and groups of factors."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.arrays import as_integers, as_log_of, as_logs, check_variables, extended, stack_by_shape
from factorgraph.errors import GraphError
from factorgraph.group import Group
from factorgraph.tables import Tables

Kind = TypeVar("Kind", bound=Group)
Evidence = Mapping[Any, Any]


class FactorGraph:
    """A product of factors over discrete variables. Each variable has an id, counted from 0, and may have a name.

    Attributes:
        starts: Variable `v` owns `starts[v]:starts[v + 1]` of `unary` and of all flat beliefs.
        unary: Flat unary log potentials, which may be changed in place.
        state_names: The names of the states of each variable id that has them.
    """

    def __init__(self) -> None:
        self.starts = np.zeros(1, np.int64)
        self.unary = np.zeros(0)
        self.state_names: dict[int, list[Hashable]] = {}
        self._groups: list[Group] = []
        self._singles: list[tuple[np.ndarray, np.ndarray]] = []
        self._names: dict[int, Hashable] = {}
        self._ids: dict[Hashable, int] = {}

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __repr__(self) -> str:
        return f"<FactorGraph of {len(self):,} variables and {sum(map(len, self.groups)):,} factors>"

    @property
    def cardinalities(self) -> np.ndarray:
        """Each variable's number of states."""
        return np.diff(self.starts)

    @property
    def groups(self) -> list[Group]:
        """The groups of factors. Factors that were added singly make one group for each shape."""
        self._groups += [Tables(*stack) for stack in stack_by_shape(self._singles)]
        self._singles = []
        return self._groups

    def name(self, variable: int) -> Hashable:
        """A variable's name, or its id if it has none."""
        return self._names.get(variable, int(variable))

    def ids(self, variables: Any) -> np.ndarray:
        """The ids of variables given by name or by id: one variable, or nested lists or an array of them."""
        if isinstance(variables, Hashable) and variables in self._ids:
            return np.array(self._ids[variables])
        if isinstance(variables, Integral | range) or (
            isinstance(variables, np.ndarray) and variables.dtype.kind in "iu"
        ):
            ids = as_integers(variables, "Variables")  # type: ignore[arg-type]
            check_variables(ids, len(self))
            return ids
        if isinstance(variables, str) or not isinstance(variables, Iterable):
            raise GraphError(f"There is no variable {variables!r}. Add it with add_variable first.")
        return np.array([self.ids(variable) for variable in variables], np.int64)

    def slots(self, variables: Any) -> np.ndarray:
        """Where variables of one cardinality k lie in `unary` and in flat beliefs: their shape, then an axis of k."""
        ids = self.ids(variables)
        sizes = self.starts[ids + 1] - self.starts[ids]
        if sizes.size and sizes.min() != sizes.max():
            raise GraphError("These variables differ in their number of states. Take each cardinality in turn.")
        return self.starts[ids][..., None] + np.arange(sizes.max(initial=1))

    def add_variable(self, name: Hashable, states: int | Sequence[Hashable] = 2) -> int:
        """Add a variable with this many states, or with states of these names, and return its id."""
        if isinstance(states, int | np.integer):
            return int(self.add_variables([states], [name])[0])
        if len(set(states)) < len(states):
            raise GraphError(f"Two states of variable {name!r} have the same name.")
        variable = self.add_variable(name, len(states))
        self.state_names[variable] = list(states)
        return variable

    def add_variables(self, cardinalities: ArrayLike, names: Iterable[Hashable] | None = None) -> np.ndarray:
        """Add a variable for each cardinality, and return their ids in the same shape."""
        sizes = as_integers(cardinalities, "Cardinalities")
        if sizes.min(initial=1) < 1:
            raise GraphError(f"A variable needs at least one state, not {sizes.min()}.")
        ids = np.arange(len(self), len(self) + sizes.size)
        if names is not None:
            self._name(ids.tolist(), list(names))
        self.starts = extended(self.starts, self.starts[-1] + np.cumsum(sizes))
        self.unary = extended(self.unary, np.zeros(sizes.sum()))
        return ids.reshape(sizes.shape)

    def add_unary(self, variables: Any, logs: ArrayLike) -> None:
        """Add log potentials, (n, k) or one row for all, to n variables of cardinality k."""
        np.add.at(self.unary, *self._unary_entries(variables, logs))

    def set_unary(self, variables: Any, logs: ArrayLike) -> None:
        """Replace the unary log potentials of these variables."""
        self.unary.put(*self._unary_entries(variables, logs))

    def add_factor(self, variables: Any, table: ArrayLike, *, log: bool = False) -> None:
        """Add one factor. `table` has an axis for each variable, and holds potentials, or with `log` their logs."""
        ids = self.ids(variables).ravel()
        logs = as_logs(table).copy() if log else as_log_of(table)
        shape = tuple((self.starts[ids + 1] - self.starts[ids]).tolist())
        if not 0 < len(ids) == len(set(ids.tolist())):
            raise GraphError(f"A factor needs one or more variables, all different, not {variables!r}.")
        if logs.shape != shape:
            raise GraphError(f"A factor over {variables!r} needs a table of shape {shape}, not {logs.shape}.")
        if len(ids) == 1:
            self.unary[self.starts[ids[0]] : self.starts[ids[0] + 1]] += logs
        else:
            self._singles.append((ids.copy(), logs))

    def add(self, group: Kind) -> Kind:
        """Add a group of factors, and return it."""
        group.check(self.cardinalities)
        self._groups.append(group)
        return group

    def score(self, assignment: ArrayLike) -> float:
        """The sum of all log potentials at an assignment of every variable. Minus infinity if it is impossible."""
        states = self.checked(assignment)
        return float(self.unary[self.starts[:-1] + states].sum() + sum(group.score(states) for group in self.groups))

    def checked(self, assignment: ArrayLike) -> np.ndarray:
        """An assignment as an array, once it is known to give every variable one of its states."""
        states = as_integers(assignment, "States")
        if states.shape != (len(self),) or np.any((states < 0) | (states >= self.cardinalities)):
            raise GraphError(f"An assignment gives each of the {len(self)} variables a state, counted from 0.")
        return states

    def best_states(self, logs: np.ndarray) -> np.ndarray:
        """Each variable's first state with the largest of these flat logs."""
        firsts = self.starts[:-1]
        best = np.flatnonzero(logs == np.repeat(np.maximum.reduceat(logs, firsts), self.cardinalities))
        return best[np.searchsorted(best, firsts)] - firsts

    def normalised(self, logs: np.ndarray) -> np.ndarray:
        """Flat logs, each variable's largest near 0, as probabilities that sum to 1 for each variable."""
        weights = np.exp(logs)
        return weights / np.repeat(np.add.reduceat(weights, self.starts[:-1]), self.cardinalities)

    def evidence_logs(self, evidence: Evidence | None) -> np.ndarray:
        """Flat logs that are minus infinity at the states that `evidence`, from variables to states, rules out."""
        logs = np.zeros(len(self.unary))
        for name, state in (evidence or {}).items():
            variable = int(self.ids(name))
            own = logs[self.starts[variable] : self.starts[variable + 1]]
            labels = self.state_names.get(variable, range(len(own)))
            if state not in labels and state not in range(len(own)):
                known = labels if isinstance(labels, list) else f"0 to {len(own) - 1}"
                raise GraphError(f"Variable {name!r} has no state {state!r}. Its states are {known}.")
            own[np.arange(len(own)) != (labels.index(state) if state in labels else state)] = -np.inf
        return logs

    def _name(self, ids: list[int], names: list[Hashable]) -> None:
        if len(names) != len(ids):
            raise GraphError(f"There are {len(names)} names for {len(ids)} variables.")
        fresh: dict[Hashable, int] = {}
        for variable, name in zip(ids, names, strict=True):
            if isinstance(name, Integral):
                raise GraphError(f"The name {name} would be taken for an id. Use text or a tuple.")
            if name in self._ids or fresh.setdefault(name, variable) != variable:
                raise GraphError(f"Two variables are named {name!r}.")
        self._ids.update(fresh)
        self._names.update(zip(ids, names, strict=True))

    def _unary_entries(self, variables: Any, logs: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        slots, values = self.slots(variables), as_logs(logs)
        if not slots.size:
            return slots.ravel(), np.zeros(0)
        if values.shape not in [slots.shape, slots.shape[-1:], ()]:
            raise GraphError(f"These variables need log potentials of shape {slots.shape}, not {values.shape}.")
        return slots.ravel(), np.broadcast_to(values, slots.shape).ravel()
