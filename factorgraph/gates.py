"""Logic over any number of binary variables, in linear time: OR, AND, soft OR and parity."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from factorgraph.arrays import as_integers, as_logs, check_scopes, offsets_of
from factorgraph.errors import GraphError
from factorgraph.gate_messages import GateMessages
from factorgraph.group import Group, Messages, Semiring

Rows = np.ndarray | Sequence[ArrayLike]


class Gate(Group):
    """Factors that reduce their inputs to one bit, which either equals an output variable or is weighed by `ends`.

    Attributes:
        offsets, variables: The scopes: each factor's inputs, then its output if it has one.
        ends: Without outputs, the (n, 2) log values of the bit being 0 and 1.
    """

    reduction: ClassVar[np.ufunc]

    def __init__(self, inputs: Rows, outputs: ArrayLike | None = None, ends: np.ndarray | None = None) -> None:
        lengths, self.variables = _ragged(inputs)
        self.has_outputs = outputs is not None
        self.ends = np.zeros((0, 2)) if ends is None else ends
        if outputs is not None:
            outputs = as_integers(outputs, "Outputs")
            if outputs.shape != lengths.shape:
                raise GraphError(f"{len(lengths)} rows of inputs need as many outputs, not shape {outputs.shape}.")
            self.variables = np.insert(self.variables, np.cumsum(lengths), outputs)
        self.offsets = offsets_of(lengths + self.has_outputs)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def check(self, cardinalities: np.ndarray) -> None:
        check_scopes(self.offsets, self.variables, len(cardinalities))
        for wrong in self.variables[(cardinalities != 2)[self.variables]]:
            raise GraphError(
                f"{type(self).__name__} takes binary variables, but {wrong} has {cardinalities[wrong]} states."
            )

    def scopes(self) -> tuple[np.ndarray, np.ndarray]:
        return self.offsets, self.variables

    def by_arity(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each size of scope, the factors that have it, and their variables with a column for each factor."""
        arities = np.diff(self.offsets)
        for arity in np.flatnonzero(np.bincount(arities)):
            factors = np.flatnonzero(arities == arity)
            yield factors, self.variables[np.arange(arity)[:, None] + self.offsets[factors]]

    def table(self, factor: int, starts: np.ndarray, semiring: Semiring) -> np.ndarray:
        return self._tables(self.offsets[factor + 1] - self.offsets[factor] - self.has_outputs, factor)

    def as_tables(self, starts: np.ndarray, semiring: Semiring) -> list[tuple[np.ndarray, np.ndarray]]:
        """A balanced tree of two-input gates."""
        stacks, added = [], len(starts) - 1
        for factors, columns in self.by_arity():
            inputs, outputs = np.split(columns, [len(columns) - self.has_outputs])
            while len(inputs) > 2:
                pairs = len(inputs) // 2
                bits = np.arange(added, added + pairs * len(factors)).reshape(pairs, -1)
                triples = np.stack([inputs[0 : 2 * pairs : 2], inputs[1 : 2 * pairs : 2], bits], axis=-1)
                stacks.append((triples.reshape(-1, 3), _EQUAL[self._bits(2)]))
                inputs, added = np.concatenate([bits, inputs[2 * pairs :]]), added + bits.size
            stacks.append((np.concatenate([inputs, outputs]).T, self._tables(len(inputs), factors)))
        return stacks

    def score(self, assignment: np.ndarray) -> float:
        states, lasts = assignment[self.variables], self.offsets[1:] - 1
        if not self.has_outputs:
            return float(self.ends[np.arange(len(self)), self.reduction.reduceat(states, self.offsets[:-1])].sum())
        bits = self.reduction.reduceat(np.delete(states, lasts), self.offsets[:-1] - np.arange(len(self)))
        return 0.0 if np.array_equal(bits, states[lasts]) else -np.inf

    def messages(self, starts: np.ndarray, semiring: Semiring) -> Messages:
        return GateMessages(self, starts, semiring)

    def _bits(self, inputs: int) -> np.ndarray:
        return self.reduction.reduce(np.indices((2,) * inputs, np.int8))

    def _tables(self, inputs: int, factors: Any) -> np.ndarray:
        return _EQUAL[self._bits(inputs)] if self.has_outputs else self.ends[factors][..., self._bits(inputs)]


class Or(Gate):
    """Each output is 1 exactly when any variable in its row of inputs is. Rows may differ in length."""

    reduction = np.bitwise_or

    def __init__(self, inputs: Rows, outputs: ArrayLike) -> None:
        super().__init__(inputs, outputs)


class And(Gate):
    """Each output is 1 exactly when every variable in its row of inputs is."""

    reduction = np.bitwise_and

    def __init__(self, inputs: Rows, outputs: ArrayLike) -> None:
        super().__init__(inputs, outputs)


class SoftOr(Gate):
    """Each row scores `log_none`, one value or one for each row, if all its variables are 0, and otherwise 0."""

    reduction = np.bitwise_or

    def __init__(self, inputs: Rows, log_none: ArrayLike) -> None:
        super().__init__(inputs, ends=np.column_stack([_each(as_logs(log_none), inputs), np.zeros(len(inputs))]))


class Parity(Gate):
    """Each row has an even number of 1s, or an odd number where `odd`, one value or one for each row, is true."""

    reduction = np.bitwise_xor

    def __init__(self, inputs: Rows, odd: ArrayLike = False) -> None:
        super().__init__(inputs, ends=_EQUAL[_each(np.asarray(odd, bool), inputs).astype(int)])


_EQUAL = np.array([[0, -np.inf], [-np.inf, 0]])


def _each(values: np.ndarray, rows: Rows) -> np.ndarray:
    if values.shape not in [(), (len(rows),)]:
        raise GraphError(f"{len(rows)} rows of inputs need one value or as many, not shape {values.shape}.")
    return np.broadcast_to(values, len(rows))


def _ragged(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The length of each row, and the rows end to end."""
    if isinstance(rows, np.ndarray) and rows.ndim == 2:
        lengths, variables = np.full(len(rows), rows.shape[1]), rows.ravel()
    else:
        lengths = np.array([len(row) if np.ndim(row) == 1 else 0 for row in rows], np.int64)  # type: ignore[arg-type]
        variables = np.concatenate(rows) if lengths.min(initial=1) and len(rows) else np.zeros(0)
    if not lengths.min(initial=1):
        raise GraphError("Give a row of one or more input variables for each factor.")
    return lengths, as_integers(variables, "Inputs")
