"""Messages of dense tables. Factors are taken in blocks, one to a lane, so that every inner loop is a vector loop."""

import math
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from factorgraph.arrays import in_ranges, offsets_of
from factorgraph.elementary import exp, log
from factorgraph.group import FLOOR, Messages, Semiring
from jitkit import kernel

if TYPE_CHECKING:
    from factorgraph.tables import Tables

_MOST_LANES = 128
_BLOCK_ENTRIES = 2**16
# A table whose logs lie this close together can leave the log domain with no loss to underflow.
_LINEAR_RANGE = 600


class TableMessages(Messages):
    """`values[block, bounds[axis] + state, lane]` goes to the variable that starts at slot `firsts[axis, factor]`."""

    def __init__(self, tables: "Tables", starts: np.ndarray, semiring: Semiring) -> None:
        self.tables, self.summing = tables, semiring is Semiring.SUM
        self.size = math.prod(tables.shape)
        self.firsts = np.ascontiguousarray(starts[tables.variables].T, np.uint64)
        self.bounds = offsets_of(tables.shape)
        lanes = max(1, min(len(tables), _MOST_LANES, _BLOCK_ENTRIES // self.size))
        self.values = np.zeros((-(-len(tables) // lanes), self.bounds[-1], lanes))

    def sweep(self, beliefs: np.ndarray, incoming: np.ndarray, damping: float) -> None:
        logs, blocks = self.tables.log_tables, (self.firsts, self.bounds, self.values)
        update, tables = _update, logs.reshape(-1, self.size)
        if logs.ndim == len(self.tables.shape) == 2:
            if not self.summing:
                update, tables = _update_pairs, logs
            elif logs.min() > logs.max() - _LINEAR_RANGE:
                update, tables = _update_pairs, np.exp(logs - logs.max())
        cost = self.size * self.values.shape[2]
        in_ranges(partial(update, *blocks, beliefs, tables, damping, self.summing), len(self.values), cost)
        _scatter(*blocks, incoming)

    def by_axis(self) -> list[np.ndarray]:
        """For each axis, the log messages with a row for each factor."""
        rows = self.values.transpose(0, 2, 1).reshape(-1, self.bounds[-1])[: len(self.tables)]
        return np.split(rows, self.bounds[1:-1], axis=1)


@kernel
def _update(
    firsts: np.ndarray,
    bounds: np.ndarray,
    values: np.ndarray,
    beliefs: np.ndarray,
    logs: np.ndarray,
    damping: float,
    summing: bool,
    low: int,
    high: int,
) -> None:
    """m_i(x) = (+) over p of before_i(p) + rest_i(p, x), where (+) is max or log-sum-exp.

    before_i is the sum of the cavities of the axes before i, and rest_i is the table with the later axes eliminated.
    """
    arity, lanes, size = len(firsts), values.shape[2], logs.shape[1]
    cavity, fresh, total = np.zeros((bounds[-1], lanes)), np.zeros((bounds[-1], lanes)), np.zeros(lanes)
    table, rest = np.zeros((size, lanes)), np.zeros((2 * size + arity, lanes))
    before = np.zeros((2 * size + arity, lanes))
    for block in range(low, high):
        _gather(firsts, bounds, values, beliefs, block, cavity)
        if len(logs) > 1 or block == low:
            for lane in range(min(lanes, firsts.shape[1] - block * lanes)):
                for entry in range(size):
                    table[entry, lane] = logs[min(block * lanes + lane, len(logs) - 1), entry]
        first, count = 0, 1
        for axis in range(arity - 1):
            states = bounds[axis + 1] - bounds[axis]
            for p in range(count * states):
                row, parent, own = first + count + p, first + p // states, bounds[axis] + p % states
                for lane in range(lanes):
                    before[row, lane] = before[parent, lane] + cavity[own, lane]
            first, count = first + count, count * states
        source, origin = table, 0
        for axis in range(arity - 1, -1, -1):
            states = bounds[axis + 1] - bounds[axis]
            for x in range(states):
                _reduce(source, origin + x, states, before, first, count, fresh, bounds[axis] + x, total, summing)
            if axis:
                for p in range(count):
                    _reduce(
                        source, origin + p * states, 1, cavity, bounds[axis], states, rest, first + p, total, summing
                    )
                source, origin = rest, first
                count //= bounds[axis] - bounds[axis - 1]
                first -= count
        _damp(bounds, values, block, fresh, damping, total)


@kernel(forceinline=True)
def _reduce(
    source: np.ndarray,
    origin: int,
    step: int,
    weights: np.ndarray,
    first: int,
    count: int,
    out: np.ndarray,
    row: int,
    total: np.ndarray,
    summing: bool,
) -> None:
    """out[row] = (+) over j < count of source[origin + j step] + weights[first + j]."""
    for lane in range(len(total)):
        out[row, lane], total[lane] = -np.inf, 0
    for j in range(count):
        for lane in range(len(total)):
            out[row, lane] = max(out[row, lane], source[origin + j * step, lane] + weights[first + j, lane])
    if summing and count > 1:
        for j in range(count):
            for lane in range(len(total)):
                total[lane] += exp(source[origin + j * step, lane] + weights[first + j, lane] - out[row, lane])
        for lane in range(len(total)):
            out[row, lane] += log(total[lane])


@kernel(fastmath={"contract"})
def _update_pairs(
    firsts: np.ndarray,
    bounds: np.ndarray,
    values: np.ndarray,
    beliefs: np.ndarray,
    logs: np.ndarray,
    damping: float,
    summing: bool,
    low: int,
    high: int,
) -> None:
    """m(y) = max over x of logs[x, y] + cavity(x), and the same the other way, for one shared table.

    When summing, `logs` holds plain potentials, and m(y) = ln of the sum over x of logs[x, y] e^cavity(x).
    """
    rows, lanes = bounds[-1], values.shape[2]
    cavity, fresh, top = np.zeros((rows, lanes)), np.zeros((rows, lanes)), np.zeros(lanes)
    for block in range(low, high):
        _gather(firsts, bounds, values, beliefs, block, cavity)
        for axis in range(2 * summing):
            _largest(cavity, bounds[axis], bounds[axis + 1], top)
            for row in range(bounds[axis], bounds[axis + 1]):
                for lane in range(lanes):
                    cavity[row, lane] = exp(cavity[row, lane] - top[lane])
        for row in range(rows):
            first, last = (bounds[1], rows) if row < bounds[1] else (0, bounds[1])
            for lane in range(lanes):
                top[lane] = 0 if summing else -np.inf
            for other in range(first, last):
                entry = logs[min(row, other), max(row, other) - bounds[1]]
                if summing:
                    for lane in range(lanes):
                        top[lane] += entry * cavity[other, lane]
                else:
                    for lane in range(lanes):
                        top[lane] = max(top[lane], entry + cavity[other, lane])
            for lane in range(lanes):
                fresh[row, lane] = log(top[lane]) if summing else top[lane]
        _damp(bounds, values, block, fresh, damping, top)


@kernel
def _gather(
    firsts: np.ndarray, bounds: np.ndarray, values: np.ndarray, beliefs: np.ndarray, block: int, cavity: np.ndarray
) -> None:
    """cavity = belief - message."""
    lanes = values.shape[2]
    for axis in range(len(firsts)):
        own = firsts[axis, block * lanes : (block + 1) * lanes]
        for row in range(bounds[axis], bounds[axis + 1]):
            state = np.uint64(row - bounds[axis])
            for lane in range(len(own)):
                cavity[row, lane] = beliefs[own[lane] + state] - values[block, row, lane]


@kernel
def _largest(logs: np.ndarray, low: int, high: int, top: np.ndarray) -> None:
    for lane in range(len(top)):
        top[lane] = -1e300
    for row in range(low, high):
        for lane in range(len(top)):
            top[lane] = max(top[lane], logs[row, lane])


@kernel
def _damp(
    bounds: np.ndarray, values: np.ndarray, block: int, fresh: np.ndarray, damping: float, top: np.ndarray
) -> None:
    """message = damping message + (1 - damping) (fresh - its largest)."""
    for axis in range(len(bounds) - 1):
        _largest(fresh, bounds[axis], bounds[axis + 1], top)
        for row in range(bounds[axis], bounds[axis + 1]):
            for lane in range(len(top)):
                new = max(fresh[row, lane] - top[lane], FLOOR)
                values[block, row, lane] = damping * values[block, row, lane] + (1 - damping) * new


@kernel
def _scatter(firsts: np.ndarray, bounds: np.ndarray, values: np.ndarray, incoming: np.ndarray) -> None:
    lanes = values.shape[2]
    for block in range(len(values)):
        for axis in range(len(firsts)):
            own = firsts[axis, block * lanes : (block + 1) * lanes]
            for row in range(bounds[axis], bounds[axis + 1]):
                state = np.uint64(row - bounds[axis])
                for lane in range(len(own)):
                    incoming[own[lane] + state] += values[block, row, lane]
